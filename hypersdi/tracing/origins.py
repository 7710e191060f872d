"""How a document came to be: which sources carried it, and what was merged into it."""

from collections.abc import Sequence

from sqlmodel import Session, col, select

from hypersdi.collection.documents import documents_by_id, shown_title, sightings_of
from hypersdi.collection.source_names import source_names
from hypersdi.formats.text import heading
from hypersdi.ingest.unmerge import can_be_undone
from hypersdi.store.tables import documents as tables
from hypersdi.store.tables.documents import Likeness, Reason, Receipt, StoredDocument
from hypersdi.tracing.finding import item_of
from hypersdi.tracing.story import Inquiry, Merge
from hypersdi.wording import counted

_PROOFS = {
    Reason.ID: "they have the same id, and the same title or text",
    Reason.WORK: "they have the same DOI, PMID or arXiv id, and the same title or text",
    Reason.LINK: "they have the same link, and the same title or text",
    Reason.CITATION: "they have the same title and first author, and nothing else disagrees",
    Reason.WORDS: "their words are the same, apart from credits and counters",
}
_UNRECORDED = "an earlier version of HyperSDI took them for the same, and kept no reason"
_MOST_MERGES = 20


class Origins:
    """The receipts of a document that a source has carried."""

    def __init__(self, session: Session, inquiry: Inquiry, receipts: Sequence[Receipt]) -> None:
        self.first, *self.merged = receipts
        self._session = session
        self._inquiry = inquiry
        self._names = source_names(session, (receipt.source_id for receipt in receipts))

    @property
    def copies(self) -> list[Receipt]:
        """The merged items, each once however often its source has given it a new id."""
        distinct: dict[tuple[int, str, str | None], Receipt] = {}
        for receipt in self.merged:
            distinct.setdefault((receipt.source_id, receipt.title, receipt.url), receipt)
        return list(distinct.values())

    def source(self, receipt: Receipt) -> str:
        return self._names[receipt.source_id]

    def is_repeat(self, receipt: Receipt) -> bool:
        """Whether the first source only showed its item again, under another id or date."""
        return receipt.source_id == self.first.source_id and receipt.title == self.first.title

    def carried(self, receipt: Receipt, what: str = "it") -> str:
        return (
            f"{self.source(receipt)} carried {what} on {self._inquiry.when(receipt.received_at)}."
        )

    def steps(self, stored: StoredDocument) -> list[str]:
        steps = [self.carried(self.first)]
        if self.first.reason == Reason.UNMERGED:
            steps.append("It had been merged with another item, and an administrator undid that.")
        if any(seen.is_burst for seen in sightings_of(self._session, stored.id)):
            steps.append("It came among many that look like an archive, which a digest folds.")
        for receipt in self.merged[-_MOST_MERGES:]:
            is_namesake = receipt.title == stored.title
            carried = self.carried(receipt, "a copy" if is_namesake else f"“{title_of(receipt)}”")
            steps.append(f"{carried} That was merged into it, since {proof_of(receipt)}.")
        if more := len(self.merged[:-_MOST_MERGES]):
            steps.append(f"{counted(more, 'earlier copy', 'earlier copies')} had been merged too.")
        return steps + self._likeness(stored)

    def merges(self, receipts: Sequence[Receipt]) -> list[Merge]:
        """Lists those of the merges that can be undone."""
        kept = [receipt for receipt in receipts[-_MOST_MERGES:] if can_be_undone(receipt)]
        return [Merge(receipt.id, title_of(receipt), self.source(receipt)) for receipt in kept]

    def _likeness(self, stored: StoredDocument) -> list[str]:
        likeness = self._session.get(Likeness, stored.id)
        if not likeness:
            return []
        relation = "is a changed text of" if likeness.is_revision else "resembles"
        visible = documents_by_id(self._session, [likeness.earlier_id], self._inquiry.asker_id)
        return [
            f"It {relation} the earlier “{shown_title(earlier)}”, and was kept apart from it."
            for earlier in visible.values()
        ]


def receipts_of(session: Session, document_id: int) -> list[Receipt]:
    """Lists first the receipt of the item that became the document."""
    own = select(Receipt).where(Receipt.document_id == document_id)
    return list(
        session.exec(own.order_by(col(Receipt.fate) == tables.Fate.MERGED, col(Receipt.id)))
    )


def title_of(receipt: Receipt) -> str:
    return heading(receipt.title, "" if receipt.title else item_of(receipt).text)


def proof_of(receipt: Receipt) -> str:
    return _PROOFS.get(receipt.reason, _UNRECORDED)
