"""Filtering beside other workers, and beside people who change their orders."""

import json
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from sqlmodel import select

from hypersdi import Document
from hypersdi.collection.source_names import ensure_source
from hypersdi.errors import StoreError
from hypersdi.ingest import arrivals, catch_up, pipeline, plan, reading
from hypersdi.ingest.claims import claiming
from hypersdi.ingest.item import Item
from hypersdi.ingest.order_filter import OrderFilter
from hypersdi.ingest.pipeline import IngestPipeline
from hypersdi.store import variables
from hypersdi.store.tables.documents import Sighting, TermCount
from hypersdi.store.tables.orders import StandingOrder
from hypersdi.store.tables.sources import SourceStatus
from hypersdi.store.transactions import read_transaction, write_transaction
from tests.support.home import READER


def story(topic, **fields):
    text = " ".join(f"{topic}{letter}{other}" for letter in "abcdefgh" for other in "klmnpqrtvw")
    usual = {"id": topic, "title": f"Solar {topic}", "text": text, "language": "english"}
    return Document(**usual | fields)


def receive(home, source, *items):
    items = [item if isinstance(item, Item) else Item.of(item) for item in items]
    with home.open() as installation, write_transaction(installation) as session:
        source_id = ensure_source(session, source, SourceStatus.BUILT_IN)
        return arrivals.receive(session, source_id, items, home.clock())


def rows_file(*topics):
    rows = [json.dumps({"title": f"Solar {topic}", "text": story(topic).text}) for topic in topics]
    return Item("\n".join(rows).encode(), "rows.jsonl")


def filter_all(home):
    with home.open() as installation:
        IngestPipeline(installation).filter_all(home.clock())


def meanwhile(monkeypatch, action):
    """Runs the action once, between matching and storing. On SQLite, a held lock would show."""
    set_aside = OrderFilter.set_aside

    def interrupted(*arguments):
        monkeypatch.setattr(OrderFilter, "set_aside", set_aside)
        action()
        set_aside(*arguments)

    monkeypatch.setattr(OrderFilter, "set_aside", interrupted)


def store_weight(home, name, weight):
    with home.open() as installation, write_transaction(installation) as session:
        order = session.exec(select(StandingOrder).where(StandingOrder.name == name)).one()
        order.origin = order.learned = order.learned | {"weights": {"solar": weight}}


def problems(home):
    with home.open() as installation, read_transaction(installation) as session:
        return {order.name: order.problem for order in session.exec(select(StandingOrder))}


def test_two_racing_workers_store_each_story_once(home, postgres, monkeypatch):
    home.set(database_url=postgres.new_database())
    home.run("subscribe", READER, "solar")
    receive(home, "one", story("roof"), story("farm"), story("grid"))
    retold = story("farm", id="copy", text=f"From our partners. {story('farm').text}")
    receive(home, "two", story("roof"), retold, story("lamp"))
    monkeypatch.setattr(arrivals, "_BATCH_ARRIVALS", 3)
    both_have_planned = threading.Barrier(2, timeout=60)
    first_plans = iter(range(2))

    def race(*_):
        if next(first_plans, None) is not None:
            both_have_planned.wait()

    monkeypatch.setattr(OrderFilter, "set_aside", race)
    with home.open() as installation, ThreadPoolExecutor() as pool:
        workers = [IngestPipeline(installation), IngestPipeline(installation)]
        assert all(pool.map(lambda worker: worker.filter_batch(home.clock()), workers))
        with read_transaction(installation) as session:
            assert len(session.exec(select(Sighting)).all()) == 6
            assert session.get(TermCount, "solar").documents == 4
            assert variables.count(session, variables.DOCUMENTS_COUNTED) == 4
    assert sorted(worker.counts["documents"] for worker in workers) == [1, 3]
    assert sorted(home.titles()) == ["Solar farm", "Solar grid", "Solar lamp", "Solar roof"]


def test_a_claim_keeps_others_off_until_it_ends(home, monkeypatch):
    pauses = []
    monkeypatch.setattr(pipeline, "time", type("Time", (), {"sleep": pauses.append}))
    ids = receive(home, "one", story("roof"))
    with home.open() as installation:
        worker = IngestPipeline(installation)
        with claiming(installation) as claim:
            assert claim(ids) == ids
            assert not worker.filter_batch(home.clock())
            assert len(pauses) == 1
        assert worker.filter_batch(home.clock())
    assert home.stored() == ["Solar roof"]


def test_orders_that_change_during_a_batch_do_not_miss_or_break_it(home, monkeypatch):
    home.run("subscribe", READER, "wind", "--name", "rewritten")
    home.run("subscribe", READER, "solar", "--name", "removed")
    receive(home, "one", story("roof"), story("farm"))

    def change_orders():
        home.run("profile", "remove", READER, "removed")
        home.run("profile", "edit", READER, "rewritten", "--query", "roof")
        home.run("subscribe", READER, "farm")

    meanwhile(monkeypatch, change_orders)
    filter_all(home)
    with home.open() as installation:
        catch_up.catch_up(installation, home.clock())
    found = {row["title"]: row["orders"] for row in home.json("inbox", READER)}
    assert found == {"Solar roof": ["rewritten"], "Solar farm": ["farm"]}


def test_an_order_that_only_learns_during_a_batch_keeps_its_matches(home, monkeypatch):
    home.run("subscribe", READER, "solar")
    receive(home, "one", story("roof"))
    meanwhile(monkeypatch, lambda: home.run("profile", "pin", READER, "solar", "panel", 1))
    filter_all(home)
    assert home.titles() == ["Solar roof"]
    with home.open() as installation, read_transaction(installation) as session:
        assert not catch_up.orders_are_behind(session)


def test_a_long_arrival_is_stored_in_pieces_with_the_same_scores(home, monkeypatch):
    home.run("subscribe", READER, "solar")
    receive(home, "one", rows_file("roof", "farm", "grid"))
    filter_all(home)
    scores = [row["score"] for row in home.json("inbox", READER)]

    home.start_afresh("in pieces")
    home.run("subscribe", READER, "solar")
    receive(home, "one", rows_file("roof", "farm", "grid"))
    monkeypatch.setattr(plan, "MOST_ROWS", 1)
    transaction = pipeline.background_transaction

    @contextmanager
    def last_before_a_kill(*arguments):
        with transaction(*arguments) as session:
            yield session
        raise KeyboardInterrupt

    with monkeypatch.context() as patched, pytest.raises(KeyboardInterrupt):
        patched.setattr(pipeline, "background_transaction", last_before_a_kill)
        filter_all(home)
    assert home.stored() == ["Solar roof"]
    filter_all(home)
    assert [row["score"] for row in home.json("inbox", READER)] == scores


def test_catching_up_goes_in_pieces(home, monkeypatch):
    receive(home, "one", story("roof"), story("farm"), story("grid"), story("lamp"))
    filter_all(home)
    monkeypatch.setattr(catch_up, "_MOST_DOCUMENTS", 3)
    monkeypatch.setattr(catch_up, "_MOST_MATCHES", 2)
    monkeypatch.setattr(catch_up, "_ROWS_A_TRANSACTION", 1)
    meanwhile(monkeypatch, lambda: home.run("subscribe", "other@example.org", "solar"))
    home.run("subscribe", READER, "solar")
    assert len(home.titles()) == len(home.titles("other@example.org")) == 4


@pytest.mark.parametrize("failure", [KeyboardInterrupt, StoreError])
def test_kills_and_database_errors_park_nothing(home, monkeypatch, failure):
    receive(home, "one", story("roof"))
    read_record = reading.read_record

    def fail(*_):
        raise failure

    for _ in range(4):
        # The reader dies first, as it may when the whole server is killed.
        readers = iter([lambda body: 1 / 0, read_record])
        with monkeypatch.context() as patched, pytest.raises(failure):
            patched.setattr(reading, "read_record", lambda body, it=readers: next(it)(body))
            patched.setattr(plan, "record_matches", fail)
            filter_all(home)
    filter_all(home)
    assert home.stored() == ["Solar roof"]


def test_a_document_too_large_for_postgresql_stops_no_other(home, postgres):
    home.set(database_url=postgres.new_database())
    address = "https://example.org/" + "".join(str(3**power % 99991) for power in range(3000))
    receive(home, "one", story("roof", url=address), story("farm"))
    filter_all(home)
    assert home.stored() == ["Solar farm"]
    assert len(home.json("parked", "list")) == 1


def test_a_huge_weight_is_refused(home):
    home.run("subscribe", READER, "solar")
    assert "must be between" in home.mistake("profile", "pin", READER, "solar", "solar", "1e200")


@pytest.mark.parametrize("is_catching_up", [False, True])
def test_orders_that_raise_are_set_aside_alone(home, is_catching_up):
    receive(home, "one", story("roof"))
    home.run(
        "subscribe", READER, "solar", "--name", "huge", "--measure", "dice", "--threshold", 0.2
    )
    home.run("subscribe", READER, "solar", "--name", "unreadable")
    home.run("subscribe", READER, "solar", "--name", "sound")
    with home.open() as installation:
        worker = IngestPipeline(installation)
        if is_catching_up:
            with write_transaction(installation) as session:
                for order in session.exec(select(StandingOrder)):
                    order.problem = "held back"
            worker.filter_all(home.clock())
            with write_transaction(installation) as session:
                for order in session.exec(select(StandingOrder)):
                    order.sqlmodel_update({"problem": None, "catch_up_from": 1})
        store_weight(home, "huge", 1e200)
        store_weight(home, "unreadable", "heavy")
        worker.filter_all(home.clock())
        catch_up.catch_up(installation, home.clock())
    assert [row["orders"] for row in home.json("inbox", READER)] == [["sound"]]
    found = problems(home)
    assert found["huge"].startswith("OverflowError")
    assert found["unreadable"]
    assert found["sound"] is None
    assert list(home.terms("huge")) == ["solar"]
    assert home.json("parked", "list") == []
