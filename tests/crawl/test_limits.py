"""What one pattern, one order or one huge sitemap may cost the others."""

import asyncio
from contextlib import suppress

import pytest
from sqlalchemy import event
from sqlalchemy.engine import Engine
from sqlmodel import select

from hypersdi.crawl import crawls, pattern, run
from hypersdi.crawl.crawler import Crawler, plan_crawl
from hypersdi.crawl.goal import Goal
from hypersdi.crawl.host_rate_limit import rate_limited_fetcher
from hypersdi.crawl.pattern import Pattern
from hypersdi.crawl.policy.policies import Policy
from hypersdi.discovery.suggester import suggested_pages
from hypersdi.document import Document
from hypersdi.errors import HyperSDIError, InputError
from hypersdi.filter import Filter
from hypersdi.matching.profile import Profile
from hypersdi.store.tables.orders import StandingOrder
from hypersdi.store.tables.people import User
from hypersdi.store.tables.sources import Source, StoredCrawlUrl
from hypersdi.store.transactions import read_transaction, write_transaction
from hypersdi.text.tokenizer import tokenizer_for
from tests.support.home import READER
from tests.support.site import FILLER, page


@pytest.mark.parametrize(
    "text",
    [
        "(?:a{400}){400}",
        "a{100000}",
        r"(?fi)[\u0100-\uffff]{1000}",
        "(?x) (?: a{400} ) {400}",
        "x(?V1)(?=(b|a{400}){400,}?)",
        "(?:" * 16 + "a" + "b)+" * 16,
        "(" * 2000 + ")" * 2000,
        "a" * 10_001,
    ],
    ids=range(8),
)
def test_a_pattern_that_would_swell_is_refused(text):
    with pytest.raises(InputError, match=r"too large|too deeply|10,000 characters"):
        Pattern(text)


def test_ordinary_repeats_are_taken():
    assert Pattern(r"\p{L}{3}-\d{4}.{0,100000}?(?:end){e<=1}").count("CVE-2026 is the ent", 3) == 1


def test_a_page_on_which_the_pattern_times_out_is_reported(home, site, monkeypatch):
    monkeypatch.setattr(pattern, "SECONDS", 0.2)
    site.pages["/"] = page("Start", links={"/slow": "On"})
    site.pages["/slow"] = page("Slow", f"{FILLER} {'z' * 60}")
    assert "and 1 failed" in home.run("crawl", site.url, "--pattern", r"(z|zz)+\d")
    assert "expression took more than" in str(home.json("crawls", "show", 1))


def test_a_broken_order_stops_neither_a_crawl_nor_suggestions(home, site):
    site.pages["/"] = page("Start", links={"/find": "Geothermal"})
    site.pages["/find"] = page("Find", f"Geothermal wells and geothermal loops. {FILLER}")
    home.run("subscribe", "other@example.org", "geothermal")
    home.run("subscribe", READER, "geothermal")
    home.run("source", "add", f"{site.url}/", "--kind", "site")
    with home.open() as installation:
        with write_transaction(installation) as session:
            order = session.exec(select(StandingOrder).order_by(StandingOrder.id)).first()
            order.learned = order.learned | {"weights": 7}
            owner = session.get(User, order.user_id)
        assert suggested_pages(installation, owner, "", 5) == []
        crawler = Crawler(installation, home.clock)

        async def visit():
            async with rate_limited_fetcher(installation) as fetcher:
                await crawler.visit(fetcher, source)

        with read_transaction(installation) as session:
            source = session.exec(select(Source).where(Source.kind == "site")).one()
        asyncio.run(visit())
    assert home.json("crawls", "show", 1)[1]["relevance"] >= 1


def test_many_addresses_are_stored_in_batches(home, site, monkeypatch):
    monkeypatch.setattr(run, "_BATCH_SIZE", 5)
    site.pages["/"] = page("Start", links={f"/{letter}": letter for letter in "abcdefghijklmnopq"})
    sizes = []

    def count_rows(connection, cursor, statement, parameters, context, is_many):
        if is_many and statement.startswith(f"INSERT INTO {StoredCrawlUrl.__tablename__} "):
            sizes.append(len(parameters))

    event.listen(Engine, "before_cursor_execute", count_rows)
    try:
        home.run("crawl", site.url, "--goal", "geothermal", "--limit", 1)
    finally:
        event.remove(Engine, "before_cursor_execute", count_rows)
    assert max(sizes) <= 6
    assert len(home.json("crawls", "show", 1)) == 18


def test_of_two_workers_only_the_later_holds_a_crawl(home, site):
    with home.open() as installation:
        crawl_id = plan_crawl(
            installation,
            site.url,
            query="a1",
            pattern="",
            policy=Policy(),
            limit=1,
            now=home.clock(),
        )
        claims = []
        for _ in range(2):
            with write_transaction(installation) as session:
                claims.append(crawls.take_over(session, crawl_id))
        with write_transaction(installation) as session:
            assert [bool(crawls.held_crawl(session, claim)) for claim in claims] == [False, True]


def test_a_profile_that_raises_while_matching_is_left_out_of_a_goal(monkeypatch):
    match = Filter.match

    def fragile(engine, document, **options):
        with suppress(KeyError, HyperSDIError):
            engine.profile("broken")
            raise OverflowError
        return match(engine, document, **options)

    monkeypatch.setattr(Filter, "match", fragile)
    profiles = [Profile.from_query(name, "geothermal") for name in ("broken", "sound")]
    goal = Goal(profiles, tokenizer_for("english"), source="1")
    assert goal.relevance(Document(id="", title="Geothermal", text="Geothermal wells")) >= 1
