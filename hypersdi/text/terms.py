"""Terms as people write them, and the keys under which they are looked for."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from hypersdi.text.fields import ANY_DOCUMENT, FIELDS, VALUE_FIELDS
from hypersdi.text.names import name_words
from hypersdi.text.proximity import OPERATOR, Expression, Phrase, read_expression
from hypersdi.text.tokenizer import FOLDED, STEM, Token, Tokenizer
from hypersdi.text.wildcards import WILDCARD, Word, words_of

# A text is scanned as its tokens between separators, which is what makes matches whole words.
# Prefixes need unstemmed words (the stem of "organisation" is shorter than "organisa*"), so they
# have their own.
STEM_SEPARATOR = " "
PREFIX_SEPARATOR = "\t"


@dataclass(frozen=True, slots=True)
class AuthorName:
    words: tuple[str, ...]
    phrase: Phrase

    @property
    def telling_words(self) -> list[Word]:
        """The words of which an author with this name has at least one, which is no initial."""
        words = self.phrase.words
        return [word for word in words if len(word.spelling) > 1] or list(words)


class Key(NamedTuple):
    """A term in the form that is looked for. An empty field means title and text."""

    field: str
    pattern: str
    """What to scan for. It is empty where words with wildcards or distances leave nothing."""
    expression: Expression | AuthorName | None = None
    """What to work out, where a scan is not enough."""

    @property
    def identity(self) -> "Key":
        """The same for all forms of a word."""
        return Key(self.field, self.pattern) if self.pattern and self.expression else self

    @property
    def is_prefix(self) -> bool:
        return self.pattern.startswith(PREFIX_SEPARATOR)


def stem_stream(tokens: Iterable[Token]) -> str:
    return STEM_SEPARATOR.join(["", *map(STEM, tokens), ""])


def prefix_stream(tokens: Iterable[Token]) -> str:
    return PREFIX_SEPARATOR.join(["", *map(FOLDED, tokens)])


def term_label(text: str, field: str = "") -> str:
    """Spells a term as profiles and explanations do: `heat pump`, `title:tender`, `photovolt*`."""
    words = " ".join(text.lower().replace("i\u0307", "i").split())
    return f"{field}:{words}" if field else words


def split_field(term: str) -> tuple[str, str]:
    """Returns a label's field, which may be empty, and the rest."""
    field, colon, text = term.partition(":")
    # A quoted phrase such as "Subject: hello" is older than that field, and names none.
    names_field = colon and field in FIELDS and (field in ("title", "author") or text[:1] != " ")
    return (field, text) if names_field else ("", term)


@lru_cache(maxsize=200_000)
def key_of(term: str, tokenizer: Tokenizer) -> Key | None:
    """Returns the key to look for, or None for a term that holds no word."""
    return read_key(term, tokenizer)


def read_key(term: str, tokenizer: Tokenizer) -> Key | None:
    """Does what `key_of` does, for a caller that remembers the result itself."""
    if term == ANY_DOCUMENT:
        return Key(ANY_DOCUMENT, ANY_DOCUMENT)
    field, text = split_field(term)
    tokens = tokenizer.tokens(text)
    if not tokens:
        return None
    if field in VALUE_FIELDS:
        return Key(field, STEM_SEPARATOR + VALUE_FIELDS[field].sought(text))
    if OPERATOR.search(text):
        return Key(field, "", read_expression(text, tokenizer))
    if WILDCARD.search(text.removesuffix("*")):
        return Key(field, "", Phrase(tuple(words_of(text, tokenizer))))
    if field == "author" and len(tokens) > 1:
        phrase = Phrase(tuple(words_of(text, tokenizer)))
        return Key(field, "", AuthorName(tuple(name_words(text.removesuffix("*"))), phrase))
    if text.endswith("*"):
        return Key(field, prefix_stream(tokens))
    if tokenizer.is_lenient:
        return Key(field, stem_stream(tokens), Phrase(tuple(words_of(text, tokenizer))))
    return Key(field, stem_stream(tokens))


def expression_of(key: Key) -> Expression:
    """Returns any key of a field of words as an expression, to find where it occurs."""
    if isinstance(key.expression, AuthorName):
        return key.expression.phrase
    if key.expression:
        return key.expression
    if key.is_prefix:
        return Phrase(tuple(Word(spelling, None) for spelling in f"{key.pattern}*".split()))
    return Phrase(tuple(Word(stem, stem) for stem in key.pattern.split()))
