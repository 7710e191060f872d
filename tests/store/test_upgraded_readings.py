"""Orders that release 0.2.0 stored with all their weights added up, and read as any word."""

import pytest
from sqlalchemy import MetaData, Table, select

from hypersdi import Profile
from hypersdi.store.migrations.runner import downgrade
from tests.store.test_upgraded_orders import mail_twice, store_profiles
from tests.support.home import READER
from tests.support.stories import mixed

QUESTION = "I am interested in papers on the heat pump, and its cost in winter."
WORDS = "i am interested in papers on the heat pump and its cost winter.".split()
LIST = {
    "query": "heat pump^2",
    "terms": {"heat": 1.4, "pump": 1.9, "boiler": 0.5, "diesel": -0.2, "grant": 2.0, "oil": 0.0},
    "pinned": ["oil"],
    "subject": {"terms": {"heat": 0.1, "boiler": 0.3}, "bias": -0.8, "meaning": None},
    "taught": {
        "terms": {"heat": 0.3, "pump": -0.1, "boiler": 0.2, "diesel": -0.2},
        "bias": 0.25,
        "meaning": None,
    },
}
PROSE = {"query": QUESTION, "terms": dict.fromkeys(WORDS, 1.0)}
STALE = {"terms": {"stale": 0.4}, "bias": -0.5, "meaning": None}


def shown(home):
    return home.json("profile", "show", READER, "order")


@pytest.fixture
def order(home):
    home.ingest(*mixed(12))
    home.run("subscribe", READER, "heat pump", "--name", "order")


def test_a_list_of_words_keeps_its_weights_and_nobody_is_told(home, order):
    written = {"query": LIST["query"], "terms": {"heat": 1, "pump": 2, "grant": 2, "oil": 0}}
    store_profiles(home, "0020", (written | {"pinned": ["oil"]}, LIST))
    home.run("run")
    after = shown(home)
    assert (after["terms"], after["reading"]) == (LIST["terms"], "any")
    assert after["expansion"]["terms"] == LIST["subject"]["terms"]
    assert after["taught"]["terms"] == LIST["taught"]["terms"]
    assert mail_twice(home) == []


def test_a_sentence_is_read_together_and_its_owner_is_told_once(home, order):
    by_hand = PROSE | {"terms": PROSE["terms"] | {"grant": 2.0}}
    store_profiles(home, "0020", (by_hand, by_hand))
    after = shown(home)
    assert after["reading"] == "together"
    assert after["terms"] == {**Profile.from_query("new", QUESTION).terms, "grant": 2}
    assert "is read more narrowly" in home.run("profile", "show", READER, "order")
    (mail,) = mail_twice(home)
    assert (mail.recipient, b"whole of it" in mail.message) == (READER, True)
    home.run("run")
    assert shown(home)["expansion"]["reading"] == "together"


def test_a_sentence_with_a_fixed_threshold_only_loses_its_small_words(home, order):
    fixed = PROSE | {"threshold": 0.2}
    store_profiles(home, "0020", (fixed, fixed))
    assert (shown(home)["reading"], "the" in shown(home)["terms"]) == ("any", False)
    assert "no longer count" in home.run("profile", "show", READER, "order")


def test_a_rated_sentence_keeps_its_ratings_and_learns_from_them_again(home, order):
    home.run("accept", READER, 1)
    learned = PROSE | {"terms": PROSE["terms"] | STALE["terms"], "taught": STALE}
    store_profiles(home, "0020", (PROSE, learned))
    home.run("run")
    after = shown(home)
    assert "stale" not in after["terms"]
    assert after["taught"]["terms"]["pump"] > 0
    assert [row["document"] for row in home.json("inbox", READER) if row["verdict"]] == [1]


def test_a_sentence_loses_its_former_expansion_though_search_finds_nothing(home):
    home.run("subscribe", READER, "heat pump", "--name", "order")
    learned = PROSE | {"terms": PROSE["terms"] | STALE["terms"], "subject": STALE}
    store_profiles(home, "0020", (PROSE, learned))
    home.run("run")
    assert "stale" not in shown(home)["terms"]


def test_what_reading_taught_goes_and_ratings_stay(home, order):
    home.run("accept", READER, 1)
    rated = shown(home)["taught"]
    with home.open() as installation:
        downgrade(installation.engine, "0020")
        with installation.engine.begin() as connection:
            examples, orders = (
                Table(name, MetaData(), autoload_with=connection)
                for name in ("example", "standing_order")
            )
            rating = dict(connection.execute(select(examples)).mappings().one())
            del rating["id"]
            for key in ("1", "2"):
                read = {"document_key": key, "is_weak": True, "terms": STALE["terms"]}
                connection.execute(examples.insert().values(rating | read))
            learned = connection.scalar(select(orders.c.learned))
            learned |= {"terms": learned["terms"] | STALE["terms"], "taught": STALE}
            connection.execute(orders.update().values(learned=learned))
    home.run("run")
    assert [(row.document_key, row.rating) for row in home.contents()["example"]] == [("1", 5)]
    assert shown(home)["taught"] == rated


def test_an_order_that_was_yet_to_be_expanded_still_is(home):
    home.ingest(*mixed(12))
    home.run("subscribe", READER, "placeholder", "--name", "order")
    written = {"query": "heat pump", "terms": {"heat": 1, "pump": 1}}
    store_profiles(home, "0020", (written, written), studied_to=None)
    home.run("run")
    assert shown(home)["terms"]["compressor"] > 0


def test_going_down_and_up_again_leaves_one_notice(home, order):
    store_profiles(home, "0020", (PROSE, PROSE))
    with home.open() as installation:
        downgrade(installation.engine, "0020")
    assert [notice["order_id"] for notice in home.json("notices", "list")] == [1]
