"""Teaches an order from documents that somebody brings as examples."""

from collections.abc import Sequence
from dataclasses import replace

from hypersdi.collection.identity import fingerprints
from hypersdi.document import Document
from hypersdi.learning.example import ACCEPTED, remembered_by
from hypersdi.orders.draft import Draft
from hypersdi.orders.library import library_names
from hypersdi.orders.profiles import numbered_origin
from hypersdi.store.tables.orders import StandingOrder


def teach_examples(draft: Draft, documents: Sequence[Document]) -> None:
    """Teaches the last documents as accepted ones, without adding them to the collection."""
    draft.library |= library_names(documents)
    for document in documents[-remembered_by(draft.origin) :]:
        draft.teach(replace(document, id=_example_key(document)), ACCEPTED)


def surplus_warning(order: StandingOrder, documents: Sequence[Document]) -> str | None:
    """Says that some of the examples do not count, if there are too many."""
    remembered = remembered_by(numbered_origin(order))
    if len(documents) <= remembered:
        return None
    return (
        f"Only the last {remembered:,} of these {len(documents):,} examples count, "
        f"because this order learns from its latest {remembered:,}."
    )


def _example_key(document: Document) -> str:
    *_, fingerprint = fingerprints(document, document.source).values()
    return f"example {fingerprint.hex()}"
