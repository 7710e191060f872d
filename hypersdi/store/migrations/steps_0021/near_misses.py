"""Keeps what digests have said of orders that send too little or too much."""

import sqlalchemy as sa
from alembic import op


def upgrade() -> None:
    op.create_table(
        "near_miss",
        _reference("near_miss", "user_id", "person"),
        _reference("near_miss", "document_id", "document"),
        _reference("near_miss", "digest_id", "digest"),
        sa.Column(
            "order_id",
            sa.Integer(),
            sa.ForeignKey("standing_order.id", name="fk_near_miss_order_id", ondelete="SET NULL"),
        ),
        sa.Column("position", sa.Integer(), nullable=False),
        sa.Column("terms", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("user_id", "document_id", name="pk_near_miss"),
    )
    for column in ("document_id", "digest_id", "order_id"):
        op.create_index(f"ix_near_miss_{column}", "near_miss", [column])
    op.create_table(
        "order_reader",
        _reference("order_reader", "user_id", "person"),
        _reference("order_reader", "order_id", "standing_order"),
        sa.Column("seek_at", sa.DateTime(timezone=True)),
        sa.Column("warned_at", sa.DateTime(timezone=True)),
        sa.PrimaryKeyConstraint("user_id", "order_id", name="pk_order_reader"),
    )
    op.create_index("ix_order_reader_order_id", "order_reader", ["order_id"])


def downgrade() -> None:
    op.drop_table("order_reader")
    op.drop_table("near_miss")


def _reference(table: str, column: str, target: str) -> sa.Column[int]:
    key = sa.ForeignKey(f"{target}.id", name=f"fk_{table}_{column}", ondelete="CASCADE")
    return sa.Column(column, sa.Integer(), key, nullable=False)
