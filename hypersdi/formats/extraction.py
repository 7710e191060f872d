"""Reads the documents in a file of any format."""

from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath

from hypersdi.document import Document
from hypersdi.errors import FormatError
from hypersdi.formats.archives import gunzip, is_gzip, is_zip
from hypersdi.formats.format import MAX_SINGLE_TEXT_BYTES, Format
from hypersdi.formats.mail.mbox import MBOX, read_mbox
from hypersdi.formats.mail.message import MAIL, read_mail
from hypersdi.formats.omissions import with_omissions, within_limit
from hypersdi.formats.registry import file_format
from hypersdi.formats.text import MAX_TEXT, one_line

MAX_FILE_BYTES = 500_000_000
MAIL_NAME = "message.eml"
"""What to call a message that is no file."""


def extract(body: bytes, name: str, url: str | None = None, split: bool = False) -> list[Document]:
    """Reads a file, gzipped or not, in the format that its content and its name show."""
    if is_gzip(body):
        body = gunzip(body, MAX_FILE_BYTES)
        name = name.removesuffix(".gz")
    format = file_format(body, name)
    if split and format is MAIL:
        documents = read_mail(body, split=True)
    elif split and format is MBOX:
        documents = read_mbox(body, split=True)
    elif format.is_single_text and len(body) > MAX_SINGLE_TEXT_BYTES:
        documents = _read_start(format, body, url)
    else:
        documents = format.read(body, None, url)
    if format.is_office:
        stem = one_line(PurePath(name).stem)
        documents = [replace(document, title=document.title or stem) for document in documents]
    return list(map(within_limit, documents))


def needed_bytes(body: bytes, name: str) -> bytes:
    """Leaves out the end of a file that `extract` would not read, but for a byte that shows it."""
    if len(body) <= MAX_SINGLE_TEXT_BYTES or is_gzip(body) or is_zip(body):
        return body
    with suppress(FormatError):
        if file_format(body, name).is_single_text:
            return body[: MAX_SINGLE_TEXT_BYTES + 1]
    return body


def _read_start(format: Format, body: bytes, url: str | None) -> list[Document]:
    documents = format.read(body[:MAX_SINGLE_TEXT_BYTES], None, url)
    megabytes = MAX_SINGLE_TEXT_BYTES // 1_000_000
    if not documents:
        raise FormatError(f"its first {megabytes} MB hold no text")
    if len(documents[0].text) > MAX_TEXT:
        return documents
    return with_omissions(documents, [f"all after its first {megabytes} MB"])
