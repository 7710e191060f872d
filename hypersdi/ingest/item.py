"""What a source hands over to be filtered."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Self

from hypersdi.document import Document
from hypersdi.formats.records.record import write_record
from hypersdi.store.tables.sources import Manner

MAX_ITEM_BYTES = 100_000_000


@dataclass(frozen=True, slots=True)
class Item:
    body: bytes
    name: str | None = None
    """Its file name, which helps to choose a reader. None for a document already parsed."""
    modified: datetime | None = None
    problem: str | None = None
    """Why it could not be fetched. Such an item is parked at once."""
    is_backlog: bool = False
    """Whether it was there before anybody looked, although its source has been read before."""
    is_news: bool | None = None
    """Whether it is to be matched. Otherwise it is, unless it is old at its source's first poll."""
    found_for: Mapping[str, str] = field(default_factory=dict)
    """The ids of the orders for which a database found it, each with its search's fingerprint."""
    key: str = ""
    """What tells it from the other items that its feed or list shows."""
    manner: Manner = Manner.USUAL

    @classmethod
    def of(cls, document: Document, **fields: Any) -> Self:
        return cls(write_record(document), **fields)

    @classmethod
    def too_large(cls, name: str) -> Self:
        return cls(b"", name, problem=f"it is larger than {MAX_ITEM_BYTES // 1_000_000} MB")
