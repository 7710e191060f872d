"""Silences a line of a watched page that keeps changing, and undoes that."""

from sqlmodel import Session, col, select

from hypersdi.discovery.monitor import latest_changes, list_watches
from hypersdi.errors import InputError, NotFoundError
from hypersdi.formats.changes.patterns import LinePattern
from hypersdi.store.installation import Installation
from hypersdi.store.tables.reading import PageChange, Watch
from hypersdi.store.transactions import read_transaction, write_transaction

MAX_SILENCED = 100
_LISTED_CHANGES = 20


def list_lines(installation: Installation, user_id: int) -> list[dict[str, object]]:
    """Lists a person's silenced lines, and then those of their latest changes, each once."""
    groups = [(watch, watch.silenced) for watch in list_watches(installation, user_id)]
    changes = latest_changes(installation, user_id, _LISTED_CHANGES)
    groups += [(watch, change.patterns) for watch, change in changes]
    rows: dict[tuple[int, str], dict[str, object]] = {}
    for watch, patterns in groups:
        for pattern in filter(None, patterns):
            row = {
                "watch": watch.id,
                "line": pattern["id"],
                "silenced": pattern in watch.silenced,
                "text": pattern["text"],
            }
            rows.setdefault((watch.id, pattern["id"]), row)
    return list(rows.values())


def watched_line(
    installation: Installation, watch_id: int, line_id: str, user_id: int
) -> tuple[Watch, LinePattern]:
    """Finds a line that is silenced or has changed. The watch must be the user's."""
    with read_transaction(installation) as session:
        watch = session.get(Watch, watch_id)
        if not watch or watch.user_id != user_id:
            raise NotFoundError("there is no such watch")
        changes = select(PageChange.patterns).where(PageChange.watch_id == watch_id)
        for patterns in (watch.silenced, *session.exec(changes)):
            for pattern in patterns:
                if pattern and pattern["id"] == line_id:
                    return watch, pattern
    raise NotFoundError("there is no such line among this page's recent changes")


def set_silenced(
    installation: Installation,
    watch_id: int,
    line_id: str,
    user_id: int,
    *,
    is_silenced: bool,
) -> LinePattern:
    """Stops or resumes reporting a line's changes. Asking twice does no harm."""
    _, line = watched_line(installation, watch_id, line_id, user_id)
    with write_transaction(installation) as session:
        watch = session.get(Watch, watch_id, with_for_update=True)
        if not watch:
            raise NotFoundError("there is no such watch")
        others = [pattern for pattern in watch.silenced if pattern["id"] != line_id]
        if is_silenced and len(others) >= MAX_SILENCED:
            raise InputError(f"a watch may have {MAX_SILENCED} silenced lines")
        watch.silenced = [*others, line] if is_silenced else others
        _withhold_silenced(session, watch)
    return line


def _withhold_silenced(session: Session, watch: Watch) -> None:
    """Keeps waiting changes out of the digest if they are all in silenced lines."""
    silenced_ids = {pattern["id"] for pattern in watch.silenced}
    waiting = select(PageChange).where(PageChange.watch_id == watch.id, ~col(PageChange.is_mailed))
    for change in session.exec(waiting).all():
        if all(change.line_id(number) in silenced_ids for number in range(len(change.passages))):
            change.is_mailed = True
