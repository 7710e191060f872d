"""Remembers when a source could not be read, since what it showed only then was missed."""

from datetime import datetime

from hypersdi.store.tables.sources import Source

_REMEMBERED = 5


def note_recovery(source: Source, now: datetime) -> None:
    """Records the end of a source's failures, if it had any. Call it before `read_at` changes."""
    if source.error_count:
        outage = [(source.read_at or source.created_at).timestamp(), now.timestamp()]
        source.outages = [*source.outages, outage][-_REMEMBERED:]
