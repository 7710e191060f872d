"""Fits the constants that shape delivery, and shows what each of them earns.

Usage: fitting.py [--model NAME] [--only PATTERN] [--write] [--earnings] DATA TOPICS...

The files are those of filtering.py, two for each collection. One constant after another is moved a
step up and a step down, and the move is kept if simulated readers gain by it. That is done once for
each collection with that one left out, which gives its honest figure, and once with all of them.
`--write` puts that last result into hypersdi/matching/constants.py. `--earnings` fits nothing, and
says what is lost by switching each constant off.
"""

import argparse
import math
import re
from collections.abc import Iterator, Mapping
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from dataclasses import asdict
from functools import reduce
from multiprocessing import get_context
from pathlib import Path
from statistics import mean
from typing import Any, TypeAlias

from replay import RATED, Collection, Figures

from hypersdi.matching import constants

Values: TypeAlias = Mapping[str, float]

LEAST_GAIN = 0.001
IN_LOG_ODDS = re.compile(r"(?<!variances\.)bias$|knee|together\.coverage")
"""These move by the log of the step, and the others are multiplied by it."""
TAUGHT = re.compile("variances|loyalty|half_life|least_evidence")
"""These are fitted to readers who rate, and the others to those who never do."""
UNFITTED = re.compile(r"strict_bias|ranking|any\.(coverage|knee|slope)")
"""No replay has a strict alert, and an `any` order does without those three."""
OFF = {
    "typed": 1e-3,
    "coverage": 0,
    "expansion": 0,
    "expansion_bias": 0,
    "most_from_expansion": 99,
    "query_meaning": 0,
    "slope": 1,
    "loyalty": 1e9,
    "variances.bias": 0,
    "prior_weight": 0,
    "variances.meaning": 0,
    "samples_to_halfway": 1e-3,
    "expansion_meaning": 0,
    "lone_word": 0,
    "half_life": 1e9,
}

COLLECTIONS: dict[str, Collection] = {}


def flattened(values: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, float]]:
    for name, value in values.items():
        if isinstance(value, dict):
            yield from flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def replay(collection: str, values: Values, readers: tuple[str, ...]) -> dict[str, Figures]:
    """Runs in a process of its own, whose constants it overwrites."""
    for path, value in values.items():
        *parents, name = path.split(".")
        object.__setattr__(reduce(getattr, parents, constants.CONSTANTS), name, value)
    return COLLECTIONS[collection].replay(readers)


class Trials:
    """Replays each collection only once with the same values."""

    def __init__(self, pool: Executor) -> None:
        self._pool = pool
        self._started: dict[object, Future[dict[str, Figures]]] = {}

    def start(self, name: str, values: Values, readers: tuple[str, ...]) -> Future[Any]:
        key = name, tuple(values.values()), readers
        if key not in self._started:
            self._started[key] = self._pool.submit(replay, name, values, readers)
        return self._started[key]

    def merits(self, constant: str, candidates: list[Values], names: list[str]) -> list[float]:
        """Rates each candidate by the readers and collections on which a constant bears."""
        is_taught = bool(TAUGHT.search(constant))
        readers = tuple(reader for reader, share in RATED.items() if bool(share) == is_taught)
        if constant.startswith(("together.", "best_share")):
            names = [name for name in names if COLLECTIONS[name].is_narrow]
        elif constant.startswith(("any.", "sample_", "lone_")) and not is_taught:
            names = [name for name in names if not COLLECTIONS[name].is_narrow]
        runs = [[self.start(name, values, readers) for name in names] for values in candidates]
        return [
            mean([mean(each.merit for each in run.result().values()) for run in its_runs] or [0])
            for its_runs in runs
        ]


def fitted(trials: Trials, start: Values, free: list[str], names: list[str], step: float) -> Values:
    best = start
    for constant in free:
        value = best[constant]
        moved = [value * step, value / step]
        if IN_LOG_ODDS.search(constant):
            moved = [value + math.log(step), value - math.log(step)]
        candidates = [{**best, constant: float(f"{each:.3g}")} for each in moved]
        present, *merits = trials.merits(constant, [best, *candidates], names)
        if max(merits) >= present + LEAST_GAIN:
            best = candidates[merits.index(max(merits))]
    return best


def report(trials: Trials, title: str, name: str, values: Values, free: list[str]) -> None:
    readers = tuple(RATED) if any(map(TAUGHT.search, free)) else ("silent",)
    figures = trials.start(name, values, readers).result()
    print(f"{name}, {title}:", *(f"{reader} {each};" for reader, each in figures.items()))


def report_earnings(trials: Trials, values: Values, free: list[str]) -> None:
    for constant in free:
        for ending, off in OFF.items():
            if f".{constant}".endswith(f".{ending}"):
                candidates = [values, {**values, constant: off}]
                with_it, without = trials.merits(constant, candidates, list(COLLECTIONS))
                print(f"{constant} earns {with_it - without:+.4f}")


def write(values: Values) -> None:
    """Replaces the numbers in the module's last statement, which stand in the same order."""
    file = Path(constants.__file__)
    head, start, rest = file.read_text().partition("CONSTANTS = Constants(")
    numbers = iter(values.values())
    file.write_text(head + start + re.sub(r"(?<==)-?[\d.]+", lambda _: str(next(numbers)), rest))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--model", help="fit the constants of meaning, with this sentence encoder")
    parser.add_argument("--only", default="", help="a pattern for the constants' names")
    parser.add_argument("--step", type=float, default=1.3)
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--earnings", action="store_true")
    parser.add_argument("--all-in", action="store_true", help="leave no collection out")
    arguments = parser.parse_args()
    for data, topics in zip(arguments.files[::2], arguments.files[1::2], strict=True):
        collection = Collection(data, topics, arguments.model)
        COLLECTIONS[collection.name] = collection
    start = dict(flattened(asdict(constants.CONSTANTS)))
    free = [
        name
        for name in start
        if re.search(arguments.only, name) and not UNFITTED.search(name)
        if ("meaning" in name) == bool(arguments.model)
    ]
    with ProcessPoolExecutor(mp_context=get_context("fork")) as pool:
        trials = Trials(pool)
        if arguments.earnings:
            report_earnings(trials, start, free)
            return
        for name in () if arguments.all_in else COLLECTIONS:
            others = [other for other in COLLECTIONS if other != name]
            values = fitted(trials, start, free, others, arguments.step)
            report(trials, "left out", name, values, free)
        values = fitted(trials, start, free, list(COLLECTIONS), arguments.step)
        for name in COLLECTIONS:
            report(trials, "fitted on all", name, values, free)
    print({name: value for name, value in values.items() if value != start[name]})
    if arguments.write:
        write(values)


if __name__ == "__main__":
    main()
