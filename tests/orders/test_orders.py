from unittest.mock import ANY

import pytest

from hypersdi import Document
from hypersdi.ingest.pipeline import IngestPipeline
from tests.support.home import READER


def test_a_new_order_is_matched_against_the_last_week(home):
    home.clock.advance(days=-8)
    with home.open() as installation:
        IngestPipeline(installation).ingest(
            [Document(id="", title="Solar, long ago", text="")], home.clock()
        )
    home.ingest(
        *[
            (f"Solar {number}" if number % 100 == 0 else f"Ferry {number}", "")
            for number in range(450)
        ]
    )
    assert "5 matches" in home.run("subscribe", READER, "solar")
    assert "more than a week before" in home.run("explain", READER, 1)


def test_a_document_has_one_row_however_many_orders_match(home):
    home.run("subscribe", READER, "solar")
    home.run("subscribe", READER, "roof^2 tile")
    home.ingest(("Solar roofs", "Roof tiles"))
    (row,) = home.json("inbox", READER)
    assert row["orders"] == ["roof^2 tile", "solar"]
    assert sum(row["terms"].values()) == pytest.approx(row["score"])


def test_orders_with_equal_scores_are_listed_oldest_first(home):
    names = ["second", "third", "first"]
    for name in names:
        home.run("subscribe", READER, "solar", "--name", name)
    home.ingest(("Solar roofs", ""))
    (row,) = home.json("inbox", READER)
    assert row["orders"] == names


def test_editing_keeps_what_was_learned_and_catches_up(home):
    home.ingest(("Solar roofs", "Panels spread"), ("Tidal barrage", "Turbines turn"))
    home.run("subscribe", READER, "solar", "--name", "energy")
    home.run("accept", READER, 1)
    home.run(
        "profile",
        "edit",
        READER,
        "energy",
        "--query",
        "solar tidal",
        "--measure",
        "Dice",
        "--rename",
        "power",
    )
    shown = home.json("profile", "show", READER, "power")
    assert (shown["measure"], shown["terms"]["tidal"], "panels" in shown["terms"]) == (
        "dice",
        1,
        True,
    )
    assert len(home.titles()) == 2


def test_pins(home):
    home.ingest(("Solar roofs", "Panels spread"))
    home.run("subscribe", READER, "solar")
    for arguments in (["Solar"], ["panels", 0], ["crypto", -2]):
        home.run("profile", "pin", READER, "solar", *arguments)
    home.run("accept", READER, 1)
    assert home.terms("solar").items() >= {"solar": 1, "panels": 0, "crypto": -2}.items()
    home.run("profile", "unpin", READER, "solar", "panels")
    assert home.terms("solar")["panels"] > 0


def test_an_exported_order_is_the_same_for_someone_else(home):
    home.ingest(("Solar roofs", "Panels spread"))
    home.run("subscribe", READER, "solar -crypto", "--name", "energy")
    home.run("accept", READER, 1)
    file = home.write("energy.toml", home.run("profile", "export", READER, "energy"))
    expected = home.json("profile", "show", READER, "energy")
    for email in ("other@example.org", READER):
        assert home.json("profile", "import", email, file) == expected | {"id": ANY}
    assert home.titles("other@example.org") == ["Solar roofs"]


def test_bundled_examples_are_imported_by_name(home):
    for example in home.json("profile", "examples"):
        home.run("profile", "import", READER, example["name"])
    assert len(home.json("profile", "list", READER)) == 5


def test_an_order_can_start_from_examples(home):
    example = home.write("paper.txt", "Kelp forests\nUrchins graze the kelp while otters are away.")
    home.ingest(
        ("Otters return", "Kelp recovers as urchins decline"), ("Ferry times", "The ramp opens")
    )
    home.run("subscribe", READER, "--example", example)
    assert home.titles() == ["Otters return"]
    home.run("profile", "teach", READER, "examples", home.write("more.txt", "Seagrass meadows"))
    assert home.terms("examples")["seagrass"] > 0
    assert len(home.json("document", "list")) == 2


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (['solar "heat'], 'never closed at column 7: solar >>>"heat'),
        (["solar"], "already has this standing order"),
        (["wind", "--name", "SOLAR"], "already has a standing order named"),
        (["wind", "--threshold", "high"], "must be a number"),
        (["wind", "--measure", "euclid"], "choose from cosine, dice, jaccard"),
        (["wind", "--source", "nowhere=2"], "there is no source 'nowhere'"),
        (["-wind"], "only excludes"),
    ],
)
def test_a_wrong_order_is_refused(home, arguments, complaint):
    home.run("subscribe", READER, "solar")
    assert complaint in home.mistake("subscribe", READER, *arguments)
    assert len(home.json("profile", "list", READER)) == 1


def test_names_may_hold_joiners_and_no_break_spaces(home):
    for name in ("کتاب\u200cها", "Énergie\u00a0?"):
        assert home.json("subscribe", READER, "solar", "--name", name)["name"] == name


def test_editing_the_query_of_an_export_drops_the_old_words(home):
    home.run("subscribe", READER, "solar wind", "--name", "energy")
    home.run("profile", "pin", READER, "energy", "tidal", 2)
    edited = home.run("profile", "export", READER, "energy").replace("solar wind", "solar")
    home.run("profile", "import", READER, home.write("energy.toml", edited))
    assert home.terms("energy") == {"solar": 1, "tidal": 2}


@pytest.fixture
def rated(home):
    """The order "sun" has learned from one rating. Gives its terms."""
    home.ingest(("Solar roofs", "Panels spread"), ("Ferry times", "A new ramp"))
    home.run("subscribe", READER, "solar", "--name", "sun")
    home.run("accept", READER, 1)
    return home.terms("sun")


def test_an_imported_file_leaves_an_order_its_ratings(home, rated, web):
    file = home.write("sun.toml", "[terms]\nsolar = 2.0")
    home.run("profile", "import", READER, file)
    assert home.terms("sun").keys() == rated.keys()
    web.visitor(READER).press("/orders", "Import", files={"file": (file.name, file.read_bytes())})
    assert home.terms("sun").keys() == rated.keys()
    home.run("undo", READER, 1)
    assert home.terms("sun") == {"solar": 2}


def test_an_orders_own_export_does_not_count_its_ratings_twice(home, rated):
    exported = home.run("profile", "export", READER, "sun")
    home.run("profile", "import", READER, home.write("sun.toml", exported))
    assert home.terms("sun") == rated
    edited = exported.replace("[terms]\n", "[terms]\ntidal = 0.5\n")
    home.run("profile", "import", READER, home.write("sun.toml", edited))
    home.run("undo", READER, 1)
    assert home.terms("sun") == {"solar": 1, "tidal": 0.5}
