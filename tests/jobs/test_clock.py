from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest
from sqlmodel import select

from hypersdi.delivery.digest.due import compose_digests, due_users
from hypersdi.jobs.clock import JUMPED, repair_future_times
from hypersdi.jobs.housekeeping import tidy_up
from hypersdi.jobs.single_pass import read_sources
from hypersdi.sources.due import due_turns
from hypersdi.store.tables.installation import Heartbeat, HostSlot
from hypersdi.store.tables.mail import OutgoingMail
from hypersdi.store.tables.sources import Source
from hypersdi.store.transactions import read_transaction, write_transaction
from hypersdi.store.trusted_time import ClockReading
from tests.support.home import READER
from tests.support.site import feed

START = datetime(2026, 1, 1, tzinfo=UTC)
YEAR = timedelta(days=365)


def test_a_pass_a_year_ahead_drops_nothing_and_silences_nothing(home):
    home.run("subscribe", READER, "+solar")
    home.write("files/a.txt", "Wind\nTurbines turn.")
    home.run("source", "add", home.path / "files")
    home.run("run")
    home.clock.advance(days=365)
    home.poll()
    home.deliver()
    with home.open() as installation:
        tidy_up(installation, home.clock())
        assert len(home.stored()) == 1
        assert [notice["subject"] for notice in home.json("notices", "list")] == [JUMPED]
        home.clock.advance(days=-365)
        assert repair_future_times(installation, home.clock())
        assert due_users(installation, home.clock())
        with read_transaction(installation) as session:
            assert due_turns(session, home.clock(), sites=False)


def dated_feed(count, day):
    date = format_datetime(day)
    return feed(*((f"Solar farm {n}", f"Field {n} of {n * 7} acres", date) for n in range(count)))


@pytest.mark.parametrize("is_known", [True, False], ids=["known feed", "new feed"])
def test_a_poll_a_year_ahead_takes_no_news_for_archive(home, site, relay, is_known):
    home.run("subscribe", READER, "+solar")
    site.pages["/feed.xml"] = dated_feed(1, home.clock())
    home.run("source", "add", f"{site.url}/feed.xml")
    home.run("run" if is_known else "digest")
    site.pages["/feed.xml"] = dated_feed(15, home.clock() - timedelta(hours=1))
    home.clock.advance(days=400)
    if not is_known:
        with home.open() as installation, write_transaction(installation) as session:
            session.get_one(Source, 1).created_at = home.clock()
    with home.open() as installation:
        read_sources(installation, home.clock, every=True)
    home.run("digest", "--now")
    assert len(home.titles()) == 15
    assert "Solar farm 14" in relay.messages[-1].get_body(("plain",)).get_content()


def test_leases_heartbeats_and_host_slots_come_back(home):
    now = home.clock()
    ahead = now + YEAR
    times = {"created_at": ahead, "next_attempt_at": ahead, "leased_until": ahead}
    with home.open() as installation:
        with write_transaction(installation) as session:
            session.add(OutgoingMail(recipient=READER, subject="", message=b"", **times))
            session.add(Heartbeat(worker="elsewhere/1/a", seen_at=ahead))
            session.add(HostSlot(host="a.example", free_at=ahead.timestamp()))
        assert repair_future_times(installation, now) == 4
        with read_transaction(installation) as session:
            mail = session.exec(select(OutgoingMail)).one()
    assert (mail.next_attempt_at, mail.leased_until) == (now, now)


def test_what_is_rightly_far_ahead_is_left_alone(home):
    home.set(poll_minutes=100_000)
    home.run("subscribe", READER, "+solar")
    home.write("files/a.txt", "Wind\nTurbines turn.")
    home.run("source", "add", home.path / "files")
    home.poll()
    with home.open() as installation:
        now = home.clock()
        assert all(compose_digests(installation, due_users(installation, now), now))
        tidy_up(installation, now)
        before = home.contents()
        assert repair_future_times(installation, now + timedelta(hours=3)) == 0
    assert home.contents() == before


def lag_after(*gaps):
    reading = ClockReading(seen_at=START, trusted=START)
    for gap in gaps:
        reading = reading.followed_by(reading.seen_at + gap)
    return reading.seen_at - reading.trusted_at(reading.seen_at)


def test_trusted_time_follows_any_steady_rhythm_but_no_leap():
    hour = timedelta(hours=1)
    week = timedelta(weeks=1)
    assert lag_after(hour, YEAR) == YEAR - 24 * hour
    assert not lag_after(week, week, week)
    assert not lag_after(week, *[hour] * 168)
    assert not lag_after(*[hour, week] * 5)
    assert not lag_after(-YEAR, YEAR, hour)


def test_a_jump_does_not_give_up_waiting_mail(home, relay):
    home.run("subscribe", READER, "+solar")
    home.ingest(("Solar", "Roofs"))
    relay.stop()
    with home.open() as installation:
        tidy_up(installation, home.clock())
    home.deliver(days=1)
    home.deliver(days=365)
    assert [(mail.state, mail.attempts) for mail in home.contents()["outgoing_mail"]] == [
        ("waiting", 2)
    ]
