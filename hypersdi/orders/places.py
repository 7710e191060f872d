"""Documents of an inbox that share one place, where the first is shown and the rest are folded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from sqlmodel import Session, col, select

from hypersdi.collection.documents import shown_title
from hypersdi.orders.inbox import Entry, entries, verdict_of
from hypersdi.store.database import chunks
from hypersdi.store.tables.documents import StoredDocument
from hypersdi.store.tables.orders import InboxRow
from hypersdi.store.tables.sources import Source

Folds: TypeAlias = dict[int, list[int]]
"""The id of the document that each place shows, in order, with the ids of those under it."""

MOST_LISTED = 50


class OtherReport(NamedTuple):
    document_id: int
    title: str
    language: str
    url: str | None
    source: str
    verdict: str | None = None


@dataclass(frozen=True, slots=True)
class Place:
    entry: Entry
    other_reports: Sequence[OtherReport]
    unlisted: int
    """How many more are folded under it."""


def read_places(session: Session, user_id: int, folds: Mapping[int, Sequence[int]]) -> list[Place]:
    """Describes some places of an inbox for a page, in the order given."""
    found = entries(session, user_id, col(InboxRow.document_id).in_(folds))
    by_id = {entry.document.id: entry for entry in found}
    listed = {first: folds[first][:MOST_LISTED] for first in folds if first in by_id}
    reports = _other_reports(session, user_id, [key for each in listed.values() for key in each])
    return [
        Place(
            by_id[first],
            [reports[key] for key in others if key in reports],
            len(folds[first]) - len(others),
        )
        for first, others in listed.items()
    ]


def unfolded(folds: Folds, first: int) -> Folds:
    """Gives each document of one place a place of its own."""
    return {key: [] for key in (first, *folds[first])} if first in folds else {}


def _other_reports(session: Session, user_id: int, ids: list[int]) -> dict[int, OtherReport]:
    query = (
        select(StoredDocument, Source.name, InboxRow.rating)
        .join_from(InboxRow, StoredDocument)
        .join_from(InboxRow, Source)
        .where(InboxRow.user_id == user_id)
    )
    return {
        stored.id: OtherReport(
            stored.id, shown_title(stored), stored.language, stored.url, source, verdict_of(rating)
        )
        for chunk in chunks(ids)
        for stored, source, rating in session.exec(query.where(col(StoredDocument.id).in_(chunk)))
    }
