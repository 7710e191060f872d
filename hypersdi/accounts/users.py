"""The people who receive digests."""

from collections.abc import Sequence
from datetime import datetime, tzinfo
from typing import Any
from zoneinfo import ZoneInfo

from sqlmodel import Session, col, func, insert, select
from tzlocal import get_localzone

from hypersdi.errors import InputError, NotFoundError
from hypersdi.formats.addresses import mail_address
from hypersdi.store import locks
from hypersdi.store.tables.people import IS_GROUP, User


def add_user(session: Session, email: str, now: datetime, *, is_admin: bool = False) -> User:
    """Adds a person. One who is known stays as they are, but may be made an administrator."""
    address = mail_address(email)
    if not user_by_address(session, address):
        locks.acquire(session, locks.ACCOUNTS)
    user = user_by_address(session, address) or User(
        email=address, created_at=now, digest_considered_at=now, next_digest_at=now
    )
    user.is_admin = user.is_admin or is_admin
    session.add(user)
    session.flush()
    return user


def add_users(session: Session, addresses: Sequence[str], now: datetime) -> dict[str, int]:
    """Adds those of a few people who are new, and returns the ids of all.

    The caller holds `locks.ACCOUNTS`, and has the addresses from `mail_address`.
    """
    known = _ids_by_address(session, addresses)
    new = [address for address in dict.fromkeys(addresses) if address not in known]
    if not new:
        return known
    times = {"created_at": now, "digest_considered_at": now, "next_digest_at": now}
    session.connection().execute(insert(User), [{"email": address, **times} for address in new])
    return _ids_by_address(session, addresses)


def _ids_by_address(session: Session, addresses: Sequence[str]) -> dict[str, int]:
    query = select(User.email, User.id).where(col(User.email).in_(addresses))
    return {str(address): user_id for address, user_id in session.exec(query)}


def group_named(session: Session, name: str) -> User | None:
    if "@" in name:
        return None
    wanted = name.strip().casefold()
    groups = session.exec(select(User).where(IS_GROUP)).all()
    return next((group for group in groups if group.name.casefold() == wanted), None)


def find_user(session: Session, email: str) -> User:
    """Finds a person by address, or a group by name."""
    user = group_named(session, email) or user_by_address(session, mail_address(email))
    if not user:
        raise NotFoundError(f"there is no user {email}")
    return user


def user_by_id(session: Session, user_id: int) -> User:
    user = session.get(User, user_id)
    if not user:
        raise NotFoundError("there is no such user")
    return user


def user_for(session: Session, actor: User, user_id: int | None) -> User:
    """Returns the actor, or whomever they name if they are an administrator."""
    if user_id not in (None, actor.id) and not actor.is_admin:
        raise NotFoundError("there is no such user")
    return user_by_id(session, user_id or actor.id)


def all_users(
    session: Session, containing: str = "", limit: int | None = None, offset: int = 0
) -> list[User]:
    query = select(User).where(
        ~IS_GROUP, col(User.email).contains(containing.lower(), autoescape=True)
    )
    return list(session.exec(query.order_by(col(User.email)).limit(limit).offset(offset)))


def count_users(session: Session, containing: str = "") -> int:
    matching = col(User.email).contains(containing.lower(), autoescape=True)
    return session.exec(select(func.count()).select_from(User).where(matching, ~IS_GROUP)).one()


def administrators(session: Session) -> list[User]:
    return list(session.exec(select(User).where(User.is_admin, ~col(User.disabled))))


def check_not_last_administrator(session: Session, user: User) -> None:
    """Raises if nobody else is one. Of two who step down at once, the second waits here."""
    locks.acquire(session, locks.ACCOUNTS)
    if administrators(session) == [user]:
        raise InputError(f"{user.name} is the only administrator; make someone else one first")


def describe_user(user: User) -> dict[str, Any]:
    about = {"id": user.id, "email": user.name, "admin": user.is_admin, "disabled": user.disabled}
    return about | user.model_dump(
        include={"schedule", "time_zone", "paused_until", "unsubscribed_at", "suspended_at"}
    )


def stop_digests(user: User, now: datetime) -> None:
    """Unsubscribes a person, and keeps their orders and all that was learned."""
    user.unsubscribed_at = user.unsubscribed_at or now


def resume_digests(user: User) -> None:
    user.unsubscribed_at = None
    user.paused_until = None
    user.suspended_at = None


def user_by_address(session: Session, address: str) -> User | None:
    return session.exec(select(User).where(User.email == address)).first()


def zone_of(user: User) -> tzinfo:
    return ZoneInfo(user.time_zone) if user.time_zone else get_localzone()
