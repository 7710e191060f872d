"""An edit of a source does what was meant, at once."""

from datetime import datetime, timedelta

import pytest

from tests.support.site import feed
from tests.support.web import ADMIN, alert


@pytest.fixture
def address(home, site):
    site.pages["/feed.xml"] = site.pages["/new.xml"] = feed(("Solar roofs", "Panels spread"))
    home.run("source", "add", f"{site.url}/feed.xml")
    return f"{site.url}/new.xml"


@pytest.fixture(params=["command", "page", "api"])
def edit(request, home, web):
    def change(name, value):
        if request.param == "command":
            home.run("source", "edit", 1, f"--{name.replace('_', '-')}", value)
        elif request.param == "page":
            assert not alert(web.visitor(ADMIN).press("/admin/sources/1", "Save", **{name: value}))
        else:
            web.program(ADMIN).patch("/sources/1", json={name: value}).raise_for_status()

    return change


def shown(home):
    (source,) = home.json("source", "list")
    return source


def test_a_source_that_was_gone_is_read_at_its_new_address(home, site, address, edit):
    site.pages["/feed.xml"] = lambda request: request.answer(410)
    home.poll()
    edit("address", f"{site.url}/feed.xml")
    assert shown(home)["health"] == "paused"
    edit("address", address)
    assert (shown(home)["health"], home.json("notices", "list")) == ("waiting", [])
    home.poll()
    assert home.stored() == ["Solar roofs"]


def test_a_source_that_somebody_paused_stays_so_at_a_new_address(home, address):
    home.run("source", "edit", 1, "--pause")
    home.run("source", "edit", 1, "--address", address)
    assert shown(home)["health"] == "paused"


@pytest.mark.parametrize("kind", ["site", "list"])
def test_a_new_kind_drops_the_ticked_options_of_the_old(home, web, address, kind):
    home.run("source", "edit", 1, "--full-text")
    assert not alert(web.visitor(ADMIN).press("/admin/sources/1", "Save", kind=kind))
    assert (shown(home)["kind"], shown(home)["full_text"]) == (kind, False)


def test_a_new_interval_counts_from_the_last_poll(home, address, edit):
    def wait():
        planned, read = (
            datetime.fromisoformat(shown(home)[key]) for key in ("next_poll_at", "read_at")
        )
        return (planned - read) / timedelta(minutes=1)

    home.run("source", "edit", 1, "--poll-minutes", 10_000)
    home.poll()
    edit("poll_minutes", "5")
    assert wait() == 5
    edit("poll_minutes", "2000")
    assert wait() == 2000
    edit("poll_minutes", "0")
    assert wait() <= 360


def test_a_broken_mapping_is_refused_whatever_the_interval(home, address):
    home.run("source", "edit", 1, "--kind", "database", "--poll-minutes", 60)
    home.mistake("source", "edit", 1, "--mapping", home.write("broken.toml", "items = ["))
    assert shown(home)["mapping"] == ""
