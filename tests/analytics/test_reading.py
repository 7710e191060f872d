import pytest
from sqlmodel import select

from hypersdi.store.tables.analytics import Reading
from hypersdi.store.tables.documents import StoredDocument
from hypersdi.store.transactions import read_transaction, write_transaction
from tests.analytics.fixtures import FIREFOX, event
from tests.support.home import READER
from tests.support.web import ADMIN


@pytest.fixture
def reader(home, web):
    home.run("analytics", "enable")
    home.run("subscribe", READER, "solar", "--name", "sun")
    home.ingest(
        ("Solar roofs", "Panels spread"), ("Solar eclipse", "The moon passes"), ("Wind", "Turbines")
    )
    visitor = web.visitor(READER)
    visitor.headers["User-Agent"] = FIREFOX
    return visitor


def read(visitor, document=1, seconds=20):
    return visitor.report_reading(document, seconds).status_code


def documents_read(home):
    return home.json("analytics", "report", "hypersdi")["documents_read"]


def test_reading_is_counted_once_and_changes_no_order(home, reader):
    before = home.json("profile", "show", READER, "sun")
    assert [read(reader), read(reader)] == [204, 204]
    assert documents_read(home) == 1
    assert [row["verdict"] for row in home.json("inbox", READER)] == [None, None]
    assert home.json("profile", "show", READER, "sun") == before


def test_switching_it_off_forgets_it(home, reader):
    read(reader)
    assert reader.get("/settings/export").json()["analytics"]["documents"][0]["document_id"] == 1
    reader.press("/settings", "Save", observed=False)
    read(reader, 2)
    assert documents_read(home) == 0
    assert "collect.js" not in reader.get("/").text
    assert reader.get("/settings/export").json()["analytics"] == {
        "observed": False,
        "documents": [],
        "digests": [],
    }
    reader.press("/settings", "Save", observed=True)
    read(reader)
    assert documents_read(home) == 1
    home.run("analytics", "remove", "hypersdi")
    assert home.contents()[Reading.__tablename__] == []


def test_glances_strangers_scanners_and_unmatched_documents_do_not_count(home, web, reader):
    reader.get("/documents/1")
    read(reader, seconds=3)
    read(reader, document=3)
    assert read(web.visitor()) == 303
    for headers in (
        {"User-Agent": "Proofpoint URL Defense"},
        {"User-Agent": FIREFOX, "Sec-GPC": "1"},
    ):
        other = web.visitor(READER)
        other.headers.update(headers)
        read(other)
    home.run("analytics", "disable")
    read(reader)
    assert documents_read(home) == 0


def test_a_digest_is_read_when_its_script_says_so_or_it_is_rated(home, web, reader):
    def digests():
        report = home.json("analytics", "report", "hypersdi")
        return report["digests_read"], report["digests_sent"]

    home.run("digest", "--now")
    link = web.app.state.app.links.digest(1)
    for path in ("", "/1", "/1/accept"):
        assert reader.get(link + path).status_code == 200
    web.visitor().post(f"{link}/opened", headers={"User-Agent": "Barracuda Sentinel"})
    assert digests() == (0, 1)
    home.run("accept", READER, 1)
    assert digests() == (1, 1)
    assert "sun reader@example.org · 1 of 2 rated100%" in web.visitor(ADMIN).text(
        "/admin/analytics/hypersdi"
    )
    home.run("undo", READER, 1)
    reader.post(f"{link}/opened")
    assert digests() == (1, 1)


def test_nothing_private_is_measured(home, web, reader):
    reader.press("/documents/2", "File it")
    with write_transaction(web.installation) as session:
        session.get(StoredDocument, 2).is_private = True
    measured = {
        path: "collect.js" in reader.get(path).text
        for path in ("/documents/1", "/documents/2", "/collection")
    }
    assert measured == {"/documents/1": True, "/documents/2": False, "/collection": False}
    read(reader, 2)

    def post(**fields):
        return reader.post(
            "/analytics/hypersdi/events", content=event(**fields), headers={"Origin": web.url}
        )

    for path in (
        "/search",
        "/reader/secret",
        "/discover",
        "/collection",
        "/digest/secret",
        "/documents/2",
    ):
        assert post(page=path).status_code == 422
    secrets = dict.fromkeys(("name", "product", "referrer"), "secret") | {
        "meanings": {"secret": "secret"}
    }
    assert post(kind="click", page="/inbox", element="link", **secrets).status_code == 204
    web.app.state.app.collector.flush()
    exported = home.run("analytics", "export", "hypersdi")
    assert (",/inbox,link,other," in exported, "secret" in exported) == (True, False)
    assert documents_read(home) == 0


def test_readings_go_with_their_reader(web, reader):
    read(reader)
    reader.press("/settings", "Delete account", confirm=READER)
    with read_transaction(web.installation) as session:
        assert session.exec(select(Reading)).all() == []
