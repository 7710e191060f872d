"""Narrow questions in an invented collection, where it is known which documents answer them."""

import random
from statistics import mean
from typing import NamedTuple

import pytest

from hypersdi import Document, Filter, Profile

QUESTIONS = 12
COMMON = [f"common{number}" for number in range(400)]


def words_of(question, kind, count):
    return [f"{kind}{question}x{number}" for number in range(count)]


def collection(size):
    """An answer has most of a question's words. Many more documents have one or two of them."""
    chance = random.Random(1)
    for number in range(size):
        question = chance.randrange(QUESTIONS)
        is_answer = chance.random() < 0.15
        asked = words_of(question, "asked", 4)
        held = chance.choices(range(1, 5), [0, 2, 5, 3] if is_answer else [70, 24, 5, 1])[0]
        words = chance.sample(asked, held) + chance.choices(COMMON, k=30)
        words += chance.sample(words_of(question, "near", 8), chance.randint(0, 1) + 2 * is_answer)
        yield Document(id=str(number), title="", text=" ".join(words)), question, is_answer


def prose(question):
    return "I am interested in papers on {} {} of the {} with {}.".format(
        *words_of(question, "asked", 4)
    )


def keywords(question):
    return " ".join(words_of(question, "asked", 4))


class Outcome(NamedTuple):
    precision: float
    recall: float
    stated: float
    readings: list[str]


def read(query, rated, reading=None):
    names = list(map(str, range(QUESTIONS)))
    engine = Filter(Profile.from_query(name, query(name), reading=reading) for name in names)
    stream = list(collection(2400))
    delivered = []
    for start in range(0, len(stream), 100):
        day = stream[start : start + 100]
        found = engine.match_many(document for document, *_ in day)
        for (document, question, is_answer), matches in zip(day, found, strict=True):
            for match in matches:
                is_wanted = is_answer and match.profile == str(question)
                delivered += [(match.chance, is_wanted)] * (start >= 1200)
                if rated:
                    engine.judge(match.profile, document, relevant=is_wanted)
    chances, wanted = zip(*delivered, strict=True)
    answers = sum(is_answer for *_, is_answer in stream[1200:])
    readings = [engine.profile(name).reading for name in names]
    return Outcome(mean(wanted), sum(wanted) / answers, mean(chances), readings)


@pytest.mark.parametrize("rated", [False, True])
def test_a_question_is_answered_with_chances_that_come_true(rated):
    outcome = read(prose, rated)
    assert outcome.precision > 0.65
    assert outcome.recall > 0.65
    assert -0.25 < outcome.stated - outcome.precision < 0.1
    assert set(outcome.readings) == {"together"}


def test_ratings_move_a_list_of_words_to_the_reading_that_explains_them():
    assert read(keywords, rated=False).precision < 0.3
    outcome = read(keywords, rated=True)
    assert outcome.readings.count("together") >= QUESTIONS - 2
    assert outcome.precision > 0.6


def test_a_chosen_reading_stays():
    assert set(read(keywords, rated=True, reading="any").readings) == {"any"}


def test_a_first_document_must_answer_the_whole_question():
    def is_delivered(text):
        engine = Filter([Profile.from_query("order", "effects of air pollution on asthma")])
        return bool(engine.match(Document(id="1", title="", text=text)))

    assert is_delivered("The effects of air pollution on children with asthma were measured.")
    assert not is_delivered("The effects of the budget on air travel were measured.")
