"""Records which suggestions a person took, and which they declined."""

from collections.abc import Mapping
from datetime import datetime

from hypersdi.accounts.users import user_by_id
from hypersdi.collection.documents import find_document
from hypersdi.collection.related import topical_vectors
from hypersdi.discovery.history import record_views
from hypersdi.formats.addresses import typed_web_address
from hypersdi.formats.records.history import View
from hypersdi.mining.advice import unit
from hypersdi.sources.suggestions import suggest
from hypersdi.store import locks
from hypersdi.store.installation import Installation
from hypersdi.store.tables.reading import Reaction
from hypersdi.store.transactions import read_transaction, write_transaction


def react_to_pages(
    installation: Installation, user_id: int, taken_by_id: Mapping[int, bool], now: datetime
) -> None:
    """Records whether each document was taken. For somebody who records, a taken one is read."""
    tokenizer = installation.tokenizer
    with read_transaction(installation) as session:
        documents = [find_document(session, document_id, user_id) for document_id in taken_by_id]
        vectors = list(map(unit, topical_vectors(session, documents, tokenizer)))
    with write_transaction(installation, locks.user(user_id)) as session:
        user = user_by_id(session, user_id)
        for stored, vector in zip(documents, vectors, strict=True):
            reaction = Reaction(
                user_id=user_id,
                subject=str(stored.id),
                is_taken=taken_by_id[stored.id],
                terms=vector,
                reacted_at=now,
            )
            session.merge(reaction)
            if reaction.is_taken and user.is_recording and stored.url:
                view = View(stored.url.partition("#")[0], now.timestamp())
                record_views(session, user, [view], now)


def react_to_source(
    installation: Installation, user_id: int, address: str, now: datetime, *, is_taken: bool
) -> None:
    """Records whether a source was taken. A taken one is passed on to the administrators."""
    url = typed_web_address(address)
    reaction = Reaction(user_id=user_id, subject=url, is_taken=is_taken, terms={}, reacted_at=now)
    with write_transaction(installation, locks.user(user_id)) as session:
        user = user_by_id(session, user_id)
        if is_taken:
            suggest(session, user, address, "", now)
        session.merge(reaction)
