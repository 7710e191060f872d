"""Passes a rating on to the documents that the person was shown folded under the rated one.

They then wait for neither a digest nor a verdict, but only the first is an example to learn from.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping
from datetime import datetime
from functools import partial

from sqlmodel import Session, col, or_, select, update

from hypersdi.orders.bursts import CAME_IN_BURST
from hypersdi.orders.revision import Revision
from hypersdi.store import locks
from hypersdi.store.database import chunks
from hypersdi.store.tables.orders import InboxRow


def share_ratings(
    revision: Revision,
    user_id: int,
    ratings: Mapping[int, int | None],
    folds: Mapping[int, Collection[int]],
    now: datetime,
) -> None:
    """Passes on ratings, or with None takes them back. A document's own rating stays.

    `folds` has what a page showed under some documents. For the others, their digests count.
    """
    mailed, sharing = _earlier_folds(revision.session, user_id, list(ratings))
    for first, rating in ratings.items():
        shown = folds.get(first, mailed[first]) if rating else ()
        if others := sorted({*shown, *sharing[first]} - ratings.keys()):
            write = partial(_store, user_id, first, others, rating, now)
            revision.also_write(write, locks.user(user_id))


def _earlier_folds(
    session: Session, user_id: int, firsts: list[int]
) -> tuple[defaultdict[int | None, list[int]], defaultdict[int | None, list[int]]]:
    """Returns what was mailed under each of some documents, and what was rated with it."""
    mailed, sharing = defaultdict(list), defaultdict(list)
    under, rated_with = col(InboxRow.folded_under), col(InboxRow.rated_with)
    query = select(InboxRow.document_id, under, rated_with).where(InboxRow.user_id == user_id)
    for chunk in chunks(firsts):
        rows = session.exec(query.where(or_(under.in_(chunk), rated_with.in_(chunk))))
        for document_id, mailed_under, shared_from in rows:
            mailed[mailed_under].append(document_id)
            sharing[shared_from].append(document_id)
    return mailed, sharing


def _store(
    user_id: int, first: int, others: list[int], rating: int | None, now: datetime, session: Session
) -> None:
    is_open = or_(col(InboxRow.rating).is_(None), col(InboxRow.rated_with) == first)
    # An archive's items share a place, but are about different things.
    rows = update(InboxRow).where(col(InboxRow.user_id) == user_id, is_open, ~CAME_IN_BURST)
    rated = rows.values(rating=rating, rated_at=rating and now, rated_with=rating and first)
    for chunk in chunks(others):
        session.exec(rated.where(col(InboxRow.document_id).in_(chunk)))
