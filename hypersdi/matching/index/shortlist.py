"""An inverted index that rules out nearly all profiles, and never one that matches."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from scipy.sparse import csc_array, csr_array

from hypersdi.matching.chance import ODDS_PER_SHARE
from hypersdi.matching.constants import CONSTANTS
from hypersdi.matching.index.batch import Batch
from hypersdi.matching.index.columns import Array, spans
from hypersdi.matching.index.rows import Rows
from hypersdi.matching.index.tiers import tiers_kept

Pairs: TypeAlias = tuple[Array, Array]
"""Documents, and a row for each."""

# Scoring this many entries costs about as much as searching one more block.
_MOST_UNINDEXED = 4096
# Bounds the pause and the memory that building a block takes.
_LARGEST_BLOCK = 2**21
# Gains are in single precision, and no match may be lost to their rounding or overflow.
_ENOUGH = np.float32(0.999)
_LEAST_DOT = 1e-9
# A sparse product is slow by the posting, but spends nothing on a row that no posting leads to.
_ROWS_WORTH_A_POSTING = 10
# This many totals stay in the processor's cache.
_TOTALS_AT_ONCE = 2**17


class Shortlist:
    """Keeps a block of postings for each run of rows.

    The newest few rows are in no block, and are always on the list.
    """

    def __init__(self, rows: Rows) -> None:
        self._rows = rows
        self._blocks: list[_Block] = []

    def candidates(self, batch: Batch, meanings: Array | None) -> Pairs:
        """Returns each document with each live row that it may match, in order.

        `meanings` has what each document's meaning adds to the log odds of every row.
        """
        self._index_new_rows()
        count = len(self._rows)
        # A pair is coded as one number, which sorts by document and then by row.
        codes = [
            np.add.outer(np.arange(len(batch)) * count, np.arange(self._indexed, count)).ravel()
        ]
        for block in self._blocks:
            for documents, rows in block.candidates(batch, meanings):
                codes.append(documents.astype(np.intp) * count + rows + block.first)
        documents, rows = np.divmod(np.sort(np.concatenate(codes)), count)
        is_alive = self._rows.alive.values.take(rows)
        return documents.compress(is_alive), rows.compress(is_alive)

    @property
    def _indexed(self) -> int:
        return self._blocks[-1].end if self._blocks else 0

    def _index_new_rows(self) -> None:
        rows = self._rows
        while (waiting := rows.entries - rows.start(self._indexed)) > _MOST_UNINDEXED:
            sizes = [block.entries for block in self._blocks]
            kept = tiers_kept(sizes, waiting, largest=_LARGEST_BLOCK)
            del self._blocks[kept:]
            last_entry = rows.start(self._indexed) + _LARGEST_BLOCK
            end = rows.profiles.values["start"].searchsorted(last_entry, "right")
            self._blocks.append(_Block(rows, self._indexed, int(end)))


class _Block:
    def __init__(self, rows: Rows, first: int, end: int) -> None:
        self.first = first
        self.end = end
        self.known_keys = len(rows.table.vocabulary)
        profiles = rows.profiles.values[first:end]
        entries = slice(rows.start(first), rows.start(end))
        self.entries = entries.stop - entries.start
        keys = rows.table.keys_of(rows.terms.values[entries])
        owners = np.arange(end - first, dtype=np.int32).repeat(profiles["size"])
        alive = rows.alive.values[first:end][owners]
        is_automatic = profiles["is_automatic"]
        # No measure exceeds the cosine.
        least_dots = profiles["length"] * profiles["threshold"]
        least_odds = profiles["bias"] + profiles["weight"] * profiles["offset"]
        needs = np.where(is_automatic, profiles["bar"] - least_odds, least_dots)
        self.meaning_gains = is_automatic / needs.clip(_LEAST_DOT)
        least_dot = (needs / profiles["best_source_weight"])[owners]
        strict = least_dot < _LEAST_DOT
        demanding = strict & ((profiles["required"] > 0) & ~is_automatic)[owners]
        required = alive & demanding & (rows.demands.part(entries) > 0)
        self.by_required_keys = None
        if required.any():
            self.by_required_keys = _ByRequiredKeys(
                keys[required], owners[required], self.known_keys
            )
        gains = _worths(rows, entries, profiles, owners) / least_dot.clip(_LEAST_DOT)
        gains[strict] = np.inf
        # Leaving out what counts against a profile can only lengthen the list.
        gaining = alive & ~demanding & (gains > 0)
        # A strict search with choices need only be listed under the keys of one of them.
        is_choosy = strict & ((profiles["choices"] > 0) & ~is_automatic)[owners]
        gaining &= ~is_choosy | (rows.choices.part(entries) & 1 > 0)
        postings: tuple[Array, ...] = gains[gaining], keys[gaining], owners[gaining]
        # Coverage gains by a key's mere presence, so it is listed under a second key for each.
        covering = alive & (rows.coverages.part(entries) > 0)
        self.has_coverage = bool(covering.any())
        if self.has_coverage:
            worths = CONSTANTS.together.coverage * rows.coverages.part(entries)
            gains = worths * profiles["weight"][owners] / least_dot.clip(_LEAST_DOT)
            further = gains[covering], keys[covering] + self.known_keys, owners[covering]
            postings = tuple(map(np.concatenate, zip(postings, further, strict=True)))
        shape = self.known_keys * (1 + self.has_coverage), end - first
        self.by_gain = _ByGain(postings, shape)

    def candidates(self, batch: Batch, meanings: Array | None) -> Iterator[Pairs]:
        is_known = batch.keys < self.known_keys
        documents = batch.documents.compress(is_known)
        keys = batch.keys.compress(is_known)
        if self.by_required_keys:
            yield self.by_required_keys.candidates(documents, keys, batch)
        shares = (batch.weights.compress(is_known) / batch.lengths.take(documents)).astype(
            np.float32
        )
        bounds = documents.searchsorted(np.arange(len(batch) + 1))
        if self.has_coverage:
            keys = np.column_stack([keys, keys + self.known_keys]).ravel()
            shares = np.column_stack([shares, np.ones_like(shares)]).ravel()
            bounds *= 2
        if meanings is not None:
            meanings = meanings[:, self.first : self.end] * self.meaning_gains
        yield from self.by_gain.candidates(keys, shares, bounds, meanings)


def _worths(rows: Rows, entries: slice, profiles: Array, owners: Array) -> Array:
    """Returns the entries' weights or, in an automatic profile, the most log odds they can add."""
    weights = rows.weights.values[entries]
    if not profiles["is_automatic"].any():
        return weights
    expanded, taught = rows.expanded_parts.part(entries), rows.taught_parts.part(entries)
    any_slope, together_slope = (
        prior.typed / prior.typed_scale for prior in (CONSTANTS.any, CONSTANTS.together)
    )
    slopes = np.where(profiles["is_together"], together_slope, any_slope) / profiles["typed_unit"]
    typed = (weights - expanded - taught).clip(0)
    most_evidence = slopes[owners] * typed + ODDS_PER_SHARE * expanded
    most_odds = profiles["weight"][owners] * most_evidence + ODDS_PER_SHARE * taught
    return np.where(profiles["is_automatic"][owners], most_odds, weights)


class _ByGain:
    """Finds profiles by their weights.

    Gains are weights, scaled so that a profile can match only if their product with a document's
    unit vector reaches 1.
    """

    def __init__(self, postings: tuple[Array, ...], shape: tuple[int, int]) -> None:
        gains, keys, owners = postings
        self._postings = csr_array((gains.astype(np.float32), (keys, owners)), shape)

    def candidates(
        self, keys: Array, shares: Array, bounds: Array, head_starts: Array | None
    ) -> Iterator[Pairs]:
        """Takes the keys of several documents, each one's share, and the bounds between them."""
        postings = self._postings
        count = len(bounds) - 1
        if head_starts is None and not postings.nnz:
            return
        rows = postings.shape[1]
        visited = (postings.indptr.take(keys + 1) - postings.indptr.take(keys)).sum()
        if head_starts is None and visited * _ROWS_WORTH_A_POSTING < rows * count:
            yield self._sparse_candidates(keys, shares, bounds)
            return
        step = max(1, _TOTALS_AT_ONCE // rows)
        for first in range(0, count, step):
            totals = self._totals(keys, shares, bounds[first : first + step + 1])
            if head_starts is not None:
                totals = totals + head_starts[first : first + step].ravel()
            documents, owners = np.divmod((totals >= _ENOUGH).nonzero()[0], rows)
            yield documents + first, owners

    def _sparse_candidates(self, keys: Array, shares: Array, bounds: Array) -> Pairs:
        postings = self._postings
        # In the index type of the postings, which scipy would otherwise copy.
        indices = keys.astype(postings.indices.dtype), bounds.astype(postings.indptr.dtype)
        totals = csr_array((shares, *indices), (len(bounds) - 1, postings.shape[0])) @ postings
        enough = (totals.data >= _ENOUGH).nonzero()[0]
        return totals.indptr.searchsorted(enough, "right") - 1, totals.indices.take(enough)

    def _totals(self, keys: Array, shares: Array, bounds: Array) -> Array:
        """Adds up the gains of every row, for one document after another, in a single product."""
        rows = self._postings.shape[1]
        part = slice(bounds[0], bounds[-1])
        visited = self._postings[keys[part]]
        starts = visited.indptr.take(bounds - bounds[0]).tolist()
        for document in range(1, len(bounds) - 1):
            visited.indices[starts[document] : starts[document + 1]] += document * rows
        shape = (len(bounds) - 1) * rows, visited.shape[0]
        totals: Array = (
            csc_array((visited.data, visited.indices, visited.indptr), shape) @ shares[part]
        )
        return totals


class _ByRequiredKeys:
    """Lists each profile under its rarest required key.

    The next two rarest are stored beside it, and a document must hold them as well.
    """

    def __init__(self, keys: Array, owners: Array, known_keys: int) -> None:
        # What few profiles ask for is likely to be rare in documents too.
        popularity = np.bincount(keys)[keys]
        keys = keys[np.lexsort((popularity, owners))]
        owners, firsts, counts = np.unique(owners, return_index=True, return_counts=True)
        rarest, second, third = (keys[firsts + np.minimum(rank, counts - 1)] for rank in range(3))
        ranking = rarest.argsort(kind="stable")
        self._owners = owners.take(ranking)
        self._further_keys = second.take(ranking), third.take(ranking)
        self._sizes = np.bincount(rarest, minlength=known_keys)
        self._starts = self._sizes.cumsum() - self._sizes

    def candidates(self, documents: Array, keys: Array, batch: Batch) -> Pairs:
        sizes = self._sizes.take(keys)
        listed = spans(self._starts.take(keys), sizes)
        documents = documents.repeat(sizes)
        for further in self._further_keys:
            held = (batch.weights_of(documents, further.take(listed)) != 0).nonzero()[0]
            documents = documents.take(held)
            listed = listed.take(held)
        return documents, self._owners.take(listed)
