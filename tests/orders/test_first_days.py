"""A new order of two words, whose owner has yet to rate anything."""

import json

import pytest

from hypersdi import Filter, Profile
from tests.support.home import READER
from tests.support.stories import SUBJECTS, document, mixed


def test_the_server_learns_as_well_as_the_library(home):
    """Each is expanded at its own moments, so their weights are alike and not the same."""
    home.run("subscribe", READER, "heat pump", "--name", "order")
    engine = Filter([Profile.from_query("order", "heat pump")])
    delivered = set()
    for start in range(0, 32, 4):
        stories = mixed(4, start)
        home.ingest(*stories)
        delivered |= {title for title, text in stories if engine.match(document(title, text))}
        title, text = stories[-8]
        row = next(row for row in home.json("inbox", READER) if row["title"] == title)
        home.run("accept", READER, row["document"])
        engine.judge("order", document(title, text), relevant=True)
    served, library = home.terms("order"), engine.profile("order").terms
    for word in ("heat", "pump", *SUBJECTS["heating"].split()):
        assert served[word] == pytest.approx(library[word], abs=0.1), word
    latest = {title for title, _ in mixed(16, start=16)}
    assert set(home.titles()) & latest == delivered & latest


def test_a_new_order_is_expanded_before_it_matches_the_last_week(home):
    home.ingest(*mixed(12))
    home.run("subscribe", READER, "heat pump", "--name", "order")
    assert home.terms("order")["compressor"] > 0
    titles = home.titles()
    assert len(titles) == 12
    assert all(title.endswith("heat pump") for title in titles)


def test_it_is_expanded_from_what_has_arrived_whatever_its_date(home):
    rows = [{"title": title, "text": text, "date": "2001-02-13"} for title, text in mixed(12)]
    home.run("ingest", home.write("old.jsonl", "\n".join(map(json.dumps, rows))))
    home.run("subscribe", READER, "heat pump", "--name", "order")
    assert home.terms("order")["compressor"] > 0


def test_the_preview_offers_the_phrase(home):
    home.ingest(*mixed(5))
    assert '"heat pump"' in home.run("preview", "heat pump")
    assert "is a phrase" not in home.run("preview", "museum pump")


def test_a_new_order_offers_ten_documents_and_learns_from_their_ratings(home, web):
    home.ingest(*mixed(20))
    home.run("subscribe", READER, "pump", "--name", "order")
    offered = home.json("profile", "starters", READER, "order")
    assert len(offered) == 10
    choices = {
        f"rating:{row['document']}": "accept" if row["title"].startswith("h") else "reject"
        for row in offered
    }
    assert set(choices.values()) == {"accept", "reject"}
    visitor = web.visitor(READER)
    assert "mark some" in visitor.press("/orders/1", "Teach the order").text.lower()
    assert "10 ratings" in visitor.press("/orders/1", "Teach the order", **choices).text
    terms = home.terms("order")
    assert terms["heat"] > terms.get("diesel", 0)
    assert "Teach the order" not in visitor.text("/orders/1")


def test_a_rewrite_in_other_words_offers_to_forget(home, web):
    home.ingest(("Iran oil", "Tankers in the Gulf"), ("Wheat", "A fine harvest"))
    home.run("subscribe", READER, "Iran oil", "--name", "order")
    home.run("accept", READER, 1)
    visitor = web.visitor(READER)
    assert "Forget the old" not in visitor.press("/orders/1", "Save", query="oil prices").text
    rewritten = visitor.press("/orders/1", "Save", query="wheat corn")
    assert "tankers" in home.terms("order")
    visitor.press(rewritten, "Forget the old ratings")
    assert home.terms("order").keys() == {"wheat", "corn"}
