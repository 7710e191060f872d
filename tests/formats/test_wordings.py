import pytest

from hypersdi.formats.changes.wordings import wordings

LONG = " ".join(f"w{number}" for number in range(3000))


def starred(pieces):
    return "".join(f"*{text}*" if is_marked else text for text, is_marked in pieces)


@pytest.mark.parametrize(
    ("old", "new", "was", "now"),
    [
        ("It is\nsafe.", "It is safe.", "", ""),
        ("It is not safe.", "It is safe.", "It is *not* safe.", "It is safe."),
        ("Flood warning", "Severe flood warning", "Flood warning", "*Severe* flood warning"),
        ("", "Closed", "", "*Closed*"),
        (
            "水道水は飲めます。",
            "水道水は飲めません。",
            "… 水は飲めま*す*。",
            "… 水は飲めま*せん*。",
        ),
        (
            f"{LONG} Open",
            f"{LONG} Shut",
            "… w2995 w2996 w2997 w2998 w2999 *Open*",
            "… w2995 w2996 w2997 w2998 w2999 *Shut*",
        ),
    ],
    ids=["the same", "a word less", "a capital", "empty", "no spaces", "far down"],
)
def test_each_side_has_its_own_words_marked(old, new, was, now):
    assert list(map(starred, wordings(old, new))) == [was, now]


def test_changes_at_both_ends_of_a_long_text_are_brief():
    was, now = map(starred, wordings(f"Open {LONG} today", f"Shut {LONG} {'x' * 900}"))
    assert was.startswith("*Open")
    assert now.startswith("*Shut")
    assert max(len(was), len(now)) < 260
