"""How many documents hold each word."""

import math
from collections import Counter
from collections.abc import Collection
from itertools import repeat
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from hypersdi.text.meaning import Centre, Meaning

ByWord: TypeAlias = NDArray[np.float64]
"""A number for each of some words, in their order."""

STOP_WORD_RARITY = 0.03
# Counting as if a few unrelated documents had come first keeps rarity meaningful from the very
# first one.
_IMAGINED_DOCUMENTS = 20
_FOREIGN_DOCUMENTS = ":"


def counted_names(stems: Collection[str], language: str) -> Collection[str]:
    """Returns the names that a document adds to. Each language but English has its own."""
    if not language:
        return stems
    return [*(f"{language}:{stem}" for stem in stems), f"{language}:", _FOREIGN_DOCUMENTS]


class TermStatistics:
    def __init__(self) -> None:
        self.documents = 0
        self.frequencies: Counter[str] = Counter()
        self.centre = Centre()

    def load(self, stems: Collection[str]) -> None:
        """Announces the words that will be asked about, for subclasses that must look them up."""

    def observe(self, stems: Collection[str], meaning: Meaning | None = None) -> None:
        self.documents += 1
        self.frequencies.update(stems)
        if meaning:
            self.centre.observe(meaning)

    def spreads(self, stems: Collection[str], language: str = "") -> ByWord:
        """Returns the share of all documents that hold each word, which must have been loaded."""
        names = counted_names(stems, language)
        counts: ByWord = np.fromiter(map(self.frequencies.__getitem__, names), float, len(stems))
        return counts / (self.documents + _IMAGINED_DOCUMENTS)

    def rarities(self, stems: Collection[str], language: str = "") -> ByWord:
        """Returns inverse document frequencies, among the documents of one language.

        They are near 0 for a word in every document, and 1 for a word in a single one.
        """
        names = counted_names(stems, language)
        self.load([*names, _FOREIGN_DOCUMENTS])
        total = self._total(language)
        counts = np.fromiter(map(self.frequencies.get, names, repeat(0)), np.int64, len(stems))
        # A word that was never seen is taken to be in one document.
        holding: ByWord = np.maximum(counts, 1) + 0.5
        return np.log(total / holding) / math.log(total / 1.5)

    def presumed_rarity(self, stem: str, language: str) -> float:
        """Starts a loaded word as if every document held it, until real ones show otherwise."""
        total = self._total(language)
        holding = self.frequencies[f"{language}:{stem}"] + _IMAGINED_DOCUMENTS
        return max(math.log(total / holding) / math.log(total / 1.5), STOP_WORD_RARITY)

    def _total(self, language: str) -> int:
        if language:
            return self.frequencies[f"{language}:"] + _IMAGINED_DOCUMENTS
        return self.documents - self.frequencies[_FOREIGN_DOCUMENTS] + _IMAGINED_DOCUMENTS
