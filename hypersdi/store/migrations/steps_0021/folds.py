"""Keeps which documents a digest folded together, and which were rated together."""

import sqlalchemy as sa
from alembic import op

_COLUMNS = ("folded_under", "rated_with")


def upgrade() -> None:
    for name in _COLUMNS:
        op.add_column("inbox_row", sa.Column(name, sa.Integer()))


def downgrade() -> None:
    for name in _COLUMNS:
        op.drop_column("inbox_row", name)
