"""Decides whether two texts tell the same story.

MinHash finds the candidates, and their differences decide.
"""

from collections.abc import Sequence
from datetime import timedelta
from difflib import SequenceMatcher
from itertools import islice
from typing import NamedTuple, TypeAlias
from urllib.parse import urlsplit
from zlib import crc32

import numpy as np

from hypersdi.document import Document
from hypersdi.text.tokenizer import FOLDED, Token, Tokenizer
from hypersdi.text.words import Words

# Texts that share 70% of their pairs of words meet in a bucket 98 times in 100.
_BUCKETS = 10
_HASHES_A_BUCKET = 3
# Written out, because stored buckets depend on them.
_MULTIPLIERS = np.array(
    [pow(0x9E3779B97F4A7C15, 7 * n + 1, 2**64) for n in range(_BUCKETS * _HASHES_A_BUCKET)],
    np.uint64,
)
_COMPARED_WORDS = 3000
_TOO_SHORT_ALONE = 20
_NOTICE_WORDS = 60
_NOTICE_LIFE = timedelta(days=2)
_REPORT_WORDS = 120
_REPORT_LIFE = timedelta(days=5)
_WORDS_A_CORRECTION = 300
_PASSAGE_WORDS = 8


_Edit: TypeAlias = tuple[str, int, int, int, int]


class _Word(NamedTuple):
    folded: str
    is_fact: bool
    """A number or a name."""


def buckets(words: Words) -> list[bytes]:
    """Returns the MinHash buckets of a text's pairs of neighbouring words."""
    tokens = words.fields["text"][:_COMPARED_WORDS]
    if len(tokens) < _TOO_SHORT_ALONE:
        tokens = words.fields["title"] + tokens
    if not tokens:
        return []
    codes = np.array([0, *map(crc32, map(str.encode, map(FOLDED, tokens))), 0], np.uint64)
    pairs = codes[:-1] << np.uint64(32) | codes[1:]
    min_hashes = (pairs * _MULTIPLIERS[:, np.newaxis]).min(axis=1)
    bands = (min_hashes * _MULTIPLIERS).reshape(_BUCKETS, -1).sum(axis=1)
    packed = bands.astype("<u8").tobytes()
    return [packed[start : start + 8] for start in range(0, len(packed), 8)]


def same_story(one: Document, other: Document, apart: timedelta, tokenizer: Tokenizer) -> bool:
    """Compares two candidates, which were published `apart` from each other."""
    first_title = {token.folded for token in tokenizer.tokens(one.title)}
    second_title = {token.folded for token in tokenizer.tokens(other.title)}
    first_only = first_title - second_title
    second_only = second_title - first_title
    if _has_number(first_only) and _has_number(second_only):
        return False
    first = tokenizer.tokens(one.text)
    second = tokenizer.tokens(other.text)
    shortest = min(len(first), len(second))
    is_notice = shortest < _NOTICE_WORDS
    # A notice is mostly its template, and one publisher's pages or mails share their boilerplate.
    if (is_notice or _share_publisher(one, other)) and first_only and second_only:
        return False
    if is_notice and apart > _NOTICE_LIFE:
        return False
    if shortest < _TOO_SHORT_ALONE and first_title != second_title:
        return False
    if one.text == other.text:
        return True
    edits = _edits(first[:_COMPARED_WORDS], second[:_COMPARED_WORDS])
    if edits is None:
        return False
    texts = _words(one.text, tokenizer), _words(other.text, tokenizer)
    return _keeps_facts(edits, *texts, first_only | second_only, is_notice=is_notice)


def may_recur(document: Document, apart: timedelta) -> bool:
    """Says whether a source's repeat may be next week's report, which can read just the same."""
    return apart > _REPORT_LIFE and len(document.text.split()) < _REPORT_WORDS


def _edits(first: list[Token], second: list[Token]) -> Sequence[_Edit] | None:
    """Returns what turns one text into the other, or None if they share too little."""
    shorter, longer = sorted((len(first), len(second)))
    matcher = SequenceMatcher(None, list(map(FOLDED, first)), list(map(FOLDED, second)))
    needed = max(0.8 * shorter, 0.6 * longer)
    if matcher.quick_ratio() * (shorter + longer) / 2 < needed:
        return None
    if sum(block.size for block in matcher.get_matching_blocks()) < needed:
        return None
    return matcher.get_opcodes()


def _keeps_facts(
    edits: Sequence[_Edit],
    first: list[_Word],
    second: list[_Word],
    headline_words: set[str],
    *,
    is_notice: bool,
) -> bool:
    """Allows words to be added or left out, as credits are, but no facts to be replaced."""
    conflicts = 0
    for index, (kind, start, end, other_start, other_end) in enumerate(edits):
        if kind != "replace":
            continue
        old = first[start:end]
        new = second[other_start:other_end]
        if is_notice:
            is_conflict = not _is_respelling(old, new)
        elif index in (0, len(edits) - 1):
            is_conflict = _has_fact_of(old, headline_words) and _has_fact_of(new, headline_words)
        else:
            is_conflict = _is_substantial(old) and _is_substantial(new)
        if is_conflict:
            conflicts += 1
    return conflicts <= min(len(first), len(second)) // _WORDS_A_CORRECTION


def _has_number(words: set[str]) -> bool:
    return any(word[0].isdigit() for word in words)


def _has_fact_of(passage: list[_Word], headline_words: set[str]) -> bool:
    return any(word.is_fact and word.folded in headline_words for word in passage)


def _is_substantial(passage: list[_Word]) -> bool:
    return len(passage) >= _PASSAGE_WORDS or any(word.is_fact for word in passage)


def _folded(words: list[_Word]) -> list[str]:
    return [word.folded for word in words]


def _is_respelling(old: list[_Word], new: list[_Word]) -> bool:
    if any(word.is_fact for word in old + new):
        return False
    return SequenceMatcher(None, "".join(_folded(old)), "".join(_folded(new))).ratio() > 0.8


def _share_publisher(one: Document, other: Document) -> bool:
    publisher = _publisher(one)
    return bool(publisher) and publisher == _publisher(other)


def _publisher(document: Document) -> str | None:
    return urlsplit(document.url).hostname if document.url else document.author


def _words(text: str, tokenizer: Tokenizer) -> list[_Word]:
    spans = islice(tokenizer.spans(text), _COMPARED_WORDS)
    return [
        _Word(token.folded, text[start].isupper() or text[start].isnumeric())
        for token, start, _ in spans
    ]
