"""Closes the notices whose cause has gone.

A stall closes its own notice. One that tells of an event, such as a jump of the clock or mail for
the postmaster, stays until it is dismissed.
"""

from typing import Any

from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from hypersdi.accounts import notices
from hypersdi.delivery.attempts import HELD_UP, failure_subject
from hypersdi.delivery.bounces import suspension_subject
from hypersdi.delivery.digest.batch import review_subject
from hypersdi.delivery.digest.failures import UNCOMPOSED
from hypersdi.delivery.notices import UNMAILABLE, has_unmailed_notices
from hypersdi.orders.inbox import UNSENT
from hypersdi.sources.alarms import FAILING, GONE, MISFIT, QUIET, alarm_subject
from hypersdi.store.installation import Installation
from hypersdi.store.tables.installation import Notice
from hypersdi.store.tables.mail import MailState, OutgoingMail, WebhookCall
from hypersdi.store.tables.orders import InboxRow
from hypersdi.store.tables.people import User
from hypersdi.store.tables.sources import IS_REGISTERED, Source
from hypersdi.store.transactions import background_transaction, read_transaction

_NAME = "\0"
"""Stands for the name in a subject."""

_IS_PUT_OFF = (col(OutgoingMail.state) == MailState.WAITING) & col(OutgoingMail.last_error).is_not(
    None
)
_CAUSES: dict[str, SelectOfScalar[Any]] = {
    HELD_UP: select(OutgoingMail.id).where(_IS_PUT_OFF),
    UNCOMPOSED: select(User.id).where(col(User.digest_failed_at).is_not(None)),
    failure_subject(OutgoingMail): select(OutgoingMail.id).where(
        OutgoingMail.state == MailState.FAILED
    ),
    failure_subject(WebhookCall): select(WebhookCall.id).where(
        WebhookCall.state == MailState.FAILED
    ),
}


def settled_notices(session: Session) -> dict[int, str]:
    """Returns the subject of each notice whose cause has gone, by its id."""
    subjects = dict(session.exec(select(Notice.id, Notice.subject)).all())
    return {number: subject for number, subject in subjects.items() if not _holds(session, subject)}


def current_notices(session: Session) -> list[Notice]:
    """Lists the notices, latest first, without those that only wait to be closed."""
    settled = settled_notices(session)
    return [notice for notice in notices.open_notices(session) if notice.id not in settled]


def close_settled_notices(installation: Installation) -> None:
    """Deletes them, so that the same trouble is mailed again if it returns."""
    with read_transaction(installation) as session:
        settled = settled_notices(session)
    for number, subject in settled.items():
        with background_transaction(installation, notices.notice_lock(subject)) as session:
            if not _holds(session, subject):
                notices.dismiss(session, number)


def _holds(session: Session, subject: str) -> bool:
    if subject == UNMAILABLE:
        return has_unmailed_notices(session)
    cause = _cause(subject)
    return cause is None or session.exec(cause.limit(1)).first() is not None


def _cause(subject: str) -> SelectOfScalar[Any] | None:
    """Returns the query for the rows that a notice is about, unless it tells of an event."""
    for alarm in (FAILING, GONE, MISFIT, QUIET):
        source = _name_in(subject, alarm_subject(_NAME, alarm))
        if source:
            return select(Source.id).where(
                IS_REGISTERED, Source.name == source, Source.alarm == alarm
            )
    address = _name_in(subject, suspension_subject(_NAME))
    if address:
        return select(User.id).where(User.email == address, col(User.suspended_at).is_not(None))
    group = _name_in(subject, review_subject(_NAME))
    if group:
        reviewed = select(User.id).where(User.group_name == group, col(User.is_reviewed))
        return select(InboxRow.user_id).where(col(InboxRow.user_id).in_(reviewed), *UNSENT)
    return _CAUSES.get(subject)


def _name_in(subject: str, pattern: str) -> str | None:
    before, after = pattern.split(_NAME)
    if subject.startswith(before) and subject.endswith(after):
        return subject.removeprefix(before).removesuffix(after)
    return None
