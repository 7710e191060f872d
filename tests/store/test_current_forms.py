"""Migration 0021 leaves nothing of release 0.1.0's feeds, watches and language for other code."""

import gzip
import json
import re
import sqlite3
from contextlib import closing

import pytest

from tests.release.conftest import move_site
from tests.release.recording import PAGES, STORED
from tests.support.site import feed, status

OLD_SITE = json.loads((STORED / "0.1.0-contents.json").read_bytes())["site"]
LONG_AGO = "Mon, 02 Jan 2006 10:00:00 GMT"


@pytest.fixture
def upgrade(home, site):
    """A function that restores the release's backup, after it has run a statement on it."""

    def restore(statement="SELECT 1", *values):
        packed = (STORED / "0.1.0-full.backup.gz").read_bytes()
        backup = home.write("old.backup", gzip.decompress(packed))
        move_site(backup, OLD_SITE, site.url)
        with closing(sqlite3.connect(backup)) as connection, connection:
            connection.execute(statement, values)
        site.pages = dict(PAGES)
        home.set(allow_networks="127.0.0.1", retention_days=0)
        home.run("restore", backup)

    return restore


@pytest.mark.parametrize(
    ("setting", "kept"), [("", "english"), ("auto", "english"), ("dutch", "dutch")]
)
def test_the_documents_keep_the_language_that_they_were_indexed_in(home, upgrade, setting, kept):
    home.set(language=setting)
    upgrade()
    home.set(language="")
    with home.open() as installation:
        assert installation.language == kept


def test_a_feed_neither_repeats_nor_misses_an_item(home, site, upgrade):
    # The release renamed the source of this item, and so no longer has its fingerprint.
    upgrade("UPDATE document SET published = ? WHERE title = 'Solar coins'", "2006-01-02 10:00:00")
    site.pages["/hill.xml"] = PAGES["/hill.xml"].replace(
        "tokens</description>", f"tokens</description><pubDate>{LONG_AGO}</pubDate>"
    )
    before = home.titles()
    shown = re.search("<item>.*</item>", PAGES["/valley.xml"])[0]
    site.pages["/valley.xml"] = feed(("Solar kilns", "Timber dries", LONG_AGO)).replace(
        "</channel>", f"{shown}</channel>"
    )
    home.run("run", "--all")
    assert sorted(home.titles()) == sorted([*before, "Solar kilns"])


# The release read neither menus, banners, footers nor images, and gave each cell a line.
STORED_TEXT = "Fees\n\nAdult\n\n£10\n\nChild\n\n£5\n\nPay at the gate\n\nSaved\n\nUpdated 5 min ago"
FEES = (
    "<nav><a href=/>Fees</a></nav><div class=banner>Closed on Friday</div><h1>Fees</h1>"
    "<table><tr><td><img alt=Icon> Adult<td>£10<td><tr><td>Child<td>£5</table>"
    "<p>Pay at the gate<aside>Child</aside><p hidden>Saved<p>Updated 9 min ago"
    "<footer>Elm Road</footer>"
)


def marked_after(home, site, page):
    """Returns the removed and added words that a new version of the watched page brings."""
    site.pages["/saved"] = page
    before = len(home.contents()["page_change"])
    home.run("run", "--all")
    changes = home.contents()["page_change"][before:]
    pieces = [piece for change in changes for passage in change.passages for piece in passage]
    return [{"added": "+", "removed": "-"}[kind] + text for kind, text in pieces if kind != "same"]


@pytest.mark.parametrize(
    ("was", "now", "marked"),
    [
        ("", "", []),
        ("£5", "£6", ["-£5", "+£6"]),
        ("at the gate", "at the gate or online", ["+or online"]),
        ("<p>Pay at the gate", "", ["-Pay at the gate"]),
    ],
)
def test_a_watch_reports_a_change_to_a_stored_line_alone(home, site, upgrade, was, now, marked):
    upgrade("UPDATE watch SET selector = '', text = ?", STORED_TEXT)
    page = FEES.replace(was, now)
    assert marked_after(home, site, page) == marked
    assert marked_after(home, site, page.replace("Elm", "Oak")) == ["-Elm", "+Oak"]


def test_a_page_that_is_unchanged_is_read_whole_for_the_next_check(home, site, upgrade):
    upgrade()
    assert marked_after(home, site, PAGES["/saved"]) == []
    longer = PAGES["/saved"].replace("</main>", "<p>Bake it hot</p></main>")
    assert marked_after(home, site, longer) == ["+Bake it hot"]


def test_the_cut_end_of_a_long_page_is_no_change(home, site, upgrade):
    lines = [f"Line {number} {'word ' * 200}ends" for number in range(400)]
    upgrade("UPDATE watch SET selector = '', text = ?", "\n\n".join(lines)[:300_000])
    assert marked_after(home, site, "<p>".join(lines)) == []


@pytest.mark.parametrize("text", ["Bread", None])
@pytest.mark.parametrize(("page", "count"), [(status(404), 1), ("<main>Bread</main>", 0)])
def test_a_failure_that_was_only_noted_is_reported(home, site, relay, upgrade, text, page, count):
    upgrade("UPDATE watch SET error = 'the server answered 404', text = ?", text)
    site.pages["/saved"] = page
    for _ in range(2):
        home.run("run", "--all")
        home.run("digest", "--now")
    mails = [mail.get_body(("plain",)).get_content() for mail in relay.messages]
    assert "".join(mails).count("Failing: ") == count
