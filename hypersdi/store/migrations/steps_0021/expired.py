"""Keeps enough of a dropped document to find it, and to say who had rejected it."""

import sqlalchemy as sa
from alembic import op


def upgrade() -> None:
    op.create_table(
        "expired_name",
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        _reference("expired_name", "receipt_id", "receipt"),
        sa.PrimaryKeyConstraint("digest", "receipt_id", name="pk_expired_name"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_expired_name_receipt_id", "expired_name", ["receipt_id"])
    op.create_table(
        "expired_rejection",
        _reference("expired_rejection", "receipt_id", "receipt"),
        _reference("expired_rejection", "user_id", "person"),
        sa.PrimaryKeyConstraint("receipt_id", "user_id", name="pk_expired_rejection"),
    )
    op.create_index("ix_expired_rejection_user_id", "expired_rejection", ["user_id"])


def downgrade() -> None:
    op.drop_table("expired_rejection")
    op.drop_table("expired_name")


def _reference(table: str, column: str, target: str) -> sa.Column[int]:
    key = sa.ForeignKey(f"{target}.id", name=f"fk_{table}_{column}", ondelete="CASCADE")
    return sa.Column(column, sa.Integer(), key, nullable=False)
