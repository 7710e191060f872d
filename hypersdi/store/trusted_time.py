"""A time that follows the clock but never leaps with it, for whatever judges by age.

After a jump it catches up at twice the clock's pace, so a long downtime only delays cleaning.
"""

from datetime import datetime, timedelta

from pydantic import BaseModel
from sqlmodel import Session

from hypersdi.store import variables

_VARIABLE = "clock_reading"
_PACE = 2
_FADING = 0.75
_SHORTEST_GAP = timedelta(hours=12)
_LONGEST_GAP = timedelta(days=31)


class ClockReading(BaseModel):
    seen_at: datetime
    trusted: datetime
    usual_gap: timedelta = _SHORTEST_GAP
    """The longest of late between readings. It tells a weekly `run` from a jump of a week."""

    def trusted_at(self, now: datetime) -> datetime:
        return min(now, self.followed_by(now).trusted)

    def followed_by(self, now: datetime) -> "ClockReading":
        gap = now - self.seen_at
        if gap < timedelta(0):
            # A clock that is wrongly behind must not cost the ground that has been gained.
            return ClockReading(seen_at=now, trusted=self.trusted)
        advanced = min(now, self.trusted + _PACE * min(gap, self.usual_gap))
        usual_gap = min(max(gap, self.usual_gap * _FADING, _SHORTEST_GAP), _LONGEST_GAP)
        return ClockReading(seen_at=now, trusted=max(advanced, self.trusted), usual_gap=usual_gap)


def trusted_time(session: Session, now: datetime) -> datetime:
    """Returns `now`, or an earlier time if the clock has jumped ahead."""
    reading = last_reading(session)
    return reading.trusted_at(now) if reading else now


def last_reading(session: Session) -> ClockReading | None:
    stored = variables.read(session, _VARIABLE)
    return ClockReading.model_validate_json(stored) if stored else None


def store_reading(session: Session, reading: ClockReading) -> None:
    variables.write(session, _VARIABLE, reading.model_dump_json())
