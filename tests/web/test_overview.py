"""The overview and the gauges count what is so, and hide nothing."""

import pytest

from hypersdi.accounts.notices import notify_administrators
from hypersdi.collection.source_names import ensure_source
from hypersdi.ingest.arrivals import MAX_ATTEMPTS, receive
from hypersdi.ingest.item import Item
from hypersdi.store.tables.mail import OutgoingMail
from hypersdi.store.tables.sources import SourceStatus
from hypersdi.store.transactions import write_transaction
from tests.support.home import READER
from tests.support.web import ADMIN

MANY = 120


def test_the_gauges_take_an_administrators_token(web):
    address = f"{web.url}/metrics"
    refused = web.visitor().get(address)
    assert (refused.status_code, refused.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert web.program(READER).get(address).status_code == 403
    assert "hypersdi_documents 0.0" in web.program(ADMIN).get(address).text


def test_a_paused_source_is_not_failing(home, web, site):
    def counts():
        figure = "string(//dt[.='Sources failing']/../dd)"
        gauges = web.program(ADMIN).get(f"{web.url}/metrics").text
        return (
            web.visitor(ADMIN).page("/admin").xpath(figure),
            "hypersdi_sources_failing 1.0" in gauges,
            "failing source" in home.run("doctor"),
        )

    home.run("source", "add", f"{site.url}/missing.xml", "--kind", "feed")
    home.poll()
    assert counts() == ("1", True, True)
    home.run("source", "edit", 1, "--pause")
    assert counts() == ("0", False, False)


def add_mail(session, text, now):
    times = {"created_at": now, "next_attempt_at": now}
    session.add(OutgoingMail(recipient=READER, subject=text, message=b"Hello", **times))


def add_notice(session, text, now):
    notify_administrators(session, text, "Have a look.", now)


def add_parked(session, text, now):
    source = ensure_source(session, text, SourceStatus.BUILT_IN)
    receive(session, source, [Item(b"no headers", "message.eml")], now)
    session.connection().exec_driver_sql(f"UPDATE arrival SET attempts = {MAX_ATTEMPTS}")


def fill(web, home, add):
    texts = [f"Entry {number}" for number in range(MANY)]
    with write_transaction(web.installation) as session:
        for text in texts:
            add(session, text, home.clock())
    return texts


def entries(page):
    return page.xpath("//*[self::td or self::h2][starts-with(., 'Entry')]/text()")


@pytest.mark.parametrize("add", [add_mail, add_notice, add_parked])
def test_every_entry_of_a_long_list_can_be_reached(home, web, add):
    texts, admin = fill(web, home, add), web.visitor(ADMIN)
    seen, address = [], "/admin"
    while address:
        page = admin.page(address)
        seen += entries(page)
        address = page.xpath("string(//a[@rel='next']/@href)")
    assert sorted(seen) == sorted(texts)


def test_a_button_leads_back_to_its_page_of_the_list(home, web):
    fill(web, home, add_mail)
    admin = web.visitor(ADMIN)
    after = admin.press("/admin?outbox=3", "Discard")
    assert entries(admin.page(after.url))[0] == "Entry 101"
    assert entries(admin.page("/admin?outbox=99"))[0] == "Entry 101"
