"""Whatever feeds show, each item is counted once, and all that is new reaches a digest."""

import re
from collections import Counter, defaultdict
from datetime import timedelta
from random import Random

import pytest

from hypersdi.accounts.lookup import user_named
from hypersdi.collection.retention import drop_unwanted
from hypersdi.tracing.story import Inquiry
from hypersdi.tracing.trace import trace
from tests.support.home import READER
from tests.support.web import ADMIN

FEEDS = ("Valley", "Upland", "Coast")
POLLS = 4
TRACED = {"new": "sent", "merged": "merged", "archive": "archive"}


class World:
    """Makes up items, and knows from how it made each what must become of it."""

    def __init__(self, stand, seed):
        self._stand = stand
        self._random = Random(seed)
        self._shown = defaultdict(list)
        self._news = []
        self._carriers = defaultdict(set)
        self.fates = {}
        self.counts = defaultdict(Counter)

    def move_on(self, *, is_first):
        """Copies are made only of earlier polls' news, so that it is clear which came first."""
        earlier = list(self._news)
        for feed in FEEDS:
            count = self._random.choice([0, 1, 3, 9])
            fresh = [self._item(feed, earlier, is_first=is_first) for _ in range(count)]
            still_shown = self._shown[feed][: self._random.choice([0, 2, 50])]
            if self._random.random() < 0.25:
                # The feed moves to other software, which gives its items new ids.
                still_shown = [item.replace("</guid>", "-moved</guid>") for item in still_shown]
                self.counts[feed]["merged"] += len(still_shown)
            self._shown[feed] = fresh + still_shown
            self._stand.show(feed, *self._random.sample(self._shown[feed], len(self._shown[feed])))

    def _item(self, feed, earlier, *, is_first):
        link = f"https://{feed.lower()}.example/{len(self.fates)}/story"
        title, text = self._words(4), self._words(40)
        days_old = self._random.choice([0, 2, 30, 900])
        fate = "archive" if is_first and days_old > 7 else "new"
        others = [story for story in earlier if feed not in self._carriers[story]]
        kind = self._random.choice(["own", "own", "copy", "lookalike"]) if others else "own"
        if kind != "own":
            title, text, days_old = self._random.choice(others)
        if kind == "copy":
            fate = "merged"
        elif kind == "lookalike":
            title, text = f"{title} not {self._words(1)}", f"Not {self._words(1)} {text}"
        self._carriers[title, text, days_old].add(feed)
        if fate == "new":
            self._news.append((title, text, days_old))
        self.fates[link] = fate
        self.counts[feed][fate] += 1
        return self._stand.item(title, text, link, days_old)

    def _words(self, count):
        return " ".join("".join(self._random.choices("bdgklmoua", k=8)) for _ in range(count))


def figures(admin, source_id):
    shown = admin.page(f"/admin/sources/{source_id}")
    cards = shown.xpath("//dl[@class='figures']/div")
    return {card.findtext("dt").lower(): int(card.findtext("dd")) for card in cards}


def documents_of(reader, mail):
    """The documents that have an Accept button on the pages to which a digest leads."""
    url = re.search(r"http://\S+?/digest/[^/\s?]+", mail.get_body(("plain",)).get_content())[0]
    found = set()
    page = reader.page(url)
    while True:
        buttons = " ".join(page.xpath("//@action | //@formaction"))
        found.update(map(int, re.findall(r"/(\d+)/accept", buttons)))
        following = page.xpath("//a[@rel='next']/@href")
        if not following:
            return found
        page = reader.page(f"{url}?{following[0].partition('?')[2]}")


@pytest.mark.parametrize("seed", range(3))
def test_a_sources_counts_add_up_and_its_news_is_sent_once(home, stand, relay, web, seed):
    home.set(digest_items=5)
    for feed in FEEDS:
        stand.show(feed)
    home.run("subscribe", READER, "*", *(f"--source={feed}" for feed in FEEDS))
    world = World(stand, seed)
    for poll in range(POLLS):
        world.move_on(is_first=not poll)
        home.run("run", "--all")
        home.run("digest", "--now")

    reader = user_named(web.installation, READER)
    inquiry = Inquiry(reader, reader, home.clock())
    stories = {link: trace(web.installation, inquiry, link) for link in world.fates}
    assert {link: [story.fate for story in told] for link, told in stories.items()} == {
        link: [TRACED[fate]] for link, fate in world.fates.items()
    }
    digests = [mail for mail in relay.messages if mail["To"] == READER]
    sent = Counter(key for mail in digests for key in documents_of(web.visitor(), mail))
    news = [stories[link][0].document for link, fate in world.fates.items() if fate == "new"]
    assert sent == Counter(set(news)) == Counter(news)

    drop_unwanted(web.installation, home.clock() + timedelta(days=100))
    admin = web.visitor(ADMIN)
    for source in home.json("source", "list"):
        counts = world.counts[source["name"]]
        expected = {fate: counts[fate] for fate in (*TRACED, "parked")}
        assert figures(admin, source["id"]) == {"carried": counts.total(), **expected}


def test_what_cannot_be_read_is_counted_as_parked(home, web):
    home.write("drop/torn.docx", b"PK\x03\x04 torn")
    home.write("drop/whole.txt", "Minutes\n\nThe board met.")
    home.run("source", "add", home.path / "drop")
    home.run("run", "--all")
    counts = figures(web.visitor(ADMIN), 1)
    assert counts == {"carried": 2, "new": 1, "merged": 0, "archive": 0, "parked": 1}
