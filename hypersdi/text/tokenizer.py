"""The one tokenizer: matching, learning and snippets all see text through it."""

import re
import threading
from bisect import bisect_right
from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate, chain
from operator import itemgetter
from typing import NamedTuple

import regex
import Stemmer

from hypersdi.document import Document
from hypersdi.errors import SettingsError
from hypersdi.text import spelling, stopwords
from hypersdi.text.detection import language_of
from hypersdi.text.folding import fold, without_tex
from hypersdi.text.languages import AUTO, ENGLISH

STEMMED = (*Stemmer.algorithms(), "none")

_UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_UNSPACED = rf"[[\p{{L}}\p{{Nl}}]&&[{_UNSPACED_SCRIPTS}ーｰ]]"
_LETTER = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}--[ʼ]]"
_RUN = rf"{_LETTER}[{_LETTER}\p{{M}}\u00ad\u200c\u200d\u2060\ufeff]*+"
_END = rf"(?!{_LETTER})"
_TOKEN = rf"""(?V1x)
      (?P<unspaced> (?={_UNSPACED}) \X | [。，、！？；] )      # one character, so words are phrases
    | (?: (?<!{_LETTER}|\.) \.(?i:net) {_END}                  # .NET
        | (?<=\b(?i:asp|vb|ado)) \.(?i:net) {_END}             # ASP.NET, but not example.net
        | {_LETTER} (?: [+＋]{{2}} | [\#＃♯] {_END} )           # C++, C#
        | (?=\p{{L}}) {_LETTER} (?: \.(?=\p{{L}}){_LETTER} {_END} )+   # U.S.
        | {_LETTER}{{1,3}} [&＆] {_LETTER}{{1,2}} {_END}        # AT&T
        | \d++ (?: [.,]\d++ )+                                 # 3.11
        | {_RUN} (?: \.(?i:js) {_END} | (?<=[nN]) ['’ʼ][tT] {_END} )?  # Node.js, don't
      )
      (?P<clitic> ['’ʼ] (?i:s|d|m|ll|re|ve) {_END} )?
"""
# Most chunks are one plain word or number, which this finds in a fraction of the time.
_PLAIN_CHUNK = re.compile(r"""[("<]*([A-Za-z]+|[0-9]+(?:[.,][0-9]+)*)[.,;:)">!?]*""")
_CHUNK = re.compile(r"(\S+)")
_LONGEST_CACHED_CHUNK = 40
_MOST_CACHED_CHUNKS = 200_000
_STEMMABLE = regex.compile(r"[\p{L}\p{M}]{3,60}")


class Token(NamedTuple):
    stem: str
    """What matching compares."""
    folded: str
    """What prefixes compare."""
    word: str
    """What people are shown."""
    unspaced: bool
    """Whether it is one character of a script that puts no spaces between words."""
    start: int
    end: int
    """Where it stands in its chunk of text."""


# Mapping these over tokens is quicker than a comprehension.
STEM = itemgetter(Token._fields.index("stem"))
FOLDED = itemgetter(Token._fields.index("folded"))
UNSPACED = itemgetter(Token._fields.index("unspaced"))


class _ChunkCache(dict[str, tuple[Token, ...]]):
    """Remembers the tokens of short chunks of text.

    No token spans a space, and most chunks between spaces have been seen before.
    """

    def __init__(self, split: Callable[[str], tuple[Token, ...]]) -> None:
        self._split = split

    def __missing__(self, chunk: str) -> tuple[Token, ...]:
        tokens = self._split(chunk)
        if len(chunk) <= _LONGEST_CACHED_CHUNK:
            if len(self) >= _MOST_CACHED_CHUNKS:
                self.clear()
            self[chunk] = tokens
        return tokens


class LocatedTokens:
    """A text's tokens. It works out where one stands only when asked, since few are."""

    def __init__(self, text: str, split: Callable[[str], tuple[Token, ...]]) -> None:
        spaces_and_chunks = _CHUNK.split(text)
        by_chunk = list(map(split, spaces_and_chunks[1::2]))
        self.tokens = list(chain.from_iterable(by_chunk))
        self._token_counts = list(accumulate(map(len, by_chunk)))
        self._chunk_starts = list(accumulate(map(len, spaces_and_chunks)))[::2]

    def span(self, index: int) -> tuple[int, int]:
        """Returns where a token starts and ends in the text."""
        offset = self._chunk_starts[bisect_right(self._token_counts, index)]
        token = self.tokens[index]
        return offset + token.start, offset + token.end


class Tokenizer:
    """Reads all text in one named language."""

    is_lenient = False
    """Whether a word also matches by its spelling, since its stem depends on its accents."""
    has_compounds = False

    def __init__(self, language: str) -> None:
        if language not in STEMMED:
            choices = ", ".join((AUTO, *STEMMED))
            raise SettingsError(f"no stemmer for the language {language!r}; choose from {choices}")
        self.language = language
        self._stemmer = None if language == "none" else Stemmer.Stemmer(language, 0)
        self._stemmer_lock = threading.Lock()
        self._chunk_tokens = _ChunkCache(self._split).__getitem__
        self.stop_words = frozenset(stopwords.ENGLISH.split() if language == "english" else ())

    def for_language(self, language: str) -> "Tokenizer":
        """Returns the tokenizer for text that is known to be in a language."""
        return self

    def for_document(self, document: Document) -> "Tokenizer":
        return self

    def counted_under(self, document: Document) -> str:
        """Names the language among whose documents its words are rare or common, if not English."""
        return ""

    def tokens(self, text: str) -> list[Token]:
        return list(chain.from_iterable(map(self._chunk_tokens, text.split()))) if text else []

    def located(self, text: str) -> LocatedTokens:
        return LocatedTokens(text, self._chunk_tokens)

    def spans(self, text: str) -> Iterator[tuple[Token, int, int]]:
        """Yields the same tokens as `tokens`, each with where it starts and ends in the text."""
        for chunk in _CHUNK.finditer(text):
            offset = chunk.start()
            for token in self._chunk_tokens(chunk[0]):
                yield token, offset + token.start, offset + token.end

    def _split(self, chunk: str) -> tuple[Token, ...]:
        plain = without_tex(chunk)
        if plain != chunk:
            return tuple(token._replace(start=0, end=len(chunk)) for token in self._find(plain))
        return self._find(chunk)

    def _find(self, chunk: str) -> tuple[Token, ...]:
        if plain := _PLAIN_CHUNK.fullmatch(chunk):
            word = plain[1]
            folded = self._fold(word)
            return (Token(self._stem(word, folded), folded, word.lower(), False, *plain.span(1)),)
        tokens = []
        for found in _token_pattern().finditer(chunk):
            start = found.start()
            end = found.start("clitic") if found["clitic"] else found.end()
            word = chunk[start:end]
            folded = self._fold(word)
            if folded:
                stem = self._stem(word, folded)
                unspaced = bool(found["unspaced"])
                tokens.append(Token(stem, folded, _shown(word), unspaced, start, end))
        return tuple(tokens)

    def _fold(self, word: str) -> str:
        return fold(word)

    def _stem(self, word: str, folded: str) -> str:
        if not (self._stemmer and _STEMMABLE.fullmatch(folded)) or folded in self.stop_words:
            return folded
        with self._stemmer_lock:
            stem: str = self._stemmer.stemWord(folded)
        # "doe" is not "does", nor "willing" "will".
        return folded if not stem or stem in self.stop_words else stem


@cache
def _token_pattern() -> regex.Pattern[str]:
    """Compiles the pattern on first use, which spares most commands a tenth of a second."""
    return regex.compile(_TOKEN)


def _shown(word: str) -> str:
    return word.lower().replace("\u00ad", "").replace("i\u0307", "i")


class DetectingTokenizer(Tokenizer):
    """Reads loose text as English, and hands each document to the tokenizer of its language."""

    def __init__(self) -> None:
        super().__init__(ENGLISH)
        self.language = AUTO

    def for_language(self, language: str) -> Tokenizer:
        has_own = language in STEMMED and language != ENGLISH
        return _detected_tokenizer(language) if has_own else tokenizer_for(AUTO)

    def for_document(self, document: Document) -> Tokenizer:
        return self.for_language(language_of(document))

    def counted_under(self, document: Document) -> str:
        language = language_of(document)
        return "" if language == ENGLISH else language


class DetectedTokenizer(DetectingTokenizer):
    """Reads a language that was detected, with its stop words, accents, elisions and compounds.

    A named language does without those, because stored indexes depend on how it reads.
    """

    is_lenient = True

    def __init__(self, language: str) -> None:
        Tokenizer.__init__(self, language)
        self.has_compounds = language in spelling.COMPOUNDING
        self.stop_words = frozenset(map(self._fold, stopwords.stop_words_of(language)))

    def _find(self, chunk: str) -> tuple[Token, ...]:
        tokens = super()._find(chunk)
        elided = spelling.elided_length(chunk, self.language)
        return tuple(token for token in tokens if token.start >= elided)

    def _fold(self, word: str) -> str:
        return spelling.respelled(fold(word), self.language)

    def _stem(self, word: str, folded: str) -> str:
        if not (self._stemmer and _STEMMABLE.fullmatch(folded)) or folded in self.stop_words:
            return folded
        with self._stemmer_lock:
            stem = self._fold(self._stemmer.stemWord(spelling.for_stemmer(word, self.language)))
        return folded if not stem or stem in self.stop_words else stem


@cache
def _detected_tokenizer(language: str) -> Tokenizer:
    return DetectedTokenizer(language)


@cache
def tokenizer_for(language: str) -> Tokenizer:
    return DetectingTokenizer() if language == AUTO else Tokenizer(language)
