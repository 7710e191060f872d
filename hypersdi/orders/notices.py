"""Notices about a standing order, which its owner sees until they dismiss them."""

from collections.abc import Iterable

from sqlmodel import Session, col, delete, select

from hypersdi.store.installation import Installation
from hypersdi.store.tables.installation import Notice
from hypersdi.store.tables.orders import StandingOrder
from hypersdi.store.transactions import read_transaction, write_transaction


def notices_of(installation: Installation, orders: Iterable[StandingOrder]) -> list[Notice]:
    is_theirs = col(Notice.order_id).in_([order.id for order in orders])
    with read_transaction(installation) as session:
        return list(session.exec(select(Notice).where(is_theirs).order_by(col(Notice.id))))


def dismiss_notices(installation: Installation, order_id: int) -> None:
    with write_transaction(installation) as session:
        delete_notices(session, order_id)


def delete_notices(session: Session, order_id: int) -> None:
    session.exec(delete(Notice).where(col(Notice.order_id) == order_id))
