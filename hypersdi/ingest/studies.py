"""Has stored orders study their subjects, at the same points as the library's profiles do."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple

from sqlalchemy import Select, bindparam
from sqlmodel import Session, case, col, func, or_, select, update

from hypersdi.collection.statistics import StoredStatistics
from hypersdi.errors import describe
from hypersdi.ingest.blame import is_machine_failure
from hypersdi.ingest.order_filter import IS_IN_FORCE
from hypersdi.learning.lessons import with_subject
from hypersdi.learning.outlines import Outline, Outlines
from hypersdi.learning.samples import (
    ENOUGH_NEWS,
    LEAST_NEWS,
    REMEMBERED_DOCUMENTS,
    REMEMBERED_SAMPLES,
    chosen,
    documents_left_in_round,
    is_due,
)
from hypersdi.learning.subject import study_for, subjects_of
from hypersdi.matching.profile import Profile
from hypersdi.orders.profiles import numbered_profile, numbered_values
from hypersdi.orders.subjects import IS_SAMPLE, last_weeks_subject, sample_words, stored_samples
from hypersdi.store import locks, variables
from hypersdi.store.database import chunks
from hypersdi.store.installation import Installation
from hypersdi.store.tables.documents import StoredDocument
from hypersdi.store.tables.orders import StandingOrder, StoredMatch
from hypersdi.store.transactions import background_transaction, read_transaction
from hypersdi.text.statistics import TermStatistics
from hypersdi.text.tokenizer import Tokenizer

log = logging.getLogger(__name__)

_ORDERS_AT_ONCE = 100
# The database adds in its own order, and must rule out no order that is due.
_ROUNDING = 0.999


class _Order(NamedTuple):
    id: int
    user_id: int
    name: str
    revision: int
    studied_to: int | None
    learned: dict[str, Any]


_ORDERS = select(*(getattr(StandingOrder, column) for column in _Order._fields))


def study_between_rounds(
    installation: Installation, earlier: TermStatistics | None, outlines: Outlines
) -> None:
    """Once a round of documents is complete, studies for the orders that have enough news."""
    tokenizer = installation.tokenizer
    with read_transaction(installation) as session:
        counted = variables.count(session, variables.DOCUMENTS_COUNTED)
        before = variables.count(session, variables.COUNTED_AT_STUDY)
        if before <= counted < before + documents_left_in_round(before):
            return
        latest = _latest_document(session)
        order_ids = _with_news(session, latest)
    for ids in chunks(order_ids, _ORDERS_AT_ONCE):
        with read_transaction(installation) as session:
            due = _due(session, ids, latest, tokenizer, outlines)
            learned = _study(due, StoredStatistics(session, earlier), tokenizer)
        _store(installation, [order for order, _ in due], learned, latest)
    with background_transaction(installation) as session:
        variables.write(session, variables.COUNTED_AT_STUDY, str(counted))
        variables.write(session, variables.LATEST_AT_STUDY, str(latest))


def study_last_week(installation: Installation, now: datetime) -> bool:
    """Studies for some of the orders that are about to catch up. Says whether more may wait."""
    tokenizer = installation.tokenizer
    is_new = col(StandingOrder.catch_up_from).is_not(None) & col(StandingOrder.studied_to).is_(None)
    learned = {}
    with read_transaction(installation) as session:
        orders = _orders(session, _ORDERS.where(is_new, IS_IN_FORCE).limit(_ORDERS_AT_ONCE))
        for order in orders:
            with _alone(order):
                profile = numbered_profile(order)
                if subject := last_weeks_subject(session, profile, tokenizer, now):
                    learned[order.id] = with_subject(profile, subject, tokenizer)
        latest = _latest_document(session)
    _store(installation, orders, learned, latest)
    return len(orders) == _ORDERS_AT_ONCE


def _orders(session: Session, query: Select[Any]) -> list[_Order]:
    return list(map(_Order._make, session.connection().execute(query)))


def _with_news(session: Session, latest: int) -> list[int]:
    """Lists the orders with a clear match in this round that may be due to study."""
    since = variables.count(session, variables.LATEST_AT_STUDY)
    in_round = select(StoredMatch.order_id).where(col(StoredMatch.document_id) > since, IS_SAMPLE)
    is_news = col(StoredMatch.document_id) > func.coalesce(StandingOrder.studied_to, 0)
    news = func.sum(case((is_news, StoredMatch.clarity), else_=0))
    olds = func.sum(case((is_news, 0), else_=StoredMatch.clarity))
    is_remembered = col(StoredMatch.document_id) > latest - REMEMBERED_DOCUMENTS
    may_be_due = or_(news >= olds * _ROUNDING, news >= ENOUGH_NEWS * _ROUNDING)
    query = (
        select(StandingOrder.id)
        .join(StoredMatch)
        .where(col(StandingOrder.id).in_(in_round), IS_SAMPLE, is_remembered, IS_IN_FORCE)
        .group_by(col(StandingOrder.id))
        .having(news >= LEAST_NEWS * _ROUNDING, or_(may_be_due, func.count() > REMEMBERED_SAMPLES))
    )
    return sorted(session.exec(query))


def _due(
    session: Session,
    order_ids: Iterable[int],
    latest: int,
    tokenizer: Tokenizer,
    outlines: Outlines,
) -> list[tuple[_Order, list[Outline]]]:
    """Returns those of the orders that are due, each with its samples."""
    samples = stored_samples(session, order_ids, latest)
    due = [
        (order, chosen(samples[order.id]))
        for order in _orders(session, _ORDERS.where(col(StandingOrder.id).in_(samples)))
        if is_due(samples[order.id], order.studied_to or 0)
    ]
    wanted = {number for _, numbers in due for number in numbers}
    known = outlines.get(wanted, partial(sample_words, session, tokenizer=tokenizer))
    return [
        (order, [known[number] for number in numbers if number in known]) for order, numbers in due
    ]


def _study(
    due: list[tuple[_Order, list[Outline]]], statistics: TermStatistics, tokenizer: Tokenizer
) -> dict[int, Profile]:
    """Returns the new profile of each order that has found a subject, by the order's id."""
    # What fails here fails again below, where it is put down to one order.
    with suppress(Exception):
        return _study_together(due, statistics, tokenizer)
    learned: dict[int, Profile] = {}
    for order, samples in due:
        with _alone(order):
            learned |= _study_together([(order, samples)], statistics, tokenizer)
    return learned


def _study_together(
    due: list[tuple[_Order, list[Outline]]], statistics: TermStatistics, tokenizer: Tokenizer
) -> dict[int, Profile]:
    profiles = {order.id: numbered_profile(order) for order, _ in due}
    studies = [study_for(profiles[order.id], samples) for order, samples in due]
    subjects = zip(profiles, subjects_of(studies, statistics), strict=True)
    return {
        key: with_subject(profiles[key], subject, tokenizer) for key, subject in subjects if subject
    }


@contextmanager
def _alone(order: _Order) -> Iterator[None]:
    """Keeps one order's failure from stopping the others."""
    try:
        yield
    except Exception as error:
        if is_machine_failure(error):
            raise
        log.warning("standing order %d cannot study its subject: %s", order.id, describe(error))


def _store(
    installation: Installation, orders: list[_Order], learned: dict[int, Profile], latest: int
) -> None:
    """An order that has changed meanwhile stays as it is, and is still due."""
    if not orders:
        return
    values = {key: numbered_values(profile) for key, profile in learned.items()}
    owners = {locks.user(order.user_id) for order in orders}
    with background_transaction(installation, *owners) as session:
        revision = variables.increase(session, variables.ORDER_REVISION)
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
                    "studied_to": latest,
                    "learned": values.get(order.id, order.learned) | {"name": order.name},
                    "revision": revision if order.id in values else order.revision,
                }
                for order in orders
            ],
        )


def _latest_document(session: Session) -> int:
    return session.exec(select(func.max(StoredDocument.id))).one() or 0
