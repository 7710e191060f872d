"""Reads the documents of several digests at once, since readers share many of them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from sqlmodel import Session, col, select

from hypersdi.delivery.digest.items import DigestItem, Story
from hypersdi.delivery.digest.selection import Candidate
from hypersdi.errors import ConflictError
from hypersdi.orders.differences import Difference
from hypersdi.orders.inbox import sightings_by_document
from hypersdi.settings import Settings
from hypersdi.store.database import chunks
from hypersdi.store.tables.documents import StoredDocument
from hypersdi.store.tables.orders import StoredMatch
from hypersdi.text.tokenizer import Tokenizer

MOST_LISTED_IN_MAIL = 6
_READ_AT_ONCE = 50


class Stories:
    """Holds nothing of any reader. It does not notice revisions, so keep it for one batch only."""

    def __init__(
        self,
        session: Session,
        document_ids: Collection[int],
        settings: Settings,
        tokenizer: Tokenizer,
    ) -> None:
        """Raises ConflictError if a document has been dropped."""
        self._tokenizer = tokenizer
        self._stories: dict[int, Story] = {}
        wanted = sorted(set(document_ids))
        for chunk in chunks(wanted):
            query = select(StoredDocument).where(col(StoredDocument.id).in_(chunk))
            for stored in session.exec(query.execution_options(yield_per=_READ_AT_ONCE)):
                self._stories[stored.id] = Story(stored, settings)
        if len(self._stories) < len(wanted):
            raise ConflictError
        self._sightings = sightings_by_document(session, wanted)

    def item(
        self,
        best: Candidate,
        others: Sequence[Candidate],
        matches: dict[str, StoredMatch],
        differences: Mapping[int, Difference],
    ) -> DigestItem:
        """Shows the first document of a place, and lists some of those under it."""
        sightings = self._sightings[best.document_id]
        item = self._stories[best.document_id].as_item(
            matches,
            self._tokenizer,
            source=best.source,
            elsewhere={each.name: each.url for each in sightings if each.name != best.source},
            verdict=best.verdict,
        )
        listed = [
            self._stories[other.document_id]
            .as_other_report(other.source)
            .compared(differences.get(other.document_id))
            for other in others[:MOST_LISTED_IN_MAIL]
        ]
        return replace(
            item.compared(differences.get(best.document_id)),
            other_reports=listed,
            unlisted=len(others) - len(listed),
            is_archive=best.is_archive,
            follows_rejection=best.follows_rejection,
        )
