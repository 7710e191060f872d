"""On SQLite, replaces the search index's copy of every document's words by a compressed one."""

import zlib

from alembic import op

revision = "0020"
down_revision = "0019"

_AS_DECLARED = "title, text, author, title_words, text_words, author_words, labels, labels_words"
_COLUMNS = "title, text, author, labels, title_words, text_words, author_words, labels_words"
_UNPACKED = ", ".join(f"packed_column(old.packed, {number})" for number in range(8))


def upgrade() -> None:
    if op.get_bind().dialect.name != "sqlite":
        return
    op.get_bind().connection.dbapi_connection.create_function("pack", -1, _pack)  # type: ignore[union-attr]
    op.execute(
        "CREATE TABLE search_index_entry (document_id INTEGER PRIMARY KEY, packed BLOB NOT NULL)"
    )
    op.execute(f"INSERT INTO search_index_entry SELECT rowid, pack({_COLUMNS}) FROM search_index")
    _rebuild_index(", content = ''")
    # Unlike a foreign key, it also holds in a program that has not switched those on.
    op.execute(
        "CREATE TRIGGER unindex AFTER DELETE ON document"
        " BEGIN DELETE FROM search_index_entry WHERE document_id = old.id; END"
    )
    op.execute(
        "CREATE TRIGGER unindex_words AFTER DELETE ON search_index_entry BEGIN"
        f" INSERT INTO search_index (search_index, rowid, {_COLUMNS})"
        f" VALUES ('delete', old.document_id, {_UNPACKED}); END"
    )


def downgrade() -> None:
    if op.get_bind().dialect.name != "sqlite":
        return
    _rebuild_index("")
    op.execute("DROP TABLE search_index_entry")
    op.execute(
        "CREATE TRIGGER unindex AFTER DELETE ON document"
        " BEGIN DELETE FROM search_index WHERE rowid = old.id; END"
    )


def _pack(*columns: str | None) -> bytes:
    return zlib.compress("\n".join(column or "" for column in columns).encode(), wbits=-12)


def _rebuild_index(options: str) -> None:
    op.execute("DROP TRIGGER unindex")
    op.execute("DROP TABLE search_index")
    op.execute(
        f"CREATE VIRTUAL TABLE search_index USING fts5({_AS_DECLARED}{options},"
        """ tokenize = "ascii tokenchars '+#&.,'''")"""
    )
    op.execute(
        "INSERT INTO search_index (search_index, rank) VALUES ('rank', 'bm25(3, 1, 1, 3, 1, 1)')"
    )
    op.execute(
        f"INSERT INTO search_index (rowid, {_COLUMNS})"
        f" SELECT document_id, {_UNPACKED} FROM search_index_entry AS old"
    )
