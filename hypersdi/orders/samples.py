"""Finds the documents from which a stored order is expanded."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise

from sqlalchemy import literal_column
from sqlmodel import Session, col, select, update

from hypersdi.collection.documents import as_document, documents_by_id
from hypersdi.collection.meanings import collection_encoder, stored_meanings
from hypersdi.collection.search import Scope, best_documents
from hypersdi.errors import SearchStoppedError
from hypersdi.learning.expansion.expand import Sampled
from hypersdi.learning.expansion.outlines import outlines_of
from hypersdi.learning.expansion.phrases import phrases_in
from hypersdi.learning.expansion.samples import (
    REMEMBERED_DOCUMENTS,
    REMEMBERED_SAMPLES,
    Sample,
    best_count,
    chosen,
    is_due,
)
from hypersdi.matching.learned import UNEXPANDED
from hypersdi.matching.profile import Profile
from hypersdi.matching.scoring import Scorer
from hypersdi.query.conditions import AllOf, AnyOf, Condition
from hypersdi.store.tables.documents import Sighting, StoredDocument
from hypersdi.store.tables.orders import StandingOrder, StoredMatch
from hypersdi.text.statistics import TermStatistics
from hypersdi.text.tokenizer import Tokenizer
from hypersdi.text.vector import Vector
from hypersdi.text.words import Words

# With the 0 written out, the databases can tell that the index of samples serves.
IS_SAMPLE = col(StoredMatch.sample_weight) > literal_column("0")

_MOST_FOUND = 100
_MOST_FOR_PHRASES = 30


def stored_samples(
    session: Session, order_ids: Iterable[int], latest: int
) -> dict[int, list[Sample]]:
    """Returns the latest samples among each order's matches up to a document, oldest first."""
    document_id = col(StoredMatch.document_id)
    query = select(StoredMatch.order_id, document_id, StoredMatch.sample_weight).where(
        col(StoredMatch.order_id).in_(order_ids),
        IS_SAMPLE,
        document_id.between(latest - REMEMBERED_DOCUMENTS + 1, latest),
    )
    samples = defaultdict(list)
    for order_id, number, weight in session.connection().execute(query):
        samples[order_id].append(Sample(number, weight))
    return {order_id: sorted(own)[-REMEMBERED_SAMPLES:] for order_id, own in samples.items()}


def forget_samples(session: Session, order: StandingOrder) -> None:
    """Has an order search for new ones."""
    order.search_at = 0
    own = update(StoredMatch).where(col(StoredMatch.order_id) == order.id)
    session.exec(own.where(IS_SAMPLE).values(sample_weight=0))


def sample_words(
    session: Session, document_ids: Iterable[int], tokenizer: Tokenizer
) -> dict[int, Words]:
    stored = documents_by_id(session, document_ids, None)
    return _words(session, stored.values(), tokenizer)


def searched_samples(
    session: Session, profile: Profile, statistics: TermStatistics, tokenizer: Tokenizer
) -> Sampled:
    """Searches the collection for the samples of a profile whose sources go by their ids."""
    typed = profile.typed
    is_expandable = profile.threshold == "auto" and typed.terms and not profile.takes_everything
    if not is_expandable or not statistics.documents:
        return Sampled(profile, [], [])
    if profile.reading == "together":
        # What answers a question is the same in every source, so its own do not limit it.
        count = best_count(statistics.documents)
        best = _found(session, profile, typed.condition, tokenizer, count)
        return Sampled(profile, outlines_of(best.values()))
    # A raised bar may lie above all that the typed terms reach before they are expanded.
    generosity = max(profile.generosity, 1.0)
    anywhere = replace(profile, sources={}, trust={}, expansion=UNEXPANDED, generosity=generosity)
    scorer = cache(partial(Scorer, anywhere, encoder=collection_encoder(session)))
    found = _found(session, profile, typed.condition, tokenizer, _MOST_FOUND)
    samples = []
    for document_id, words in _from_its_sources(session, profile, found).items():
        if weight := scorer(words.tokenizer).estimate(Vector(words, statistics)).sample_weight:
            samples.append(Sample(document_id, weight))
    taken = [found[number] for number in chosen(samples)] if is_due(samples, 0) else []
    return Sampled(profile, outlines_of(taken), collection_phrases(session, profile, tokenizer))


def collection_phrases(session: Session, profile: Profile, tokenizer: Tokenizer) -> list[str]:
    """Returns the neighbouring words of a query that the collection shows to belong together."""
    pairs = tuple(AllOf(pair) for pair in pairwise(profile.typed.terms))
    if not pairs or profile.reading == "together":
        return []
    found = _found(session, profile, AnyOf(pairs), tokenizer, _MOST_FOR_PHRASES)
    return phrases_in(profile, outlines_of(found.values()))


def _found(
    session: Session,
    profile: Profile,
    condition: Condition,
    tokenizer: Tokenizer,
    limit: int,
) -> dict[int, Words]:
    """Finds nothing while search is down. The order then does without an expansion."""
    try:
        best = best_documents(session, condition, profile.typed.terms, Scope(), tokenizer, limit)
    except SearchStoppedError:
        return {}
    return _words(session, [stored for stored, _ in best], tokenizer)


def _from_its_sources(
    session: Session, profile: Profile, found: dict[int, Words]
) -> dict[int, Words]:
    if not profile.sources:
        return found
    carried = select(Sighting.document_id).where(
        col(Sighting.document_id).in_(found),
        col(Sighting.source_id).in_([*map(int, profile.sources)]),
    )
    return {document_id: found[document_id] for document_id in session.exec(carried)}


def _words(
    session: Session, documents: Iterable[StoredDocument], tokenizer: Tokenizer
) -> dict[int, Words]:
    records = {stored.id: as_document(stored) for stored in documents}
    meanings = stored_meanings(session, records)
    return {key: Words(record, tokenizer, meanings.get(key)) for key, record in records.items()}
