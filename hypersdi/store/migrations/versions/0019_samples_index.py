"""Indexes the samples of orders' subjects, and the orders that are set aside."""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"

_INDEXES = (
    ("order_match", ["order_id", "document_id", "clarity"], "clarity > 0"),
    ("standing_order", ["user_id"], "problem IS NOT NULL"),
)


def upgrade() -> None:
    for table, columns, condition in _INDEXES:
        where = sa.text(condition)
        op.create_index(
            _name(table, columns), table, columns, sqlite_where=where, postgresql_where=where
        )


def downgrade() -> None:
    for table, columns, _ in _INDEXES:
        op.drop_index(_name(table, columns), table)


def _name(table: str, columns: list[str]) -> str:
    return "_".join(["ix", table, *columns])
