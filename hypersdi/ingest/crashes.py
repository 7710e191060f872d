"""Finds the arrival that kills the process, as by taking all its memory.

A process that dies can record nothing, so each try is noted before it begins.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime

from sqlalchemy import literal
from sqlmodel import Session, col, delete, select, update

from hypersdi.accounts.notices import notify_administrators
from hypersdi.errors import StoreError
from hypersdi.ingest.arrivals import MAX_ATTEMPTS, park
from hypersdi.store.database import upsert
from hypersdi.store.installation import Installation
from hypersdi.store.tables.sources import Arrival, OpenTry, Source
from hypersdi.store.transactions import background_transaction


def crash_counts(session: Session, arrival_ids: Sequence[int]) -> dict[int, int]:
    """Tells how often a process has died over each claimed arrival, where one has."""
    tries = select(OpenTry.arrival_id, OpenTry.count)
    return dict(session.exec(tries.where(col(OpenTry.arrival_id).in_(arrival_ids))).all())


@contextmanager
def trying(installation: Installation, arrival_ids: Sequence[int]) -> Iterator[None]:
    """Counts a crash against the arrivals, unless they are done with or the block raises."""
    with background_transaction(installation) as session:
        waiting = select(Arrival.id, literal(1)).where(col(Arrival.id).in_(arrival_ids))
        first = upsert(session, OpenTry).from_select(["arrival_id", "count"], waiting)
        again = {"count": OpenTry.count + 1}
        session.exec(first.on_conflict_do_update(index_elements=["arrival_id"], set_=again))
    try:
        yield
    except BaseException:
        is_tried = col(OpenTry.arrival_id).in_(arrival_ids)
        with suppress(StoreError), background_transaction(installation) as session:
            session.exec(delete(OpenTry).where(is_tried))
        raise


def park_culprit(installation: Installation, arrival_id: int, now: datetime) -> None:
    """Parks an arrival that keeps crashing, and tells the administrators."""
    names = select(Arrival.name, Source.name).join(Source).where(Arrival.id == arrival_id)
    with background_transaction(installation) as session:
        file, source = session.exec(names).one()
        problem = f"the process died {MAX_ATTEMPTS} times while filtering {file or 'it'}"
        park(session, arrival_id, problem)
        # If it is retried, it gets one more try, and gets it alone.
        tries = update(OpenTry).where(col(OpenTry.arrival_id) == arrival_id)
        session.exec(tries.values(count=MAX_ATTEMPTS - 1))
        text = (
            f"It is parked, since {problem}. It may need more memory than there is. "
            "All else is filtered as usual. See `hypersdi parked list`."
        )
        notify_administrators(session, f"Arrival {arrival_id} from {source} is parked", text, now)
