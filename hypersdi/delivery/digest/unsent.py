"""What waits for a user's next digest."""

from collections.abc import Collection

from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from hypersdi.accounts.groups import is_read_by
from hypersdi.delivery.digest.selection import Candidate
from hypersdi.delivery.schedule import Schedule
from hypersdi.delivery.timing import schedule_of
from hypersdi.orders.inbox import UNSENT, shared_name
from hypersdi.settings import Settings
from hypersdi.store.database import chunks
from hypersdi.store.tables.orders import InboxRow, StandingOrder, StoredMatch
from hypersdi.store.tables.people import Membership, User
from hypersdi.store.tables.reading import PageChange, Watch
from hypersdi.store.tables.sources import Source

_MAX_CHANGES = 10
UNMAILED = col(PageChange.is_mailed).is_(False)

# These are built once, since building a query takes longer than running it.
_ROWS = (
    select(InboxRow.document_id, Source.name, InboxRow.chance)
    .join(Source)
    .where(InboxRow.user_id == bindparam("user_id"), *UNSENT)
)
_MATCHES = (
    select(StoredMatch.document_id, StoredMatch.order_id)
    .where(col(StoredMatch.order_id).in_(bindparam("order_ids")))
    .where(col(StoredMatch.document_id).in_(bindparam("document_ids")))
    .order_by(col(StoredMatch.chance).desc())
)
_CHANGES = (
    select(Watch, PageChange)
    .join(PageChange)
    .where(Watch.user_id == bindparam("user_id"), UNMAILED)
    .order_by(col(PageChange.id))
    .limit(_MAX_CHANGES)
)
_NOTES = (
    select(Membership.note)
    .where(Membership.user_id == bindparam("user_id"))
    .order_by(col(Membership.group_id))
)
_ORDERS = (
    select(StandingOrder.id, StandingOrder.name, StandingOrder.schedule, User)
    .join(User)
    .where(is_read_by(bindparam("user_id")))
)


def unsent_candidates(
    session: Session, user: User, names: dict[int, str], wanted: Collection[int | None]
) -> list[Candidate]:
    """Lists a user's unsent rows, each under the best of the `wanted` orders that matched it.

    Among the `wanted`, None stands for the rows that none of the named orders matched.
    """
    rows = session.connection().execute(_ROWS, {"user_id": user.id}).all()
    matching = _matching_orders(session, [document_id for document_id, _, _ in rows], names)
    candidates = []
    for document_id, source, chance in rows:
        order_ids = [order_id for order_id in matching.get(document_id, ()) if order_id in wanted]
        if order_ids:
            candidates.append(Candidate(document_id, names[order_ids[0]], source, chance))
        elif document_id not in matching and None in wanted:
            candidates.append(Candidate(document_id, "", source, chance))
    return candidates


def _matching_orders(
    session: Session, document_ids: list[int], order_ids: Collection[int]
) -> dict[int, list[int]]:
    """Maps each document to those of the orders that matched it, the best first."""
    matching: dict[int, list[int]] = {}
    for batch in chunks(document_ids):
        values = {"order_ids": list(order_ids), "document_ids": batch}
        for document_id, order_id in session.connection().execute(_MATCHES, values).all():
            matching.setdefault(document_id, []).append(order_id)
    return matching


def unmailed_changes(session: Session, user: User) -> list[tuple[Watch, PageChange]]:
    return list(session.exec(_CHANGES, params={"user_id": user.id}))


def waiting_notes(session: Session, user: User) -> list[str]:
    notes = session.connection().scalars(_NOTES, {"user_id": user.id})
    return [note for note in notes if note]


def names_and_schedules(
    session: Session, user: User, settings: Settings
) -> tuple[dict[int, str], dict[int | None, Schedule]]:
    """Returns the names and the schedules of the orders that feed a user's digests, by id.

    The user's own schedule stands under None.
    """
    names = {}
    schedules: dict[int | None, Schedule] = {None: schedule_of(settings, user.schedule)}
    for order_id, name, schedule, owner in session.exec(_ORDERS, params={"user_id": user.id}):
        if owner is user or not owner.is_reviewed:
            names[order_id] = name if owner is user else shared_name(name, owner.name)
            schedules[order_id] = schedule_of(settings, schedule, owner.schedule, user.schedule)
    return names, schedules
