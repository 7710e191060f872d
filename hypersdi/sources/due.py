"""Which sources and crawls are due. They stay due until they are done, so that none gets lost."""

from datetime import datetime

from sqlalchemy import ColumnElement
from sqlmodel import Session, and_, col, select

from hypersdi.sources.adapters.site import Site
from hypersdi.store.tables.sources import IS_REGISTERED, Crawl, CrawlKind, Source


def due_turns(session: Session, now: datetime | None, *, sites: bool) -> list[int]:
    """Returns the due sites, or the other due sources. Without a time, all polled ones are due."""
    is_site = col(Source.kind) == Site.name
    query = select(Source.id).where(_is_due(now), is_site if sites else ~is_site)
    return list(session.exec(query.order_by(col(Source.next_poll_at), col(Source.id))))


def due_crawls(session: Session, *, saves: bool) -> list[int]:
    """Returns the queued saves, or the other queued crawls."""
    is_save = col(Crawl.kind) == CrawlKind.SAVE
    query = select(Crawl.id).where(Crawl.queued, is_save if saves else ~is_save)
    return list(session.exec(query.order_by(col(Crawl.id))))


def _is_due(now: datetime | None) -> ColumnElement[bool]:
    next_poll_at = col(Source.next_poll_at)
    has_come = next_poll_at <= now if now else next_poll_at.is_not(None)
    return and_(IS_REGISTERED, has_come, ~col(Source.paused))
