"""A document as bytes, for arrivals that their source had to parse already."""

from pydantic import TypeAdapter

from hypersdi.document import Document

_DOCUMENT = TypeAdapter(Document)


def write_record(document: Document) -> bytes:
    return _DOCUMENT.dump_json(document)


def read_record(body: bytes) -> Document:
    return _DOCUMENT.validate_json(body)
