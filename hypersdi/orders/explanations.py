"""Answers "why was this sent?", "why was this not?" and "what would this order bring?"."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cache, partial
from typing import NamedTuple

from sqlmodel import Session, col, select

from hypersdi.collection.documents import (
    NEWS_PERIOD,
    as_document,
    find_document,
    latest_documents,
    sightings_of,
)
from hypersdi.collection.source_names import source_names
from hypersdi.collection.statistics import StoredStatistics, collection_filter
from hypersdi.learning.expansion.expand import expansions, with_expansion
from hypersdi.learning.expansion.phrases import with_phrase
from hypersdi.matching.briefing import bar_of, has_two_readings
from hypersdi.matching.learned import READINGS, Reading
from hypersdi.matching.profile import Profile
from hypersdi.matching.scoring import Explanation, Scorer
from hypersdi.orders.draft import Draft, OrderDraft
from hypersdi.orders.examples import Examples
from hypersdi.orders.library import already_owned
from hypersdi.orders.lookup import find_read_order, orders_read_by
from hypersdi.orders.profiles import numbered_profile, problem_of, profiles_of
from hypersdi.orders.resemblance import resembled
from hypersdi.orders.samples import collection_phrases, searched_samples
from hypersdi.store.installation import Installation
from hypersdi.store.tables.documents import Sighting, StoredDocument
from hypersdi.store.tables.orders import StandingOrder, StoredMatch
from hypersdi.store.tables.people import User
from hypersdi.store.tables.sources import Source
from hypersdi.store.transactions import read_transaction
from hypersdi.text.tokenizer import Tokenizer
from hypersdi.text.vector import Vector

PREVIEW_DOCUMENTS = 20_000

_RATE_PERIOD = timedelta(weeks=4)
_WEEK = timedelta(weeks=1)


@dataclass(frozen=True, slots=True)
class OrderExplanation:
    matched: StoredMatch | None
    """The match as it was made, if there was one."""
    today: Explanation
    """What the order makes of the document with what it knows now."""
    reasons: tuple[str, ...]
    """Why there was no match."""
    resembles: Sequence[StoredDocument]
    """Accepted documents that are close to it, if its meaning decided."""


@dataclass(frozen=True, slots=True)
class Preview:
    profile: Profile
    """As it would be in force."""
    examined: int
    threshold: float
    matches: list[tuple[StoredDocument, Explanation]]
    near_misses: list[tuple[StoredDocument, Explanation]]
    per_week: float
    recent: int
    """How many of the matches an order that is saved now would catch up on."""
    phrases: list[str]
    """Neighbouring words of the query that the collection shows to belong together."""
    other_reading: "Preview | None" = None
    """What it would bring if it were read the other way, where that is a question."""

    @property
    def by_reading(self) -> dict[Reading, "Preview"]:
        return {each.profile.reading: each for each in (self, self.other_reading) if each}


class _Scored(NamedTuple):
    document: StoredDocument
    explanation: Explanation
    appeared_at: datetime


def explain_document(
    installation: Installation, user: User, document_id: int, order_name: str | None = None
) -> tuple[StoredDocument, dict[str, OrderExplanation]]:
    """Returns a document, and what the named order, or else each that they read, makes of it."""
    tokenizer = installation.tokenizer
    with read_transaction(installation) as session:
        stored = find_document(session, document_id)
        if order_name:
            orders = dict([find_read_order(session, user, order_name)])
        else:
            orders = orders_read_by(session, user)
        return stored, explain_orders(session, orders, document_id, tokenizer)


def explain_orders(
    session: Session, orders: Mapping[str, StandingOrder], document_id: int, tokenizer: Tokenizer
) -> dict[str, OrderExplanation]:
    """Explains why each order did or did not match a document, by the order's name."""
    if not orders:
        return {}
    stored = find_document(session, document_id)
    sightings = sightings_of(session, document_id)
    # A person's order and their group's may have the same name.
    in_force = zip(orders.values(), profiles_of(session, orders.values()), strict=True)
    profiles = [replace(profile, name=str(order.id)) for order, profile in in_force]
    engine = collection_filter(session, profiles, tokenizer)
    owned = already_owned(session, {document_id})
    names = source_names(session, (seen.source_id for seen in sightings))
    query = select(StoredMatch).where(
        StoredMatch.document_id == document_id,
        col(StoredMatch.order_id).in_([order.id for order in orders.values()]),
    )
    matches = {match.order_id: match for match in session.exec(query)}
    explanations = {}
    for name, order in orders.items():
        weight = engine.profile(str(order.id)).source_weight
        sighting = max(sightings, key=lambda seen: (weight(names[seen.source_id]), seen.is_news))
        today = engine.explain(str(order.id), as_document(stored, names[sighting.source_id]))
        matched = matches.get(order.id)
        is_owned = (order.user_id, document_id) in owned
        reasons = () if matched else _reasons_for_miss(order, sighting, today, is_owned=is_owned)
        resembles = resembled(session, matched) if matched else ()
        explanations[name] = OrderExplanation(matched, today, reasons, resembles)
    return explanations


def bars(installation: Installation, matches: Iterable[StoredMatch]) -> dict[int, float | None]:
    """Returns the present bar of each working order that made one of the matches, by its id."""
    order_ids = {match.order_id for match in matches}
    with read_transaction(installation) as session:
        found = session.exec(select(StandingOrder).where(col(StandingOrder.id).in_(order_ids)))
        return {
            order.id: bar_of(numbered_profile(order)) for order in found if not problem_of(order)
        }


def _reasons_for_miss(
    order: StandingOrder, sighting: Sighting, today: Explanation, *, is_owned: bool
) -> tuple[str, ...]:
    problem = problem_of(order)
    if problem:
        return (f"the order is set aside: {problem}",)
    reasons = []
    if is_owned:
        reasons.append("its owner has the paper already, having given it as an example")
    elif not sighting.is_news:
        reasons.append("it was published long before its source was registered")
    elif sighting.seen_at < order.created_at - NEWS_PERIOD:
        reasons.append("it arrived more than a week before the order was placed")
    elif today.matches:
        reasons.append("the order would match it now, but did not when it arrived")
    return (*reasons, *today.obstacles)


def preview(
    installation: Installation,
    profile: Profile,
    limit: int = PREVIEW_DOCUMENTS,
    order: StandingOrder | None = None,
    *,
    now: datetime,
) -> Preview:
    """Runs a profile over the latest documents, and stores nothing. Both lists are best first.

    If the profile is an edit of a stored `order`, it first learns from that order's examples.
    """
    tokenizer = installation.tokenizer
    with read_transaction(installation) as session:
        learned = _as_if_saved(session, profile, order, tokenizer)
        others = [
            _as_if_saved(session, replace(profile, chosen_reading=reading), order, tokenizer)
            for reading in READINGS
            if reading != learned.reading and has_two_readings(learned)
        ]
        seen = latest_documents(session, limit)
        rankings = _rank(session, [learned, *others], seen, tokenizer)
        phrases = collection_phrases(session, learned, tokenizer)
    all_times = [_appeared_at(sighting, stored) for sighting, stored in seen]
    news_ids = {
        stored.id
        for sighting, stored in seen
        if sighting.is_news and sighting.seen_at >= now - NEWS_PERIOD
    }

    def read_as(in_force: Profile) -> Preview:
        ranked = rankings[in_force.reading]
        matches = [scored for scored in ranked if scored.explanation.matches]
        misses = [scored for scored in ranked if not scored.explanation.matches]
        near_misses = [scored for scored in misses if scored.explanation.score > 0]
        return Preview(
            profile=in_force,
            recent=len(news_ids.intersection(scored.document.id for scored in matches)),
            examined=len({stored.id for _, stored in seen}),
            threshold=Scorer(in_force, tokenizer).threshold,
            phrases=[each for each in phrases if with_phrase(profile, each) != profile.written],
            matches=[(scored.document, scored.explanation) for scored in matches],
            near_misses=[(scored.document, scored.explanation) for scored in near_misses],
            per_week=weekly_rate([scored.appeared_at for scored in matches], all_times),
        )

    return replace(read_as(learned), other_reading=next(map(read_as, others), None))


def _as_if_saved(
    session: Session, profile: Profile, order: StandingOrder | None, tokenizer: Tokenizer
) -> Profile:
    """Returns the profile with what it would have learned by the time that it first delivers."""
    draft = Draft(session, profile, Examples(session, None), tokenizer)
    if order:
        draft = OrderDraft(session, order, tokenizer)
        draft.rewrite(profile)
    learned = draft.learned()
    if draft.expansion is not None and draft.expansion.reading == learned.reading:
        return learned
    source_ids = session.exec(select(Source.id).where(col(Source.name).in_(profile.sources)))
    numbered = replace(learned, sources=dict.fromkeys(map(str, source_ids), 1.0))
    statistics = StoredStatistics(session)
    sampled = searched_samples(session, numbered, statistics, tokenizer)
    (expansion,) = expansions([sampled], statistics)
    return with_expansion(learned, expansion, tokenizer) if expansion else learned


def _rank(
    session: Session,
    profiles: Sequence[Profile],
    seen: Sequence[tuple[Sighting, StoredDocument]],
    tokenizer: Tokenizer,
) -> dict[Reading, list[_Scored]]:
    """Ranks the eligible documents for each reading of a profile, by their best sightings.

    Tokenising takes most of the time, so the readings share it.
    """
    engine = collection_filter(session, [], tokenizer)
    scorers = {
        profile.reading: cache(partial(Scorer, profile, encoder=engine.encoder))
        for profile in profiles
    }
    names = source_names(session, (sighting.source_id for sighting, _ in seen))
    best: dict[Reading, dict[int, _Scored]] = {reading: {} for reading in scorers}
    for sighting, stored in seen:
        words = engine.words(as_document(stored, names[sighting.source_id]))
        vector = Vector(words, engine.statistics)
        for reading, scorer in scorers.items():
            explanation = scorer(words.tokenizer).explain(vector)
            if explanation.eligible:
                scored = _Scored(stored, explanation, _appeared_at(sighting, stored))
                earlier = best[reading].get(stored.id, scored)
                best[reading][stored.id] = max(earlier, scored, key=_merit)
    return {
        reading: sorted(own.values(), key=_merit, reverse=True) for reading, own in best.items()
    }


def _merit(scored: _Scored) -> tuple[bool, float]:
    return scored.explanation.matches, scored.explanation.chance


def weekly_rate(matched: list[datetime], examined: list[datetime]) -> float:
    """Returns matches a week over the collection's last four weeks, taken as at least a day."""
    if not examined:
        return 0.0
    end = max(examined)
    start = min(moment for moment in examined if moment >= end - _RATE_PERIOD)
    recent = [moment for moment in matched if moment >= start]
    period = max(end - start, timedelta(days=1))
    return len(recent) * _WEEK / period


def _appeared_at(sighting: Sighting, stored: StoredDocument) -> datetime:
    return min(stored.published or sighting.seen_at, sighting.seen_at)
