"""Encrypts the logins that were stored plain, or with a key other than today's."""

import logging
import sqlite3
from collections import Counter
from contextlib import closing
from datetime import UTC, datetime, timedelta
from enum import Enum, auto
from typing import TYPE_CHECKING

from sqlalchemy import String, cast
from sqlmodel import Session, col, delete, select, update

from hypersdi.errors import SettingsError, StoreError
from hypersdi.store import locks, variables
from hypersdi.store.database import is_sqlite
from hypersdi.store.keyring import CIPHERTEXT, Keyring, Values, is_encrypted
from hypersdi.store.tables.installation import Heartbeat, Variable
from hypersdi.store.tables.sources import Source
from hypersdi.store.transactions import read_transaction, write_transaction

if TYPE_CHECKING:
    from hypersdi.store.installation import Installation

_RECENT_HEARTBEAT = timedelta(seconds=30)

log = logging.getLogger(__name__)


class LoginState(Enum):
    PLAIN = auto()
    ENCRYPTED = auto()
    FORMER_KEY = auto()
    MISSING_KEY = auto()


def count_logins(installation: "Installation") -> Counter[LoginState]:
    with read_transaction(installation) as session:
        logins = _stored_logins(session).values()
    return Counter(_state(installation.keyring, login) for login in logins)


def encrypted_login(session: Session) -> Values | None:
    """Returns any one of the encrypted logins, which shows what key the database is using."""
    has_ciphertext = col(Source.login)[CIPHERTEXT].as_string().is_not(None)
    query = select(Source.login).where(has_ciphertext).order_by(col(Source.id))
    return next(map(dict, session.exec(query.limit(1))), None)


def encrypt_logins(installation: "Installation") -> None:
    """Encrypts what is due. After a failure the logins still work, and the next start goes on."""
    try:
        _convert(installation)
        _erase_plain_copies(installation)
    except (SettingsError, StoreError, sqlite3.Error) as error:
        log.warning("cannot finish encrypting the sources' secrets: %s", error)


def _convert(installation: "Installation") -> None:
    keyring = installation.keyring
    with read_transaction(installation) as session:
        if not _due_logins(session, installation):
            return
    # Of machines that start together, the first makes the key, and the others find nothing due.
    with write_transaction(installation, locks.SOURCES) as session:
        due = _due_logins(session, installation)
        beside = encrypted_login(session)
        for source_id, login in due.items():
            is_it = col(Source.id) == source_id
            if session.scalar(select(Source.login).where(is_it).with_for_update()) == login:
                converted = keyring.converted(login, beside)
                session.exec(update(Source).where(is_it).values(login=converted))
        if is_sqlite(session) and not all(map(is_encrypted, due.values())):
            variables.write(session, variables.PLAIN_COPIES, "yes")
    if due and keyring.is_file_shared:
        log.warning(
            "the sources' secrets are now encrypted with %s; keep a copy of it, "
            "and give it to every other machine that uses this database",
            keyring.file,
        )


def _due_logins(session: Session, installation: "Installation") -> dict[int, Values]:
    """A plain login is always due. A change of key waits for workers that may lack the setting."""
    may_change_key = not (installation.settings.secret_key and _has_workers(session))
    return {
        source_id: login
        for source_id, login in _stored_logins(session).items()
        if installation.keyring.is_outdated(login) and (may_change_key or not is_encrypted(login))
    }


def _erase_plain_copies(installation: "Installation") -> None:
    """Rewrites a SQLite file and empties its log, since both keep what has been overwritten."""
    with read_transaction(installation) as session:
        if not is_sqlite(session) or not variables.read(session, variables.PLAIN_COPIES):
            return
    with closing(sqlite3.connect(installation.engine.url.database or "")) as connection:
        connection.execute("VACUUM")
        is_busy, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    if not is_busy:
        with write_transaction(installation) as session:
            session.exec(delete(Variable).where(col(Variable.name) == variables.PLAIN_COPIES))


def _state(keyring: Keyring, login: Values) -> LoginState:
    if not is_encrypted(login):
        return LoginState.PLAIN
    if not keyring.can_read(login):
        return LoginState.MISSING_KEY
    return LoginState.FORMER_KEY if keyring.is_outdated(login) else LoginState.ENCRYPTED


def _stored_logins(session: Session) -> dict[int, Values]:
    query = select(Source.id, Source.login).where(cast(col(Source.login), String) != "{}")
    return {source_id: dict(login) for source_id, login in session.exec(query) if login}


def _has_workers(session: Session) -> bool:
    is_recent = col(Heartbeat.seen_at) > datetime.now(UTC) - _RECENT_HEARTBEAT
    return session.exec(select(Heartbeat.worker).where(is_recent)).first() is not None
