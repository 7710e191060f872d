import gzip
import json
import sqlite3
from contextlib import closing

import pytest

from tests.release import recording


def move_site(backup, old, new):
    """Points the addresses in a backup at this test's site, so that no other port is called."""
    tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND sql NOT LIKE '%VIRTUAL%'"
    with closing(sqlite3.connect(backup)) as connection, connection:
        for (table,) in connection.execute(tables).fetchall():
            columns = connection.execute("SELECT name FROM pragma_table_info(?)", [table])
            for (column,) in columns.fetchall():
                connection.execute(
                    f'UPDATE "{table}" SET "{column}" = replace("{column}", :old, :new) '
                    f'WHERE typeof("{column}") = :text AND instr("{column}", :old)',
                    {"old": old, "new": new, "text": "text"},
                )


@pytest.fixture
def restore(home, site):
    """A function that restores a release's backup, and returns what was recorded of it."""

    def restore_backup(release):
        text = (recording.STORED / f"{release}-contents.json").read_text(encoding="utf-8")
        old_site = json.loads(text)["site"]
        contents = json.loads(text.replace(old_site, site.url))
        packed = recording.STORED / f"{release}-full.backup.gz"
        backup = home.write("old.backup", gzip.decompress(packed.read_bytes()))
        move_site(backup, old_site, site.url)
        site.pages = dict(recording.PAGES)
        site.fallback = recording.search
        home.set(allow_networks="127.0.0.1", retention_days=0)
        if "secret.key" in contents:
            home.write("home/secret.key", contents["secret.key"]).chmod(0o600)
        home.run("restore", backup)
        return contents

    return restore_backup


@pytest.fixture(params=recording.FORMATS)
def release(request):
    return request.param


@pytest.fixture(params=["sqlite", "postgresql"])
def old(request, home, postgres, restore, release):
    """Each release's home on each database. Ask for it before `web`, which reads its secret."""
    if request.param == "postgresql":
        home.set(database_url=postgres.new_database())
    return restore(release)
