"""Threshold clustering.

Documents are compared with the clusters, of which there are few, and never with each other.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy import sparse

from hypersdi.text.arrays import Numbers

MAX_CLUSTERS = 300
_REFINEMENTS = 4
_KEPT_TERMS = 60
_MERGING = 2 / 3
# The mean is taken as if this many empty documents were there too, or a handful would have nothing
# left in common.
_IMAGINED_DOCUMENTS = 10


@dataclass(frozen=True, slots=True)
class Cluster:
    members: list[int]
    """Indices of its documents, the most typical first."""
    terms: dict[str, float]
    """Its centre, heaviest first."""
    strength: float
    """Grows with its members' weights, and with how much they have in common."""


def find_clusters(
    vectors: Sequence[Mapping[str, float]], threshold: float, weights: Sequence[float] | None = None
) -> list[Cluster]:
    """Groups documents, strongest cluster first. One that is like no other belongs to none.

    Similarity is the cosine after the mean of all is taken away. Without that, the largest cluster
    would gather everything by its everyday words.
    """
    frequencies = Counter(chain.from_iterable(vectors))
    shared = [term for term, count in frequencies.items() if count > 1]
    if not shared:
        return []
    rows = _unit(_matrix(vectors, shared))
    masses = np.array(weights if weights is not None else [1.0] * len(vectors))
    space = _centred(rows)
    # Among few documents, a word or two are shared by chance.
    threshold += 1 / (len(vectors) + _IMAGINED_DOCUMENTS)
    labels = _first_pass(space, threshold)
    for _ in range(_REFINEMENTS):
        labels = _merged(space, labels, _MERGING * threshold)
        labels = _reassigned(space, labels, threshold)
    clusters = []
    for label in np.unique(labels[labels >= 0]):
        members = np.flatnonzero(labels == label)
        if len(members) > 1:
            clusters.append(_cluster(rows, members, masses, shared))
    return sorted(clusters, key=lambda cluster: -cluster.strength)


class _Space(NamedTuple):
    """Two forms of each document, such that `left @ right.T` is their similarity."""

    left: sparse.csr_array
    right: sparse.csr_array

    def sums(self, labels: np.ndarray) -> "_Space":
        placed = np.flatnonzero(labels >= 0)
        shape = (max(labels.max() + 1, 1), len(labels))
        membership = sparse.csr_array((np.ones(len(placed)), (labels[placed], placed)), shape=shape)
        return _Space(membership @ self.left, membership @ self.right)


def _centred(rows: sparse.csr_array) -> _Space:
    """Centres the rows on their mean.

    Subtracting it would fill the matrix. Two further columns have the same effect on every product.
    """
    mean = rows.sum(axis=0) / (rows.shape[0] + _IMAGINED_DOCUMENTS)
    shift = (rows @ mean - mean @ mean / 2)[:, np.newaxis]
    ones = np.ones((rows.shape[0], 1))
    has_terms = np.diff(rows.indptr) > 0
    scale = sparse.diags_array(has_terms / np.sqrt(np.maximum(1 - 2 * shift[:, 0], 1e-9)))

    def with_columns(first: Numbers, second: Numbers) -> sparse.csr_array:
        parts = [sparse.csr_array(part) for part in (rows, first, second)]
        return sparse.csr_array(scale @ sparse.hstack(parts))

    return _Space(with_columns(shift, ones), with_columns(-ones, -shift))


def _matrix(vectors: Sequence[Mapping[str, float]], terms: list[str]) -> sparse.csr_array:
    columns = {term: index for index, term in enumerate(terms)}
    cells = []
    for row, vector in enumerate(vectors):
        for term, weight in vector.items():
            if term in columns:
                cells.append((weight, row, columns[term]))
    values, *coordinates = zip(*cells, strict=True)
    return sparse.csr_array((values, coordinates), shape=(len(vectors), len(terms)))


def _unit(rows: sparse.csr_array) -> sparse.csr_array:
    lengths = np.sqrt(rows.multiply(rows).sum(axis=1))
    return sparse.csr_array(sparse.diags_array(1 / np.maximum(lengths, 1e-9)) @ rows)


def _first_pass(space: _Space, threshold: float) -> np.ndarray:
    """Puts each document into the nearest cluster if that is near enough, or else a new one."""

    def row(matrix: sparse.csr_array, index: int) -> tuple[np.ndarray, Numbers]:
        span = slice(matrix.indptr[index], matrix.indptr[index + 1])
        return matrix.indices[span], matrix.data[span]

    sums = np.zeros((space.left.shape[1], MAX_CLUSTERS), np.float32)
    squares = np.zeros(MAX_CLUSTERS)
    labels = np.full(space.left.shape[0], -1)
    cluster_count = 0
    for index in range(len(labels)):
        terms, values = row(space.left, index)
        dots = values @ sums[terms]
        cosines = dots / np.sqrt(np.maximum(squares, 1e-9))
        label = int(np.argmax(cosines))
        if cosines[label] < threshold:
            if cluster_count == MAX_CLUSTERS or not values.any():
                continue
            label = cluster_count
            cluster_count += 1
        labels[index] = label
        squares[label] = squares[label] + 2 * dots[label] + 1
        terms, values = row(space.right, index)
        sums[terms, label] += values
    return labels


def _merged(space: _Space, labels: np.ndarray, threshold: float) -> np.ndarray:
    """Joins clusters whose centres have drifted together, the closest first."""
    sums = space.sums(labels)
    dots = (sums.left @ sums.right.T).toarray()
    labels = labels.copy()
    while True:
        lengths = np.sqrt(np.maximum(dots.diagonal(), 1e-9))
        cosines = np.triu(dots / np.outer(lengths, lengths), 1)
        kept, absorbed = np.unravel_index(np.argmax(cosines), cosines.shape)
        if cosines[kept, absorbed] < threshold:
            return labels
        labels[labels == absorbed] = kept
        dots[kept] += dots[absorbed]
        dots[:, kept] += dots[:, absorbed]
        dots[absorbed] = dots[:, absorbed] = 0


def _reassigned(space: _Space, labels: np.ndarray, threshold: float) -> np.ndarray:
    """Moves each document to the nearest cluster, or to none.

    A document's own share of its cluster is left out, or it would never leave a small one.
    """
    sums = space.sums(labels)
    placed = np.flatnonzero(labels >= 0)
    dots = (space.left @ sums.right.T).toarray()
    squares = np.tile(sums.left.multiply(sums.right).sum(axis=1), (len(labels), 1))
    squares[placed, labels[placed]] += 1 - 2 * dots[placed, labels[placed]]
    dots[placed, labels[placed]] -= 1
    cosines = dots / np.sqrt(np.maximum(squares, 1e-3))
    return np.where(cosines.max(axis=1) >= threshold, cosines.argmax(axis=1), -1)


def _cluster(
    rows: sparse.csr_array, members: np.ndarray, masses: Numbers, terms: list[str]
) -> Cluster:
    own = rows[members]
    centre = masses[members] @ own
    # What one document alone says is taken away, which leaves what they have in common.
    common = np.sqrt(np.maximum(centre**2 - masses[members] ** 2 @ own.multiply(own), 0))
    distinctive = common * np.sqrt(own.sum(axis=0) / rows.sum(axis=0))
    ranking = np.argsort(-distinctive, kind="stable")
    heaviest = [index for index in ranking[:_KEPT_TERMS] if distinctive[index] > 1e-6]
    return Cluster(
        members=members[np.argsort(-(own @ centre), kind="stable")].tolist(),
        terms={terms[index]: float(distinctive[index] / distinctive.max()) for index in heaviest},
        strength=float(np.linalg.norm(common)),
    )
