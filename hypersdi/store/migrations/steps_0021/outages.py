"""Lets a source remember when it could not be read."""

import sqlalchemy as sa
from alembic import op


def upgrade() -> None:
    op.add_column("source", sa.Column("outages", sa.JSON(), nullable=False, server_default="[]"))


def downgrade() -> None:
    op.drop_column("source", "outages")
