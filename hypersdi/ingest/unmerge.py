"""Undoes a merge: the item becomes a document of its own, and is matched."""

from dataclasses import replace
from datetime import datetime

from sqlmodel import Session, col, delete, select

from hypersdi.collection.documents import as_document, stored_values
from hypersdi.collection.identity import aliases
from hypersdi.document import Document
from hypersdi.errors import InputError, NotFoundError
from hypersdi.formats.records.completion import completed
from hypersdi.formats.records.record import read_record
from hypersdi.ingest.arrivals import receive
from hypersdi.ingest.item import Item
from hypersdi.ingest.pipeline import IngestPipeline
from hypersdi.orders.inbox import UNSENT
from hypersdi.store import locks
from hypersdi.store.installation import Installation
from hypersdi.store.language import stored_tokenizer
from hypersdi.store.search_index import index_entry, write_index
from hypersdi.store.tables.documents import Alias, Fate, Reason, Receipt, Sighting, StoredDocument
from hypersdi.store.tables.orders import InboxRow, StandingOrder, StoredMatch
from hypersdi.store.tables.sources import Manner
from hypersdi.store.transactions import read_transaction
from hypersdi.text.words import Words


def can_be_undone(receipt: Receipt) -> bool:
    return receipt.fate == Fate.MERGED and bool(receipt.reason and receipt.document_id)


def unmerge(installation: Installation, receipt_id: int, now: datetime) -> int:
    """Returns the id of the item's own document, to which it leads whenever it comes again."""
    with read_transaction(installation) as session:
        merge = _find_merge(session, receipt_id)

    def queue(session: Session) -> list[int]:
        receipt = _find_merge(session, receipt_id)
        item = Item.of(_take_out(session, receipt), key=receipt.item_key, manner=Manner.UNMERGED)
        return receive(session, receipt.source_id, [item], now)

    IngestPipeline(installation).filter_at_once(queue, now, locks.COLLECTION)
    unmerged = select(Receipt.document_id).where(
        Receipt.id > receipt_id,
        Receipt.reason == Reason.UNMERGED,
        Receipt.source_id == merge.source_id,
        Receipt.guid == merge.guid,
        Receipt.title == merge.title,
    )
    with read_transaction(installation) as session:
        document_id = session.exec(unmerged.order_by(col(Receipt.id).desc())).first()
    if not document_id:
        raise InputError("the item could not be stored, and is now among the parked arrivals")
    return document_id


def _find_merge(session: Session, receipt_id: int) -> Receipt:
    receipt = session.get(Receipt, receipt_id) if 0 < receipt_id < 2**31 else None
    if not receipt or receipt.fate != Fate.MERGED:
        raise NotFoundError(f"there is no merge {receipt_id}")
    if not can_be_undone(receipt):
        raise InputError("this merge cannot be undone, since the item's own text was not kept")
    return receipt


def _take_out(session: Session, receipt: Receipt) -> Document:
    """Takes from a document what a merged item gave it, and returns the item."""
    stored = session.get_one(StoredDocument, receipt.document_id)
    siblings = select(Receipt).where(Receipt.document_id == stored.id, Receipt.id != receipt.id)
    others = session.exec(siblings.order_by(col(Receipt.id))).all()
    if receipt.record:
        item = read_record(receipt.record)
    else:
        item = replace(as_document(stored), id=receipt.guid, title=receipt.title, url=receipt.url)
    remaining = [read_record(other.record) for other in others if other.record]
    if receipt.replaced:
        _restore(session, stored, read_record(receipt.replaced), remaining)
    # The first item's link is gone from the document if this one has taken its place.
    if stored.url == receipt.url and others:
        stored.url = others[0].url or stored.url
    kept = [*remaining, as_document(stored)]
    kept += [Document(id=each.guid, title=each.title, text="", url=each.url) for each in others]
    only_its = aliases(item).difference(*map(aliases, kept))
    names = delete(Alias).where(col(Alias.document_id) == stored.id)
    session.exec(names.where(col(Alias.digest).in_(only_its)))
    if all(other.source_id != receipt.source_id for other in others):
        _forget_source(session, stored.id, receipt.source_id)
    session.delete(receipt)
    return item


def _restore(
    session: Session, stored: StoredDocument, document: Document, remaining: list[Document]
) -> None:
    for other in remaining:
        document = completed(document, other)
    stored.sqlmodel_update(stored_values(document))
    words = Words(document, stored_tokenizer(session))
    write_index(session, {stored.id: index_entry(words, session.get_bind().dialect.name)})


def _forget_source(session: Session, document_id: int, source_id: int) -> None:
    """Removes the source's sighting, and the unsent matches that only its item had made."""
    rows = delete(InboxRow).where(
        col(InboxRow.document_id) == document_id, col(InboxRow.source_id) == source_id, *UNSENT
    )
    readers = session.connection().execute(rows.returning(col(InboxRow.user_id))).scalars().all()
    orders = select(StandingOrder.id).where(col(StandingOrder.user_id).in_(readers))
    matches = delete(StoredMatch).where(col(StoredMatch.document_id) == document_id)
    session.exec(matches.where(col(StoredMatch.order_id).in_(orders)))
    sightings = delete(Sighting).where(col(Sighting.document_id) == document_id)
    session.exec(sightings.where(col(Sighting.source_id) == source_id))
