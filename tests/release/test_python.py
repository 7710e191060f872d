"""The Python names and arguments that `docs/interface.md` lists."""

from datetime import UTC, datetime

import pytest

from hypersdi import Document, Filter, HyperSDIError, Profile

LAUNCH = Document(id="1", title="Launch", text="The shuttle reached orbit.")


def test_a_profile_and_a_document_take_all_their_arguments():
    profile = Profile.from_query(
        name="space",
        query="orbit",
        measure="dice",
        threshold=0.01,
        sources={"Wire": 1.0},
    )
    assert profile.name == "space"
    assert profile.query == "orbit"
    assert list(profile.terms) == ["orbit"]
    assert profile.measure == "dice"
    assert profile.threshold == 0.01
    assert list(profile.sources) == ["Wire"]
    document = Document(
        id="2",
        title="Orbit",
        text="A low orbit",
        author="Ann",
        source="Wire",
        url="https://example.org/orbit",
        published=datetime(2026, 1, 2, tzinfo=UTC),
    )
    engine = Filter(profiles=[profile], language="english")
    assert [match.profile for match in engine.match(document=document)] == ["space"]
    assert not engine.match(LAUNCH)
    assert engine.threshold(name="space") == 0.01


def test_a_filter_matches_and_explains():
    engine = Filter([])
    engine.add(profile=Profile.from_query("space", 'nasa orbit "space shuttle"'))
    engine.observe(document=Document(id="0", title="Bread", text="Flour and water"))
    (match,) = engine.match(LAUNCH)
    assert match.profile == "space"
    assert sum(match.terms.values()) == pytest.approx(match.score)
    explanation = engine.explain(name="space", document=LAUNCH)
    assert explanation.matches
    assert explanation.score >= explanation.threshold
    assert explanation.terms.keys() == match.terms.keys()
    assert not explanation.obstacles
    engine.remove(name="space")
    assert not engine.match(LAUNCH)


def test_a_filter_learns_and_forgets():
    engine = Filter([Profile.from_query("space", "orbit")])
    engine.match(LAUNCH)
    typed = dict(engine.profile(name="space").terms)
    engine.judge(name="space", document=LAUNCH, relevant=True)
    assert engine.profile("space").terms != typed
    engine.unjudge(name="space", document=LAUNCH)
    assert engine.profile("space").terms == typed
    engine.judge("space", LAUNCH, rating=5)
    assert engine.profile("space").terms != typed
    engine.reset(name="space")
    assert engine.profile("space").terms == typed


def test_wrong_input_raises_the_base_error():
    with pytest.raises(HyperSDIError):
        Profile.from_query("space", "orbit", measure="guess")
