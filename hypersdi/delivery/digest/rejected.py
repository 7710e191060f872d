"""What people have lately rejected, so that more of the same does not lead their digests."""

from collections import defaultdict
from collections.abc import Collection
from datetime import datetime

from sqlmodel import Session, col, select

from hypersdi.collection.documents import NEWS_PERIOD
from hypersdi.learning.example import NEUTRAL
from hypersdi.store.tables.orders import InboxRow

_MOST_COMPARED = 50


def lately_rejected(
    session: Session, user_ids: Collection[int], now: datetime
) -> dict[int, list[int]]:
    """Returns the ids of each person's last rejected documents."""
    query = (
        select(InboxRow.user_id, InboxRow.document_id)
        .where(col(InboxRow.rated_at) >= now - NEWS_PERIOD, col(InboxRow.rating) < NEUTRAL)
        .where(col(InboxRow.user_id).in_(user_ids))
        .order_by(col(InboxRow.rated_at).desc(), col(InboxRow.document_id).desc())
    )
    rejected = defaultdict(list)
    for user_id, document_id in session.exec(query) if user_ids else ():
        rejected[user_id].append(document_id)
    return {user_id: own[:_MOST_COMPARED] for user_id, own in rejected.items()}
