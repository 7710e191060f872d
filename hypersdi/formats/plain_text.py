"""Plain text and Markdown."""

from dataclasses import replace

from hypersdi.document import Document
from hypersdi.formats.format import MAX_PAGE_BYTES, Format
from hypersdi.formats.front_matter import split_front_matter
from hypersdi.formats.records.keys import keyed_document
from hypersdi.formats.text import decode_text, paragraphs

_LONGEST_TITLE = 200


def read_text(
    body: bytes, content_type: str | None = None, url: str | None = None
) -> list[Document]:
    whole = decode_text(body, content_type)
    keys, text = split_front_matter(whole)
    if not keys:
        return titled(whole, url)
    declared = keyed_document(keys, url)
    title = declared.title
    if not title:
        title, text = _title_and_rest(text)
    text = paragraphs(f"{declared.text}\n\n{text}")
    if not title and not text:
        return titled(whole, url)
    return [
        replace(declared, id=url or declared.id, title=title, text=text, url=url or declared.url)
    ]


def titled(text: str, url: str | None) -> list[Document]:
    """Makes a document of a text, unless it is empty. A short first line becomes the title."""
    title, text = _title_and_rest(text)
    if not title and not text:
        return []
    return [Document(id=url or "", title=title, text=text, url=url)]


def _title_and_rest(text: str) -> tuple[str, str]:
    text = paragraphs(text)
    first_line, _, rest = text.partition("\n")
    if len(first_line) > _LONGEST_TITLE:
        return "", text
    return first_line.lstrip("# "), rest.strip()


PLAIN_TEXT = Format(
    name="text",
    read=read_text,
    suffixes=(".txt", ".md", ".markdown"),
    media_types=("text/plain",),
    max_download_bytes=MAX_PAGE_BYTES,
    is_single_text=True,
)
