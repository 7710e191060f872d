import random

import pytest

from hypersdi import Document, Filter, HyperSDIError, Profile
from hypersdi.learning.example import REMEMBERED_IF_AUTOMATIC
from hypersdi.learning.feedback import MAX_TERMS

CAT = Document(
    id="cat", title="Jaguar cubs", text="The jaguar hunts in rainforests, and its cubs follow."
)
CAR = Document(
    id="car", title="Jaguar dealers", text="The jaguar saloon has a new engine, and dealers cheer."
)
TOPICS = {
    "cat": "cubs rainforest prey spotted habitat poachers river",
    "car": "saloon engine dealer gearbox leather factory recall",
}


def jaguar(query="jaguar", **options):
    return Filter([Profile.from_query("order", query, **options)])


def terms(engine):
    return engine.profile("order").terms


def stories(topic, count, seed, source=""):
    chance = random.Random(f"{topic} {seed}")
    for number in range(count):
        words = [
            *chance.sample(TOPICS[topic].split(), 4),
            *(f"x{chance.randrange(900)}" for _ in range(20)),
        ]
        yield Document(
            id=f"{topic} {seed} {number}",
            title="",
            text=" ".join(["jaguar", *words]),
            source=source,
        )


def teach(engine, wanted, unwanted, count, seed=0):
    for good, bad in zip(stories(wanted, count, seed), stories(unwanted, count, seed), strict=True):
        engine.judge("order", good, relevant=True)
        engine.judge("order", bad, relevant=False)


def delivered(engine, topic):
    return sum(bool(engine.match(story, observe=False)) for story in stories(topic, 20, "unseen"))


def test_accepting_raises_weights_and_adds_real_words():
    engine = jaguar()
    engine.judge("order", CAT, relevant=True)
    assert terms(engine)["jaguar"] > 1
    assert set(terms(engine)) == {"jaguar", "cubs", "hunts", "rainforests", "follow"}
    assert min(terms(engine).values()) > 0


def test_accepting_raises_even_what_scored_high():
    engine = jaguar("jaguar^9")
    engine.judge("order", CAT, relevant=True)
    assert terms(engine)["jaguar"] > 9


def test_rejecting_lowers_weights():
    engine = jaguar()
    engine.judge("order", CAR, relevant=False)
    assert terms(engine)["jaguar"] < 1
    assert terms(engine)["dealers"] < 0


def test_ratings_are_graded():
    def weight(rating):
        engine = jaguar()
        engine.judge("order", CAT, rating=rating)
        return terms(engine)["jaguar"]

    assert weight(1) < weight(2) < weight(3) < weight(4) < weight(5)


@pytest.mark.parametrize("measure", ["cosine", "dice", "jaccard"])
def test_it_learns_one_meaning_of_a_word(measure):
    engine = jaguar(measure=measure)
    assert delivered(engine, "car") == 20
    teach(engine, "cat", "car", 10)
    assert (delivered(engine, "cat"), delivered(engine, "car")) == (20, 0)


def test_interests_can_drift():
    engine = jaguar()
    teach(engine, "cat", "car", 40)
    teach(engine, "car", "cat", 40, seed=1)
    assert terms(engine)["saloon"] > 0 >= terms(engine).get("rainforest", 0)
    assert delivered(engine, "car") >= 18
    assert delivered(engine, "cat") == 0


def test_the_profile_stays_short_and_keeps_its_typed_terms():
    engine = jaguar("jaguar ocelot")
    for story in stories("car", 150, 0):
        engine.judge("order", story, relevant=False)
    assert len(terms(engine)) == MAX_TERMS
    assert "jaguar" in terms(engine)
    assert terms(engine)["ocelot"] == 1


def test_pinned_terms_are_left_alone():
    engine = Filter(
        [Profile.from_query("order", "jaguar").with_pin("jaguar", 2).with_pin("cub", 0)]
    )
    engine.judge("order", CAT, relevant=True)
    assert (terms(engine)["jaguar"], terms(engine)["cub"]) == (2, 0)
    assert "cubs" not in terms(engine)


def test_required_and_excluded_terms_always_hold():
    engine = jaguar("+jaguar -poachers rainforest")
    teach(engine, "cat", "car", 10)
    assert not engine.match(Document(id="a", title="", text="cubs rainforest prey spotted habitat"))
    assert not engine.match(Document(id="b", title="", text="jaguar cubs rainforest prey poachers"))
    assert engine.match(Document(id="c", title="", text="jaguar cubs rainforest prey"))


@pytest.mark.parametrize(
    "options", [{"query": "+jaguar"}, {"query": "jaguar ocelot", "threshold": 0}]
)
def test_a_strict_alert_keeps_delivering_all_that_meets_it_and_nothing_else(options):
    engine = jaguar(**options)
    teach(engine, "cat", "car", 10)
    assert delivered(engine, "car") == 20
    assert not engine.match(Document(id="a", title="", text="cubs rainforest prey spotted habitat"))


def test_only_the_automatic_threshold_adapts():
    automatic = jaguar()
    fixed = jaguar(threshold=0.1)
    before = automatic.threshold("order")
    for engine in (automatic, fixed):
        teach(engine, "cat", "car", 10)
    assert automatic.threshold("order") != before
    assert fixed.threshold("order") == 0.1


def test_source_weights_adapt():
    engine = jaguar()
    for good, bad in zip(
        stories("cat", 8, 0, "journal"), stories("cat", 8, 1, "tabloid"), strict=True
    ):
        engine.judge("order", good, relevant=True)
        engine.judge("order", bad, relevant=False)
    profile = engine.profile("order")
    assert (
        profile.source_weight("journal")
        > profile.source_weight("unknown")
        == 1
        > profile.source_weight("tabloid")
    )


def test_examples_alone_are_a_starting_point():
    engine = Filter([Profile(name="order", query="")])
    for story in stories("cat", 4, 0):
        engine.judge("order", story, relevant=True)
    assert engine.match(
        Document(id="a", title="", text="Poachers threaten the cubs' rainforest habitat")
    )
    assert not engine.match(Document(id="b", title="", text="The factory will recall the gearbox"))


def test_chinese_is_learned_without_spaces():
    engine = jaguar("图书馆")
    engine.judge(
        "order", Document(id="1", title="", text="图书馆的古籍修复。古籍很多"), relevant=True
    )
    assert terms(engine)["古籍"] > 0


def test_ratings_can_be_repeated_changed_undone_and_reset():
    engine = jaguar()
    only_cat = jaguar()
    only_cat.judge("order", CAT, relevant=True)
    for relevant in (False, True, True):
        engine.judge("order", CAT, relevant=relevant)
    assert engine.profile("order") == only_cat.profile("order")
    engine.judge("order", CAR, relevant=False)
    assert engine.profile("order") != only_cat.profile("order")
    engine.unjudge("order", CAR)
    assert engine.profile("order") == only_cat.profile("order")
    engine.reset("order")
    assert engine.profile("order") == jaguar().profile("order")


def test_an_empty_document_teaches_no_term():
    engine = jaguar()
    engine.judge("order", Document(id="1", title="", text=""), relevant=False)
    assert terms(engine) == {"jaguar": 1}


def test_contributions_add_up_to_the_score():
    engine = jaguar()
    teach(engine, "cat", "car", 5)
    explanation = engine.explain("order", Document(id="a", title="Jaguar", text="cubs prey engine"))
    assert sum(explanation.terms.values()) == pytest.approx(explanation.score)
    assert explanation.terms["engine"] < 0


@pytest.mark.parametrize(
    ("name", "rating"),
    [
        ("other", {"relevant": True}),
        ("order", {}),
        ("order", {"rating": 0}),
        ("order", {"rating": 6}),
    ],
)
def test_a_wrong_rating_is_refused(name, rating):
    with pytest.raises(HyperSDIError):
        jaguar().judge(name, CAT, **rating)


def test_ratings_can_overrule_the_typed_words_of_a_strict_alert():
    engine = jaguar("jaguar saloon^9 dealer^9", threshold=0)

    def ranks_cats_first():
        cats, cars = (
            [engine.explain("order", story).chance for story in stories(topic, 20, "unseen")]
            for topic in ("cat", "car")
        )
        return min(cats) > max(cars)

    assert not ranks_cats_first()
    teach(engine, "cat", "car", 30)
    assert ranks_cats_first()
    assert engine.profile("order").taught.prior_weight < 0.5


def test_a_strict_alert_remembers_more_ratings_than_an_automatic_order():
    def knows_cubs(**options):
        engine = jaguar(**options)
        engine.judge("order", CAT, relevant=True)
        for number in range(REMEMBERED_IF_AUTOMATIC):
            engine.judge("order", Document(id=str(number), title="", text="jaguar"), relevant=False)
        return "cubs" in terms(engine)

    assert (knows_cubs(threshold=0), knows_cubs()) == (True, False)
