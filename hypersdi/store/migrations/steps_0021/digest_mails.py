"""Ties a mail to its digest, which remembers if that mail never arrived."""

import sqlalchemy as sa
from alembic import op


def upgrade() -> None:
    op.add_column("digest", sa.Column("mail_loss", sa.String()))
    op.add_column("outgoing_mail", sa.Column("digest_id", sa.Integer()))
    op.create_index("ix_outgoing_mail_digest_id", "outgoing_mail", ["digest_id"])
    op.execute(
        "UPDATE outgoing_mail SET digest_id = ("
        " SELECT max(digest.id) FROM digest JOIN person ON person.id = digest.user_id"
        " WHERE person.email = outgoing_mail.recipient"
        " AND digest.composed_at = outgoing_mail.created_at"
        ") WHERE is_digest"
    )


def downgrade() -> None:
    op.drop_index("ix_outgoing_mail_digest_id", "outgoing_mail")
    op.drop_column("outgoing_mail", "digest_id")
    op.drop_column("digest", "mail_loss")
