"""People whose digests are composed together get what each would get alone."""

import pytest
from sqlalchemy import Engine, event
from sqlmodel import update

from hypersdi.delivery.digest import batch, due
from hypersdi.delivery.digest.due import compose_digests, waiting_users
from hypersdi.delivery.outbox import send_due
from hypersdi.store.tables.documents import StoredDocument
from hypersdi.store.transactions import write_transaction
from tests.delivery.test_short_writes import on_render, recipients

PEOPLE = ["ada@example.org", "bo@example.org", "cy@example.org"]

pytestmark = pytest.mark.parametrize("dialect", ["sqlite", "postgresql"])


@pytest.fixture
def readers(home):
    for person, word in zip(PEOPLE, ["solar", "wind", "tides"], strict=True):
        home.run("subscribe", person, word)
    home.ingest(("Power", "From solar and wind and tides."))


def texts(relay):
    return {sent["To"]: sent.get_body(("plain",)).get_content() for sent in relay.messages}


def compose(home):
    with home.open() as installation:
        user_ids = waiting_users(installation)
        outcomes = list(compose_digests(installation, user_ids, home.clock(), everything=True))
        list(send_due(installation, home.clock))
    return outcomes


def test_each_reader_of_a_document_sees_only_their_own_words_and_orders(home, relay, readers):
    assert compose(home) == [True] * 3
    ada, bo, _ = (texts(relay)[person] for person in PEOPLE)
    assert "From *solar* and wind and tides." in ada
    assert "From solar and *wind* and tides." in bo
    assert "== solar ==" not in bo
    assert "also for" not in relay.messages[1].get_body(("html",)).get_content()


def test_the_next_batch_sees_a_revised_document(home, relay, readers, monkeypatch):
    monkeypatch.setattr(due, "USERS_AT_ONCE", 2)
    with home.open() as installation:
        user_ids = waiting_users(installation)
        steps = compose_digests(installation, user_ids, home.clock(), everything=True)
        assert next(steps)
        with write_transaction(installation) as session:
            session.exec(update(StoredDocument).values(title="Mended", text="From tides alone."))
        assert all(steps)
        list(send_due(installation, home.clock))
    assert "1. Power" in texts(relay)[PEOPLE[0]]
    assert "1. Mended" in texts(relay)[PEOPLE[2]]
    assert "From *tides* alone." in texts(relay)[PEOPLE[2]]


def test_a_digest_that_fails_holds_up_no_other(home, relay, readers):
    subject = "{{ 1 // 0 if digest.recipient.startswith('bo') else 'News' }}"
    home.write("home/templates/mail/digest-subject.txt", subject)
    assert compose(home) == [True, False, True]
    assert recipients(relay) == [PEOPLE[0], PEOPLE[2]]


def test_who_unsubscribes_meanwhile_is_the_only_one_left_out(home, relay, readers, monkeypatch):
    on_render(monkeypatch, lambda _: home.run("user", "pause", PEOPLE[1]))
    assert compose(home) == [True] * 3
    assert recipients(relay) == [PEOPLE[0], PEOPLE[2]]
    assert len(home.contents()["digest"]) == 2


def test_long_digests_do_not_share_a_write(home, relay, readers, monkeypatch):
    monkeypatch.setattr(batch, "ROWS_AT_ONCE", 2)
    claims = [0]

    def count_claim(_connection, _cursor, statement, *_):
        claims[-1] += statement.startswith("UPDATE inbox_row SET digest_id")

    def start_again(_connection):
        claims.append(0)

    event.listen(Engine, "after_cursor_execute", count_claim)
    event.listen(Engine, "commit", start_again)
    try:
        compose(home)
    finally:
        event.remove(Engine, "after_cursor_execute", count_claim)
        event.remove(Engine, "commit", start_again)
    assert [count for count in claims if count] == [2, 1]
    assert recipients(relay) == PEOPLE
