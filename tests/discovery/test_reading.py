import asyncio
import gzip
import random
import sqlite3
import time
from contextlib import closing

import pytest

from hypersdi.discovery.exclusions import may_record
from hypersdi.discovery.rounds import make_round
from hypersdi.document import Document
from hypersdi.errors import FormatError
from hypersdi.formats.records.history import View, read_history
from hypersdi.mining.topics import ReadDocument, find_topics
from hypersdi.text.statistics import TermStatistics
from hypersdi.text.tokenizer import tokenizer_for
from tests.support.home import READER
from tests.support.site import page, redirect

SUBJECTS = {
    "bees": "hive queen honey swarm brood nectar pollen wax".split(),
    "sails": "mast keel rudder jib tack regatta hull harbour".split(),
}


def prose(subject, seed):
    chance = random.Random(f"{subject} {seed}")
    words = SUBJECTS[subject]
    return " ".join(
        f"The {chance.choice(words)} and the {chance.choice(words)} are there." for _ in range(12)
    )


def history(kind, views):
    if kind == "squid":
        return "".join(
            f"{at:.3f}   12 10.0.0.1 TCP_MISS/200 99 GET {url} - DIRECT/h text/html\n"
            for url, at in views
        ).encode()
    if kind == "combined":
        stamped = (
            (url, time.strftime("%d/%b/%Y:%H:%M:%S +0000", time.gmtime(at))) for url, at in views
        )
        return gzip.compress(
            "".join(
                f'h - ann [{at}] "GET {url} HTTP/1.1" 200 9 "-" "x"\r\n' for url, at in stamped
            ).encode()
        )
    pages, visits, epoch = {
        "firefox": ("moz_places", "moz_historyvisits (place_id, visit_date, visit_type)", 0),
        "chrome": ("urls", "visits (url, visit_time, transition)", 11_644_473_600),
    }[kind]
    with closing(sqlite3.connect(":memory:")) as database:
        database.executescript(f"CREATE TABLE {pages} (id, url); CREATE TABLE {visits}")
        for number, (url, at) in enumerate(views):
            database.execute(f"INSERT INTO {pages} VALUES (?, ?)", (number, url))
            database.execute(
                f"INSERT INTO {visits} VALUES (?, ?, 1)", (number, int((at + epoch) * 1e6))
            )
        return database.serialize()


@pytest.fixture
def read(home, site):
    """Imports a history of six pages on each subject, and of any further paths."""
    home.set(allow_networks="127.0.0.1")
    paths = {
        f"/{name}/{number}": page(f"Notes {number}", prose(name, number))
        for name in SUBJECTS
        for number in range(6)
    }
    site.pages |= paths

    def import_for(email, *more):
        views = [
            (site.url + path, time.time() - 60 * turn) for turn, path in enumerate([*paths, *more])
        ]
        home.run("history", "import", email, home.write("places.sqlite", history("firefox", views)))

    return import_for


@pytest.mark.parametrize("kind", ["firefox", "chrome", "squid", "combined"])
def test_every_kind_of_history_reads_the_same(kind):
    views = [("http://a.example/x#top", 1_700_000_000), ("file:///etc/passwd", 1_700_000_001)]
    read = read_history(history(kind, views), "", "")
    assert read.views == [View("http://a.example/x", 1_700_000_000)]
    assert read.left_out == {"visits to what is no web address": 1}


def test_a_log_that_is_unclear_asks():
    lines = [
        f'h - {user} [01/Jan/2026:00:00:00 +0000] "GET /{user} HTTP/1.1" 200 9'
        for user in ("ann", "bo")
    ]
    for client, complaint in ("", "several people"), ("ann", "address of its site"):
        with pytest.raises(FormatError, match=complaint):
            read_history("\n".join(lines).encode(), client, "")
    assert [
        view.url
        for view in read_history("\n".join(lines).encode(), "ann", "http://a.example").views
    ] == ["http://a.example/ann"]


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        *(
            (path, False)
            for path in (
                "/logout",
                "/user/sign_out",
                "/a?do=unsubscribe",
                "/i/7/delete",
                "/r?token=1",
                "/a.png",
            )
        ),
        *((path, True) for path in ("/how-to-delete-a-tree", "/blog/outsiders", "/?p=7")),
    ],
)
def test_addresses_that_act_are_left_alone(url, expected):
    assert may_record(f"https://a.example{url}", []) == expected
    assert not may_record(f"https://www.a.example{url}", ["a.example"])


def test_from_a_history_to_a_digest_with_no_query_typed(home, site, relay, read):
    site.pages["/hop"] = redirect("/logout")
    read(READER, "/unsubscribe?id=1", "/hop")
    assert not [path for path in site.requested if "out" in path or "unsub" in path]
    topics = home.json("interests", READER)
    assert sorted(sorted(list(topic["terms"])[:8]) for topic in topics) == sorted(
        map(sorted, SUBJECTS.values())
    )
    assert (home.stored(), home.json("search", "hive")) == ([], [])

    home.run(
        "interests",
        READER,
        "--subscribe",
        next(topic["topic"] for topic in topics if "hive" in topic["terms"]),
    )
    home.ingest(("Swarm season", "The queen leaves the hive"), ("Tax", "Rates rise"))
    home.deliver(days=1)
    assert [message["Subject"] for message in relay.messages] == ["Swarm season"]
    home.run("history", "erase", READER)
    assert (
        home.json("interests", READER),
        len(home.json("document", "list", "--user", READER)),
    ) == ([], 2)


def test_recent_pages_ends_of_paths_and_followed_anchors_count_more():
    def topics(**changes):
        reads = [
            ReadDocument(
                **{
                    "key": f"{name}{n}",
                    "document": Document(id="", title="", text=prose(name, n)),
                    "times": [n],
                }
                | changes.get(name, {})
            )
            for name in SUBJECTS
            for n in range(6)
        ]
        hub = ReadDocument(
            key="hub",
            document=Document(id="", title="", text=""),
            times=[-1],
            anchors=changes.get("hub", {}),
        )
        return find_topics([hub, *reads], TermStatistics(), tokenizer_for("english"))

    for name, word in ("bees", "hive"), ("sails", "mast"):
        assert word not in topics(**{name: {"times": [-5_000_000]}})[0].terms
        assert word not in topics(**{name: {"link_density": 0.9}})[0].terms
        assert {word, "weekend"} <= topics(hub={f"{name}{n}": "weekend" for n in range(6)})[
            0
        ].terms.keys()


def test_an_interest_of_three_people_gets_one_crawl(home, site, read):
    site.pages["/seed"] = page("Seed", prose("bees", 20), {"/find": "Honey and hive"})
    site.pages["/find"] = page("Find", prose("bees", 21))
    home.run(
        "ingest", home.write("a.jsonl", f'{{"title": "Hive and queen", "url": "{site.url}/seed"}}')
    )
    for number in range(3):
        assert home.json("crawls", "list") == []
        read(f"reader{number}@example.org")
        home.run("run")
    home.run("run")
    assert (len(home.json("crawls", "list")), "Find" in home.stored()) == (1, True)


def test_suggestions_are_new_narrowed_and_learned_from(home, site, read):
    read(READER)
    home.ingest(
        ("Mead", "Honey of the hive ferments in casks"),
        ("Casks", "Honey of the hive ferments slowly"),
        ("Wax", "Honey candles burn all night long"),
        ("Keel", "A hull"),
        ("Tax", "Rates"),
    )

    def titles(*options):
        return [row["title"] for row in home.json("suggest", READER, *options)]

    assert (set(titles()), titles("hull")) == ({"Mead", "Casks", "Wax", "Keel"}, ["Keel"])
    mead = home.json("search", "mead")[0]["id"]
    assert [title for title in titles("--take", mead) if title != "Keel"] == ["Casks", "Wax"]
    assert "Casks" not in titles("--decline", mead)[:2]
    assert [row["address"] for row in home.json("suggest", READER, "--sources")] == [f"{site.url}/"]


def test_the_reader_advises_looks_ahead_and_records_only_by_choice(home, web_with_guard, site):
    links = {f"/{name}": name for name in ("tax", "roads", "honey", "parks", "schools", "logout")}
    site.pages = {path: page(path, prose("bees", 1)) for path in links} | {
        "/": page("Index", "<script>x()</script>", links)
    }
    visitor = web_with_guard.visitor(READER)

    def advice():
        shown = visitor.page(f"/reader?url={site.url}/&goal=honey")
        assert all(href.startswith("/reader?") for href in shown.xpath("//*[@class='text']//@href"))
        return shown, shown.xpath("//*[@aria-label='Most promising links']//a/text()")

    shown, advised = advice()
    assert (advised, len(shown.find_class("advised")), shown.xpath("//main//script")) == (
        ["honey", "tax", "roads"],
        3,
        [],
    )
    assert home.json("document", "list", "--user", READER) == []

    visitor.press("/discover/reading", "Save", recording=True)
    visitor.page(shown.xpath("//a[.='schools']/@href")[0])
    assert set(advice()[1][:2]) == {"honey", "schools"}
    asyncio.run(make_round(web_with_guard.installation, None, home.clock))
    assert ("/parks" in site.requested, "/logout" in site.requested) == (True, False)


def test_a_page_is_fetched_just_before_its_usual_reading(home, web_with_guard, site):
    site.pages["/news"] = page("News")
    views = [(f"{site.url}/news", time.time() + 3600 - 86_400 * back) for back in range(1, 7)]
    home.run("user", "add", READER)
    home.run("history", "settings", READER, "--record")
    home.run("history", "import", READER, home.write("access.log", history("squid", views)))
    assert home.json("history", "hot", READER)[0]["usual_time"]
    site.pages["/news"] = page("Morning edition")
    for minutes, requests in (45, 1), (10, 2):
        home.clock.advance(minutes=minutes)
        asyncio.run(make_round(web_with_guard.installation, None, home.clock))
        assert site.requested.count("/news") == requests
    assert "Morning edition" in web_with_guard.visitor(READER).text(f"/reader?url={site.url}/news")
    assert site.requested.count("/news") == 2
