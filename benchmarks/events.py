"""How well the reports of one event are grouped, on the model-labelled lists in events.toml.

Usage: events.py REUTERS.jsonl.gz

The collection holds every story of the days concerned. A link is right if it stands under a report
of its own event. The settings were chosen on the lists of October. The others were held back, and
then led to one further rule: that a single report cannot join two events.
"""

import sys
import tomllib
from collections import Counter
from pathlib import Path

from support import read_rows

from hypersdi.document import Document
from hypersdi.formats.records.keys import row_document
from hypersdi.mining.events import LEAD_CHARACTERS, Report, group_reports, report_of
from hypersdi.text.statistics import TermStatistics
from hypersdi.text.tokenizer import tokenizer_for
from hypersdi.text.vector import Vector
from hypersdi.text.words import Words

TOKENIZER = tokenizer_for("auto")


def reports_of(stories: dict[int, Document], numbers: list[int]) -> list[Report]:
    days = {stories[number].published.date() for number in numbers}
    statistics = TermStatistics()
    for story in stories.values():
        if story.published.date() in days:
            statistics.observe(Words(story, TOKENIZER).counted)
    reports = []
    for story in map(stories.get, numbers):
        lead = Document(id="", title=story.title, text=story.text[:LEAD_CHARACTERS])
        reports.append(report_of(Vector(Words(lead, TOKENIZER), statistics), story.published))
    return reports


def measure(stories: dict[int, Document], labelled: dict) -> Counter:
    events = [*labelled["events"], *([number] for number in labelled["alone"])]
    event_of = {number: index for index, event in enumerate(events) for number in event}
    numbers = sorted(event_of)
    counts = Counter(stories=len(numbers), repeats=len(numbers) - len(events))
    for best, *others in group_reports(reports_of(stories, numbers)):
        for other in others:
            is_right = event_of[numbers[best]] == event_of[numbers[other]]
            counts["right" if is_right else "wrong"] += 1
            if not is_right:
                print(f"  {stories[numbers[other]].title} under {stories[numbers[best]].title}")
    return counts


def main() -> None:
    rows = [row for row in read_rows(sys.argv[1]) if row["text"].strip()]
    stories = {int(row["id"].removeprefix("r")): row_document(row) for row in rows}
    lists = tomllib.loads(Path(__file__).with_suffix(".toml").read_text())["lists"]
    for name, is_held_back in ("October", False), ("Held back", True):
        chosen = [labelled for labelled in lists if labelled["held_back"] == is_held_back]
        counts = sum((measure(stories, labelled) for labelled in chosen), Counter())
        print(
            f"{name}: of {counts['stories']} stories, {counts['repeats']} repeat an event;"
            f" {counts['right']} became links under it, and {counts['wrong']} under another"
        )


if __name__ == "__main__":
    main()
