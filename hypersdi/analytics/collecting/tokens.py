"""Keeps the secrets that addresses carry, such as a password reset's token, out of analytics.

What is one can only be guessed, so the event is kept and only that part of its address is folded.
"""

import re
from urllib.parse import unquote

TOKEN = ":token"

_PLAINLY_SECRET = re.compile(
    r"""
    [0-9a-fA-F]{16}
    | [0-9a-fA-F]{8} (-[0-9a-fA-F]{4}){3}       # a UUID
    | [^@]@[^@.]+\.\w                           # a mail address
    | [A-Z0-9]{20} | [a-z]{40}
    | (?=[a-z]{0,19}[0-9]) [a-z0-9]{20}
    """,
    re.VERBOSE,
)
_STRETCH = re.compile(r"[A-Za-z0-9_+/-]{16,}")
_BREAK = re.compile(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])|[a-z](?=[A-Z](?![a-z]{2}))|[A-Z](?=[A-Z][a-z])")
"""Where letters, capitals and digits meet as they seldom do in words."""
_FEWEST_BREAKS = 3
_ANNOUNCES_SECRET = re.compile(
    r"(\w+[_-])?(password)?"
    r"(reset|verify|verification|confirm(ation)?|activat(e|ion)|invit(e|ation)|unsubscribe|token)"
    r"s?([_-]?(password|e?mail|account|code|token))?|magic[_-]?link",
    re.IGNORECASE,
)
_WORDS = re.compile(r"([^\W\dA-Z_]{1,15}([._-]|$))*")


def path_without_tokens(address: str) -> str:
    """Folds a path's tokens, and drops its query, fragment and parameters, which may hold more."""
    segments = []
    is_announced = False
    for segment in map(unquote, re.split("[?#;]", address)[0].split("/")):
        is_token = _looks_secret(segment) or (is_announced and not _WORDS.fullmatch(segment))
        segments.append(TOKEN if is_token else segment)
        is_announced = is_announced or bool(_ANNOUNCES_SECRET.fullmatch(segment))
    return "/".join(segments)


def host_without_tokens(host: str) -> str:
    return ".".join(TOKEN if _looks_secret(label) else label for label in host.split("."))


def _looks_secret(text: str) -> bool:
    return bool(_PLAINLY_SECRET.search(text)) or any(map(_looks_random, _STRETCH.findall(text)))


def _looks_random(stretch: str) -> bool:
    """Random text has far more breaks than hyphens. A name such as rtx4090-24gb-oc has not."""
    hyphens = stretch.count("-") + stretch.count("_")
    return len(_BREAK.findall(stretch)) >= _FEWEST_BREAKS + hyphens
