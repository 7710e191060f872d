"""What became of all that a source has carried."""

from typing import NamedTuple

from sqlmodel import Session, col, func, select

from hypersdi.ingest.arrivals import MAX_ATTEMPTS
from hypersdi.store.tables.documents import Fate, Receipt
from hypersdi.store.tables.sources import Arrival


class Tally(NamedTuple):
    new: int
    merged: int
    archive: int
    parked: int
    waiting: int
    """Arrivals that have yet to be filtered. Each may hold several items, so they count apart."""

    @property
    def carried(self) -> int:
        return self.new + self.merged + self.archive + self.parked


def tally_of(session: Session, source_id: int) -> Tally:
    """Counts since the source was added. Documents that retention has dropped still count."""
    receipts = select(Receipt.fate, func.count()).where(Receipt.source_id == source_id)
    fates = dict(session.exec(receipts.group_by(col(Receipt.fate))).all())
    arrivals = select(func.count()).where(Arrival.source_id == source_id)
    return Tally(
        new=fates.get(Fate.NEW, 0),
        merged=fates.get(Fate.MERGED, 0),
        archive=fates.get(Fate.ARCHIVE, 0),
        parked=session.exec(arrivals.where(Arrival.attempts >= MAX_ATTEMPTS)).one(),
        waiting=session.exec(arrivals.where(Arrival.attempts < MAX_ATTEMPTS)).one(),
    )
