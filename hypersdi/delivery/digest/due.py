"""Decides whose digest is due, and composes it once however many workers try."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime

from sqlmodel import col, select

from hypersdi.delivery.digest.batch import BatchComposer
from hypersdi.delivery.digest.draft import ATTEMPTS
from hypersdi.delivery.digest.failures import has_just_failed, record_failure
from hypersdi.delivery.digest.near_misses import readers_of_quiet_orders
from hypersdi.delivery.digest.unsent import UNTOLD_READERS, WATCHERS
from hypersdi.delivery.schedule import IMMEDIATE
from hypersdi.errors import ConflictError, StoreError, describe
from hypersdi.orders.inbox import UNSENT
from hypersdi.store.database import chunks
from hypersdi.store.installation import Installation
from hypersdi.store.tables.orders import InboxRow, StandingOrder
from hypersdi.store.tables.people import Membership, User
from hypersdi.store.transactions import read_transaction

USERS_AT_ONCE = 20

log = logging.getLogger(__name__)


def due_users(installation: Installation, now: datetime) -> list[int]:
    """Lists the users whose digest time has passed, or who want their news at once.

    Each is listed once however many times have passed, so that downtime yields one digest.
    """
    immediate_users = select(User.id).where(User.schedule == IMMEDIATE)
    immediate_orders = select(StandingOrder.user_id).where(StandingOrder.schedule == IMMEDIATE)
    owners = immediate_users.union(immediate_orders)
    members = select(Membership.user_id).where(col(Membership.group_id).in_(owners))
    unsent = select(InboxRow.user_id).where(InboxRow.user_id == User.id, *UNSENT)
    has_news = unsent.exists() | col(User.id).in_(WATCHERS) | col(User.id).in_(UNTOLD_READERS)
    users = select(User.id).where(~has_just_failed(now))
    with read_transaction(installation) as session:
        due = set(session.exec(users.where(User.next_digest_at <= now)))
        for immediate in (owners, members):
            due.update(session.exec(users.where(col(User.id).in_(immediate), has_news)))
    return sorted(due)


def waiting_users(installation: Installation) -> list[int]:
    """Lists the users who have anything unsent, whatever their schedule."""
    with read_transaction(installation) as session:
        waiting = set(session.exec(select(InboxRow.user_id).where(*UNSENT).distinct()))
        waiting.update(session.exec(WATCHERS))
        waiting.update(session.exec(UNTOLD_READERS))
    return sorted(waiting)


def users_to_serve_at_once(installation: Installation, now: datetime) -> list[int]:
    """Lists the users who have anything unsent, or may be offered near misses."""
    with read_transaction(installation) as session:
        quiet = readers_of_quiet_orders(session, now)
    return sorted(quiet.union(waiting_users(installation)))


def compose_digests(
    installation: Installation, user_ids: list[int], now: datetime, *, everything: bool = False
) -> Iterator[bool]:
    """Composes the digests that are due, and yields for each user whether that went well.

    A user whom another worker has in hand is left to it. With `everything`, that worker is waited
    for, and no schedule is.
    """
    composer = BatchComposer(installation, now, everything=everything)
    for batch in chunks(user_ids, USERS_AT_ONCE):
        if len(batch) > 1 and _compose_together(composer, batch):
            yield from [True] * len(batch)
        else:
            yield from (_compose_alone(installation, composer, user_id, now) for user_id in batch)


def _compose_together(composer: BatchComposer, user_ids: Sequence[int]) -> bool:
    try:
        composer.compose(user_ids)
    except ConflictError:
        return False
    except StoreError:
        raise
    except Exception:  # noqa: BLE001 - it comes again, and is reported, when each is tried alone
        return False
    return True


def _compose_alone(
    installation: Installation, composer: BatchComposer, user_id: int, now: datetime
) -> bool:
    """Composes a user's digest, and starts again if what it was made of changes meanwhile."""
    try:
        for _ in range(ATTEMPTS):
            with suppress(ConflictError):
                composer.compose([user_id])
                return True
        log.warning("the digest of user %d kept changing, and stays due", user_id)
    except StoreError:
        raise
    except Exception as error:  # noqa: BLE001 - one person's digest must not hold up the others
        record_failure(installation, user_id, describe(error), now)
    return False
