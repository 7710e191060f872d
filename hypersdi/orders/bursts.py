"""What reached an inbox in a burst that looks like its source's archive."""

from collections.abc import Collection

from sqlmodel import Session, col, select

from hypersdi.store.database import chunks
from hypersdi.store.tables.documents import Sighting
from hypersdi.store.tables.orders import InboxRow

CAME_IN_BURST = (
    select(Sighting.id)
    .where(Sighting.document_id == InboxRow.document_id, Sighting.source_id == InboxRow.source_id)
    .where(Sighting.is_burst)
    .exists()
)


def bursts(
    session: Session, user_ids: Collection[int], document_ids: Collection[int]
) -> dict[tuple[int, int], int]:
    """Returns the id of the source for each such pair of a person's id and a document's."""
    query = select(InboxRow.user_id, InboxRow.document_id, InboxRow.source_id).where(
        col(InboxRow.user_id).in_(user_ids), CAME_IN_BURST
    )
    return {
        (user_id, key): source_id
        for chunk in chunks(sorted(document_ids))
        for user_id, key, source_id in session.exec(
            query.where(col(InboxRow.document_id).in_(chunk))
        )
    }
