"""How soon changes are seen for a given number of polls.

Usage: polling.py CHANGES.jsonl.gz

Rows have `first_seen` and `changes`, in Unix seconds. The policy pages known for two years are
simulated over the last three, and scored on the last two. A strategy learns only from what its own
polls showed. Each is set beside a fixed interval with as many polls, whose expected delay is half
of that interval.
"""

import sys
from bisect import bisect_right
from collections.abc import Callable
from functools import partial
from statistics import fmean

from support import read_rows

from hypersdi.mining.change_rate import DAY, REMEMBERED, Change, next_check

YEAR = 365 * DAY
Strategy = Callable[[list[Change], float, float], float]


def last_gap(changes: list[Change], since: float, now: float, longest: float) -> float:
    """Waits, as the paper does, for the time between the last two changes that were seen."""
    gap = changes[-1][1] - changes[-2][1] if len(changes) > 1 else 10 * DAY
    return now + min(gap, longest)


def simulate(times: list[float], end: float, strategy: Strategy) -> tuple[int, list[float]]:
    since = end - 3 * YEAR
    now = since
    seen: list[Change] = []
    polls = 0
    delays = []
    while now < end:
        before = now
        now = strategy(seen[-REMEMBERED:], since, now)
        if end - 2 * YEAR < now <= end:
            polls += 1
        found = times[bisect_right(times, before) : bisect_right(times, now)]
        if found:
            seen.append((before, now))
            delays += [(now - time) / DAY for time in found if time > end - 2 * YEAR]
    return polls, delays


def main() -> None:
    rows = [row for row in read_rows(sys.argv[1]) if "OpenTermsArchive" in row["source"]]
    end = max(time for row in rows for time in row["changes"])
    pages = [sorted(row["changes"]) for row in rows if row["first_seen"] <= end - 2 * YEAR]
    strategies = {"Last gap": partial(last_gap, longest=YEAR)}
    for days in (90, 30, 14):
        strategy = partial(next_check, usual=7 * DAY, shortest=DAY / 4, longest=days * DAY)
        strategies[f"HyperSDI, at most {days} days"] = strategy
    print(f"{len(pages)} pages. Days of delay:")
    for name, strategy in strategies.items():
        polls, delays = zip(*(simulate(times, end, strategy) for times in pages), strict=True)
        fixed = 2 * 365 * len(pages) / sum(polls) / 2
        per_change = fmean(delay for page in delays for delay in page)
        per_page = fmean(fmean(page) for page in delays if page)
        comparison = f"{per_change / fixed:.2f} of the fixed {fixed:.2f}"
        print(f"{name}: {per_change:.2f} a change, {comparison}; {per_page:.2f} a page")


if __name__ == "__main__":
    main()
