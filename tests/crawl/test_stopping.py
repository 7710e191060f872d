import asyncio

import pytest

from hypersdi.crawl.stopping import stop_crawl
from hypersdi.sources.change import SourceChange
from hypersdi.sources.due import due_crawls
from hypersdi.sources.management import edit_source
from hypersdi.sources.polling import Poller
from hypersdi.store.transactions import read_transaction
from tests.support.home import READER
from tests.support.site import page
from tests.support.web import ADMIN

MATCH = "Geothermal boreholes will warm the school, and geothermal loops the flats."


@pytest.fixture
def corridor(site):
    site.pages["/"] = page("Door", links={"/hall": "On"})
    site.pages["/hall"] = page("Hall", links={"/cellar": "On"})
    site.pages["/cellar"] = page("Deep find", MATCH)
    return site


def interrupt_in_hall(site, action):
    hall = site.pages["/hall"]

    def serve(request):
        site.pages["/hall"] = hall
        action()
        request.serve(hall.encode())

    site.pages["/hall"] = serve


def run_queued(web, home):
    """Runs crawl 1 as the server would, and returns the crawls that are still due."""
    asyncio.run(Poller(web.installation, home.clock).crawl(1))
    with read_transaction(web.installation) as session:
        return list(due_crawls(session, saves=False))


def start(admin, site):
    return admin.press("/admin/crawls", "Start crawl", address=site.url, goal="geothermal")


def test_a_running_crawl_is_stopped_on_its_page_and_can_be_resumed(home, web, corridor):
    admin = web.visitor(ADMIN)
    started = start(admin, corridor)
    interrupt_in_hall(corridor, lambda: admin.press(started, "Stop"))
    assert run_queued(web, home) == []
    assert "/cellar" not in corridor.requested
    assert "Stopped." in admin.text("/admin/crawls/1")
    assert "stopped" in admin.text("/admin/crawls")

    admin.press("/admin/crawls/1", "Resume")
    run_queued(web, home)
    assert "Deep find" in admin.text("/admin/crawls/1")
    assert corridor.requested.count("/") == 1
    assert "has finished" in home.mistake("crawls", "resume", 1)


def test_a_crawl_that_failed_can_be_resumed(home, web, corridor):
    admin = web.visitor(ADMIN)
    corridor.pages["/robots.txt"] = lambda request: request.answer(503)
    start(admin, corridor)
    assert run_queued(web, home) == []
    del corridor.pages["/robots.txt"]
    admin.press("/admin/crawls/1", "Resume")
    assert "is not stopped" in home.mistake("crawls", "resume", 1)
    run_queued(web, home)
    assert "Deep find" in admin.text("/admin/crawls/1")


def test_a_queued_crawl_that_has_ended_is_no_longer_due(home, web, corridor):
    start(web.visitor(ADMIN), corridor)
    assert run_queued(web, home) == []
    assert "has finished" in home.mistake("crawls", "stop", 1)


def test_the_command_stops_a_crawl_before_it_begins(home, web, corridor):
    start(web.visitor(ADMIN), corridor)
    assert "Stopped" in home.run("crawls", "stop", 1)
    assert run_queued(web, home) == []
    assert corridor.requested == []
    assert home.json("crawls", "list")[0]["stopped"]


def test_the_crawl_command_says_that_it_was_stopped(home, corridor):
    with home.open() as installation:
        interrupt_in_hall(corridor, lambda: stop_crawl(installation, 1))
        assert "stopped" in home.mistake("crawl", corridor.url, "--goal", "geothermal")


@pytest.mark.parametrize("way", ["pause", "stop"])
def test_a_sources_crawl_stops_until_the_source_is_resumed(home, corridor, way):
    home.run("subscribe", READER, "geothermal")
    home.run("source", "add", corridor.url, "--kind", "site")
    with home.open() as installation:
        actions = {
            "pause": lambda: edit_source(installation, 1, SourceChange(paused=True), home.clock()),
            "stop": lambda: stop_crawl(installation, 1),
        }
        interrupt_in_hall(corridor, actions[way])
        home.poll()
    (source,) = home.json("source", "list")
    assert (source["health"], source["read_at"], source["last_error"]) == ("paused", None, None)
    assert "/cellar" not in corridor.requested

    home.run(*{"pause": ("source", "edit", 1, "--resume"), "stop": ("crawls", "resume", 1)}[way])
    home.poll()
    assert home.titles() == ["Deep find"]


def test_results_have_titles_and_the_finds_come_first(home, web, corridor):
    assert "Deep find" in home.run("crawl", corridor.url, "--goal", "geothermal")
    shown = web.visitor(ADMIN).page("/admin/crawls/1")
    assert shown.xpath("//td[1]/a/text()") == ["Deep find", "Door", "Hall"]
    table = home.run("crawls", "show", 1)
    assert table.index("Deep find") < table.index("Door")
