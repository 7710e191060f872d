"""Groups stored documents by the event that they report, and by their likeness."""

from collections.abc import Sequence

from sqlmodel import Session, col, func, select

from hypersdi.collection.families import Families
from hypersdi.collection.statistics import StoredStatistics
from hypersdi.document import Document, Paper
from hypersdi.mining.events import (
    LEAD_CHARACTERS,
    Report,
    earlier_reports,
    group_reports,
    report_of,
)
from hypersdi.store.database import chunks
from hypersdi.store.tables.documents import StoredDocument
from hypersdi.text.statistics import TermStatistics
from hypersdi.text.tokenizer import Tokenizer
from hypersdi.text.vector import Vector
from hypersdi.text.words import Words

MOST_COMPARED = 300
MOST_ALIKE = 50
"""How many documents are folded under one that they resemble."""
_MOST_REMEMBERED = 10_000


class EventFinder:
    """Remembers what it has read, since many people's lists hold the same documents."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = tokenizer
        self._reports: dict[int, Report] = {}
        self._statistics: TermStatistics | None = None

    def group(self, session: Session, ranked_ids: Sequence[int]) -> dict[int, list[int]]:
        """Returns the id of each event's best report, in order, with those of the others.

        Documents that resemble each other count as one report, and the latest is shown. Only the
        best reports are compared.
        """
        return self.group_each(session, [ranked_ids], Families(session, ranked_ids))[0]

    def group_each(
        self, session: Session, rankings: Sequence[Sequence[int]], families: Families
    ) -> list[dict[int, list[int]]]:
        """Groups several lists, each by itself, and reads their documents together."""
        folded = [families.fold(ranked_ids, MOST_ALIKE) for ranked_ids in rankings]
        self._read(session, set().union(*(_compared(list(alike)) for alike in folded)))
        return list(map(self._events, folded))

    def repeating(
        self, session: Session, ranked_ids: Sequence[int], earlier_ids: Sequence[int]
    ) -> set[int]:
        """Picks out those of the best documents that report the event of an earlier one."""
        if not earlier_ids:
            return set()
        compared = [*earlier_ids, *ranked_ids[:MOST_COMPARED]]
        self._read(session, set(compared))
        known = [document_id for document_id in compared if document_id in self._reports]
        alike = earlier_reports([self._reports[document_id] for document_id in known])
        return {
            document_id
            for document_id, indexes in zip(known, alike, strict=True)
            if any(known[index] in earlier_ids for index in indexes)
        }.difference(earlier_ids)

    def _events(self, alike: dict[int, list[int]]) -> dict[int, list[int]]:
        known = [key for key in _compared(list(alike)) if key in self._reports]
        for best, *rest in group_reports([self._reports[key] for key in known]):
            for index in rest:
                alike[known[best]] += [known[index], *alike.pop(known[index])]
        return alike

    def _read(self, session: Session, document_ids: set[int]) -> None:
        if len(self._reports) > _MOST_REMEMBERED:
            self._reports.clear()
            self._statistics = None
        for unread in chunks(sorted(document_ids.difference(self._reports)), MOST_COMPARED):
            self._remember(session, unread)

    def _remember(self, session: Session, document_ids: Sequence[int]) -> None:
        query = select(StoredDocument).where(col(StoredDocument.id).in_(document_ids))
        lead = func.substr(StoredDocument.text, 1, LEAD_CHARACTERS).label("lead")
        names = ("id", "title", "language", "paper", "published", "received_at")
        columns = [getattr(StoredDocument, name) for name in names]
        rows = session.connection().execute(query.with_only_columns(*columns, lead)).all()
        leads = [
            Document(
                id="",
                title=row.title,
                text=row.lead,
                language=row.language,
                paper=Paper() if row.paper else None,
            )
            for row in rows
        ]
        texts = [Words(document, self._tokenizer) for document in leads]
        self._statistics = statistics = StoredStatistics(session, self._statistics)
        statistics.load({name for words in texts for name in words.counted})
        for row, words in zip(rows, texts, strict=True):
            time = row.published or row.received_at
            self._reports[row.id] = report_of(Vector(words, statistics), time)


def _compared(ranked_ids: Sequence[int]) -> Sequence[int]:
    return ranked_ids[:MOST_COMPARED] if len(ranked_ids) > 1 else ()
