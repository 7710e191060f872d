"""SQLite's search index keeps no plain copy of the words, and must still forget them exactly."""

import gzip
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from hypersdi import Document
from hypersdi.store import database
from hypersdi.store.migrations.runner import downgrade, upgrade
from hypersdi.store.search_index import index_entry, write_index
from hypersdi.store.transactions import write_transaction
from hypersdi.text.words import Words

RELEASES = sorted(Path(__file__).with_name("releases").glob("*.sqlite.gz"))


def indexed(engine):
    with engine.begin() as connection:
        connection.exec_driver_sql(
            "CREATE VIRTUAL TABLE IF NOT EXISTS temp.words"
            " USING fts5vocab(main, search_index, instance)"
        )
        return connection.exec_driver_sql("SELECT doc, col, offset, term FROM words").all()


def execute(engine, statement):
    with engine.begin() as connection:
        connection.exec_driver_sql(statement)


def test_a_revised_or_dropped_document_leaves_no_word_behind(home):
    home.set(database_url="")
    home.ingest(("Tide tables", "Waters are rising"))
    with home.open() as installation:
        first = indexed(installation.engine)
    home.ingest(("Große Schiffe", "Die Werften bauen in diesem Jahr keine 图书 und Fähren mehr"))
    revised = Document(id="", title="Barges", text="Lifting mud", author="Kim", subjects=("Ports",))
    with home.open() as installation:
        with write_transaction(installation) as session:
            write_index(session, {2: index_entry(Words(revised, installation.tokenizer), "sqlite")})
        terms = {term for document, *_, term in indexed(installation.engine) if document == 2}
        assert {"lift", "lifting", "kim", "ports"} <= terms
        assert terms.isdisjoint({"schiffe", "werften", "图"})
        execute(installation.engine, "DELETE FROM document WHERE id = 2")
        assert indexed(installation.engine) == first


def test_another_program_cannot_delete_a_document_and_leave_its_words(home):
    home.set(database_url="")
    home.ingest(("Tide tables", "Waters are rising"))
    with (
        closing(sqlite3.connect(home.path / "home" / "hypersdi.sqlite")) as connection,
        pytest.raises(sqlite3.OperationalError, match="no such function"),
    ):
        connection.execute("DELETE FROM document")


@pytest.mark.parametrize("dump", RELEASES, ids=lambda path: path.name)
def test_a_released_index_is_packed_whole_and_can_be_emptied(home, dump):
    file = home.write("old.sqlite", gzip.decompress(dump.read_bytes()))
    engine = database.connect(f"sqlite:///{file}")
    upgrade(engine, "0019")
    before = indexed(engine)
    assert before
    upgrade(engine)
    assert indexed(engine) == before
    downgrade(engine, "0019")
    assert indexed(engine) == before
    upgrade(engine)
    execute(engine, "DELETE FROM document")
    assert indexed(engine) == []
    engine.dispose()
