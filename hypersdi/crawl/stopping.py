"""Stops and resumes crawls. Their runners notice a stop when they next store a page."""

from sqlmodel import Session

from hypersdi.crawl.crawls import STOPPED, find_crawl, is_stopped
from hypersdi.errors import InputError
from hypersdi.store.installation import Installation
from hypersdi.store.tables.sources import Crawl, Source
from hypersdi.store.transactions import write_transaction


def stop_crawl(installation: Installation, crawl_id: int) -> str:
    """Stops a crawl, keeps what it has found, and says how it can be resumed.

    A source's crawl would be taken up again at once, so the source is paused.
    """
    with write_transaction(installation) as session:
        crawl = _unfinished(session, crawl_id)
        if crawl.source_id:
            source = session.get_one(Source, crawl.source_id)
            source.paused = True
            return f"Stopped, and paused the source {source.name}. Resume it to go on."
        crawl.queued = False
        crawl.error = STOPPED
    return "Stopped. What it has found stays."


def resume_crawl(installation: Installation, crawl_id: int) -> str:
    """Lets a crawl that was stopped or has failed go on where it was, and says so."""
    with write_transaction(installation) as session:
        crawl = _unfinished(session, crawl_id)
        if not (crawl.error or is_stopped(session, crawl)):
            raise InputError("that crawl is not stopped")
        if crawl.source_id:
            source = session.get_one(Source, crawl.source_id)
            source.paused = False
            return f"Resumed the source {source.name}. Its crawl goes on where it stopped."
        crawl.queued = True
        crawl.error = None
    return "Resumed. It goes on where it stopped."


def _unfinished(session: Session, crawl_id: int) -> Crawl:
    crawl = find_crawl(session, crawl_id)
    if crawl.finished_at:
        raise InputError("that crawl has finished already")
    return crawl
