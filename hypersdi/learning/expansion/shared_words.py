"""The words that samples share, for many sets of samples at once."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hypersdi.learning.expansion.outlines import Outline
from hypersdi.text.arrays import Indices, Numbers
from hypersdi.text.statistics import TermStatistics

MOST_TERMS = 100
_TERMS_A_SAMPLE = 2
# Samples that share next to nothing show no topic, however that little is scaled.
_LEAST_LIKENESS = 0.05
_WORDS_AT_ONCE = 50_000


class SharedWords(NamedTuple):
    weights: dict[str, float]
    """They give a sample 1 more than a usual document."""
    usual: float
    """What they give a usual document."""
    held_out: float
    """The part of what they give a sample that the other samples account for."""


class _Distinct(NamedTuple):
    """Has a value for each distinct word of each set."""

    sets: Indices
    firsts: Indices
    """Where it first occurs among the words of all samples."""
    holders: Indices
    totals: Numbers
    squares: Numbers
    spreads: Numbers
    spellings: np.ndarray


def shared_words(
    sets: Sequence[Sequence[Outline]], statistics: TermStatistics
) -> Iterator[SharedWords]:
    """Yields a result for each set, which does not depend on the other sets."""
    start = 0
    words = 0
    for end, samples in enumerate(sets, 1):
        words += sum(len(sample.words) for sample in samples)
        if words >= _WORDS_AT_ONCE or end == len(sets):
            yield from _weighed(sets[start:end], statistics)
            start = end
            words = 0


def _weighed(
    sets: Sequence[Sequence[Outline]], statistics: TermStatistics
) -> Iterator[SharedWords]:
    if not any(sets):
        yield from (SharedWords({}, 0.0, 1.0) for _ in sets)
        return
    words = _distinct(sets, statistics)
    sizes = np.array([*map(len, sets)])
    counts = sizes.take(words.sets)
    usual = words.spreads * words.totals / words.holders
    excess = words.totals / counts - usual
    # A sample's likeness to the others leaves out its likeness to itself.
    own = words.squares / counts**2
    shared = ((words.holders > 1) & (excess > 0)).nonzero()[0]
    # Equal words rank as they occur, and not by their numbers, which depend on what else was read.
    ranking = np.lexsort((words.firsts[shared], -excess[shared], words.sets[shared]))
    shared = shared.take(ranking)
    owners = words.sets.take(shared)
    ranks = np.arange(len(shared)) - owners.searchsorted(owners)
    chosen = shared[ranks < np.minimum(MOST_TERMS, _TERMS_A_SAMPLE * counts.take(shared))]

    owners = words.sets.take(chosen)
    weights = excess.take(chosen)
    squares = np.bincount(owners, weights**2, len(sets))
    to_others = (squares - np.bincount(owners, own.take(chosen), len(sets))).clip(0)
    likeness = np.maximum(to_others, _LEAST_LIKENESS * np.sqrt(squares))
    held_outs = (to_others / squares.clip(1e-12)).tolist()
    weights /= likeness.take(owners)
    usuals = np.bincount(owners, weights * usual.take(chosen), len(sets)).tolist()
    spelled = list(zip(words.spellings.take(chosen), weights.tolist(), strict=True))
    bounds = pairwise(owners.searchsorted(np.arange(len(sets) + 1)).tolist())
    for (start, end), usual_score, held_out in zip(bounds, usuals, held_outs, strict=True):
        terms: dict[str, float] = {}
        for spelling, weight in spelled[start:end]:
            terms.setdefault(spelling, weight)
        yield SharedWords(terms, usual_score, held_out)


def _distinct(sets: Sequence[Sequence[Outline]], statistics: TermStatistics) -> _Distinct:
    """Adds up the shares that the words which could describe a topic have in each set's samples."""
    samples = [sample for each in sets for sample in each]
    lexicon = samples[0].lexicon
    words = np.concatenate([sample.words for sample in samples])
    owners = np.arange(len(samples)).repeat([len(sample.words) for sample in samples])
    rarities, spreads = lexicon.facts(words, statistics)
    shares = np.concatenate([sample.emphases for sample in samples]) * rarities
    shares /= np.sqrt(np.bincount(owners, shares**2)).take(owners)

    topical = np.concatenate([sample.is_topical for sample in samples]).nonzero()[0]
    set_numbers = np.arange(len(sets)).repeat([*map(len, sets)]).take(owners)
    codes = set_numbers.take(topical) * len(lexicon) + words.take(topical)
    _, firsts, columns = np.unique(codes, return_index=True, return_inverse=True)
    firsts = topical.take(firsts)
    shares = shares.take(topical)
    spellings = np.concatenate([sample.spellings for sample in samples])
    return _Distinct(
        set_numbers.take(firsts),
        firsts,
        np.bincount(columns),
        np.bincount(columns, shares).astype(float),
        np.bincount(columns, shares**2).astype(float),
        spreads.take(firsts),
        spellings.take(firsts),
    )
