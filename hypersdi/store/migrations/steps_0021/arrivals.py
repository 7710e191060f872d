"""Counts the tries at an arrival, and queues the crawls that only a job queue knew of."""

import sqlalchemy as sa
from alembic import op


def upgrade() -> None:
    op.create_table(
        "open_try",
        sa.Column("arrival_id", sa.Integer(), nullable=False),
        sa.Column("count", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["arrival_id"],
            ["arrival.id"],
            name="fk_open_try_arrival_id",
            ondelete="CASCADE",
        ),
        sa.PrimaryKeyConstraint("arrival_id", name="pk_open_try"),
    )
    # Format 0001 cleared the flag when it handed a crawl to its job queue.
    op.execute(
        "UPDATE crawl SET queued = TRUE"
        " WHERE source_id IS NULL AND finished_at IS NULL AND error IS NULL"
    )


def downgrade() -> None:
    op.drop_table("open_try")
