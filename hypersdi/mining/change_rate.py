"""How often and when something changes, and so when to check it next.

All times are Unix seconds. Checks are spaced in inverse proportion to the square root of the rate
of change, which gives the least mean delay for a given number of them.
"""

import math
from collections.abc import Sequence
from typing import TypeAlias

HOUR = 3600
DAY = 86_400
REMEMBERED = 60
_MEMORY_IN_CHANGES = 5
_LEAST_MEMORY = 2 * DAY
_IMAGINED_CHANGES = 0.3
_CHANGES_AN_HOUR_ASSUMED = 0.125

Change: TypeAlias = Sequence[float]
"""The times of the last check that found nothing, and the one that found the change."""


def rate(changes: Sequence[Change], since: float, now: float, usual_rate: float) -> float:
    """Estimates the changes a second.

    A check cannot tell one change from many, so this is the rate that best explains the checks.
    """
    recent = changes[-_MEMORY_IN_CHANGES:]
    start = recent[0][0] if len(changes) > len(recent) else since
    memory = max((now - start) / 2, _LEAST_MEMORY)

    def weight(begin: float, end: float) -> float:
        return memory * (math.exp((end - now) / memory) - math.exp((begin - now) / memory))

    if len(changes) >= REMEMBERED:
        since = changes[0][0]
    spans = [(max(end - begin, 1), weight(min(begin, end - 1), end)) for begin, end in changes]
    changed = sum(span_weight for _, span_weight in spans)
    unchanged = max(weight(since, now) - changed, 0)
    unchanged += min(_IMAGINED_CHANGES / usual_rate, memory / 4)
    estimate = usual_rate
    for _ in range(8):
        # Each round counts how many changes the spans would have hidden at the last estimate.
        found = sum(
            span_weight * estimate / -math.expm1(-estimate * length)
            for length, span_weight in spans
        )
        estimate = (found + _IMAGINED_CHANGES) / (unchanged + changed)
    return estimate


def hourly_shape(changes: Sequence[Change]) -> list[float]:
    """Returns the rate in each hour of the day in UTC, as a multiple of the mean."""
    counts = [_CHANGES_AN_HOUR_ASSUMED] * 24
    for begin, end in changes:
        if end - begin < DAY / 2:
            hours = range(int(begin // HOUR), int(end // HOUR) + 1)
            for hour in hours:
                counts[hour % 24] += 1 / len(hours)
    return [24 * count / sum(counts) for count in counts]


def next_check(
    changes: Sequence[Change],
    since: float,
    now: float,
    usual: float,
    shortest: float,
    longest: float,
) -> float:
    """Returns the time of the next check.

    `usual` is the interval for something that changes at every tenth check, and until more is
    known.
    """
    usual_rate = 0.1 / usual
    pace = 1.0
    if changes or now - since > 10 * usual:
        pace = math.sqrt(rate(changes, since, now, usual_rate) / usual_rate)
    shape = hourly_shape(changes)
    moment = now
    remaining = usual / pace
    if remaining > DAY:
        return now + min(remaining, longest)
    while moment < now + longest:
        speed = math.sqrt(shape[int(moment // HOUR) % 24])
        step = HOUR - moment % HOUR
        if remaining <= speed * step:
            due = moment + remaining / speed
            return min(max(due, now + shortest), now + longest)
        moment = moment + step
        remaining = remaining - speed * step
    return now + longest


def usual_time(moments: Sequence[float], now: float) -> float | None:
    """Finds the second of the day in UTC at which something happened on most recent days."""
    recent = [moment for moment in moments if now - 14 * DAY <= moment <= now]
    if not recent:
        return None

    def days_near(start: float) -> set[float]:
        return {(moment - start) // DAY for moment in recent if (moment - start) % DAY < HOUR}

    times_of_day = [moment % DAY for moment in recent]
    best = max(times_of_day, key=lambda start: len(days_near(start)))
    days_needed = max(4, 0.6 * (now - min(recent)) / DAY)
    return best if len(days_near(best)) >= days_needed else None
