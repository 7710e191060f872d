"""The suggestion agent: it suggests new pages and sources, and learns which are taken."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter
from urllib.parse import urlsplit

from sqlmodel import Session, col, select

from hypersdi.collection.documents import documents_by_id, summary_of
from hypersdi.collection.meanings import collection_encoder
from hypersdi.collection.related import alike_in_meaning, topical_vectors
from hypersdi.collection.search import Scope, best_documents, neighbourhood
from hypersdi.collection.source_names import all_sources
from hypersdi.discovery.learner import stem_vector, topics_of
from hypersdi.mining.advice import Weights, cosine, unit
from hypersdi.orders.orders import orders_of
from hypersdi.orders.profiles import problem_of, profile_of
from hypersdi.query.conditions import AllOf
from hypersdi.query.parser import Query, parse_query
from hypersdi.store.installation import Installation
from hypersdi.store.tables.documents import KeptDocument, StoredDocument
from hypersdi.store.tables.orders import InboxRow
from hypersdi.store.tables.people import User
from hypersdi.store.tables.reading import Reaction, ReadPage
from hypersdi.store.transactions import read_transaction
from hypersdi.text.tokenizer import Tokenizer

FIRST_LINES = 10
_CANDIDATES = 60
_QUERY_TERMS = 12
_MAX_REACTIONS = 100
_MAX_INTERESTS = 12
_MAX_SOURCES = 10
_SAMPLED_PAGES = 5
_MIN_PAGES_OF_A_SITE = 3
_REACTION_WEIGHT = 0.7
_MIN_SCORE = 0.03
_MIN_COSINE = 0.1
_FEW_WORDS = 3


@dataclass(frozen=True, slots=True)
class SuggestedPage:
    document: StoredDocument
    score: float

    def describe(self) -> dict[str, object]:
        lines = islice(filter(None, self.document.text[:600].splitlines()), FIRST_LINES)
        return summary_of(self.document) | {"score": self.score, "first_lines": "\n".join(lines)}


def suggested_pages(
    installation: Installation, user: User, words: str, limit: int
) -> list[SuggestedPage]:
    """Suggests pages, best first, that a person has not read, kept, been sent or reacted to."""
    tokenizer = installation.tokenizer
    query = parse_query(words) if words.strip() else None
    with read_transaction(installation) as session:
        interests = interests_of(session, user)
        alike = {} if query else _alike_in_meaning(session, user, interests)
        documents = _candidates(session, user, query, interests, alike, tokenizer)
        vectors = topical_vectors(session, documents, tokenizer)
        preference = _preference(session, user)
    interest_vectors = [stem_vector(terms, tokenizer) for terms in interests]
    query_vector = stem_vector(query.terms, tokenizer) if query else {}
    pages = []
    for stored, vector in zip(documents, vectors, strict=True):
        closest = max((cosine(interest, vector) for interest in interest_vectors), default=0)
        closest += alike.get(stored.id, 0.0)
        score = closest + cosine(query_vector, vector) + preference(vector)
        fits = stored.id in alike or any(_fits(interest, vector) for interest in interest_vectors)
        if query or (fits and score >= _MIN_SCORE):
            pages.append(SuggestedPage(stored, score))
    return sorted(pages, key=lambda page: page.score, reverse=True)[:limit]


def suggested_sources(
    installation: Installation, user: User, words: str
) -> list[dict[str, object]]:
    """Suggests the sites that a person keeps reading and that are no source yet."""
    tokenizer = installation.tokenizer
    terms = parse_query(words).terms if words.strip() else {}
    query_vector = stem_vector(terms, tokenizer)
    rows = []
    with read_transaction(installation) as session:
        decided_hosts = _decided_hosts(session, user)
        preference = _preference(session, user)
        for host, pages in _pages_by_host(session, user).items():
            latest = heapq.nlargest(_SAMPLED_PAGES, pages, key=lambda page: page.last_read_at)
            address = _site_address(latest)
            is_decided = host in decided_hosts or urlsplit(address).netloc in decided_hosts
            if len(pages) < _MIN_PAGES_OF_A_SITE or is_decided:
                continue
            document_ids = [page.document_id or 0 for page in latest]
            documents = list(documents_by_id(session, document_ids, user.id).values())
            vectors = topical_vectors(session, documents, tokenizer)
            if query_vector and not any(cosine(query_vector, vector) for vector in vectors):
                continue
            mean_preference = sum(map(preference, vectors)) / len(vectors)
            row = {
                "address": address,
                "pages": len(pages),
                "score": len(pages) * (1 + mean_preference),
                "first_lines": "\n".join(stored.title for stored in documents),
            }
            rows.append(row)
    return sorted(rows, key=itemgetter("score"), reverse=True)[:_MAX_SOURCES]


def interests_of(session: Session, user: User) -> list[dict[str, float]]:
    """Lists a person's topics and then their working orders, each as words with weights."""
    interests = [topic.terms for topic in topics_of(session, user.id)]
    for order in orders_of(session, user):
        if not problem_of(order):
            terms = profile_of(session, order).terms
            interests.append({term: weight for term, weight in terms.items() if weight > 0})
    return [terms for terms in interests if terms][:_MAX_INTERESTS]


def _fits(interest: Weights, vector: Weights) -> bool:
    """Tells whether a page is about an interest. One word of many may be shared by chance."""
    needed = 1 if len(interest) <= _FEW_WORDS else 2
    shared = interest.keys() & vector.keys()
    return len(shared) >= needed and cosine(interest, vector) >= _MIN_COSINE


def _alike_in_meaning(
    session: Session, user: User, interests: list[dict[str, float]]
) -> dict[int, float]:
    """Returns what meaning adds to the scores of the documents that are closest to an interest."""
    encoder = collection_encoder(session)
    if not encoder:
        return {}
    documents = neighbourhood(session, Scope(user_id=user.id))
    added: dict[int, float] = {}
    for terms in interests:
        meaning = encoder.encode(" ".join(unit(terms, _QUERY_TERMS)))
        for document_id, amount in alike_in_meaning(documents, meaning).items():
            added[document_id] = max(amount, added.get(document_id, 0.0))
    return added


def _candidates(
    session: Session,
    user: User,
    query: Query | None,
    interests: list[dict[str, float]],
    alike_ids: Iterable[int],
    tokenizer: Tokenizer,
) -> list[StoredDocument]:
    """Searches for the query, or else for each interest, and drops what the person knows."""
    scope = Scope(user_id=user.id)
    if query:
        found = best_documents(
            session, query.condition, query.terms, scope, tokenizer, 3 * _CANDIDATES
        )
    else:
        found = []
        for terms in interests:
            strongest = unit(terms, _QUERY_TERMS)
            found += best_documents(session, AllOf(), strongest, scope, tokenizer, _CANDIDATES)
    by_id = {stored.id: stored for stored, _ in found}
    by_id |= documents_by_id(session, alike_ids, user.id)
    known_ids = _known_ids(session, user, list(by_id))
    return [stored for stored in by_id.values() if stored.id not in known_ids]


def _known_ids(session: Session, user: User, candidate_ids: list[int]) -> set[int | None]:
    """Returns the ids of documents that a person has reacted to, kept, been sent or read."""
    subjects = _reaction_subjects(session, user)
    known: set[int | None] = {int(subject) for subject in subjects if subject.isdecimal()}
    for table in (KeptDocument, InboxRow):
        theirs = select(table.document_id).where(table.user_id == user.id)
        known.update(session.exec(theirs.where(col(table.document_id).in_(candidate_ids))))
    pages = select(ReadPage.url, ReadPage.document_id, ReadPage.times)
    read_urls = []
    for url, document_id, times in session.exec(pages.where(ReadPage.user_id == user.id)):
        if times:
            known.add(document_id)
            read_urls.append(url)
    same_address = select(StoredDocument.id).where(col(StoredDocument.url).in_(read_urls))
    known.update(session.exec(same_address))
    return known


def _preference(session: Session, user: User) -> Callable[[Weights], float]:
    """Returns a measure of how much closer a vector is to taken pages than to declined ones."""
    query = select(Reaction).where(Reaction.user_id == user.id)
    latest = query.order_by(col(Reaction.reacted_at).desc()).limit(_MAX_REACTIONS)
    reactions = session.exec(latest).all()
    taken = [reaction.terms for reaction in reactions if reaction.is_taken]
    declined = [reaction.terms for reaction in reactions if not reaction.is_taken]

    def preference(vector: Weights) -> float:
        closest_taken = max((cosine(terms, vector) for terms in taken), default=0)
        closest_declined = max((cosine(terms, vector) for terms in declined), default=0)
        return _REACTION_WEIGHT * (closest_taken - closest_declined)

    return preference


def _reaction_subjects(session: Session, user: User) -> list[str]:
    return list(session.exec(select(Reaction.subject).where(Reaction.user_id == user.id)))


def _decided_hosts(session: Session, user: User) -> set[str]:
    """Returns the hosts that are sources already, or that the person took or declined."""
    addresses = _reaction_subjects(session, user)
    addresses += [source.address for source in all_sources(session)]
    return {urlsplit(address).netloc for address in addresses}


def _pages_by_host(session: Session, user: User) -> dict[str, list[ReadPage]]:
    query = select(ReadPage).where(ReadPage.user_id == user.id)
    by_host = defaultdict(list)
    for page in session.exec(query.where(col(ReadPage.document_id).is_not(None))):
        if page.times:
            by_host[urlsplit(page.url).netloc].append(page)
    return by_host


def _site_address(pages: list[ReadPage]) -> str:
    """Returns the feed that one of a site's pages names, or else its front page."""
    for page in pages:
        if page.feed:
            return page.feed
    parts = urlsplit(pages[0].url)
    return f"{parts.scheme}://{parts.netloc}/"
