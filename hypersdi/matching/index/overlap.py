"""The keys that documents share with their candidate profiles."""

from itertools import islice, repeat

import numpy as np

from hypersdi.matching.index.batch import Batch
from hypersdi.matching.index.columns import Array, OptionalColumn, spans
from hypersdi.matching.index.rows import Rows


class Overlap:
    """Compares pairs of a document and a row. Each public array has a value for each pair."""

    def __init__(self, rows: Rows, batch: Batch, documents: Array, candidates: Array) -> None:
        self.profiles = rows.profiles.values.take(candidates)
        sizes = self.profiles["size"]
        entries = spans(self.profiles["start"], sizes)
        terms = rows.terms.values.take(entries)
        weights = batch.weights_of(documents.repeat(sizes), rows.table.keys_of(terms))
        shared = (weights != 0).nonzero()[0]
        weights = weights.take(shared)
        self._pairs = np.arange(len(sizes)).repeat(sizes).take(shared)
        self._entries = entries.take(shared)
        self._terms = terms.take(shared)
        # No later edit changes this array, so matches may read it whenever they like.
        self._labels = rows.table.labels.values
        self._products = rows.weights.values.take(self._entries) * weights
        self.dots = self._totals(self._products)
        self.expanded_dots = self._dots(rows.expanded_parts, weights)
        self.taught_dots = self._dots(rows.taught_parts, weights)
        self.coverages = self._dots(rows.coverages, 1.0)
        self._shared_counts = np.bincount(self._pairs, minlength=len(sizes))
        self.shares_keys = self._shared_counts > 0
        self.meets_demands = self._dots(rows.demands, 1.0) == self.profiles["required"]
        if self.profiles["choices"].any():
            met = np.zeros(len(sizes), rows.choices.values.dtype)
            np.bitwise_or.at(met, self._pairs, rows.choices.values.take(self._entries))
            self.meets_demands &= met == self.profiles["choices"]

    def contributions(self, pairs: Array, scores: Array) -> list[dict[str, float]]:
        """Shares out the scores of some pairs among their terms, largest first."""
        starts = self._shared_counts.cumsum() - self._shared_counts
        sizes = self._shared_counts.take(pairs)
        kept = spans(starts.take(pairs), sizes)
        products = self._products.take(kept)
        has_weight = (products != 0).nonzero()[0]
        owners = np.arange(len(pairs)).repeat(sizes).take(has_weight)
        # Complex numbers sort by their real part first, which is quicker than `lexsort`.
        ranking = (owners - 1j * products.take(has_weight)).argsort(kind="stable")
        kept = kept.take(has_weight).take(ranking)
        dots = self.dots.take(pairs)
        dots[dots == 0] = np.inf
        parts = self._products.take(kept) * scores.take(owners) / dots.take(owners)
        terms = self._labels.take(self._terms.take(kept)).tolist()
        items = zip(terms, parts.tolist(), strict=True)
        counts = np.bincount(owners, minlength=len(pairs)).tolist()
        return list(map(dict, map(islice, repeat(items), counts)))

    def _dots(self, column: OptionalColumn, weights: Array | float) -> Array:
        if not column:
            return np.zeros(len(self.profiles))
        return self._totals(column.values.take(self._entries) * weights)

    def _totals(self, values: Array) -> Array:
        return np.bincount(self._pairs, values, len(self.profiles)).astype(float, copy=False)
