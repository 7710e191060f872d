"""What all tables have in common."""

from collections.abc import Callable
from typing import Any

from pydantic_core import to_json
from sqlalchemy import JSON, Dialect, Index, TypeDecorator, text
from sqlmodel import Field, SQLModel

SQLModel.metadata.naming_convention = {
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "pk": "pk_%(table_name)s",
}

# Ids are signed into mailed links, so that of a deleted row must never be given out again.
FRESH_IDS = {"sqlite_autoincrement": True}
KEY_ONLY = {"sqlite_with_rowid": False}


def partial_index(condition: str, *columns: str) -> Index:
    """Indexes only the rows that meet a condition, so that the others cost nothing to add."""
    return Index(None, *columns, sqlite_where=text(condition), postgresql_where=text(condition))


def sparse_index(column: str) -> Index:
    return partial_index(f"{column} IS NOT NULL", column)


class Weights(TypeDecorator[dict[str, float]]):
    """JSON for a table with very many rows. The standard library is slow to write numbers."""

    impl = JSON
    cache_ok = True

    def bind_processor(self, dialect: Dialect) -> Callable[[Any], str]:
        return lambda weights: to_json(weights).decode()


class Numbered(SQLModel):
    id: int = Field(default=None, primary_key=True)
