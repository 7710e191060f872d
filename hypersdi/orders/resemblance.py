"""Names the accepted documents that a match by meaning resembles."""

from collections.abc import Iterable

import numpy as np
from sqlmodel import Session, col, select

from hypersdi.collection.documents import documents_by_id
from hypersdi.collection.meanings import stored_centre, stored_meanings
from hypersdi.learning.example import NEUTRAL, REMEMBERED_IF_AUTOMATIC
from hypersdi.store.installation import Installation
from hypersdi.store.tables.documents import StoredDocument
from hypersdi.store.tables.orders import StoredExample, StoredMatch
from hypersdi.store.transactions import read_transaction
from hypersdi.text.meaning import cosines

_NAMED = 3
_LEAST_COSINE = 0.25


def resemblances(
    installation: Installation, matches: Iterable[StoredMatch]
) -> dict[tuple[int, int], list[StoredDocument]]:
    """Returns what each match resembles, by the ids of its order and its document."""
    with read_transaction(installation) as session:
        return {(match.order_id, match.document_id): resembled(session, match) for match in matches}


def resembled(session: Session, match: StoredMatch) -> list[StoredDocument]:
    """Lists the closest documents that the order's readers accepted, if meaning decided."""
    if not match.is_by_meaning:
        return []
    accepted = _accepted_ids(session, match.order_id) - {match.document_id}
    meanings = stored_meanings(session, [match.document_id, *accepted])
    own = meanings.pop(match.document_id, None)
    if not (own and meanings):
        return []
    centre = stored_centre(session)
    similarities = cosines(np.array([*map(centre.offset, meanings.values())]), centre.offset(own))
    ranked = sorted(zip(similarities.tolist(), meanings, strict=True), reverse=True)
    closest = [document_id for cosine, document_id in ranked[:_NAMED] if cosine >= _LEAST_COSINE]
    documents = documents_by_id(session, closest, None)
    return [documents[document_id] for document_id in closest if document_id in documents]


def _accepted_ids(session: Session, order_id: int) -> set[int]:
    query = select(StoredExample.document_key).where(
        StoredExample.order_id == order_id, StoredExample.rating > NEUTRAL
    )
    keys = session.exec(query.order_by(col(StoredExample.id).desc()).limit(REMEMBERED_IF_AUTOMATIC))
    return {int(key) for key in keys if key.isdecimal()}
