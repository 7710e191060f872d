"""Tells a question in a person's own words from a query, and finds what it asks for."""

import re

from hypersdi.query.lexer import QUOTES
from hypersdi.text.proximity import OPERATOR
from hypersdi.text.stopwords import ENGLISH

LEAST_WORDS = 4

# Beside English ones, only those that are neither English words nor parts of names.
_SMALL_WORDS = frozenset(
    f"""{ENGLISH} among like toward towards using versus vs e.g i.e eg ie etc
    i'm i'd i've we're we'd it's what's especially particularly including please
    auf bei der des durch für im und vom von zum zur über aux avec chez dans les pour sur
    con del entre para por sobre degli dei della delle nei nel sui sul
    een het naar voor dla oraz przez""".split()
)
_CAPITAL_SMALL_WORDS = re.compile(r"\b(?:OF|THE|FOR|WITH|IN|ON|TO|BY)\b")
_WORD = re.compile(r"\w+")
_BOOLEAN = re.compile(r"\b(?:AND|OR)\b")
_PHRASE = rf"[{QUOTES}][^{QUOTES}]*[{QUOTES}]\*?"
_TERM = rf"(?:{_PHRASE}|\([^()]*\)|[^\s,;()]+)"
_PART = re.compile(
    rf"""
      (?P<qualified>
          (?<![^\s(]) (?: [-+–−] (?=[^\W\d]|[({QUOTES}]) | NOT[ ] | [A-Za-z]+: (?=[\w({QUOTES}]) )
          (?: [A-Za-z]+: )? {_TERM} (?: \^ [^\s,;()]* )?
        | (?<![^\s(]) {_TERM} \^ [^\s,;()]* )
    | (?P<phrase> (?<!\w) {_PHRASE} )
    | (?P<word> \.? \w (?: [\w+#&'’*~@] | [-./?:] (?=\w) | (?<=\d),(?=\d) )* )
    """,
    re.VERBOSE,
)
_REQUEST = re.compile(
    r"""(?: ^ | (?<=[.?!;:(]) ) \s* (?: please \s+ )?
    (?: (?: i | we ) (?: ['’](?:m|re|d) | \s+(?:am|are|would) )? \s+ (?: \w+ly \s+ | also \s+ )?
        (?: interested \s+ in | looking \s+ for | (?: like | want | need | rather ) \b
            (?: \s+ (?: to \s+ )? (?: see | know | read | hear | receive | get | find ) \b )? ) \s*
      | (?: interested \s+ in | looking \s+ for ) \s+
      | (?: find | list | send | show | give | tell | alert | notify | keep ) \s+
        (?: (?: me | us ) \b \s* (?: informed | posted | updated )? \s* | (?= all \b | any \b ) ) )?
    (?: (?: (?: all | any | some | the | new | recent | latest ) \s+ )*
        (?: (?: papers | articles | news | studies | research | information | literature | work
              | anything | everything | reports | publications | material | stories | updates )
            \s+ (?: on | about | regarding | concerning | describing | discussing
                  | dealing \s+ with | relat(?:ing|ed) \s+ to )
          | (?: discussions | descriptions ) \s+ of ) \b )?
    """,
    re.VERBOSE | re.IGNORECASE,
)


def is_prose(text: str) -> bool:
    """Says whether a text has four plain words, a small one among them, and no Boolean operator."""
    # Most queries are short lists, and a server reads them all when it starts.
    if _SMALL_WORDS.isdisjoint(_WORD.findall(text.lower())):
        return False
    text = _in_usual_case(text)
    unquoted = re.sub(_PHRASE, " ", text)
    if _BOOLEAN.search(unquoted) or OPERATOR.search(unquoted):
        return False
    parts = [part for part in _PART.finditer(text) if not part["qualified"]]
    small = {part[0].lower() for part in parts if part["word"] and _is_small(part[0])}
    # `solar or wind or hydro` is a list.
    return bool(small - {"or"}) and _count_words(parts) >= LEAST_WORDS


def as_query(prose: str) -> str:
    """Blanks punctuation, small words and the form of the request, and leaves the rest in place.

    So a message about a slip in a sign, field or weight still points to the right spot.
    """
    prose = _in_usual_case(prose)
    topic = _REQUEST.sub(lambda request: " " * len(request[0]), prose)
    for text in topic, prose:
        parts = [part for part in _PART.finditer(text) if _has_word(part)]
        telling = [part for part in parts if not (part["word"] and _is_small(part[0]))]
        if any(not part["qualified"] or part[0][0] not in "-–−N" for part in telling):
            return _in_place(telling, len(prose))
    return _in_place(parts, len(prose))


def _in_usual_case(text: str) -> str:
    """In a sentence that is all in capitals, AND is a word like any other."""
    is_shouted = text.isupper() and text.isascii() and _CAPITAL_SMALL_WORDS.search(text)
    return text.lower() if is_shouted and not re.search(_PHRASE, text) else text


def _is_small(word: str) -> bool:
    is_abbreviation = len(word) > 1 and word.isupper()
    return not is_abbreviation and word.lower().replace("’", "'") in _SMALL_WORDS


def _has_word(part: re.Match[str]) -> bool:
    return any(map(str.isalnum, part[0]))


def _count_words(parts: list[re.Match[str]]) -> int:
    return sum(len(_WORD.findall(part[0])) for part in parts)


def _in_place(parts: list[re.Match[str]], length: int) -> str:
    characters = [" "] * length
    for part in parts:
        characters[part.start() : part.end()] = part[0]
    return "".join(characters)
