"""How often the link that a person clicked is among the three advised.

Usage: advice.py PAGES.jsonl.gz PATHS.jsonl.gz [--fit]

The first 80% of the clicks by time are the history, and the next 4,000 the test. The goal is the
target article's text. --fit prints new weights, from the last 6,000 clicks of the history with the
rest as their history.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import logsumexp
from support import read_rows

from hypersdi.document import Document
from hypersdi.mining.advice import ADVISED, Click, LinkOption, Weights, advise, evidence, unit
from hypersdi.text.statistics import TermStatistics
from hypersdi.text.tokenizer import tokenizer_for
from hypersdi.text.vector import Vector
from hypersdi.text.words import Words


class Step(NamedTuple):
    user: int
    page: str
    link: str
    goal: str


def steps(paths: list[dict]) -> Iterator[Step]:
    """Yields the clicks in order of time, leaving out the back button."""
    for row in sorted(paths, key=lambda row: row["time"]):
        trail = row["path"][:1]
        for name in row["path"][1:]:
            if name == "<":
                trail.pop()
            else:
                yield Step(row["user"], trail[-1], name, row["target"])
                trail.append(name)


class Case(NamedTuple):
    """The arguments of `advise`."""

    options: list[LinkOption]
    goal: Weights
    clicks: list[Click]
    user_id: int


class Site:
    def __init__(self, rows: list[dict]) -> None:
        self.links = {row["id"]: row["links"] for row in rows}
        tokenizer = tokenizer_for("english")
        statistics = TermStatistics()
        texts = {}
        for row in rows:
            words = Words(Document(id="", title=row["title"], text=row["text"]), tokenizer)
            statistics.observe(words.counted)
            texts[row["id"]] = words
        self.vectors = {
            name: unit(Vector(words, statistics).weights) for name, words in texts.items()
        }
        self.anchors = {}
        for row in rows:
            anchor = Words(Document(id="", title="", text=row["title"]), tokenizer)
            self.anchors[row["id"]] = unit(Vector(anchor, statistics).weights)

    def allows(self, step: Step) -> bool:
        is_known = {step.page, step.link, step.goal} <= self.links.keys()
        return is_known and step.link in self.links[step.page]

    def cases(
        self, history: list[Step], tried: list[Step], known: dict
    ) -> Iterator[tuple[Case, str]]:
        """Yields the choice that each tried step faced, and the link that was clicked."""
        earlier = defaultdict(list)
        people = defaultdict(set)
        for user, page, link, goal in history:
            earlier[page].append(Click(user, link, self.vectors[goal]))
            people[link].add(user)
        for user, page, link, goal in tried:
            options = [
                LinkOption(target, self.anchors[target], known.get(target, {}), len(people[target]))
                for target in self.links[page]
            ]
            yield Case(options, self.vectors[goal], earlier[page][-500:], user), link


def fit(site: Site, history: list[Step]) -> np.ndarray:
    tables = []
    for case, link in site.cases(history[:-6000], history[-6000:], site.vectors):
        urls = [option.url for option in case.options]
        tables.append((np.array(evidence(*case)), urls.index(link)))

    def loss(weights: np.ndarray) -> float:
        return sum(
            logsumexp(rows @ weights) - rows[chosen] @ weights for rows, chosen in tables[::2]
        )

    return minimize(loss, np.ones(5), options={"maxiter": 12}).x


def main() -> None:
    site = Site(read_rows(sys.argv[1]))
    clicks = [step for step in steps(read_rows(sys.argv[2])) if site.allows(step)]
    split = len(clicks) * 8 // 10
    history = clicks[:split]
    if "--fit" in sys.argv:
        print(fit(site, history).round(2))
        return
    for name, known in ("stored or read ahead", site.vectors), ("unknown", {}):
        cases = site.cases(history, clicks[split : split + 4000], known)
        hits = [link in advise(*case)[:ADVISED] for case, link in cases]
        print(f"With the pages behind the links {name}: {fmean(hits):.1%}")


if __name__ == "__main__":
    main()
