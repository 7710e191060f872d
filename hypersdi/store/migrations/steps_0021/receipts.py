"""Keeps what became of each item that a source carried, and which documents are alike."""

import sqlalchemy as sa
from alembic import op

# The first source of a document brought it. What the others carried is no longer known.
_FROM_SIGHTINGS = """
INSERT INTO receipt (source_id, document_id, received_at, fate, reason, guid, item_key, title, url)
SELECT source_id, document_id, seen_at,
    CASE
        WHEN EXISTS (
            SELECT 1 FROM sighting AS earlier
            WHERE earlier.document_id = sighting.document_id AND earlier.id < sighting.id
        ) THEN 'merged'
        WHEN is_news THEN 'new'
        ELSE 'archive'
    END,
    '', '', '', document.title, sighting.url
FROM sighting JOIN document ON document.id = sighting.document_id
ORDER BY sighting.id
"""


def upgrade() -> None:
    op.create_table(
        "receipt",
        sa.Column("id", sa.Integer(), nullable=False),
        _reference("receipt", "source_id", "source", None),
        _reference("receipt", "document_id", "document", "SET NULL"),
        sa.Column("received_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("fate", sa.String(), nullable=False),
        sa.Column("reason", sa.String(), nullable=False),
        sa.Column("guid", sa.String(), nullable=False),
        sa.Column("item_key", sa.String(), nullable=False),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("url", sa.String()),
        sa.Column("record", sa.LargeBinary()),
        sa.Column("replaced", sa.LargeBinary()),
        sa.PrimaryKeyConstraint("id", name="pk_receipt"),
        sqlite_autoincrement=True,
    )
    op.execute(_FROM_SIGHTINGS)
    for column in ("source_id", "document_id"):
        op.create_index(f"ix_receipt_{column}", "receipt", [column])
    op.create_table(
        "likeness",
        _reference("likeness", "document_id", "document", "CASCADE"),
        _reference("likeness", "earlier_id", "document", "CASCADE"),
        sa.Column("is_revision", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("document_id", name="pk_likeness"),
    )
    op.create_index("ix_likeness_earlier_id", "likeness", ["earlier_id"])
    op.create_table(
        "listed",
        _reference("listed", "source_id", "source", "CASCADE"),
        sa.Column("item_keys", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("source_id", name="pk_listed"),
    )
    op.add_column(
        "sighting", sa.Column("is_burst", sa.Boolean(), nullable=False, server_default=sa.false())
    )
    for column in ("item_key", "manner"):
        op.add_column("arrival", sa.Column(column, sa.String(), nullable=False, server_default=""))


def downgrade() -> None:
    op.drop_column("arrival", "manner")
    op.drop_column("arrival", "item_key")
    op.drop_column("sighting", "is_burst")
    for table in ("listed", "likeness", "receipt"):
        op.drop_table(table)


def _reference(table: str, column: str, target: str, ondelete: str | None) -> sa.Column[int]:
    key = sa.ForeignKey(f"{target}.id", name=f"fk_{table}_{column}", ondelete=ondelete)
    return sa.Column(column, sa.Integer(), key, nullable=ondelete == "SET NULL")
