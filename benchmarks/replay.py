"""Simulated readers who go through a labelled collection quickly, again and again."""

import json
import random
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from support import read_rows

import hypersdi.filter
import hypersdi.learning.expansion.recent
from hypersdi import Document, Filter, Profile
from hypersdi.text.encoder import encoder_for
from hypersdi.text.meaning import Meaning
from hypersdi.text.tokenizer import Tokenizer
from hypersdi.text.words import Words

SITTING = 100
"""Documents between two times that a reader rates."""
RATED = {"silent": 0.0, "lazy": 0.1, "keen": 0.5, "terse": 0.5}
"""The terse reader types only the main words of a question, or the first two terms of a list."""


class Figures(NamedTuple):
    t11su: float
    f: float
    """F0.5, on which sending nothing scores 0."""
    overstated: float
    """The mean stated chance of the deliveries, less the share of them that was wanted."""

    @property
    def merit(self) -> float:
        return self.t11su + self.f - abs(self.overstated) / 10

    def __str__(self) -> str:
        return f"T11SU {self.t11su:.3f}, F0.5 {self.f:.3f}, overstated {self.overstated:+.2f}"


@cache
def _words(document: Document, tokenizer: Tokenizer) -> Words:
    return Words(document, tokenizer)


def _remembered_words(
    document: Document, tokenizer: Tokenizer, meaning: Meaning | None = None
) -> Words:
    words = _words(document, tokenizer)
    words.meaning = meaning or words.meaning
    return words


# Most of a replay's time would otherwise go into reading the same texts again.
hypersdi.filter.Words = hypersdi.learning.expansion.recent.Words = _remembered_words


class Collection:
    def __init__(self, data: Path, topics: Path, model: str | None) -> None:
        self.name = data.name.partition(".")[0]
        self._model = model
        orders = json.loads(topics.read_bytes())
        prose = {key: text for key, text in orders.items() if _profile(text).typed.is_prose}
        self.is_narrow = 2 * len(prose) > len(orders)
        self._orders = prose if self.is_narrow else orders
        rows = read_rows(data)
        self._documents = [
            Document(id=str(number), title=row["title"], text=row["text"][:20_000])
            for number, row in enumerate(rows)
        ]
        self._labels = [row["labels"] for row in rows]
        if model:
            encoder = encoder_for(model)
            encoder.meaning_of = cache(encoder.meaning_of)
        Filter(meaning_model=model).match_many(self._documents, observe=False)

    def replay(self, readers: Sequence[str] = tuple(RATED)) -> dict[str, Figures]:
        """Returns the figures of each reader. The protocol is that of filtering.py."""
        readers = [reader for reader in readers if reader != "lazy" or not self.is_narrow]
        engine = Filter(
            [
                _profile(self._terse(text) if reader == "terse" else text, f"{reader} {label}")
                for reader in readers
                for label, text in self._orders.items()
            ],
            meaning_model=self._model,
        )
        background = min(1000, len(self._documents) // 10)
        engine.match_many(self._documents[:background])
        sent, right, stated = Counter(), Counter(), Counter()
        for start in range(background, len(self._documents), SITTING):
            documents = self._documents[start : start + SITTING]
            for document, matches in zip(documents, engine.match_many(documents), strict=True):
                for match in matches:
                    reader, label = match.profile.split(" ", 1)
                    is_wanted = label in self._labels[int(document.id)]
                    sent[reader, label] += 1
                    right[reader, label] += is_wanted
                    stated[reader, label] += match.chance
                    if random.Random(f"{label} {document.id}").random() < RATED[reader]:
                        engine.judge(match.profile, document, relevant=is_wanted)
        wanted = Counter(label for labels in self._labels[background:] for label in labels)
        figures = {}
        for reader in readers:
            orders = [((reader, label), wanted[label]) for label in self._orders if wanted[label]]
            utilities = ((3 * right[key] - sent[key]) / (2 * count) for key, count in orders)
            excess = sum(stated[key] - right[key] for key, _ in orders)
            figures[reader] = Figures(
                mean((max(utility, -0.5) + 0.5) / 1.5 for utility in utilities),
                mean(1.25 * right[key] / (0.25 * count + sent[key]) for key, count in orders),
                excess / max(1, sum(sent[key] for key, _ in orders)),
            )
        return figures

    def _terse(self, text: str) -> str:
        terms = list(_profile(text).terms)
        chosen = terms if self.is_narrow else terms[:2]
        return " ".join(f'"{term}"' for term in chosen)


def _profile(text: str, name: str = "order") -> Profile:
    return Profile.from_query(name, text)
