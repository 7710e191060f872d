from hypothesis import given
from hypothesis import strategies as st

from hypersdi.text.snippet import marked, snippet
from hypersdi.text.tokenizer import tokenizer_for

ENGLISH = tokenizer_for("english")


def starred(pieces):
    return "".join(f"*{piece.text}*" if piece.marked else piece.text for piece in pieces)


def test_terms_are_marked_as_the_text_spells_them():
    terms = {"heat pump": 1, "pump": 1, "photovolt*": 1, "cafe": 1, "图书": 1, "boiler": -1}
    pieces = marked("(Heat-Pumps), photovoltaics, a Café’s boiler, 新图书馆", terms, ENGLISH)
    assert starred(pieces) == "(*Heat-Pumps*), *photovoltaics*, a *Café*’s boiler, 新*图书*馆"


def test_the_richest_passage_is_chosen():
    filler = "Nothing much happened here. " * 30
    text = f"Solar is named first. {filler}Now solar and wind meet. {filler}"
    shown = starred(snippet(text, {"solar": 1, "wind": 1}, ENGLISH))
    assert shown.startswith("Now *solar* and *wind* meet.")
    assert shown.endswith(" …")
    assert len(shown) < 300


@given(st.text("ab .\n图", max_size=900))
def test_marking_loses_nothing_and_a_snippet_is_a_passage(text):
    terms = {"a": 1, "a b": 2, "图": 1}
    assert "".join(piece.text for piece in marked(text, terms, ENGLISH)) == text
    assert "".join(piece.text for piece in snippet(text, terms, ENGLISH)).strip("… ") in " ".join(
        text.split()
    )


def test_of_two_passages_with_the_same_terms_the_first_is_shown():
    # Adding floats in the order of a set would make this depend on the process.
    for number in range(200):
        terms = {f"w{number}x{place}": 0.1 * (place + 1) for place in range(4)}
        text = f"First {' '.join(terms)}. {'Filler here. ' * 40}Second {' '.join(reversed(terms))}."
        assert snippet(text, terms, ENGLISH)[0].text.startswith("First")
