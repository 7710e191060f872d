"""After a feed's first poll all is news. What looks like an archive is only marked."""

from dataclasses import replace
from datetime import UTC, datetime

import pytest
from sqlmodel import select

from hypersdi.document import Document
from hypersdi.sources.adapters.newcomers import Showing, manners_of
from hypersdi.store.tables.documents import Sighting, StoredDocument
from hypersdi.store.tables.sources import Manner
from hypersdi.store.transactions import read_transaction
from tests.support.home import READER
from tests.support.site import feed

NOW = datetime(2026, 12, 20, tzinfo=UTC)


def papers(name, count, *day):
    published = datetime(*day, tzinfo=UTC) if day else None
    return [
        Document(id=f"{name}{number}", title=f"{name} {number}", text="", published=published)
        for number in range(count)
    ]


def manners(before, after):
    fresh = [document for document in after if document not in before]
    return manners_of(fresh, after, Showing.of(before), NOW)


def in_bursts(home):
    titles = select(StoredDocument.title).join(Sighting).where(Sighting.is_burst)
    with home.open() as installation, read_transaction(installation) as session:
        return session.exec(titles).all()


@pytest.mark.parametrize("day", [(2026, 11, 1), (2026, 10, 20), ()])
def test_a_whole_new_issue_is_no_burst(day):
    before = papers("last", 5, 2026, 10, 5)
    assert manners(before, papers("next", 40, *day) + before) == {}
    assert manners([], papers("first", 40, *day)) == {}


def test_nor_is_an_issue_from_a_backlog():
    assert manners(papers("last", 15, 2025, 10, 5), papers("next", 20, 2025, 6, 1)) == {}


@pytest.mark.parametrize("day", [(2019, 1, 1), (2026, 6, 7), ()])
def test_an_archive_is_one_but_not_what_comes_with_it(day):
    before, old = papers("last", 5, 2026, 10, 5), papers("old", 40, *day)
    after = papers("next", 1, 2026, 12, 1) + before + old
    assert manners(before, after) == dict.fromkeys(old, Manner.BURST)


def test_so_is_a_change_to_every_old_item():
    before = papers("last", 12, 2026, 10, 5)
    after = [replace(paper, text="Brought to you by Acme") for paper in before]
    assert manners(before, after) == dict.fromkeys(after, Manner.BURST)


def test_a_latecomer_and_an_archive_are_both_delivered(home, site):
    items = [("Lichen on walls", "", "2019")]
    site.pages["/feed.xml"] = feed(*items)
    home.run("subscribe", READER, "lichen")
    home.run("source", "add", f"{site.url}/feed.xml", "--kind", "feed")
    home.run("run")
    items += [("Lichen and air", "", "2020")]
    site.pages["/feed.xml"] = feed(*items)
    home.run("run", "--all")
    assert (home.titles(), in_bursts(home)) == (["Lichen and air"], [])

    site.pages["/feed.xml"] = feed(*items, *((f"Lichen {number}", "") for number in range(12)))
    assert "12 new documents, 12 matches" in home.run("run", "--all")
    assert len(in_bursts(home)) == 12
