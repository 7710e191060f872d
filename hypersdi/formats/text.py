"""Turns bytes into text, and tidies the text of every format."""

import re
import textwrap

from frostwork.encoding import autodetect_encoding
from w3lib.encoding import html_to_unicode, http_content_type_encoding

from hypersdi.errors import InputError

MAX_TITLE = 500
MAX_TEXT = 2_000_000
MOST_READ = MAX_TEXT + 10_000
"""Readers stop a little past what is kept, so that a text which had to be cut can be told."""

_UNPRINTABLE = re.compile(
    "\x1b\\[[0-9;]*m|[\x00-\x08\x0e-\x1f\x7f-\x84\x86-\x9f\ud800-\udfff\ufffe\uffff]"
)


def decode_markup(body: bytes, content_type: str | None = None) -> str:
    """Decodes HTML or XML, which may name its own charset, as a browser does."""
    return html_to_unicode(content_type, body)[1]


def decode_text(body: bytes, content_type: str | None = None) -> str:
    """Decodes plain text as a browser does. A charset that the text mentions counts for nothing."""
    # Given a charset, w3lib still heeds a byte order mark, but looks for no meta tag.
    charset = http_content_type_encoding(content_type) or autodetect_encoding(body)
    return html_to_unicode(f"text/plain; charset={charset}", body)[1]


def printable(text: str) -> str:
    """Drops what databases, XML parsers and terminals choke on."""
    return _UNPRINTABLE.sub("", text).replace("\v", " ").replace("\f", "\n")


def single_spaced(text: str) -> str:
    return " ".join(text.split())


def one_line(text: str) -> str:
    return single_spaced(printable(text))[:MAX_TITLE]


def typed_line(text: str, what: str, longest: int = MAX_TITLE) -> str:
    """Tidies a line that a person typed. One that is too long is refused, and never cut."""
    line = single_spaced(printable(text))
    if len(line) > longest:
        raise InputError(f"{what} may have {longest:,} characters")
    return line


def paragraphs(text: str) -> str:
    """Tidies a text's white space, and looks no further than `MOST_READ` characters need."""
    end = MOST_READ
    while True:
        lines = map(single_spaced, printable(text[:end]).splitlines())
        tidy = re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
        if end >= len(text) or len(tidy) >= MOST_READ:
            return tidy[:MOST_READ]
        end *= 2


def heading(title: str, text: str) -> str:
    """Returns what to call a document, even one without a title."""
    if title:
        return title
    first_words = textwrap.shorten(text[:200], 80, placeholder=" …").strip(" …")
    return first_words or text[:40] or "Untitled"
