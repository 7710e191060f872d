"""Documents that resemble or revise each other, directly or through others."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from sqlalchemy.orm import Mapped
from sqlmodel import Session, col, select

from hypersdi.store.database import chunks
from hypersdi.store.tables.documents import Likeness

# A page that is revised every hour has thousands of forebears.
_MOST_STEPS = 10


class Families:
    """Knows some documents' families, as far as a few steps back."""

    def __init__(self, session: Session, document_ids: Collection[int]) -> None:
        self._earlier: dict[int, int] = {}
        self._revisions: set[int] = set()
        asked = unknown = set(document_ids)
        for _ in range(_MOST_STEPS):
            self._follow(session, col(Likeness.document_id), unknown)
            unknown = set(self._earlier.values()) - asked
            asked = asked | unknown
        self._follow(session, col(Likeness.earlier_id), set(self._earlier.values()))
        self._eldest: dict[int, int] = {}
        self._members = defaultdict(list)
        for key in sorted({*self._earlier, *self._earlier.values()}):
            self._eldest[key] = self._eldest[self._earlier[key]] if key in self._earlier else key
            self._members[self._eldest[key]].append(key)

    def revised_by(self, document_id: int) -> int | None:
        """Returns the document whose text its source changed into this one's."""
        return self._earlier[document_id] if document_id in self._revisions else None

    def before(self, document_id: int) -> list[int]:
        """Lists the earlier members of a document's family, oldest first."""
        members = self._members.get(self._eldest.get(document_id, document_id), [])
        return members[: bisect_left(members, document_id)]

    def fold(self, ranked_ids: Sequence[int], most: int) -> dict[int, list[int]]:
        """Puts up to `most` of a family under its latest, since that says how things now stand.

        Each place comes where its best document did.
        """
        families = defaultdict(list)
        for key in ranked_ids:
            families[self._eldest.get(key, key)].append(key)
        return {
            latest: others
            for members in families.values()
            for latest, *others in chunks(sorted(members, reverse=True), most + 1)
        }

    def _follow(self, session: Session, end: Mapped[int], document_ids: Iterable[int]) -> None:
        links = select(Likeness.document_id, Likeness.earlier_id, Likeness.is_revision)
        for chunk in chunks(sorted(document_ids)):
            for key, earlier, is_revision in session.exec(links.where(end.in_(chunk))):
                self._earlier[key] = earlier
                if is_revision:
                    self._revisions.add(key)
