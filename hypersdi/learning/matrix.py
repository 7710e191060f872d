"""Examples as a sparse matrix: a row for each, and a column for each term however it is spelled."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from hashlib import blake2b
from typing import NamedTuple

import numpy as np
from scipy import sparse

from hypersdi.learning.example import Example
from hypersdi.text.arrays import Indices, Numbers
from hypersdi.text.terms import Key, key_of
from hypersdi.text.tokenizer import Tokenizer


class _Row(NamedTuple):
    codes: Indices
    values: Numbers
    spellings: list[str]


class ExampleMatrix:
    def __init__(
        self, examples: Sequence[Example], own_terms: Sequence[str], tokenizer: Tokenizer
    ) -> None:
        rows = [_row(example, tokenizer) for example in examples]
        if any(example.language for example in examples):
            rows = _with_forms_merged(rows, examples, own_terms, tokenizer)
        own_codes = _codes(own_terms, tokenizer)
        codes = np.concatenate([own_codes, *(row.codes for row in rows)])
        distinct, columns = np.unique(codes, return_inverse=True)
        self.own_columns: Indices = columns[: len(own_terms)]
        self._columns: Indices = columns[len(own_terms) :]
        self._spellings = [row.spellings for row in rows]
        self._starts = np.cumsum([0, *map(len, self._spellings)])
        values = np.concatenate([row.values for row in rows])
        shape = (len(rows), len(distinct))
        # Copied, since scipy may sort a row's columns in place, and the spellings would not follow.
        self.matrix = sparse.csr_array((values, self._columns, self._starts), shape, copy=True)

    def spellings(self, columns: Indices) -> list[str]:
        """Returns each column's term as the earliest example that holds it spelled it."""
        first = np.full(self.matrix.shape[1], len(self._columns))
        np.minimum.at(first, self._columns, np.arange(len(self._columns)))
        rows = np.searchsorted(self._starts, first[columns], side="right") - 1
        offsets = first[columns] - self._starts[rows]
        return [
            self._spellings[row][offset]
            for row, offset in zip(rows.tolist(), offsets.tolist(), strict=True)
        ]


@lru_cache(maxsize=10_000)
def _row(example: Example, tokenizer: Tokenizer) -> _Row:
    values = np.array(list(example.terms.values()), np.float64)
    return _Row(_codes(example.terms, tokenizer), values, list(example.terms))


def _with_forms_merged(
    rows: list[_Row], examples: Sequence[Example], own_terms: Sequence[str], tokenizer: Tokenizer
) -> list[_Row]:
    """Spells all forms of a word as the first of them, by the stemmer of each example."""
    spellings: dict[Tokenizer, dict[Key | None, str]] = {}
    merged = []
    for row, example in zip(rows, examples, strict=True):
        reader = tokenizer.for_language(example.language)
        if reader not in spellings:
            spellings[reader] = {_identity(term, reader): term for term in own_terms}
        known = spellings[reader]
        terms = [known.setdefault(_identity(term, reader), term) for term in row.spellings]
        merged.append(_Row(_codes(terms, tokenizer), row.values, terms))
    return merged


def _identity(term: str, tokenizer: Tokenizer) -> Key | None:
    key = key_of(term, tokenizer)
    return key.identity if key else None


def _codes(terms: Iterable[str], tokenizer: Tokenizer) -> Indices:
    return np.array([_code(term, tokenizer) for term in terms], np.int64)


@lru_cache(maxsize=200_000)
def _code(term: str, tokenizer: Tokenizer) -> int:
    # Not hash(), which differs between processes and would change the order of the columns and so
    # the rounding.
    key = repr(key_of(term, tokenizer)).encode()
    return int.from_bytes(blake2b(key, digest_size=7).digest())
