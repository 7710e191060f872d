"""The record of what somebody read, which is kept by their choice and is theirs alone."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from operator import itemgetter
from typing import Any

from sqlmodel import Session, col, delete, select

from hypersdi.accounts.users import add_user, user_by_id, zone_of
from hypersdi.collection.prepared import PreparedDocument
from hypersdi.collection.private import prepare_private_document, store_private_document
from hypersdi.discovery.exclusions import may_record
from hypersdi.formats.addresses import comparable
from hypersdi.formats.html.page import Page
from hypersdi.formats.records.history import History, View
from hypersdi.mining.change_rate import DAY, usual_time
from hypersdi.store import locks
from hypersdi.store.database import chunks
from hypersdi.store.installation import Installation
from hypersdi.store.tables.people import User
from hypersdi.store.tables.reading import ReadPage
from hypersdi.store.transactions import background_transaction, read_transaction, write_transaction
from hypersdi.text.tokenizer import Tokenizer

MAX_PAGES = 1000
"""A person's record holds this many pages, the latest."""
PREFETCH_LEAD = 600
_MAX_TIMES = 60
_MAX_ANCHORS = 300
_HOT_DAYS = 3
_BATCH_SIZE = 100


@dataclass(frozen=True, slots=True, kw_only=True)
class PageContent:
    """A fetched page's text, if it has any, and the features from which topics are learned."""

    document: PreparedDocument | None
    link_density: float
    headings: str
    anchors: dict[str, str]
    feed: str | None


def import_views(
    installation: Installation, email: str, views: Iterable[View], now: datetime
) -> tuple[User, int]:
    """Records a history for a person, who is added if new. Returns them and the number of pages."""
    times = _times_by_url(views, now)
    with write_transaction(installation, locks.ACCOUNTS) as session:
        user = add_user(session, email, now)
    recorded = 0
    for urls in chunks(_latest_urls(times, user), _BATCH_SIZE):
        batch = {url: times[url] for url in urls}
        with background_transaction(installation, locks.user(user.id)) as session:
            user = user_by_id(session, user.id)
            recorded += len(_record_times(session, user, batch, now))
    return user, recorded


def omissions(history: History, user: User) -> str:
    """Says what importing a history leaves out, if anything."""
    urls = {view.url for view in history.views}
    allowed = sum(may_record(url, user.excluded_domains) for url in urls)
    counts = {
        **history.left_out,
        "addresses that are excluded, act, hold a secret or are no page": len(urls) - allowed,
        f"pages older than the latest {MAX_PAGES:,}": allowed - MAX_PAGES,
    }
    parts = [f"{reason} ({count:,})" for reason, count in counts.items() if count > 0]
    return f"Left out: {'; '.join(parts)}." if parts else ""


def hot_pages(installation: Installation, user: User, now: datetime) -> list[dict[str, Any]]:
    """Lists the pages that a person read on several days, the most often read first."""
    query = select(ReadPage.url, ReadPage.times).where(ReadPage.user_id == user.id)
    with read_transaction(installation) as session:
        pages = session.exec(query).all()
    rows = []
    for url, times in pages:
        days = len({time // DAY for time in times})
        if days >= _HOT_DAYS:
            rows.append(
                {"url": url, "days": days, "usual_time": _usual_hour(list(times), user, now)}
            )
    return sorted(rows, key=itemgetter("days"), reverse=True)


def count_pages(installation: Installation, user_id: int) -> tuple[int, int]:
    """Returns how many pages have been recorded, and how many of those have a text."""
    query = select(ReadPage.times, ReadPage.document_id).where(ReadPage.user_id == user_id)
    with read_transaction(installation) as session:
        # A page that was only read ahead has no times.
        document_ids = [document_id for times, document_id in session.exec(query) if times]
    return len(document_ids), len(document_ids) - document_ids.count(None)


def record_views(
    session: Session, user: User, views: Iterable[View], now: datetime
) -> list[ReadPage]:
    """Adds a few views to a person's record. Recording the same view twice changes nothing.

    The caller holds the user's lock.
    """
    return _record_times(session, user, _times_by_url(views, now), now)


def _times_by_url(views: Iterable[View], now: datetime) -> dict[str, list[float]]:
    """Returns the latest times at which each address was viewed, in order."""
    times = defaultdict(set)
    for url, time in views:
        times[url].add(min(max(round(time), 0), now.timestamp()))
    return {url: sorted(times[url])[-_MAX_TIMES:] for url in times}


def _latest_urls(times: Mapping[str, list[float]], user: User) -> list[str]:
    urls = [url for url in times if may_record(url, user.excluded_domains)]
    urls.sort(key=lambda url: times[url][-1], reverse=True)
    return urls[:MAX_PAGES]


def _record_times(
    session: Session, user: User, times: Mapping[str, list[float]], now: datetime
) -> list[ReadPage]:
    pages = ensure_pages(session, user, _latest_urls(times, user), now)
    for page in pages:
        page.times = sorted({*page.times, *times[page.url]})[-_MAX_TIMES:]
        page.last_read_at = datetime.fromtimestamp(page.times[-1], UTC)
        page.fetch_at = page.fetch_at or next_prefetch(page, now)
    if pages:
        user.has_read_more = True
    _drop_oldest_pages(session, user)
    return pages


def ensure_pages(session: Session, user: User, urls: list[str], now: datetime) -> list[ReadPage]:
    """Returns a person's rows for some addresses. The new ones wait to be fetched."""
    theirs = select(ReadPage).where(ReadPage.user_id == user.id)
    known = {}
    for chunk in chunks(urls):
        for page in session.exec(theirs.where(col(ReadPage.url).in_(chunk))):
            known[page.url] = page
    pages = [
        known.get(url) or ReadPage(user_id=user.id, url=url, last_read_at=now, fetch_at=now)
        for url in urls
    ]
    session.add_all(pages)
    return pages


def content_of(page: Page, tokenizer: Tokenizer) -> PageContent:
    document = prepare_private_document(page.document, tokenizer) if page.document.text else None
    linked = len(page.content.linked)
    total = linked + len(page.content.prose)
    # In reverse, so that the first of several links to one address wins.
    links = reversed(page.links[:_MAX_ANCHORS])
    return PageContent(
        document=document,
        link_density=linked / (total or 1),
        headings="\n".join(page.content.headings)[:5000],
        anchors={comparable(link.url): link.anchor[:80] for link in links},
        feed=next(iter(page.feeds), None),
    )


def store_content(session: Session, read: ReadPage, content: PageContent, now: datetime) -> None:
    """Stores what a read page holds. The caller holds `locks.COLLECTION` and the user's lock."""
    if content.document:
        read.document_id = store_private_document(session, content.document, now)
    else:
        read.document_id = None
    read.link_density = content.link_density
    read.headings = content.headings
    read.anchors = content.anchors
    read.feed = content.feed
    read.fetch_at = next_prefetch(read, now)


def next_prefetch(page: ReadPage, now: datetime) -> datetime | None:
    """Returns a time shortly before the page is next read, if that can be foreseen."""
    seconds = now.timestamp()
    usual = usual_time(page.times, seconds)
    if usual is None:
        return None
    since_last = (seconds - usual + PREFETCH_LEAD) % DAY
    return datetime.fromtimestamp(seconds + DAY - since_last, UTC)


def _usual_hour(times: list[float], user: User, now: datetime) -> str | None:
    """Returns the time of day at which a page is usually read, on the person's own clock."""
    usual = usual_time(times, max(times))
    if usual is None:
        return None
    midnight = now.timestamp() // DAY * DAY
    return datetime.fromtimestamp(midnight + usual, zone_of(user)).strftime("%H:%M")


def _drop_oldest_pages(session: Session, user: User) -> None:
    surplus = (
        select(ReadPage.id)
        .where(ReadPage.user_id == user.id)
        .order_by(col(ReadPage.last_read_at).desc())
        .offset(MAX_PAGES)
    )
    surplus_ids = session.exec(surplus).all()
    session.exec(delete(ReadPage).where(col(ReadPage.id).in_(surplus_ids)))
