"""Several documents as weights by key, so that numpy's cost for each call is paid only once."""

from collections.abc import Sequence

import numpy as np

from hypersdi.matching.index.columns import Array
from hypersdi.matching.index.term_table import TermTable
from hypersdi.text.vector import Vector


class Batch:
    """`documents`, `keys` and `weights` have a value for each key that a document holds."""

    def __init__(self, vectors: Sequence[Vector], terms: TermTable) -> None:
        self._terms = terms
        self.lengths = np.array([vector.length for vector in vectors])
        self.sources = np.array([vector.words.source for vector in vectors], object)
        self.documents, self.keys, self.weights = terms.vocabulary.find(vectors)
        count = len(self.keys)
        # Each key that occurs gets a column of the table, and all others share the empty first one.
        self._columns = np.zeros(len(terms.vocabulary), np.int32)
        self._columns[self.keys] = np.arange(1, count + 1)
        self._width = count + 1
        self._table = np.zeros(len(vectors) * self._width)
        self._table[self._places(self.documents, self.keys)] = self.weights

    def __len__(self) -> int:
        return len(self.lengths)

    def holds(self, document: int, term: str) -> bool:
        column = self._columns.item(self._terms.key_numbers[self._terms[term]])
        return bool(self._table.item(document * self._width + column))

    def weights_of(self, documents: Array, keys: Array) -> Array:
        """Returns the weight of each key in the document beside it, which is 0 if it is absent."""
        return self._table.take(self._places(documents, keys))

    def _places(self, documents: Array, keys: Array) -> Array:
        places: Array = documents * self._width + self._columns.take(keys)
        return places
