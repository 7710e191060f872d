"""How well the reports of one event are folded, by the model's labels in events.toml.

Usage: events.py REUTERS.jsonl.gz [PAPERS.jsonl.gz]

The collection holds every story of the days concerned. A fold is right if it stands under a report
of its own event. The rule was chosen on 2 to 13 March and in October, and fixed before the days
that are held back were read. PAPERS are read as if a plain feed had brought them, a hundred at a
time, and any fold among them is wrong.
"""

import sys
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path

from support import read_rows

from hypersdi.document import Document
from hypersdi.formats.records.keys import row_document
from hypersdi.mining.events import LEAD_CHARACTERS, group_reports, report_of
from hypersdi.text.statistics import TermStatistics
from hypersdi.text.tokenizer import tokenizer_for
from hypersdi.text.vector import Vector
from hypersdi.text.words import Words

TOKENIZER = tokenizer_for("auto")
Stories = dict[int, Document]


def statistics_of(documents: Iterable[Document]) -> TermStatistics:
    statistics = TermStatistics()
    for document in documents:
        statistics.observe(Words(document, TOKENIZER).counted)
    return statistics


def folds(stories: Stories, statistics: TermStatistics) -> Iterator[tuple[int, int]]:
    """Yields the number of each folded story after that of the one above it."""
    numbers = list(stories)
    reports = []
    for story in stories.values():
        lead = Document(id="", title=story.title, text=story.text[:LEAD_CHARACTERS])
        reports.append(report_of(Vector(Words(lead, TOKENIZER), statistics), story.published))
    for first, *others in group_reports(reports):
        yield from ((numbers[first], numbers[other]) for other in others)


def measure_list(stories: Stories, labelled: dict) -> Counter:
    events = [*labelled["events"], *([number] for number in labelled["alone"])]
    event_of = {number: index for index, event in enumerate(events) for number in event}
    listed = {number: stories[number] for number in sorted(event_of)}
    days = {story.published.date() for story in listed.values()}
    statistics = statistics_of(each for each in stories.values() if each.published.date() in days)
    counts = Counter(stories=len(listed), repeats=len(listed) - len(events))
    for first, other in folds(listed, statistics):
        counts["right" if event_of[first] == event_of[other] else "wrong"] += 1
    return counts


def measure_days(stories: Stories, labelled: dict) -> Counter:
    """Counts apart the folds under the very same headline, which are easy."""
    counts = Counter()
    for start, end in labelled["spans"]:
        listed = {
            number: story
            for number, story in stories.items()
            if start <= str(story.published.date()) <= end
        }
        counts["stories"] += len(listed)
        for first, other in folds(listed, statistics_of(listed.values())):
            labels = (label for label in ("right", "wrong") if [first, other] in labelled[label])
            label = next(labels, "unlabelled")
            is_easy = stories[first].title == stories[other].title
            counts[f"{label}, with {'one headline' if is_easy else 'two headlines'}"] += 1
            if label != "right":
                print(f"  {label}: {first} {stories[first].title} | {other} {stories[other].title}")
    return counts


def measure_papers(rows: list[dict]) -> Counter:
    now = datetime.now(UTC)
    papers = [Document(id="", title=row["title"], text=row["text"], published=now) for row in rows]
    statistics = statistics_of(papers)
    batches = (dict(enumerate(papers[start : start + 100])) for start in range(0, len(papers), 100))
    wrong = sum(len(list(folds(batch, statistics))) for batch in batches)
    return Counter(papers=len(papers), wrong=wrong)


def show(name: str, counts: Counter) -> None:
    print(f"{name}: " + "; ".join(f"{count:,} {label}" for label, count in counts.items()))


def main() -> None:
    rows = [row for row in read_rows(sys.argv[1]) if row["text"].strip()]
    stories = {int(row["id"].removeprefix("r")): row_document(row) for row in rows}
    labels = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())
    show("Days held back", measure_days(stories, labels["days"]))
    for name, is_held_back in ("Lists held back", True), ("Other lists", False):
        chosen = [each for each in labels["lists"] if each["held_back"] == is_held_back]
        show(name, sum((measure_list(stories, each) for each in chosen), Counter()))
    if sys.argv[2:]:
        show("Papers", measure_papers(read_rows(sys.argv[2])[-3000:]))


if __name__ == "__main__":
    main()
