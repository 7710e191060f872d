"""Tells a feed's new items from its archive, by what it showed the last time."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime, time, timedelta
from statistics import median_low

from hypersdi.collection.documents import NEWS_PERIOD
from hypersdi.collection.identity import fingerprints
from hypersdi.document import Document
from hypersdi.sources.adapters.contract import short_hash

MOST_LATECOMERS = 10
"""So many items that look old may turn up at once and be news. More are an archive."""

_YEAR = timedelta(days=366)


@dataclass(frozen=True, slots=True)
class Showing:
    """What is remembered of the items of one poll."""

    names: list[str] = field(default_factory=list)
    size: int = 0
    middle_date: float | None = None
    """The median, so that a pinned or misdated item does not count."""

    @classmethod
    def of(cls, documents: Sequence[Document]) -> "Showing":
        names = {name for document in documents for name in _names(document)}
        names.update(map(wording, documents))
        dates = [document.published.timestamp() for document in documents if document.published]
        return cls(sorted(names), len(documents), median_low(dates) if dates else None)


def judge_newcomers(
    documents: Sequence[Document], last: Showing, now: datetime
) -> dict[Document, bool]:
    """Says of each item that was not there the last time whether it is news.

    The documents are in the feed's own order.
    """
    known = set(last.names)
    # One "Editorial" like the last is a new one. A whole feed of such has changed its ids.
    reworded = {document for document in documents if wording(document) not in known}
    is_renamed = len(reworded) * 2 < len(documents)
    is_new = [
        known.isdisjoint(_names(document)) and (document in reworded or not is_renamed)
        for document in documents
    ]
    known_places = [place for place, new in enumerate(is_new) if not new]
    has_swollen = len(documents) > 2 * last.size
    tail = known_places[-1] if known_places and has_swollen else len(documents)
    looks_old = {
        document: _is_backdated(document.published, last, now)
        if document.published
        else place > tail
        for place, document in enumerate(documents)
        if is_new[place]
    }
    is_archive = sum(looks_old.values()) > MOST_LATECOMERS
    return {document: not (is_archive and old) for document, old in looks_old.items()}


def _is_backdated(published: datetime, last: Showing, now: datetime) -> bool:
    age = now - published - _vagueness(published)
    if age <= NEWS_PERIOD:
        return False
    is_behind = last.middle_date is None or (now - age).timestamp() < last.middle_date
    return is_behind or age > _YEAR


def _vagueness(date: datetime) -> timedelta:
    """Returns how much later a date may mean, since a bare year or month is read as its start."""
    if date.day != 1 or date.time() != time():
        return timedelta()
    return _YEAR if date.month == 1 else timedelta(days=31)


def _names(document: Document) -> list[str]:
    return [short_hash(fingerprint) for fingerprint in fingerprints(document)]


def wording(document: Document) -> str:
    """Digests what an item says and when, whatever its id and link."""
    return short_hash(f"{document.title}\0{document.text}\0{document.published}")
