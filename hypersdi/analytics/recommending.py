"""Answers what to recommend next, from a site's stored events."""

import threading
from collections import defaultdict
from collections.abc import Callable
from datetime import datetime, timedelta
from urllib.parse import quote

from sqlmodel import Session, col, select

from hypersdi.analytics.collecting.interaction import page_path
from hypersdi.analytics.collecting.tokens import TOKEN
from hypersdi.analytics.next_pages import NextPages
from hypersdi.analytics.sites import OWN
from hypersdi.analytics.visitors import Interests, interests_of
from hypersdi.errors import InputError, NotFoundError
from hypersdi.store.installation import Installation
from hypersdi.store.tables.analytics import Event, EventKind, MonitoredSite, Page, VisitorSession
from hypersdi.store.transactions import read_transaction

MOST_RECOMMENDED = 20

_LEARNED_VIEWS = 100_000
_FRESH_FOR = timedelta(minutes=5)


class Recommender:
    def __init__(self, installation: Installation, clock: Callable[[], datetime]) -> None:
        self._installation = installation
        self._clock = clock
        self._models: dict[int, tuple[datetime, NextPages]] = {}
        self._learning = threading.Lock()

    def recommend(
        self, site: MonitoredSite, page: str, visitor_id: int | None, limit: int
    ) -> list[str]:
        """Returns the pages to recommend after `page`, as paths that can be used as links."""
        if site.name == OWN:
            raise NotFoundError(
                "HyperSDI recommends documents in its digests, and not its own pages"
            )
        if not page.startswith("/"):
            raise InputError("name the page by its path, such as /teas/assam")
        if not 1 <= limit <= MOST_RECOMMENDED:
            raise InputError(f"the limit is a number from 1 to {MOST_RECOMMENDED}")
        with read_transaction(self._installation) as session:
            interests = Interests() if visitor_id is None else interests_of(session, visitor_id)
            model = self._model(session, site)
        pages = model.recommend([*interests.trail, page_path(page)], interests.pages, limit)
        # A browser would take a path that starts with two slashes for another host.
        return [quote("/" + path.lstrip("/"), safe="/:@!$&'()*+,=") for path in pages]

    def _model(self, session: Session, site: MonitoredSite) -> NextPages:
        """Returns the site's model. While one request relearns it, the others use the old one."""
        must_wait = site.id not in self._models
        if self._is_stale(site.id) and self._learning.acquire(blocking=must_wait):
            try:
                if self._is_stale(site.id):
                    self._models[site.id] = self._clock(), NextPages(_trails(session, site))
            finally:
                self._learning.release()
        return self._models[site.id][1]

    def _is_stale(self, site_id: int) -> bool:
        if site_id not in self._models:
            return True
        learned_at, _ = self._models[site_id]
        return self._clock() - learned_at > _FRESH_FOR


def _trails(session: Session, site: MonitoredSite) -> list[tuple[int, list[str]]]:
    views = (
        select(VisitorSession.visitor_id, VisitorSession.id, Page.path)
        .join_from(Event, VisitorSession)
        .join(Page, col(Page.id) == Event.page_id)
        .where(Event.site_id == site.id, Event.kind == EventKind.VIEW)
        .order_by(col(Event.occurred_at).desc())
        .limit(_LEARNED_VIEWS)
    )
    trails = defaultdict(list)
    for visitor_id, session_id, path in session.exec(views):
        # A folded path stands for many pages, and is the address of none.
        if TOKEN not in path:
            trails[visitor_id, session_id].append(path)
    return [(visitor_id, pages[::-1]) for (visitor_id, _), pages in trails.items()]
