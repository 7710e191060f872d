import re
import smtplib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hypersdi.formats.mail.commands import commands_in, read_command_mail
from tests.support.documents import mail
from tests.support.home import READER
from tests.support.web import serving_pages

COMMAND_ADDRESS = "alerts@example.org"


@pytest.fixture
def write(home, relay):
    """Writes to HyperSDI, and returns its answers. The reader has had a digest of three items."""
    home.set(command_address=COMMAND_ADDRESS)
    home.run("subscribe", READER, "solar")
    home.ingest(
        ("Solar solar", "Panels"),
        ("Solar eclipse", "Moon"),
        ("Farms", "Sheep graze under solar cells"),
    )
    home.run("digest", "--now")

    def send(recipient, text, sender=READER, **headers):
        before = len(relay.messages)
        home.receive([recipient], mail("Re: yours", text, **{"From": sender} | headers), sender)
        home.deliver()
        return relay.messages[before:]

    return send


def queries(home, email=READER):
    return [order["query"] for order in home.json("profile", "list", email)]


def test_a_reply_trains_the_order(home, relay, write):
    digest = relay.messages[0]
    reply = f"Hello,\n\nAccept 1, 3\nreject 2\n\n{digest.get_body(('plain',)).get_content()}"
    assert write(digest["Reply-To"].upper(), reply, "phone@example.com") == []
    assert [row["verdict"] for row in home.json("inbox", READER)] == [
        "accepted",
        "rejected",
        "accepted",
    ]
    assert home.terms("solar")["sheep"] > 0 > home.terms("solar")["moon"]
    (answer,) = write(
        digest["Reply-To"], "reject 1 9\nsubscribe wind", "phone@example.com", Message_ID="<1@a>"
    )
    assert (answer["To"], answer["In-Reply-To"], answer["Auto-Submitted"]) == (
        READER,
        "<1@a>",
        "auto-replied",
    )
    assert "no item 9" in answer.get_content()
    assert (home.json("inbox", READER)[0]["verdict"], queries(home)) == (
        "accepted",
        ["solar"],
    )
    write(answer["Reply-To"], "confirm")
    assert queries(home) == ["solar", "wind"]


@pytest.mark.parametrize(
    "command", ["subscribe spam", "unsubscribe solar", "pause", "pause 2 weeks", "resume"]
)
def test_a_forwarded_digest_changes_nothing_until_its_owner_confirms(home, relay, write, command):
    def state():
        return home.json("user", "list"), queries(home)

    home.run("user", "pause", READER, "--until", "1 week")
    before, reply_to = state(), relay.messages[0]["Reply-To"]
    (question,) = write(reply_to, command, "colleague@example.com")
    write(reply_to, "confirm", "colleague@example.com")
    assert (question["To"], state()) == (READER, before)
    write(question["Reply-To"], "confirm")
    assert state() != before


def test_a_reply_unsubscribes_at_once(home, relay, write):
    (answer,) = write(relay.messages[0]["Reply-To"], "unsubscribe", "phone@example.com")
    assert "No more digests" in answer.get_content()
    assert home.json("user", "list")[0]["unsubscribed_at"]


def test_a_forged_command_changes_nothing(home, relay, write):
    before = home.run("user", "list", "--json"), home.run("profile", "list", READER, "--json")
    (question,) = write(
        COMMAND_ADDRESS,
        "unsubscribe solar\nsubscribe spam\npause\naccept 1",
        Reply_To="forger@example.com",
    )
    assert question["To"] == READER
    write(question["Reply-To"], f"I am away until Monday.\n\n{question.get_content()}")
    write(question["Reply-To"], "confirm", Auto_Submitted="auto-replied")
    for address in (
        question["Reply-To"].replace("+c1", "+r1"),
        relay.messages[0]["Reply-To"].replace("+r1", "+r2"),
    ):
        with pytest.raises(smtplib.SMTPRecipientsRefused):
            write(address, "confirm")
    assert (
        home.run("user", "list", "--json"),
        home.run("profile", "list", READER, "--json"),
    ) == before


def test_a_request_is_confirmed_by_reply_or_by_link(home, web, write):
    (question,) = write(COMMAND_ADDRESS, "subscribe wind")
    assert "You have the standing order" in write(question["Reply-To"], "Confirm.")[0].get_content()
    assert "Order 'wind': wind" in write(COMMAND_ADDRESS, "LIST")[0].get_content()

    link, visitor = (
        re.search(r"http\S+", write(COMMAND_ADDRESS, "unsubscribe Solar")[0].get_content())[0],
        web.visitor(),
    )
    visitor.page(link)
    assert queries(home) == ["solar", "wind"]
    assert [visitor.post(link).status_code for _ in range(2)] == [200, 404]
    assert queries(home) == ["wind"]


def test_strangers_are_answered_only_where_they_may_register(home, write):
    assert write(COMMAND_ADDRESS, "subscribe bees", "new@example.org") == []
    home.set(self_registration=True)
    write(
        write(COMMAND_ADDRESS, "subscribe bees", "new@example.org")[0]["Reply-To"],
        "confirm",
        "new@example.org",
    )
    assert queries(home, "new@example.org") == ["bees"]


def test_no_loop_can_start(write):
    for headers in (
        {"Auto_Submitted": "auto-generated"},
        {"Precedence": "bulk"},
        {"List_Id": "<a.example.org>"},
    ):
        assert write(COMMAND_ADDRESS, "help", **headers) == []
    assert write(COMMAND_ADDRESS, "help", "", From=READER) == []
    (hint,) = write(COMMAND_ADDRESS, "Thank you for writing to us.")
    assert write(hint["Reply-To"], hint.get_content()) == []


@pytest.mark.parametrize(
    ("text", "commands"),
    [
        ("accept 1-3 and 5; reject 4", ["accept 1-3 and 5", "reject 4"]),
        ("On Monday, HyperSDI <a@b> wrote:\n> unsubscribe\n>\n\nreject 2", ["reject 2"]),
        ("list\n-- \nSubscribe to my newsletter", ["list"]),
        ("list\n\nAnn Lee\nSubscribe to my newsletter", ["list"]),
        ("Thanks!\n\n-----Original Message-----\nunsubscribe", []),
        ("I accept 2 of these are good", []),
        (f"subscribe {'solar ' * 10}\nwind\n\nAnn", [f"subscribe {'solar ' * 10}wind"]),
    ],
)
def test_quotations_and_signatures_are_no_commands(text, commands):
    assert list(map(str, commands_in(text))) == commands


def test_html_replies_and_subjects():
    html = (
        b"Content-Type: text/html\n\n<div>accept&nbsp;1</div><blockquote>unsubscribe</blockquote>"
    )
    assert [list(map(str, read_command_mail(body).commands)) for body in (html, mail("help"))] == [
        ["accept 1"],
        ["help"],
    ]


@given(
    st.lists(
        st.sampled_from(["unsubscribe", "accept 1", "subscribe x", "", "text"]) | st.text("a >:-")
    )
)
def test_nothing_quoted_ever_counts(lines):
    assert commands_in("".join(f"> {line}\n" for line in lines)) == []


def test_the_answer_names_the_first_command_past_the_limit(home, relay, write):
    reply_to = relay.messages[0]["Reply-To"]
    assert write(reply_to, "accept 1\n" * 20) == []
    for recipient, command in (reply_to, "accept 1\n"), (COMMAND_ADDRESS, "resume\n"):
        (answer,) = write(recipient, command * 20 + "subscribe wind\nlist")
        text = " ".join(answer.get_content().split())
        assert "> subscribe wind Not done, nor any command after it" in text
    assert queries(home) == ["solar"]


def test_a_rating_that_is_too_long_is_refused_whole(home, relay, write):
    (answer,) = write(relay.messages[0]["Reply-To"], f"accept {'1 ' * 600}2 reject 3")
    assert "Not done: its numbers take more than 1,000" in answer.get_content()
    assert [row["verdict"] for row in home.json("inbox", READER)] == [None, None, "rejected"]


def test_an_unmarked_bounce_is_not_answered(write):
    body = mail("Undeliverable: Your digest", "help", From=f"Postmaster <{READER}>")
    assert read_command_mail(body).is_automatic
    assert write(COMMAND_ADDRESS, "help", From=f"Postmaster <{READER}>", Return_Path="<>") == []


@pytest.mark.parametrize(("failed", "counts"), [(READER, True), ("member@example.org", False)])
def test_only_a_bounce_for_the_recipient_counts(home, relay, failed, counts):
    home.set(bounce_address="bounces@example.org")
    home.run("subscribe", READER, "solar")
    home.ingest(("Solar", "Roofs"))
    home.run("digest", "--now")
    bounce = mail("Failed", "550 5.1.1 No such user", X_Failed_Recipients=failed)
    home.receive([relay.return_paths[-1]], bounce, sender="")
    assert ("No such user" in home.run("outbox", "list", "--json")) == counts


@pytest.mark.parametrize("desk", [COMMAND_ADDRESS, ""])
def test_only_the_owner_undoes_the_unsubscribe_link(home, relay, desk):
    home.set(command_address=desk)
    home.run("subscribe", READER, "solar")
    home.ingest(("Solar", "Roofs"))
    with serving_pages(home) as web:
        home.run("digest", "--now")
        holder = web.visitor()
        left = holder.press(relay.messages[0]["List-Unsubscribe"].strip("<>"), "Unsubscribe")
        holder.press(left, "Send me digests again")
        assert home.json("user", "list")[0]["unsubscribed_at"]
        home.deliver()
        _, question = relay.messages
        assert (question["To"], "reply with" in question.get_content()) == (READER, bool(desk))
        web.visitor().press(re.search(r"http\S+", question.get_content())[0], "Confirm")
    assert home.json("user", "list")[0]["unsubscribed_at"] is None
