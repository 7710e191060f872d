"""Documents that resemble each other share a place, and so does a burst like an archive."""

from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from hypersdi.delivery.message import html_size
from tests.delivery.test_digests import parts
from tests.delivery.test_events import digest_url, examples, headings, verdicts
from tests.delivery.test_floods import filler
from tests.support.home import READER

ADVICE = (
    "Our crews have taken samples at the works and along the mains, and the laboratory has tested"
    " them twice. Residents who have questions can ring the office on weekdays, or read the notices"
    " at the library, the school and the village hall. We thank everybody for their patience."
)
SAFE = "safe", "Water notice", f"Tap water in Mill Lane is safe to drink. {ADVICE}"
UNSAFE = "unsafe", "Water notice", f"Tap water in Mill Lane is not safe to drink. {ADVICE}"
WARNINGS = [
    (f"flood {number}", title, f"This concerns the river at Mill Lane. {ADVICE}")
    for number, title in enumerate(
        ["Flood warning", "Severe flood warning", "Flood warning lifted"]
    )
]


@pytest.fixture
def carry(home, site):
    """Has a followed feed list some items: each an id, a title, a text and perhaps its age."""

    def item(guid, title, text, days=0):
        date = format_datetime(datetime.now(UTC) - timedelta(days=days))
        return (
            f"<item><guid isPermaLink='false'>{guid}</guid><title>{title}</title>"
            f"<description>{text}</description><pubDate>{date}</pubDate></item>"
        )

    def publish(*items):
        listed = "".join(item(*each) for each in items)
        site.pages["/feed"] = f'<rss version="2.0"><channel>{listed}</channel></rss>'

    def carry(*items):
        publish(*items)
        home.run("run", "--all")

    publish(("first", "Welcome", "This is our new feed."))
    home.run("source", "add", f"{site.url}/feed", "--kind", "feed", "--name", "Council")
    home.run("subscribe", READER, "+lane")
    home.run("run", "--all")
    return carry


def mailed(home, relay):
    """The next digest's text and its HTML's, with single spaces and without stars, and the HTML."""
    home.run("digest", "--now")
    text, mail = parts(relay.messages[-1])
    bodies = text.replace("*", ""), mail.text_content()
    return [" ".join(body.split()) for body in bodies], mail


def wordings(page):
    return [each.text_content() for each in page.xpath("//dl[@class='wordings']/dd")]


def test_opposite_notices_share_a_place_that_shows_both_wordings(home, web, relay, carry):
    carry(SAFE)
    carry(UNSAFE)
    bodies, mail = mailed(home, relay)
    assert headings(mail) == ["Water notice"]
    for body in bodies:
        assert "This one: Tap water in Mill Lane is not safe to drink." in body
        assert "Before: Tap water in Mill Lane is safe to drink." in body
        assert "1 similar item" in body
    for page in web.visitor(READER).page("/"), web.visitor().page(digest_url(relay.messages[0])):
        assert headings(page) == ["Water notice"]
        assert page.xpath("//dd/mark/text()") == ["not"]


def test_the_latest_of_a_series_leads_its_place(home, web, carry):
    for warning in WARNINGS:
        carry(warning)
    reader = web.visitor(READER)
    page = reader.page("/")
    assert headings(page) == ["Flood warning lifted"]
    assert wordings(page) == [
        *("Flood warning lifted", "Severe flood warning"),
        *("Severe flood warning", "Flood warning"),
    ]
    reader.press("/", "Reject")
    assert (len(verdicts(home)), examples(home)) == (3, [1])


def test_one_that_comes_after_the_first_was_mailed_is_an_update(home, web, relay, carry):
    carry(SAFE)
    mailed(home, relay)
    carry(UNSAFE)
    bodies, _ = mailed(home, relay)
    assert [each["Subject"] for each in relay.messages] == ["Water notice", "Update: Water notice"]
    assert all("Before: Tap water in Mill Lane is safe" in body for body in bodies)
    pages = [web.visitor().page(digest_url(each)) for each in relay.messages]
    assert list(map(headings, pages)) == [["Water notice"], ["Update: Water notice"]]


def test_a_rejection_does_not_hold_back_an_update(home, web, relay, carry):
    carry(SAFE)
    web.visitor(READER).press("/", "Reject")
    carry(UNSAFE)
    assert headings(mailed(home, relay)[1]) == ["Update: Water notice"]


def test_a_new_text_under_an_old_id_is_an_update(home, relay, carry):
    carry(("today", "Harbour forecast", "Calm water all day, with a light breeze from the west."))
    carry(("today", "Harbour forecast", "Gales by noon. Stay out of the shipping lane."))
    bodies, mail = mailed(home, relay)
    assert headings(mail) == ["Update: Harbour forecast"]
    assert all("Before: Calm water all day" in body for body in bodies)


def test_nobody_is_told_of_a_lookalike_that_they_did_not_get(home, relay, carry):
    carry(("oak", "Water notice", f"Tap water in Oak Road is safe to drink. {ADVICE}"))
    carry(SAFE)
    bodies, mail = mailed(home, relay)
    assert headings(mail) == ["Water notice"]
    assert not any("Oak Road" in body for body in bodies)


def test_an_archive_takes_one_place_that_can_be_opened(home, web, relay, carry):
    old = [(n, f"Minutes m{n}", f"lane {filler(n, 20)}", 400 + 7 * n) for n in range(60)]
    carry(*old)
    carry(SAFE)
    bodies, mail = mailed(home, relay)
    assert [title.split()[0] for title in headings(mail)] == ["Water", "Minutes"]
    assert all("59 more items from what looks like an archive" in body for body in bodies)
    assert "See " not in bodies[1]
    holder, reader = web.visitor(), web.visitor(READER)
    for visitor, start in (holder, mail), (reader, reader.page("/")):
        page = visitor.page(start.xpath("//a[.='Open all 60']/@href")[0])
        titles = headings(page)
        while onward := page.xpath("//a[@rel='next']/@href"):
            page = visitor.page(onward[0])
            titles += headings(page)
        assert sorted(titles) == sorted(title for _, title, _, _ in old)
    reader.press("/", "Reject", within="Open all 60")
    assert len(verdicts(home)) == 1


def test_a_digest_of_many_series_stays_small(home, relay, carry):
    def notice(series, number):
        own = filler(1000 + 10 * series + number, 6)
        return f"{series}/{number}", f"Lane n{series}", f"{filler(series, 150)} {own}"

    for number in range(8):
        carry(*(notice(series, number) for series in range(25)))
    bodies, mail = mailed(home, relay)
    assert html_size(relay.messages[0]) < 90_000
    assert bodies[1].count("7 similar items") == len(headings(mail)) >= 12
