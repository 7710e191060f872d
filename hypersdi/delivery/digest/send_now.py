"""Composes every waiting digest at once, whatever its schedule."""

from datetime import datetime
from typing import NamedTuple

from sqlmodel import col, func, select

from hypersdi.delivery.digest.due import compose_digests, users_to_serve_at_once
from hypersdi.store.installation import Installation
from hypersdi.store.tables.mail import OutgoingMail
from hypersdi.store.transactions import read_transaction


class Outcome(NamedTuple):
    mailed: int
    failed: int


def send_waiting_digests(installation: Installation, now: datetime) -> Outcome:
    """Counts the mails that reach the outbox, since not everybody with unsent items gets one."""
    with read_transaction(installation) as session:
        last_id = session.exec(select(func.max(OutgoingMail.id))).one() or 0
    user_ids = users_to_serve_at_once(installation, now)
    successes = list(compose_digests(installation, user_ids, now, everything=True))
    new_digests = select(func.count()).where(OutgoingMail.id > last_id, col(OutgoingMail.is_digest))
    with read_transaction(installation) as session:
        return Outcome(session.exec(new_digests).one(), successes.count(False))
