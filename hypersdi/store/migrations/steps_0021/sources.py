"""Tells the feeds that release 0.1.0 polled last what they have carried.

Their cursors hold only digests of whole items, in a form that is no longer written. Left so, a
feed would count as never read, and a new item with an old date as its archive.

The stored fingerprints recognise an item that comes again. But those of an item without a link
hold its source's name, and that release let the name change. So the cursor lists such items.
"""

from collections.abc import Sequence
from datetime import UTC
from hashlib import blake2b
from typing import Any

import sqlalchemy as sa
from alembic import op

_SOURCE = sa.table(
    "source",
    sa.column("id", sa.Integer()),
    sa.column("kind", sa.String()),
    sa.column("cursor", sa.JSON()),
)
_WITHOUT_LINK = sa.text(
    "SELECT title, text, published FROM document JOIN sighting ON document_id = document.id"
    " WHERE source_id = :source_id AND sighting.url IS NULL"
).columns(published=sa.DateTime(timezone=True))


def upgrade() -> None:
    for source_id, cursor in _feed_cursors():
        if "entries" in cursor and "showing" not in cursor:
            documents = op.get_bind().execute(_WITHOUT_LINK, {"source_id": source_id})
            _store(source_id, cursor | {"carried": sorted(map(_wording, documents))})


def downgrade() -> None:
    for source_id, cursor in _feed_cursors():
        if "carried" in cursor:
            del cursor["carried"]
            _store(source_id, cursor)


def _feed_cursors() -> Sequence[Any]:
    feeds = sa.select(_SOURCE.c.id, _SOURCE.c.cursor).where(_SOURCE.c.kind == "feed")
    return op.get_bind().execute(feeds).all()


def _wording(document: Any) -> str:
    date = document.published
    if date:
        date = date.astimezone(UTC) if date.tzinfo else date.replace(tzinfo=UTC)
    words = f"{document.title}\0{document.text}\0{date}"
    return blake2b(words.encode(errors="replace"), digest_size=8).hexdigest()


def _store(source_id: int, cursor: dict[str, Any]) -> None:
    op.get_bind().execute(_SOURCE.update().where(_SOURCE.c.id == source_id).values(cursor=cursor))
