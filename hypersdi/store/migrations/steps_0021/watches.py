"""Prepares the watches that release 0.1.0 checked last.

It stored a page without its banners and footers, and with a line for each cell of a table. No
snapshot can be made of that without the page. So the text is marked as partial, and its page is
read afresh at the next check, changed or not.

That release also noted a failure without reporting it.
"""

from datetime import UTC, datetime

import sqlalchemy as sa
from alembic import op

_WATCH = sa.table(
    "watch",
    sa.column("id", sa.Integer()),
    sa.column("text", sa.String()),
    sa.column("error", sa.String()),
    sa.column("validators", sa.JSON()),
    sa.column("is_text_partial", sa.Boolean()),
)
_CHANGE = sa.table(
    "page_change",
    sa.column("watch_id", sa.Integer()),
    sa.column("noticed_at", sa.DateTime(timezone=True)),
    sa.column("is_mailed", sa.Boolean()),
    sa.column("passages", sa.JSON()),
    sa.column("is_failure", sa.Boolean()),
)


def upgrade() -> None:
    op.alter_column("watch", "is_text_flat", new_column_name="is_text_partial")
    partial = _WATCH.update().where(_WATCH.c.is_text_partial)
    op.get_bind().execute(partial.values(validators={}))
    _report_failures()


def downgrade() -> None:
    op.alter_column("watch", "is_text_partial", new_column_name="is_text_flat")


def _report_failures() -> None:
    connection = op.get_bind()
    unreported = sa.select(_WATCH.c.id, _WATCH.c.error).where(
        _WATCH.c.error.is_not(None),
        _WATCH.c.is_text_partial | _WATCH.c.text.is_(None),
        _WATCH.c.id.not_in(sa.select(_CHANGE.c.watch_id).where(_CHANGE.c.is_failure)),
    )
    for watch_id, error in connection.execute(unreported).all():
        report = _CHANGE.insert().values(
            watch_id=watch_id,
            noticed_at=datetime.now(UTC),
            is_mailed=False,
            passages=[[["same", f"It cannot be watched just now: {error}"]]],
            is_failure=True,
        )
        connection.execute(report)
