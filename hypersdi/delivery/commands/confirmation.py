"""Commands that wait for confirmation, since anybody can write any From or be passed a digest."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlmodel import Session, col, delete

from hypersdi.accounts.sign_in import is_welcome
from hypersdi.accounts.users import add_user
from hypersdi.delivery.commands.answers import render_answer, store_answer
from hypersdi.delivery.commands.runner import CommandRunner, Outcome
from hypersdi.delivery.reserved_ids import reserve_ids
from hypersdi.errors import NotFoundError
from hypersdi.formats.mail.commands import Command
from hypersdi.store import locks
from hypersdi.store.bulk_changes import delete_rows
from hypersdi.store.installation import Installation
from hypersdi.store.tables.people import PendingRequest
from hypersdi.store.transactions import read_transaction, write_transaction

LIFETIME = timedelta(days=3)


def pending_request(installation: Installation, request_id: int, now: datetime) -> PendingRequest:
    with read_transaction(installation) as session:
        request = session.get(PendingRequest, request_id)
        is_open = request and now < request.expires_at
        if request and is_open and is_welcome(session, request.address, installation.settings):
            return request
    raise NotFoundError("this request has been carried out, or has expired")


def confirm_request(
    installation: Installation, request_id: int, now: datetime
) -> tuple[PendingRequest, list[Outcome]]:
    """Carries out a request, and returns it with what came of its commands."""
    request = pending_request(installation, request_id, now)
    outcomes = carry_out(installation, request, now)
    with write_transaction(installation) as session:
        close(session, request_id)
    return request, outcomes


def ask_to_confirm(
    installation: Installation,
    address: str,
    commands: Sequence[Command],
    now: datetime,
    *,
    outcomes: Sequence[Outcome] = (),
    in_reply_to: str = "",
) -> bool:
    """Holds commands, and asks the owner of the address, unless they have had too many answers.

    The same mail tells the `outcomes` of what has been done already.
    """
    stored = [list(command) for command in commands]
    request = PendingRequest(address=address, commands=stored, expires_at=now + LIFETIME)
    with write_transaction(installation) as session:
        reserve_ids(session, [request])
    question = render_answer(
        installation, address, now, outcomes=outcomes, request=request, in_reply_to=in_reply_to
    )
    with write_transaction(installation) as session:
        is_asked = store_answer(session, question, now)
        if is_asked:
            session.add(request)
    return is_asked


def carry_out(installation: Installation, request: PendingRequest, now: datetime) -> list[Outcome]:
    """Runs a request's commands. Until it is closed, it can be confirmed again after an error."""
    with write_transaction(installation, locks.ACCOUNTS) as session:
        user = add_user(session, request.address, now)
    runner = CommandRunner(installation, user.id, now)
    return runner.carry_out([Command(*command) for command in request.commands])


def close(session: Session, request_id: int) -> None:
    session.exec(delete(PendingRequest).where(col(PendingRequest.id) == request_id))


def drop_stale_requests(installation: Installation, now: datetime) -> None:
    delete_rows(installation, PendingRequest, col(PendingRequest.expires_at) <= now)
