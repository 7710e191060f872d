"""An order's subject, as the documents that its terms matched clearly show it.

This is how an order learns when nobody rates anything.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hypersdi.learning.lessons import added
from hypersdi.learning.outlines import Outline
from hypersdi.learning.phrases import has_only_lone_words, phrase_weights, phrases_in
from hypersdi.learning.shared_words import SharedWords, shared_words
from hypersdi.matching.chance import ODDS_PER_SHARE
from hypersdi.matching.lesson import NO_LESSON, Lesson
from hypersdi.matching.profile import Profile
from hypersdi.text.meaning import Centre, Meaning, Point
from hypersdi.text.statistics import TermStatistics

# The log odds by which a document that is like the samples beats a usual one.
_WORDS_WEIGHT = 1.9
_WORDS_WEIGHT_WITH_MEANING = 0.9
_MEANING_WEIGHT = 1.0
# A new order takes it on trust that a document with its terms is on its subject. Now that shows.
_BIAS = -1.0
_BIAS_WITH_MEANING = -1.3
_SAMPLES_TO_HALFWAY = 2
# Samples that share next to nothing show no subject, however that little is scaled.
_LEAST_MEANING_LIKENESS = 0.15
# Where the usual document is much like the samples, the subject tells little apart.
_MOST_USUAL = 0.5


class Study(NamedTuple):
    samples: Sequence[Outline]
    phrase_weights: dict[str, float]


def study_for(
    profile: Profile, samples: Sequence[Outline], phrases: Sequence[str] | None = None
) -> Study:
    """Sets out what a profile will study. The samples show its phrases, unless those are given."""
    if phrases is None:
        phrases = phrases_in(profile, samples)
    if phrases:
        samples = [each for each in samples if not has_only_lone_words(profile, phrases, each)]
    return Study(samples, phrase_weights(profile, phrases))


def subjects_of(studies: Sequence[Study], statistics: TermStatistics) -> Iterator[Lesson]:
    """Yields the subject that each study's samples show. All must share one lexicon."""
    found = shared_words([study.samples for study in studies], statistics)
    for study, words in zip(studies, found, strict=True):
        shared = _lesson(study.samples, words, statistics)
        terms = added(shared.terms, study.phrase_weights)
        rounded = {term: round(part, 3) for term, part in terms.items() if abs(part) > 0.0005}
        yield Lesson(rounded, shared.bias, shared.meaning)


def _lesson(samples: Sequence[Outline], shared: SharedWords, statistics: TermStatistics) -> Lesson:
    words, usual = shared
    if not words:
        return NO_LESSON
    confidence = (len(samples) - 1) / (len(samples) - 1 + _SAMPLES_TO_HALFWAY)
    confidence *= _MOST_USUAL / max(usual, _MOST_USUAL)
    meaning = _shared_meaning(samples, statistics.centre, confidence)
    weight = confidence * (_WORDS_WEIGHT_WITH_MEANING if meaning else _WORDS_WEIGHT)
    terms = {word: weight * value / ODDS_PER_SHARE for word, value in words.items()}
    bias = confidence * (_BIAS_WITH_MEANING if meaning else _BIAS) - weight * usual
    return Lesson(terms, round(bias, 4), meaning)


def _shared_meaning(
    samples: Sequence[Outline], centre: Centre, confidence: float
) -> Meaning | None:
    known = [sample.meaning for sample in samples if sample.meaning]
    if len(known) < 2:
        return None
    points = np.array([*map(centre.offset, known)])
    mean: Point = points.mean(axis=0)
    squares = float(mean @ mean)
    own = float(np.square(points).sum()) / len(points) ** 2
    likeness = max(squares - own, _LEAST_MEANING_LIKENESS * math.sqrt(squares), 1e-6)
    return Meaning.of(known[0].model, mean * confidence * _MEANING_WEIGHT / likeness)
