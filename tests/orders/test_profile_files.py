"""Exporting an order and importing it again."""

import tomllib

import pytest
import tomli_w

from tests.support.home import READER
from tests.support.stories import mixed

OTHER = "other@example.org"
OF_THE_LAST_RELEASE = """
name = "order"
query = "heat pump"
measure = "cosine"
threshold = "auto"

[terms]
heat = 1.4
pump = 0.9
boiler = 0.5
diesel = -0.2
grant = 2.0

[subject]
bias = -0.8

[subject.terms]
heat = 0.1
boiler = 0.3

[taught]
bias = 0.25

[taught.terms]
heat = 0.3
pump = -0.1
boiler = 0.2
diesel = -0.2
"""


def exported(home, email=READER):
    return tomllib.loads(home.run("profile", "export", email, "order"))


def imported(home, values, email=READER):
    home.run("profile", "import", email, home.write("order.toml", tomli_w.dumps(values)))
    return exported(home, email)


@pytest.fixture(params=["heat pump", "How does a heat pump cope with the winter?"])
def rated(home, request):
    home.ingest(*mixed(12))
    home.run("subscribe", READER, request.param, "--name", "order")
    home.run("profile", "pin", READER, "order", "grant", 2)
    home.run("profile", "reset", READER, "order")
    home.run("accept", READER, 1, "--order", "order")
    home.run("reject", READER, 2, "--order", "order")
    values = exported(home)
    assert values.keys() >= {"expansion", "taught"}
    return values


@pytest.mark.parametrize("email", [READER, OTHER])
def test_an_import_gives_what_was_exported(home, rated, email):
    assert imported(home, rated, email) == rated


def test_what_a_file_taught_survives_ratings_and_a_round_trip(home, rated):
    imported(home, rated, OTHER)
    home.run("accept", OTHER, 9, "--order", "order")
    values = exported(home, OTHER)
    assert imported(home, values, OTHER) == values


@pytest.mark.parametrize("email", [READER, OTHER])
def test_a_term_that_is_pinned_in_the_file_has_the_weight_that_the_file_shows(home, rated, email):
    rated["pinned"].append("heat")
    rated["terms"]["heat"] = 3.0
    assert imported(home, rated, email)["terms"]["heat"] == 3


def test_a_file_of_the_last_release_keeps_its_weights_and_where_they_came_from(home):
    old = tomllib.loads(OF_THE_LAST_RELEASE)
    new = imported(home, old)
    assert new.pop("expansion") == old.pop("subject")
    assert new == old
    assert home.json("profile", "show", READER, "order")["weights"] == {"grant": 2}


def test_a_sentence_that_the_last_release_exported_loses_its_small_words(home):
    old = {
        "query": "I am interested in papers on the heat pump",
        "terms": {"papers": 0.9, "heat": 1.3},
        "taught": {"terms": {"papers": -0.1, "heat": 0.3}},
    }
    assert imported(home, old)["terms"] == {"papers": -0.1, "heat": 1.3}
