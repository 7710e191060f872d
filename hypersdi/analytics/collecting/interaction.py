"""The interaction pattern: one thing that a visitor did, checked and ready to be loaded."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import NamedTuple

from hypersdi.analytics.collecting.tokens import host_without_tokens, path_without_tokens
from hypersdi.formats.text import one_line
from hypersdi.store.tables.analytics import EventKind


class Timing(NamedTuple):
    application_ms: float | None = None
    collection_ms: float | None = None
    total_ms: float | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Interaction:
    site_id: int
    key: str
    """An interaction that comes again under the same key is the same one."""
    kind: EventKind
    occurred_at: datetime
    visitor: str
    session: str
    page: str
    referrer: str = ""
    network: str = ""
    utc_offset: int | None = None
    element: tuple[str, str] | None = None
    """Its kind and its name."""
    product: str = ""
    quantity: int | None = None
    revenue: int | None = None
    meanings: Mapping[str, str] = field(default_factory=dict)
    on_page_ms: int | None = None
    timing: Timing = field(default_factory=Timing)


def hashed(site_id: int, *parts: str) -> int:
    """Makes a row's id, which fits a signed 64-bit column and differs from site to site."""
    key = "\0".join((str(site_id), *parts)).encode(errors="replace")
    digest = hashlib.blake2b(key, digest_size=8).digest()
    return int.from_bytes(digest) >> 1


def page_path(address: str) -> str:
    return one_line(path_without_tokens(address))


def element_name(name: str) -> str:
    """A link that has no name of its own is called by the path or the host that it leads to."""
    return page_path(name) if name.startswith("/") else host_without_tokens(name)
