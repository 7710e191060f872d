"""The job that expands stored orders. `learning/expansion/samples.py` says when and from what."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, bindparam
from sqlmodel import Session, case, col, func, or_, select, update

from hypersdi.collection.statistics import StoredStatistics
from hypersdi.errors import describe
from hypersdi.ingest.blame import is_machine_failure
from hypersdi.ingest.order_filter import IS_IN_FORCE
from hypersdi.learning.expansion.expand import Sampled, expansions, with_expansion
from hypersdi.learning.expansion.outlines import Outlines
from hypersdi.learning.expansion.samples import (
    ENOUGH_NEWS,
    LEAST_NEWS,
    REMEMBERED_DOCUMENTS,
    REMEMBERED_SAMPLES,
    chosen,
    documents_until_search,
    is_due,
)
from hypersdi.matching.profile import Profile
from hypersdi.orders.profiles import numbered_profile, numbered_values
from hypersdi.orders.relearning import learn_again
from hypersdi.orders.samples import IS_SAMPLE, sample_words, searched_samples, stored_samples
from hypersdi.store import locks, variables
from hypersdi.store.database import chunks
from hypersdi.store.installation import Installation
from hypersdi.store.tables.documents import StoredDocument
from hypersdi.store.tables.orders import StandingOrder, StoredMatch
from hypersdi.store.transactions import background_transaction, read_transaction
from hypersdi.text.statistics import TermStatistics
from hypersdi.text.tokenizer import Tokenizer

log = logging.getLogger(__name__)

IS_AFRESH = col(StandingOrder.search_at) == 0
"""Holds for a new or rewritten order, which is expanded before it catches up."""

_ORDERS_AT_ONCE = 100
# The database adds in its own order, and must rule out no order that is due.
_ROUNDING = 0.999


class _Order(NamedTuple):
    id: int
    user_id: int
    name: str
    revision: int
    expanded_to: int
    learned: dict[str, Any]


_ORDERS = select(*(getattr(StandingOrder, column) for column in _Order._fields)).where(IS_IN_FORCE)


def expansions_are_due(session: Session) -> bool:
    searching = select(StandingOrder.id).where(_is_search_due(session), IS_IN_FORCE)
    has_news = _latest_document(session) > variables.count(session, variables.SAMPLED_TO)
    return has_news or session.exec(searching.limit(1)).first() is not None


class Expander:
    """Keeps the outlines of samples between its turns, since orders share many."""

    def __init__(self, installation: Installation) -> None:
        self._installation = installation
        self._outlines: dict[Tokenizer, Outlines] = {}

    def steps(self) -> Iterator[bool]:
        """Expands the orders that are due, and yields after each few."""
        with read_transaction(self._installation) as session:
            latest = _latest_document(session)
            if not expansions_are_due(session):
                return
            searching = session.exec(select(StandingOrder.id).where(_is_search_due(session))).all()
            sampling = _with_news(session, latest)
        for ids in chunks(searching, _ORDERS_AT_ONCE):
            yield expand_by_search(self._installation, col(StandingOrder.id).in_(ids))
        for ids in chunks(sampling, _ORDERS_AT_ONCE):
            self._expand_by_matches(ids, latest)
            yield True
        with background_transaction(self._installation) as session:
            variables.write(session, variables.SAMPLED_TO, str(latest))

    def expand_all(self) -> None:
        for _ in self.steps():
            pass

    def _expand_by_matches(self, order_ids: Sequence[int], latest: int) -> None:
        tokenizer = self._installation.tokenizer
        self._outlines = {tokenizer: self._outlines.get(tokenizer) or Outlines()}
        with read_transaction(self._installation) as session:
            samples = stored_samples(session, order_ids, latest)
            is_sampling = col(StandingOrder.search_at).is_(None)
            orders = _orders(session, col(StandingOrder.id).in_(samples), is_sampling)
            orders = [order for order in orders if is_due(samples[order.id], order.expanded_to)]
            numbers = {order.id: chosen(samples[order.id]) for order in orders}
            read = partial(sample_words, session, tokenizer=tokenizer)
            known = self._outlines[tokenizer].get(set().union(*numbers.values()), read)
            sampled = []
            for order in orders:
                with _alone(order.id):
                    outlines = [known[number] for number in numbers[order.id] if number in known]
                    sampled.append(Sampled(numbered_profile(order), outlines))
            expanded = _expanded(sampled, StoredStatistics(session), tokenizer)
        _store(self._installation, orders, expanded, latest, {})


def expand_by_search(installation: Installation, condition: ColumnElement[bool]) -> bool:
    """Expands some of the orders that meet a condition. Says whether there were any."""
    tokenizer = installation.tokenizer
    with read_transaction(installation) as session:
        orders = _orders(session, condition)
        if not orders:
            return False
        ids = col(StandingOrder.id).in_([order.id for order in orders])
        afresh = _orders(session, ids, IS_AFRESH)
    taught = [order.id for order in afresh if order.learned.get("taught", {}).get("terms")]
    # What starts afresh after an upgrade was taught around another prior.
    for order_id in taught:
        learn_again(installation, order_id)
    expanded: dict[int, Profile] = {}
    search_at = {}
    with read_transaction(installation) as session:
        orders = _orders(session, ids) if taught else orders
        statistics = StoredStatistics(session)
        latest = _latest_document(session)
        for order in orders:
            with _alone(order.id):
                profile = numbered_profile(order)
                if profile.reading == "together":
                    counted = statistics.documents
                    search_at[order.id] = counted + documents_until_search(counted)
                sampled = searched_samples(session, profile, statistics, tokenizer)
                expanded |= _expanded([sampled], statistics, tokenizer)
    _store(installation, orders, expanded, latest, search_at)
    return True


def _is_search_due(session: Session) -> ColumnElement[bool]:
    return col(StandingOrder.search_at) <= variables.count(session, variables.DOCUMENTS_COUNTED)


def _orders(session: Session, *conditions: ColumnElement[bool]) -> list[_Order]:
    query = _ORDERS.where(*conditions).order_by(col(StandingOrder.id)).limit(_ORDERS_AT_ONCE)
    return list(map(_Order._make, session.connection().execute(query)))


def _with_news(session: Session, latest: int) -> list[int]:
    """Lists the orders that have had a sample since the last turn, and may be due."""
    since = variables.count(session, variables.SAMPLED_TO)
    lately = select(StoredMatch.order_id).where(col(StoredMatch.document_id) > since, IS_SAMPLE)
    is_news = col(StoredMatch.document_id) > StandingOrder.expanded_to
    news = func.sum(case((is_news, StoredMatch.sample_weight), else_=0))
    olds = func.sum(case((is_news, 0), else_=StoredMatch.sample_weight))
    is_remembered = col(StoredMatch.document_id) > latest - REMEMBERED_DOCUMENTS
    may_be_due = or_(news >= olds * _ROUNDING, news >= ENOUGH_NEWS * _ROUNDING)
    query = (
        select(StandingOrder.id)
        .join(StoredMatch)
        .where(col(StandingOrder.id).in_(lately), IS_SAMPLE, is_remembered)
        .where(col(StandingOrder.search_at).is_(None))
        .group_by(col(StandingOrder.id))
        .having(news >= LEAST_NEWS * _ROUNDING, or_(may_be_due, func.count() > REMEMBERED_SAMPLES))
    )
    return sorted(session.exec(query))


def _expanded(
    sampled: list[Sampled], statistics: TermStatistics, tokenizer: Tokenizer
) -> dict[int, Profile]:
    """Returns the new profile of each order whose samples show something, by the order's id."""

    def together(some: list[Sampled]) -> dict[int, Profile]:
        return {
            int(each.profile.name): with_expansion(each.profile, expansion, tokenizer)
            for each, expansion in zip(some, expansions(some, statistics), strict=True)
            if expansion
        }

    # What fails here fails again below, where it is put down to one order.
    with suppress(Exception):
        return together(sampled)
    expanded: dict[int, Profile] = {}
    for each in sampled:
        with _alone(int(each.profile.name)):
            expanded |= together([each])
    return expanded


@contextmanager
def _alone(order_id: int) -> Iterator[None]:
    """Keeps one order's failure from stopping the others."""
    try:
        yield
    except Exception as error:
        if is_machine_failure(error):
            raise
        log.warning("standing order %d cannot be expanded: %s", order_id, describe(error))


def _store(
    installation: Installation,
    orders: list[_Order],
    expanded: dict[int, Profile],
    latest: int,
    search_at: dict[int, int],
) -> None:
    """An order that has changed meanwhile stays as it is, and is still due."""
    if not orders:
        return
    values = {key: numbered_values(profile) for key, profile in expanded.items()}
    owners = {locks.user(order.user_id) for order in orders}
    with background_transaction(installation, *owners) as session:
        revision = variables.increase(session, variables.ORDER_REVISION) if values else 0
        unchanged = update(StandingOrder).where(
            col(StandingOrder.id) == bindparam("order_id"),
            col(StandingOrder.revision) == bindparam("read_at"),
        )
        session.connection().execute(
            unchanged,
            [
                {
                    "order_id": order.id,
                    "read_at": order.revision,
                    "expanded_to": latest,
                    "search_at": search_at.get(order.id),
                    "learned": values.get(order.id, order.learned) | {"name": order.name},
                    "revision": revision if order.id in values else order.revision,
                }
                for order in orders
            ],
        )


def _latest_document(session: Session) -> int:
    return session.exec(select(func.max(StoredDocument.id))).one() or 0
