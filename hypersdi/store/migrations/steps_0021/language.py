"""Records the language of an index that release 0.1.0 wrote.

That release stored none. It used the setting, which was English by default and never `auto`.
"""

import sqlalchemy as sa
from alembic import context, op

_VARIABLE = sa.table("variable", sa.column("name", sa.String()), sa.column("value", sa.String()))


def upgrade() -> None:
    connection = op.get_bind()
    is_stored = connection.scalar(sa.select(_VARIABLE).where(_VARIABLE.c.name == "language"))
    # Word counts outlast the documents that were counted.
    is_indexed = connection.scalar(
        sa.text("SELECT EXISTS (SELECT 1 FROM document) OR EXISTS (SELECT 1 FROM term_count)")
    )
    if is_indexed and not is_stored:
        chosen = context.config.attributes["chosen_language"]
        language = "english" if chosen in (None, "auto") else chosen
        connection.execute(_VARIABLE.insert().values(name="language", value=language))


def downgrade() -> None:
    """Release 0.2.0 reads the same variable, and release 0.1.0 ignores it."""
