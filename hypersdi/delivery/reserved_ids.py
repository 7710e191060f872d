"""Ids for rows that do not exist yet, since a mail is rendered before its row is stored."""

from collections.abc import Sequence

from sqlmodel import Session, col, delete

from hypersdi.store.database import insert_returning_id
from hypersdi.store.tables.base import Numbered


def reserve_ids(session: Session, rows: Sequence[Numbered]) -> None:
    """Gives rows of one table ids that no other will get, and leaves none of them stored.

    The table must have FRESH_IDS.
    """
    table = type(rows[0])
    for row in rows:
        row.id = insert_returning_id(session, table, row.model_dump(exclude={"id"}))
    session.exec(delete(table).where(col(table.id).in_([row.id for row in rows])))
