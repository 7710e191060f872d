"""Tells which news reports are about one event, by their headlines and first sentences."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

import numpy as np
from scipy.sparse import csr_array

from hypersdi.text.arrays import Indices, Numbers
from hypersdi.text.vector import Vector

LEAD_CHARACTERS = 500

_LEAST_COSINE = 0.25
_LEAST_MEAN_COSINE = _LEAST_COSINE / 2
_EVENT_LIFE = timedelta(days=3)
_LEAST_WORDS = 12
# A table of results or prices looks like every other, so its words say nothing about its event.
_MOST_FIGURES = 0.15
_CAPITALISED = re.compile(r"\b[^\W\d_a-z][\w&-]+")


@dataclass(frozen=True, slots=True)
class Report:
    time: datetime
    codes: Indices
    """A hash of each stem. There are none for a document that stays by itself."""
    weights: Numbers
    """One for each stem, together of length 1."""
    key_word: str
    """The stem of the headline's most telling name, or of any word if it has no name."""


def report_of(vector: Vector, time: datetime) -> Report:
    """Describes a document whose text has been cut to its lead."""
    words = vector.words
    document = words.document
    text = words.fields["text"]
    weights = {stem: weight for stem, weight in vector.weights.items() if not stem[0].isdigit()}
    headline = [token.stem for token in words.fields["title"] if token.stem in weights]
    figures = sum(token.stem[0].isdigit() for token in text)
    is_prose = len(text) >= _LEAST_WORDS and figures <= _MOST_FIGURES * len(text)
    # Two papers on one subject are two papers.
    if document.paper or not is_prose or not weights:
        return Report(time, np.zeros(0, np.int64), np.zeros(0), "")
    capitalised = " ".join(
        word for word in _CAPITALISED.findall(document.text) if word[0].isupper()
    )
    in_capitals = {token.stem for token in words.tokenizer.tokens(capitalised)}
    names = [stem for stem in headline if stem in in_capitals - words.tokenizer.stop_words]
    values = np.fromiter(weights.values(), float)
    return Report(
        time,
        np.fromiter(map(hash, weights), np.int64),
        values / np.linalg.norm(values),
        max(names or headline or weights, key=weights.__getitem__),
    )


def group_reports(reports: Sequence[Report]) -> list[list[int]]:
    """Returns the indexes of each event's reports. Events and reports keep the order given."""
    cosines = _cosines(reports)
    event_of = np.arange(len(reports))
    close = np.argwhere(np.triu(cosines, 1) >= _LEAST_COSINE).tolist()
    for one, other in sorted(close, key=lambda pair: -cosines[*pair]):
        if event_of[one] == event_of[other] or not _may_be_one(reports[one], reports[other]):
            continue
        ones, others = event_of == event_of[one], event_of == event_of[other]
        # One report that mentions two events must not join them.
        if cosines[np.ix_(ones, others)].mean() >= _LEAST_MEAN_COSINE:
            event_of[ones] = event_of[other]
    events: dict[int, list[int]] = {}
    for index, event in enumerate(event_of.tolist()):
        events.setdefault(event, []).append(index)
    return list(events.values())


def _cosines(reports: Sequence[Report]) -> Numbers:
    codes = np.concatenate([np.zeros(0, np.int64), *(report.codes for report in reports)])
    if not len(codes):
        return np.zeros((len(reports), len(reports)))
    _, columns = np.unique(codes, return_inverse=True)
    weights = np.concatenate([report.weights for report in reports])
    ends = np.cumsum([0, *(len(report.codes) for report in reports)])
    matrix = csr_array((weights, columns, ends))
    cosines: Numbers = (matrix @ matrix.T).toarray()
    return cosines


def _may_be_one(one: Report, other: Report) -> bool:
    """Keeps apart reports that use the same words about different companies or places."""
    if abs(one.time - other.time) > _EVENT_LIFE:
        return False
    return hash(one.key_word) in other.codes or hash(other.key_word) in one.codes
