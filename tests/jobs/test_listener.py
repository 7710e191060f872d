import smtplib
import ssl

import pytest
from sqlalchemy import text

from hypersdi.jobs import listener
from hypersdi.sources import postmaster
from tests.support.documents import mail

LETTERS = "letters@example.org"


def test_only_registered_recipients_are_accepted(home):
    home.run("source", "add", LETTERS)
    refused = home.receive(
        ["Letters@Example.ORG", "stranger@example.com"], f"Subject: Long\r\n\r\n{'word ' * 9000}"
    )
    assert {recipient: code for recipient, (code, _) in refused.items()} == {
        "stranger@example.com": 550
    }
    assert "1 new document" in home.run("run")


def test_a_mail_that_cannot_be_stored_is_deferred(home):
    home.run("source", "add", LETTERS)
    with home.open() as installation, installation.engine.begin() as connection:
        connection.execute(text("ALTER TABLE arrival RENAME TO gone"))
    with pytest.raises(smtplib.SMTPDataError) as raised:
        home.receive([LETTERS], "Subject: Solar\r\n\r\nRoofs")
    assert raised.value.args == (451, b"4.3.0 Cannot store mail just now; try again later")


def test_it_offers_starttls(home, certificate):
    home.run("source", "add", LETTERS)
    home.set(listener_certificate=certificate)
    home.receive(
        [LETTERS],
        mail("Solar"),
        prepare=lambda client: client.starttls(context=ssl.create_default_context()),
    )
    assert home.read_all() == ["Solar"]
    home.set(listener_certificate="missing.pem")
    assert "listener_certificate" in home.mistake("serve")


def test_a_source_can_be_limited_to_senders(home):
    home.run(
        "source", "add", LETTERS, "--sender", "Letter@example.org", "--sender", "lists.example.org"
    )
    home.receive([LETTERS], mail("By author"))
    home.receive([LETTERS], mail("By list", From="ann@example.com"), "bounces@lists.example.org")
    with pytest.raises(smtplib.SMTPDataError, match="takes no mail from you"):
        home.receive([LETTERS], mail("Spam", From="ann@example.com"))
    assert home.read_all() == ["By author", "By list"]


@pytest.mark.parametrize(("limit", "code"), [("MAX_MAIL_BYTES", 552), ("MAX_BYTES_HELD", 421)])
def test_endless_input_is_cut_off(home, monkeypatch, limit, code):
    def flood(client):
        client.ehlo()
        client.mail("")
        client.rcpt(LETTERS)
        client.docmd("DATA")
        client.send(b"x" * 3000)
        raise smtplib.SMTPDataError(*client.getreply())

    home.run("source", "add", LETTERS)
    monkeypatch.setattr(listener, limit, 1000)
    with pytest.raises(smtplib.SMTPDataError, match=str(code)):
        home.receive([], "", prepare=flood)


def test_connections_are_limited(home, monkeypatch):
    home.run("source", "add", LETTERS)
    monkeypatch.setattr(listener, "MAX_CONNECTIONS", 1)
    with pytest.raises(smtplib.SMTPConnectError, match="421"):
        home.receive(
            [], "", prepare=lambda first: smtplib.SMTP(*first.sock.getpeername(), "localhost")
        )


def test_mail_for_postmaster_makes_one_notice_a_day(home):
    home.run("source", "add", LETTERS)
    refused = home.receive(["Postmaster", "postmaster@example.com"], mail("Your relay", "It loops"))
    assert list(refused) == ["postmaster@example.com"]
    home.receive(["postmaster@example.org"], b"no \0headers \xff at all", sender="")
    (notice,) = home.json("notices", "list")
    assert "Your relay\nIt loops" in notice["text"]
    assert "at all" in notice["text"]
    assert home.read_all() == []


def test_a_flood_for_postmaster_is_deferred_until_the_next_day(home, monkeypatch):
    monkeypatch.setattr(postmaster, "_LONGEST_NOTICE", 10)
    home.receive(["postmaster"], mail("One"))
    with pytest.raises(smtplib.SMTPRecipientsRefused, match="452"):
        home.receive(["postmaster"], mail("Two"))
    home.clock.advance(days=1)
    home.receive(["postmaster"], mail("Two"))
    assert len(home.json("notices", "list")) == 2
