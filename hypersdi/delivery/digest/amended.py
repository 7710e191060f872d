"""Papers that were retracted or corrected after a person had been sent them."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from sqlmodel import Session, and_, col, select, update

from hypersdi.formats.text import heading
from hypersdi.orders.inbox import UNSENT
from hypersdi.store.tables.documents import StoredDocument
from hypersdi.store.tables.orders import InboxRow
from hypersdi.text.statuses import LABELS, STATUSES, unmarked

UNTOLD = (col(InboxRow.untold_status).in_(LABELS), ~and_(*UNSENT))
"""The conditions that a person was sent a paper, or rated it, and has not heard its status."""
_MOST_IN_A_DIGEST = 25


@dataclass(frozen=True, slots=True, kw_only=True)
class AmendedPaper:
    document_id: int
    status: str
    title: str
    url: str | None
    notice_url: str | None
    matched_at: datetime
    language: str = ""

    @property
    def label(self) -> str:
        return LABELS[self.status]


def untold_papers(session: Session, user_id: int) -> list[AmendedPaper]:
    """Lists what a person's next digest has to tell, the gravest first."""
    query = select(InboxRow, StoredDocument).join(StoredDocument)
    papers = [
        AmendedPaper(
            document_id=stored.id,
            status=row.untold_status or "",
            title=heading(unmarked(stored.title), stored.text),
            language=stored.language,
            url=stored.url,
            notice_url=stored.notice_url,
            matched_at=row.matched_at,
        )
        for row, stored in session.exec(query.where(InboxRow.user_id == user_id, *UNTOLD))
    ]
    papers.sort(key=lambda paper: (-STATUSES.index(paper.status), paper.document_id))
    return papers[:_MOST_IN_A_DIGEST]


def mark_told(session: Session, user_id: int, statuses: Mapping[int, str]) -> int:
    """Notes that a digest shows these documents' statuses, and counts those that were untold."""
    by_status = defaultdict(list)
    for document_id, status in statuses.items():
        if status:
            by_status[status].append(document_id)
    count = 0
    for status, document_ids in by_status.items():
        untold = update(InboxRow).where(
            col(InboxRow.user_id) == user_id,
            col(InboxRow.document_id).in_(document_ids),
            col(InboxRow.untold_status) == status,
        )
        count += session.connection().execute(untold.values(untold_status=None)).rowcount
    return count
