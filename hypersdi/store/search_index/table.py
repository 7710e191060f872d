"""What the index has in common on both databases."""

import re
from typing import TypeAlias

from sqlalchemy import ColumnElement, Float, Integer, column, table

from hypersdi.text.fields import PROSE_FIELDS, VALUE_FIELDS
from hypersdi.text.spelling import inner_starts
from hypersdi.text.terms import Key
from hypersdi.text.tokenizer import Token
from hypersdi.text.words import Words

INDEX = table("search_index", column("rowid", Integer), column("rank", Float), column("words"))
DOCUMENT_ID: ColumnElement[int] = INDEX.c.rowid

_OWN_COLUMNS = (*PROSE_FIELDS, "author")
LABELS = "labels"
"""The column that all other fields share, and the later parts of compounds too."""
COLUMNS = (*_OWN_COLUMNS, LABELS)

IndexEntry: TypeAlias = tuple[str | bytes, ...]
"""One document's row in the index, but for its id."""


def column_tokens(words: Words) -> dict[str, list[Token]]:
    labels = words.fields["subject"] + words.fields["journal"]
    for name, field in VALUE_FIELDS.items():
        for value in field.values(words.document):
            label = _value_label(name, value)
            labels.append(Token(label, "", "", unspaced=False, start=0, end=0))
    if words.tokenizer.has_compounds:
        spellings = {token.folded for tokens in words.fields.values() for token in tokens}
        starts = {start for spelling in spellings for start in inner_starts(spelling)}
        labels += [Token("", start, "", unspaced=False, start=0, end=0) for start in sorted(starts)]
    return {name: words.fields[name] for name in _OWN_COLUMNS} | {LABELS: labels}


def lookup(field: str, pattern: str) -> str:
    """Writes a key as a term of the conditions that the index is given."""
    return f"{field}:{pattern}"


def key_in(lookup: str) -> Key:
    field, _, pattern = lookup.partition(":")
    return Key(field, pattern)


def columns_of(key: Key) -> tuple[str, ...]:
    if not key.field:
        return PROSE_FIELDS
    return (key.field if key.field in _OWN_COLUMNS else LABELS,)


def phrase_of(key: Key) -> list[str]:
    if key.field in VALUE_FIELDS:
        return [_value_label(key.field, key.pattern.strip())]
    return key.pattern.split()


def _value_label(field: str, value: str) -> str:
    return field + re.sub("[^a-z0-9]", "", VALUE_FIELDS[field].indexed(value))
