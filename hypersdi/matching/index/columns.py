"""Arrays that grow."""

from collections.abc import Iterable
from itertools import repeat
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike, NDArray

Array: TypeAlias = NDArray[Any]

MOST_WAITING = 5000
"""A column should settle while its new values are still in the processor's cache."""


def spans(starts: Array, sizes: Array) -> Array:
    """Returns the indexes of several runs, one run after another."""
    offsets: Array = (starts - sizes.cumsum() + sizes).repeat(sizes)
    return offsets + np.arange(len(offsets))


class Column:
    """An array with room to grow. `values` is the part in use, which `waiting` has yet to join."""

    def __init__(self, dtype: DTypeLike) -> None:
        self._buffer: Array = np.zeros(0, dtype)
        self.values = self._buffer
        self.waiting: list[Any] = []

    def __len__(self) -> int:
        return len(self.values) + len(self.waiting)

    def settle(self, least_length: int = 0) -> None:
        """Moves what waits into the array, and fills that up with zeros to the least length."""
        start = len(self.values)
        end = len(self)
        length = max(end, least_length)
        if length > len(self._buffer):
            shape = length + length // 4 + 16, *self._buffer.shape[1:]
            self._buffer = np.zeros(shape, self._buffer.dtype)
            self._buffer[:start] = self.values
        if self.waiting:
            self._buffer[start:end] = self.waiting
        self.values = self._buffer[:length]
        self.waiting = []

    def keep(self, wanted: Array) -> None:
        self._buffer = self.values = self.values[wanted]


class OptionalColumn(Column):
    """A column for which most rows have only zeros. It stays empty until one has more."""

    def put(self, start: int, values: Iterable[Any]) -> None:
        """Adds values from a place on, with zeros up to there."""
        if start - len(self) > MOST_WAITING:
            self.settle(start)
        self.waiting += repeat(0, start - len(self))
        self.waiting += values

    def part(self, places: slice) -> Array:
        return self.values[places] if self else np.zeros(places.stop - places.start, np.uint8)
