"""The further reports of an event, which are shown as links under the best one."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from sqlmodel import Session, col, select

from hypersdi.collection.documents import shown_title
from hypersdi.store.tables.documents import StoredDocument
from hypersdi.store.tables.orders import InboxRow
from hypersdi.store.tables.sources import Source


class OtherReport(NamedTuple):
    document_id: int
    title: str
    language: str
    url: str | None
    source: str


def other_reports(
    session: Session, owner_id: int, events: Mapping[int, Sequence[int]]
) -> dict[int, list[OtherReport]]:
    """Describes the documents of an inbox that `events` lists under the id of each best report."""
    document_ids = list(chain.from_iterable(events.values()))
    query = (
        select(StoredDocument, Source.name).select_from(StoredDocument).join(InboxRow).join(Source)
    )
    is_listed = col(InboxRow.document_id).in_(document_ids) & (col(InboxRow.user_id) == owner_id)
    rows = session.exec(query.where(is_listed)) if document_ids else ()
    found = {
        stored.id: OtherReport(stored.id, shown_title(stored), stored.language, stored.url, source)
        for stored, source in rows
    }
    return {best: [found[key] for key in others if key in found] for best, others in events.items()}
