"""Finds the documents from which a stored order studies its subject."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from functools import cache, partial
from itertools import pairwise

from sqlalchemy import literal_column
from sqlmodel import Session, col, select, update

from hypersdi.collection.documents import NEWS_PERIOD, as_document, documents_by_id
from hypersdi.collection.meanings import collection_encoder, stored_meanings
from hypersdi.collection.search import Scope, best_documents
from hypersdi.collection.statistics import StoredStatistics
from hypersdi.errors import SearchStoppedError
from hypersdi.learning.lessons import without_subject
from hypersdi.learning.outlines import outlines_of
from hypersdi.learning.phrases import phrases_in
from hypersdi.learning.samples import (
    REMEMBERED_DOCUMENTS,
    REMEMBERED_SAMPLES,
    Sample,
    chosen,
    is_due,
)
from hypersdi.learning.subject import study_for, subjects_of
from hypersdi.matching.lesson import NO_LESSON, Lesson
from hypersdi.matching.profile import Profile
from hypersdi.matching.scoring import Scorer
from hypersdi.query.conditions import AllOf, AnyOf, Condition
from hypersdi.store.tables.documents import Sighting, StoredDocument
from hypersdi.store.tables.orders import StandingOrder, StoredMatch
from hypersdi.text.tokenizer import Tokenizer
from hypersdi.text.vector import Vector
from hypersdi.text.words import Words

# With the 0 written out, the databases can tell that the index of samples serves.
IS_SAMPLE = col(StoredMatch.clarity) > literal_column("0")

_MOST_FOUND = 100
_MOST_FOR_PHRASES = 30


def stored_samples(
    session: Session, order_ids: Iterable[int], latest: int
) -> dict[int, list[Sample]]:
    """Returns each order's latest clear matches up to a document, oldest first."""
    document_id = col(StoredMatch.document_id)
    query = select(StoredMatch.order_id, document_id, StoredMatch.clarity).where(
        col(StoredMatch.order_id).in_(order_ids),
        IS_SAMPLE,
        document_id.between(latest - REMEMBERED_DOCUMENTS + 1, latest),
    )
    samples = defaultdict(list)
    for order_id, number, clarity in session.connection().execute(query):
        samples[order_id].append(Sample(number, clarity))
    return {order_id: sorted(own)[-REMEMBERED_SAMPLES:] for order_id, own in samples.items()}


def forget_samples(session: Session, order: StandingOrder) -> None:
    order.studied_to = None
    own = update(StoredMatch).where(col(StoredMatch.order_id) == order.id)
    session.exec(own.where(IS_SAMPLE).values(clarity=0))


def sample_words(
    session: Session, document_ids: Iterable[int], tokenizer: Tokenizer
) -> dict[int, Words]:
    stored = documents_by_id(session, document_ids, None)
    return _words(session, stored.values(), tokenizer)


def last_weeks_subject(
    session: Session, profile: Profile, tokenizer: Tokenizer, now: datetime
) -> Lesson:
    """Studies what a new profile, with its sources by id, would have matched in the last week."""
    typed = profile.typed
    if profile.threshold != "auto" or not typed.terms or profile.takes_everything:
        return NO_LESSON
    profile = without_subject(profile)
    statistics = StoredStatistics(session)
    anywhere = replace(profile, sources={}, trust={})
    scorer = cache(partial(Scorer, anywhere, encoder=collection_encoder(session)))
    week = Scope(received_since=now - NEWS_PERIOD)
    found = _found(session, profile, typed.condition, week, tokenizer, _MOST_FOUND)
    samples = []
    for document_id, words in _from_its_sources(session, profile, found).items():
        if clarity := scorer(words.tokenizer).estimate(Vector(words, statistics)).clarity:
            samples.append(Sample(document_id, clarity))
    studied = [found[number] for number in chosen(samples)] if is_due(samples, 0) else []
    phrases = collection_phrases(session, profile, tokenizer)
    (subject,) = subjects_of([study_for(profile, outlines_of(studied), phrases)], statistics)
    return subject


def collection_phrases(session: Session, profile: Profile, tokenizer: Tokenizer) -> list[str]:
    """Returns the neighbouring words of a query that the collection shows to belong together."""
    pairs = tuple(AllOf(pair) for pair in pairwise(profile.typed.terms))
    if not pairs:
        return []
    found = _found(session, profile, AnyOf(pairs), Scope(), tokenizer, _MOST_FOR_PHRASES)
    return phrases_in(profile, outlines_of(found.values()))


def _found(
    session: Session,
    profile: Profile,
    condition: Condition,
    scope: Scope,
    tokenizer: Tokenizer,
    limit: int,
) -> dict[int, Words]:
    """Finds nothing while search is down. The order then studies its first matches instead."""
    try:
        best = best_documents(session, condition, profile.typed.terms, scope, tokenizer, limit)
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
