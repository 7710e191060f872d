"""What the holder of a digest's link may do: see and rate its items, and nothing else."""

from dataclasses import dataclass
from datetime import datetime
from math import ceil

from sqlmodel import Session, col

from hypersdi.accounts.users import user_by_id, zone_of
from hypersdi.delivery.digest.items import DigestItem, digest_item
from hypersdi.delivery.digest.near_misses import offered_in
from hypersdi.errors import NotFoundError
from hypersdi.orders import ratings
from hypersdi.orders.inbox import AS_MAILED, count_entries, entries
from hypersdi.store.installation import Installation
from hypersdi.store.language import stored_tokenizer
from hypersdi.store.tables.documents import StoredDocument
from hypersdi.store.tables.mail import Digest
from hypersdi.store.tables.orders import InboxRow
from hypersdi.store.transactions import read_transaction

PAGE_SIZE = 25


@dataclass(frozen=True, slots=True)
class RatingPage:
    digest: Digest
    date: datetime
    """When it was composed, in its reader's time zone."""
    items: list[DigestItem]
    near_misses: list[DigestItem]
    """They follow the items of the last page."""
    total: int
    page: int
    pages: int


def rating_page(installation: Installation, digest_id: int, page: int) -> RatingPage:
    """Returns a page of a digest's items. A page past the end gives the last."""
    in_digest = col(InboxRow.digest_id) == digest_id
    with read_transaction(installation) as session:
        digest = _digest(session, digest_id)
        date = digest.composed_at.astimezone(zone_of(user_by_id(session, digest.user_id)))
        total = count_entries(session, digest.user_id, in_digest)
        pages = max(1, ceil(total / PAGE_SIZE))
        page = min(max(page, 1), pages)
        offset = (page - 1) * PAGE_SIZE
        shown = entries(
            session, digest.user_id, in_digest, limit=PAGE_SIZE, offset=offset, ranking=AS_MAILED
        )
        misses = offered_in(session, digest, installation.settings) if page == pages else []
    tokenizer = installation.tokenizer
    items = [digest_item(entry, installation.settings, tokenizer) for entry in shown]
    return RatingPage(digest, date, items, misses, total, page, pages)


def read_item(
    installation: Installation, digest_id: int, document_id: int
) -> tuple[DigestItem, StoredDocument]:
    with read_transaction(installation) as session:
        return _item(installation, session, _digest(session, digest_id), document_id)


def rate_item(
    installation: Installation, digest_id: int, document_id: int, rating: int | None, now: datetime
) -> None:
    with read_transaction(installation) as session:
        digest = _digest(session, digest_id)
        _item(installation, session, digest, document_id)
    ratings.rate_document(installation, digest.user_id, document_id, rating, now)


def _digest(session: Session, digest_id: int) -> Digest:
    digest = session.get(Digest, digest_id)
    if not digest or user_by_id(session, digest.user_id).disabled:
        raise NotFoundError("this digest is no longer kept")
    return digest


def _item(
    installation: Installation, session: Session, digest: Digest, document_id: int
) -> tuple[DigestItem, StoredDocument]:
    settings = installation.settings
    conditions = col(InboxRow.digest_id) == digest.id, col(InboxRow.document_id) == document_id
    for entry in entries(session, digest.user_id, *conditions):
        return digest_item(entry, settings, stored_tokenizer(session)), entry.document
    for miss in offered_in(session, digest, settings):
        if miss.document_id == document_id:
            return miss, session.get_one(StoredDocument, document_id)
    raise NotFoundError("this digest has no such item")
