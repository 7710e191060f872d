import pytest

from hypersdi import Document, Filter, Profile
from hypersdi.assets import bundled
from hypersdi.errors import ProfileError
from hypersdi.matching.profile_file import read_profile, write_profile


def test_a_learned_profile_survives_export_and_import():
    typed = Profile.from_query(
        "Wärme", '"heat pump"^2 C++ -crypto', measure="dice", sources={"A b.c": 2}
    )
    engine = Filter([typed.with_pin("node.js", -1.5)])
    engine.judge(
        "Wärme",
        Document(id="1", title="Heat pumps", text="Boiler 图书 grants", source="A b.c"),
        relevant=True,
    )
    learned = engine.profile("Wärme")
    assert read_profile(write_profile(learned).encode(), "other") == learned


@pytest.mark.parametrize(
    "file", sorted(bundled("profiles").glob("*.toml")), ids=lambda file: file.stem
)
def test_the_examples_match_a_document_made_of_their_terms(file):
    profile = read_profile(file.read_bytes(), file.stem)
    words = ". ".join(term.removeprefix("title:").rstrip("*") for term in profile.typed.terms)
    assert Filter([profile]).match(Document(id="1", title=words, text=""))


def test_a_file_as_people_save_it():
    body = '\ufeffQuery = "solar"\r\nMeasure = "Dice"\r\nthreshold = "0,2"\r\n'
    body += 'sources = ["Wire"]\r\n[Terms]\r\nWind = 2\r\n'
    assert read_profile(body.encode(), "energy") == Profile(
        name="energy",
        query="solar",
        weights={"wind": 2},
        measure="dice",
        threshold=0.2,
        sources={"Wire": 1},
    )


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        (b"query = solar", "not valid TOML.*line 1"),
        ('query = "é"'.encode("utf-16"), "UTF-8"),
        (b'query = "a"\ntreshold = 0', "did you mean threshold"),
        (b'query = "a"\nreading = "all"', "any, together or auto"),
        (b'name = "a"', "needs a query"),
        (b"query = 3", "text in quotes"),
        (b'query = "a"\nthreshold = 7', "from 0 to 1"),
        (b'query = "a"\nmeasure = "euclid"', "unknown measure"),
        (b'query = "a"\npinned = ["b"]', "has no weight"),
        (b'[terms]\nsolar = "high"', "must be a number"),
        (b"[terms]\nsolar = nan", "must be a number"),
        (b"[terms]\nnode.js = 1", "needs quotes"),
        (b'[terms]\nsolar = 1\nmeasure = "dice"', "above the line"),
        (b'query = "a"\n[sources]\nwire = 0', "above 0"),
    ],
)
def test_mistakes_are_named(body, complaint):
    with pytest.raises(ProfileError, match=complaint):
        read_profile(body, "order")
