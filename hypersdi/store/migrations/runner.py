"""Runs the migrations, in either direction."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy import Engine

# Workers that start together migrate one at a time.
_MIGRATION_LOCK = int.from_bytes(b"HyperSDI")


def upgrade(engine: Engine, revision: str = "head", chosen_language: str | None = None) -> None:
    with _migrating(engine) as config:
        config.attributes["chosen_language"] = chosen_language
        command.upgrade(config, revision)


def downgrade(engine: Engine, revision: str) -> None:
    with _migrating(engine) as config:
        command.downgrade(config, revision)


@contextmanager
def _migrating(engine: Engine) -> Iterator[Config]:
    """One transaction, on a connection that is thrown away afterwards."""
    with engine.connect() as connection:
        connection.detach()
        if connection.dialect.name == "sqlite":
            # SQLite alters a table by copying and dropping it, which would cascade to other tables.
            # It ignores this pragma inside a transaction, so it goes straight to the driver.
            connection.connection.cursor().execute("PRAGMA foreign_keys = OFF")
        config = Config(attributes={"connection": connection})
        folder = str(Path(__file__).parent)
        config.set_main_option("script_location", folder.replace("%", "%%"))
        with connection.begin():
            if connection.dialect.name == "postgresql":
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
            yield config
