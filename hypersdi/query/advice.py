"""Warns where a query is valid, but probably does not mean what its writer thinks."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from hypersdi.errors import QueryError
from hypersdi.query.lexer import Lexeme, lexemes
from hypersdi.query.prose import as_query, is_prose

MAX_WARNINGS = 5

_OPERATOR_WORD = re.compile(r"and|or|not|(?:near|before)/\d+|near", re.IGNORECASE)
_NEGATION = re.compile(
    r"(?<![^\s(])(?!(?-i:NOT) )(?P<word>not|except|excluding|without|nothing)(?! only\b| just\b)\s",
    re.IGNORECASE,
)
# Sentences are full of "and" and "or", but not before a field or a sign.
_OPERATOR_IN_SENTENCE = re.compile(
    r"\b(?:(?:and|or)(?= (?:[a-z]+:\w|[-+][^\W\d]))|(?:near|before)/\d+)", re.IGNORECASE
)
_PLAIN_WORD = re.compile(r"[\w'’*-]+")
_OPERAND_ENDS = ("term", ")", "weight")
_OPERAND_STARTS = ("term", "(", "field")
_SIGNS = ("NOT", "-", "+")
_USUAL_DISTANCE = 3


class _Surprise(NamedTuple):
    start: int
    warning: str


def warnings(query: str) -> list[str]:
    """Returns the first few warnings, each with what to write instead.

    A query that cannot be read has none: its error says more.
    """
    found = dict.fromkeys(surprise.warning for surprise in _surprises(query))
    return list(found)[:MAX_WARNINGS]


def _surprises(query: str) -> list[_Surprise]:
    edge = Lexeme("start", "", 0)
    is_sentence = is_prose(query)
    try:
        parts = [edge, *lexemes(as_query(query) if is_sentence else query)]
    except QueryError:
        return []
    operators = list(
        _in_sentence(query, parts) if is_sentence else _operators_as_words(query, parts)
    )
    taken = {surprise.start for surprise in operators}
    return sorted([*operators, *_unquoted_phrases(query, parts, taken)])


def _in_sentence(sentence: str, parts: Sequence[Lexeme]) -> Iterator[_Surprise]:
    quoted = [part for part in parts if part.kind == "term" and not _is_bare(part, sentence)]
    for surprise in (*_negations(sentence, parts), *_meant_operators(sentence)):
        if not any(part.position < surprise.start <= _end_of(part) for part in quoted):
            yield surprise


def _meant_operators(sentence: str) -> Iterator[_Surprise]:
    for found in _OPERATOR_IN_SENTENCE.finditer(sentence):
        warning = (
            f"The query is read as a sentence, in which “{found[0]}” is no operator."
            f" Write {found[0].upper()} if you mean one."
        )
        yield _Surprise(found.start(), warning)


def _negations(sentence: str, parts: Sequence[Lexeme]) -> Iterator[_Surprise]:
    """Finds where a sentence names what it does not want, which is then looked for."""
    for found in _NEGATION.finditer(sentence):
        following = next((part for part in parts if part.position >= found.end()), None)
        if following and following.kind == "term":
            term = following.text if _is_bare(following, sentence) else f'"{following.text}"'
            warning = (
                f"In a sentence, “{found['word']}” excludes nothing, so {term} is looked"
                f" for. Write -{term} if you mean to exclude it."
            )
            yield _Surprise(found.start(), warning)


def _operators_as_words(query: str, parts: Sequence[Lexeme]) -> Iterator[_Surprise]:
    for before, word, after in zip(parts, parts[1:], parts[2:], strict=False):
        if not _is_bare(word, query) or not _OPERATOR_WORD.fullmatch(word.text):
            continue
        operator = word.text.upper()
        follows_operand = before.kind in _OPERAND_ENDS or (operator, before.kind) == ("NOT", "AND")
        precedes_operand = after.kind in _OPERAND_STARTS or after.kind in _SIGNS
        if not follows_operand or not precedes_operand:
            continue
        if operator == "NEAR":
            operator = f"NEAR/{_USUAL_DISTANCE}"
        warning = (
            f"The word {word.text} is searched for like any other. Write {operator} if you mean"
            " the operator, or put the whole phrase in quotes."
        )
        yield _Surprise(word.position, warning)


def _unquoted_phrases(query: str, parts: Sequence[Lexeme], taken: set[int]) -> Iterator[_Surprise]:
    """Finds words side by side that an operator seems to treat as one."""

    def is_word(index: int) -> bool:
        part = parts[index]
        is_plain = _is_bare(part, query) and bool(_PLAIN_WORD.fullmatch(part.text))
        return is_plain and part.position not in taken

    for are_words, run in groupby(range(len(parts)), is_word):
        indices = list(run)
        if not are_words or len(indices) < 2:
            continue
        words = [parts[index] for index in indices]
        # Commas show that a list of alternatives is meant.
        if any(query[_end_of(left) : right.position].strip() for left, right in pairwise(words)):
            continue
        phrase = " ".join(word.text for word in words)
        advice = _phrase_advice(parts[indices[0] - 1], words, parts[indices[-1] + 1])
        if advice:
            warning = f'{advice} Write "{phrase}" in quotes if you mean the phrase.'
            yield _Surprise(words[0].position, warning)


def _phrase_advice(before: Lexeme, words: Sequence[Lexeme], after: Lexeme) -> str:
    first = words[0].text
    phrase = " ".join(word.text for word in words)
    if before.kind == "NOT":
        return f"NOT {phrase} excludes only {first}, and looks for the rest."
    # `+solar panel` and `title:tender bridge` are the usual ways to qualify one word.
    if before.kind in ("+", "-", "field"):
        return ""
    if {before.kind, after.kind} & {"AND", "OR"}:
        alternatives = " OR ".join(word.text for word in words)
        return f"Words side by side are alternatives, so {phrase} means {alternatives}."
    return ""


def _is_bare(part: Lexeme, query: str) -> bool:
    """Whether it is a term without quotes."""
    return part.kind == "term" and query.startswith(part.text, part.position)


def _end_of(word: Lexeme) -> int:
    return word.position + len(word.text)
