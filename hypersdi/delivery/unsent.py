"""What an administrator can do with the mail and the calls that have not gone out."""

from datetime import datetime

from sqlalchemy.orm import class_mapper, defer
from sqlmodel import Session, col, func, select, update

from hypersdi.delivery.outbox import TABLES, has_text
from hypersdi.errors import InputError, NotFoundError
from hypersdi.store.bulk_changes import update_rows
from hypersdi.store.installation import Installation
from hypersdi.store.tables.mail import (
    Digest,
    MailLoss,
    MailState,
    Outgoing,
    OutgoingMail,
    WebhookCall,
)
from hypersdi.store.transactions import read_transaction, write_transaction
from hypersdi.wording import counted


def retry_one(installation: Installation, number: int, now: datetime, *, webhook: bool) -> None:
    with write_transaction(installation) as session:
        outgoing = _find_idle(session, number, now, webhook=webhook)
        if not outgoing.message:
            raise InputError(describe_unrepeatable(1))
        outgoing.state = MailState.WAITING
        outgoing.next_attempt_at = now


def discard(installation: Installation, number: int, now: datetime, *, webhook: bool) -> None:
    with write_transaction(installation) as session:
        outgoing = _find_idle(session, number, now, webhook=webhook)
        if isinstance(outgoing, OutgoingMail):
            loss = MailLoss.DISCARDED if outgoing.message else MailLoss.BOUNCED
            its_digest = update(Digest).where(col(Digest.id) == outgoing.digest_id)
            session.exec(its_digest.values(mail_loss=loss))
        session.delete(outgoing)


def describe_state(installation: Installation, number: int, *, webhook: bool) -> str:
    """Says what has become of a mail or call that was tried again."""
    with read_transaction(installation) as session:
        outgoing = session.get(_table(webhook), number)
    if not outgoing:
        return "It was withdrawn, since its recipient no longer gets such mail."
    if outgoing.state == MailState.SENT:
        return "It was sent."
    outlook = "has failed again" if outgoing.state == MailState.FAILED else "still waits"
    return f"It {outlook}: {outgoing.last_error or 'it is being sent'}"


def retry_all(installation: Installation, now: datetime) -> int:
    """Makes everything due that has not gone out, also what has failed.

    A mail that bounced after the relay took it has no text any more. Returns how many those are.
    """
    for table in TABLES:
        can_go = (col(table.state) != MailState.SENT) & has_text(table)
        update_rows(installation, table, can_go, state=MailState.WAITING, next_attempt_at=now)
    bounced = select(func.count()).where(
        OutgoingMail.state == MailState.FAILED, ~has_text(OutgoingMail)
    )
    with read_transaction(installation) as session:
        return session.exec(bounced).one()


def describe_unrepeatable(count: int) -> str:
    """Says what `retry_all` had to leave out."""
    return (
        f"{counted(count, 'bounced mail')} cannot be sent again, since no text is kept once the "
        "relay has taken it. A digest's items are still in its reader's inbox."
    )


def list_unsent(session: Session, limit: int | None = None) -> list[Outgoing]:
    """Lists the mail and the calls that wait or have failed, oldest first and without texts."""
    unsent: list[Outgoing] = []
    for table in TABLES:
        oldest_first = col(table.created_at), col(table.id)
        query = select(table).where(table.state != MailState.SENT).order_by(*oldest_first)
        without_text = defer(class_mapper(table).attrs.message.class_attribute)
        unsent += session.exec(query.options(without_text).limit(limit))
    return sorted(unsent, key=lambda outgoing: outgoing.created_at)[:limit]


def _table(webhook: bool) -> type[Outgoing]:
    return WebhookCall if webhook else OutgoingMail


def _find_idle(session: Session, number: int, now: datetime, *, webhook: bool) -> Outgoing:
    table = _table(webhook)
    outgoing = session.get(table, number, with_for_update=True)
    if not outgoing or outgoing.state == MailState.SENT:
        raise NotFoundError(f"the outbox holds no unsent {table.kind} {number}")
    if outgoing.leased_until and outgoing.leased_until > now:
        raise InputError(f"{table.kind} {number} is being sent just now")
    return outgoing
