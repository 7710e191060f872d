"""When to look at a source or a page again."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from sqlmodel import Session, col, select

from hypersdi.mining.change_rate import Change, next_check
from hypersdi.settings import Settings
from hypersdi.sources.kinds import polled_kind
from hypersdi.store.tables.orders import StandingOrder
from hypersdi.store.tables.people import User
from hypersdi.store.tables.sources import Source

LEAST_MINUTES = 5
_MAX_SPEEDUP = 3


def next_poll(session: Session, source: Source, settings: Settings, now: datetime) -> datetime:
    """Returns when to poll a source again: by its rhythm, unless its interval has been fixed."""
    if source.poll_minutes:
        return now + timedelta(minutes=source.poll_minutes)
    usual = polled_kind(source.kind).usual_minutes(settings)
    longest = min([max(settings.stale_minutes, usual), *_readers_limits(session, source)])
    # The first span is the backlog, which says nothing about the rhythm.
    changes = [change for change in source.changes if change[0] < change[1]]
    return next_check_at(changes, source.created_at, now, usual, longest)


def replan_poll(session: Session, source: Source, settings: Settings, now: datetime) -> None:
    """Counts a new interval from the last poll. A source that is due or backs off stays so."""
    is_waiting = source.next_poll_at and source.next_poll_at > now and not source.error_count
    if is_waiting and source.read_at:
        source.next_poll_at = max(now, next_poll(session, source, settings, source.read_at))


def next_check_at(
    changes: Sequence[Change], since: datetime, now: datetime, usual: float, longest: float
) -> datetime:
    """Returns when to check again, going by past changes. `usual` and `longest` are minutes."""
    floor = min(LEAST_MINUTES, usual)
    shortest = min(max(usual / _MAX_SPEEDUP, floor), longest)
    timestamp = next_check(
        changes, since.timestamp(), now.timestamp(), 60 * usual, 60 * shortest, 60 * longest
    )
    return datetime.fromtimestamp(timestamp, UTC)


def _readers_limits(session: Session, source: Source) -> list[float]:
    """Lists how many minutes late each reader of a source allows its news to be, if they say."""
    query = (
        select(User.stale_minutes, StandingOrder.origin)
        .join(StandingOrder)
        .where(col(User.stale_minutes).is_not(None))
    )
    limits: list[float] = []
    for minutes, profile in session.exec(query):
        reads_source = not profile["sources"] or str(source.id) in profile["sources"]
        if minutes and reads_source:
            limits.append(minutes)
    return limits
