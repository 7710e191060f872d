"""Records what subscribers read, unless they have opted out."""

from datetime import datetime
from typing import Any

from sqlmodel import Session, col, delete, select

from hypersdi.analytics.sites import OWN, is_self_monitoring, site_named
from hypersdi.collection.documents import find_document
from hypersdi.store import locks
from hypersdi.store.bulk_rows import insert_new
from hypersdi.store.installation import Installation
from hypersdi.store.tables.analytics import DigestOpening, Reading, ReadingOptOut
from hypersdi.store.tables.mail import Digest
from hypersdi.store.tables.orders import InboxRow
from hypersdi.store.tables.people import User
from hypersdi.store.transactions import read_transaction, write_transaction

READING_SECONDS = 15
"""Less than this is a glance, which says nothing."""


def record_reading(
    installation: Installation, user: User, document_id: int, seconds: int, now: datetime
) -> None:
    """Records that a document of the user's inbox was read."""
    with write_transaction(installation, locks.user(user.id)) as session:
        if not is_self_monitoring(session):
            return
        document = find_document(session, document_id, user.id)
        if seconds < READING_SECONDS or document.is_private:
            return
        row = session.get(InboxRow, (user.id, document_id))
        if not row or not is_observed(session, user.id):
            return
        reading = {"user_id": user.id, "document_id": document_id, "read_at": now}
        insert_new(session, Reading, [reading])
        if row.digest_id:
            _store_opening(session, row.digest_id, now)


def record_opening(installation: Installation, digest_id: int, now: datetime) -> None:
    """Records that a digest's page was opened. Only the first time is kept."""
    with write_transaction(installation) as session:
        digest = session.get(Digest, digest_id)
        if digest and is_self_monitoring(session):
            locks.acquire(session, locks.user(digest.user_id))
            _store_opening(session, digest_id, now)


def export_reading(session: Session, user: User) -> dict[str, Any]:
    """Returns what a person has read and opened. Views and clicks are not tied to accounts."""
    own_readings = select(Reading).where(Reading.user_id == user.id)
    own_openings = select(DigestOpening).join(Digest).where(Digest.user_id == user.id)
    readings = session.exec(own_readings.order_by(col(Reading.read_at))).all()
    openings = session.exec(own_openings.order_by(col(Digest.id))).all()
    return {
        "observed": is_observed(session, user.id),
        "documents": [reading.model_dump(exclude={"user_id"}) for reading in readings],
        "digests": [opening.model_dump() for opening in openings],
    }


def observation_choice(installation: Installation, user: User) -> bool | None:
    """Whether the user lets their reading be observed, or None where nobody's is."""
    with read_transaction(installation) as session:
        if not site_named(session, OWN):
            return None
        return is_observed(session, user.id)


def choose_observation(installation: Installation, user: User, *, observed: bool) -> None:
    """Opts the user in or out. Opting out also deletes what was recorded of them."""
    with write_transaction(installation, locks.user(user.id)) as session:
        if observed:
            session.exec(delete(ReadingOptOut).where(col(ReadingOptOut.user_id) == user.id))
            return
        insert_new(session, ReadingOptOut, [{"user_id": user.id}])
        session.exec(delete(Reading).where(col(Reading.user_id) == user.id))
        digest_ids = select(Digest.id).where(Digest.user_id == user.id)
        session.exec(delete(DigestOpening).where(col(DigestOpening.digest_id).in_(digest_ids)))


def may_observe_digest(installation: Installation, digest_id: int) -> bool:
    """Whether the digest's recipient lets their reading be observed."""
    with read_transaction(installation) as session:
        return _is_digest_observed(session, digest_id)


def is_observed(session: Session, user_id: int) -> bool:
    return session.get(ReadingOptOut, user_id) is None


def _is_digest_observed(session: Session, digest_id: int) -> bool:
    digest = session.get(Digest, digest_id)
    return bool(digest and is_observed(session, digest.user_id))


def _store_opening(session: Session, digest_id: int, now: datetime) -> None:
    if _is_digest_observed(session, digest_id):
        insert_new(session, DigestOpening, [{"digest_id": digest_id, "opened_at": now}])
