"""The parts of a file that were not read, and how to tell people of them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate

from hypersdi.document import Document
from hypersdi.formats.text import MAX_TEXT

# On the web the warning travels in a cookie, which browsers drop if it is large.
_LONGEST = 1000


def with_omissions(documents: list[Document], omissions: Sequence[str]) -> list[Document]:
    """Lets a file's first document carry the omissions that belong to none of them."""
    if not documents or not omissions:
        return documents
    first, *others = documents
    return [replace(first, omissions=(*first.omissions, *omissions)), *others]


def within_limit(document: Document) -> Document:
    """Cuts a text that is too long to keep, and says so among its omissions."""
    if len(document.text) <= MAX_TEXT:
        return document
    omission = f"the text after its first {MAX_TEXT:,} characters"
    return replace(
        document, text=document.text[:MAX_TEXT], omissions=(*document.omissions, omission)
    )


def omissions_warning(documents: Iterable[Document]) -> str:
    """Names each thing that was not read once. Returns an empty text if all was read."""
    omissions = list(dict.fromkeys(part for document in documents for part in document.omissions))
    if not omissions:
        return ""
    lengths = accumulate(len(part) + 2 for part in omissions)
    fitting = sum(length <= _LONGEST for length in lengths)
    named = omissions[: max(fitting, 1)]
    if len(omissions) > len(named):
        named.append(f"and {len(omissions) - len(named):,} more")
    return f"Not read: {', '.join(named)}."
