"""The mail that answers commands, and asks for changes to be confirmed."""

from collections.abc import Sequence
from datetime import datetime

from sqlmodel import Session

from hypersdi.accounts import limits
from hypersdi.delivery.commands.runner import Outcome
from hypersdi.delivery.links import Links
from hypersdi.delivery.message import render_notice
from hypersdi.delivery.outbox import outgoing_mail
from hypersdi.errors import TooManyAttemptsError
from hypersdi.formats.mail.commands import Command
from hypersdi.store.installation import Installation
from hypersdi.store.tables.mail import OutgoingMail
from hypersdi.store.tables.people import PendingRequest


def render_answer(
    installation: Installation,
    address: str,
    now: datetime,
    *,
    outcomes: Sequence[Outcome] = (),
    request: PendingRequest | None = None,
    in_reply_to: str = "",
) -> OutgoingMail:
    """Renders an answer, which asks for the request to be confirmed if there is one."""
    settings = installation.settings
    links = Links(installation)
    values = {
        "outcomes": outcomes,
        "changes": [Command(*command) for command in request.commands] if request else [],
        "link": links.confirm(request.id) if request else None,
        "desk": settings.command_address,
    }
    answer = render_notice("answer.txt", address, now, settings, **values)
    answer.replace_header("Auto-Submitted", "auto-replied")
    reply_to = links.tagged("confirm", request.id) if request else settings.command_address
    if reply_to:
        answer["Reply-To"] = reply_to
    if in_reply_to:
        answer["In-Reply-To"] = in_reply_to
        answer["References"] = in_reply_to
    return outgoing_mail(address, answer, now)


def store_answer(
    session: Session, answer: OutgoingMail, now: datetime, limit: limits.Limit = limits.ANSWERS
) -> bool:
    """Puts an answer in the outbox, unless its recipient has had too many."""
    try:
        limits.count_attempt(session, limit, answer.recipient, "mail", now)
    except TooManyAttemptsError:
        return False
    session.add(answer)
    return True
