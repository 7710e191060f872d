"""Filtering by meaning, with the real model. The first run downloads it."""

import os
import shutil

import pytest
from huggingface_hub import hf_hub_download

from hypersdi import Filter, Profile
from hypersdi.errors import ModelError
from hypersdi.text.encoder import encoder_for
from tests.support.home import READER
from tests.support.stories import document

MODEL = "Xenova/all-MiniLM-L6-v2"
BACKGROUND = [
    (f"{who} {what}", f"{who} {what}, it was announced on Monday.")
    for who in ("The city council", "A football club", "The central bank", "An orchestra")
    for what in ("elects a new chairman", "reports a loss", "moves house", "opens a website")
]
LIKED = [
    ("Dog training", "Teach your dog to sit and stay with treats and patience."),
    ("Training a dog to heel", "Reward your dog for walking calmly on the lead."),
    ("Dog training classes", "Owners learn how to make their dogs come when called."),
]
OTHER_WORDS = ("Puppy obedience", "Housebreaking young canines requires praise plus repetition.")
CLOSER_WORDS = ("Puppy obedience", "Trainers coach canines: puppies obey commands, leash included.")
UNRELATED = ("Bond yields", "Investors sold government debt as inflation climbed.")


@pytest.fixture(scope="module")
def model():
    try:
        encoder_for(MODEL)
    except ModelError as error:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(error))
    return MODEL


def taught(query, model):
    engine = Filter([Profile.from_query("dogs", query)], meaning_model=model)
    for story in BACKGROUND + LIKED:
        engine.observe(document(*story))
    for story in LIKED:
        engine.judge("dogs", document(*story), relevant=True)
    return engine


def test_an_order_finds_a_story_with_none_of_its_words(model):
    assert not taught("dog training", None).match(document(*OTHER_WORDS))
    engine = taught("dog training", model)
    (match,) = engine.match(document(*OTHER_WORDS))
    assert match.is_by_meaning
    assert not engine.match(document(*UNRELATED))


@pytest.mark.parametrize("query", ["+dog training", "dog training -puppy"])
def test_required_and_excluded_terms_still_hold(model, query):
    assert not taught(query, model).match(document(*OTHER_WORDS))


def test_the_library_warns_of_a_missing_model_and_goes_on(tmp_path):
    with pytest.warns(RuntimeWarning, match="by words alone"):
        engine = taught("dog training", str(tmp_path / "gone"))
    assert engine.match(document(*LIKED[0]))


def test_the_server_agrees_and_says_that_meaning_decided(home, web, model):
    home.set(meaning_model=model)
    home.run("subscribe", READER, "dog training", "--name", "dogs")
    home.ingest(*BACKGROUND, *LIKED)
    home.run("accept", READER, 17, 18, 19)
    home.ingest(CLOSER_WORDS, UNRELATED)
    (expected,) = taught("dog training", model).match(document(*CLOSER_WORDS))
    (row,) = home.json("explain", READER, 20)
    assert row["by_meaning"]
    # The server has been expanded by now, and the library has not.
    assert row["chance"] == pytest.approx(expected.chance, abs=0.15)
    assert set(row["resembles"]) == {17, 18, 19}
    assert UNRELATED[0] not in home.titles()
    page = web.visitor(READER).text("/")
    assert "Its meaning decided" in page
    assert "It resembles what was accepted" in page
    related = {link["title"] for link in home.json("document", "links", 20)}
    assert {title for title, _ in LIKED} <= related


def test_a_missing_model_gives_a_notice_and_words_go_on(home):
    home.set(meaning_model=home.path / "gone")
    home.run("subscribe", READER, "dog training")
    home.ingest(LIKED[0])
    assert home.titles() == [LIKED[0][0]]
    (notice,) = home.json("notices", "list")
    assert notice["subject"] == "The meaning model is missing"


def test_a_changed_model_gives_a_notice_and_reads_the_collection_again(home, model):
    home.set(meaning_model=model)
    home.ingest(*LIKED)
    before = {row.model for row in home.contents()["document_meaning"]}
    folder = home.path / "model"
    folder.mkdir()
    shutil.copy(hf_hub_download(model, "tokenizer.json"), folder)
    shutil.copy(hf_hub_download(model, "onnx/model_quantized.onnx"), folder / "model.onnx")
    with (folder / "model.onnx").open("ab") as weights:
        # ONNX's field 6 is a description, so this is another file with the same workings.
        weights.write(b"\x32\x03new")
    home.set(meaning_model=folder)
    home.run("run")
    (notice,) = home.json("notices", "list")
    assert notice["subject"] == "The meaning model has changed"
    rows = home.contents()["document_meaning"]
    assert len(rows) == 3
    assert before.isdisjoint(row.model for row in rows)
