"""The figures that monitoring asks for."""

from datetime import datetime, timedelta
from typing import Any

from sqlmodel import Session, col, func, select

from hypersdi.collection.documents import count_documents
from hypersdi.delivery.outbox import count_outgoing
from hypersdi.ingest.arrivals import MAX_ATTEMPTS, count_arrivals
from hypersdi.sources.health import count_failing
from hypersdi.store.installation import Installation
from hypersdi.store.tables.documents import Sighting
from hypersdi.store.tables.installation import Heartbeat
from hypersdi.store.tables.mail import MailState, OutgoingMail
from hypersdi.store.tables.orders import StandingOrder
from hypersdi.store.tables.sources import IS_REGISTERED, Arrival, Source
from hypersdi.store.transactions import read_transaction

_MEANINGS = {
    "documents": "Stored documents",
    "documents_last_hour": "Documents that sources brought",
    "orders": "Standing orders",
    "workers": "Processes that run jobs",
    "sources": "Registered sources",
    "sources_failing": "Sources whose last poll failed, and that are not paused",
    "poll_lag_seconds": "How overdue the most overdue source is",
    "arrivals_waiting": "Arrivals not yet filtered",
    "arrivals_parked": "Arrivals that could not be read",
    "arrival_lag_seconds": "The age of the oldest waiting arrival",
    "mail_waiting": "Mail not yet handed over",
    "mail_failed": "Mail that was given up",
    "mail_lag_seconds": "The age of the oldest waiting mail",
}


def check_database(installation: Installation) -> None:
    """Raises StoreError unless the database can be read."""
    with read_transaction(installation) as session:
        count_arrivals(session, parked=True)


def gauges(installation: Installation, now: datetime) -> dict[str, tuple[str, float]]:
    """Gives each gauge's meaning and value. They come from the database, so all servers agree."""
    with read_transaction(installation) as session:
        values = _values(session, now)
    return {name: (meaning, values[name]) for name, meaning in _MEANINGS.items()}


def _values(session: Session, now: datetime) -> dict[str, float]:
    def count(table: type, *conditions: Any) -> int:
        return session.exec(select(func.count()).select_from(table).where(*conditions)).one()

    def age_of_earliest(moment: Any, *conditions: Any) -> float:
        query = select(moment).where(*conditions).order_by(moment).limit(1)
        earliest: datetime | None = session.exec(query).first()
        return max((now - earliest).total_seconds(), 0) if earliest else 0

    is_polled = col(Source.next_poll_at).is_not(None) & ~col(Source.paused)
    is_unfiltered = Arrival.attempts < MAX_ATTEMPTS
    is_unsent = OutgoingMail.state == MailState.WAITING
    return {
        "documents": count_documents(session),
        "documents_last_hour": count(Sighting, Sighting.seen_at > now - timedelta(hours=1)),
        "orders": count(StandingOrder),
        "workers": count(Heartbeat, Heartbeat.seen_at > now - timedelta(minutes=1)),
        "sources": count(Source, IS_REGISTERED),
        "sources_failing": count_failing(session),
        "poll_lag_seconds": age_of_earliest(Source.next_poll_at, is_polled),
        "arrivals_waiting": count_arrivals(session, parked=False),
        "arrivals_parked": count_arrivals(session, parked=True),
        "arrival_lag_seconds": age_of_earliest(Arrival.received_at, is_unfiltered),
        "mail_waiting": count_outgoing(session, MailState.WAITING),
        "mail_failed": count_outgoing(session, MailState.FAILED),
        "mail_lag_seconds": age_of_earliest(OutgoingMail.created_at, is_unsent),
    }
