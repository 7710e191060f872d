from hypersdi import Document
from hypersdi.collection.writer import DocumentWriter
from hypersdi.ingest.pipeline import IngestPipeline
from hypersdi.sources.mail import receive_mail
from tests.support.home import READER

MAILBOX = "letters@example.org"


def test_an_unreadable_mail_is_parked_with_its_bytes(home):
    home.run("source", "add", MAILBOX)
    with home.open() as installation:
        for body in (b"no headers at all", b"Subject: Solar\n\nRoofs"):
            receive_mail(installation, [MAILBOX], body, home.clock())
    assert "1 new document" in home.run("run")
    (line,) = home.errors.splitlines()
    assert line.endswith(
        "letters@example.org: arrival 1 is parked: not a mail message: it has no headers"
    )
    assert home.run("parked", "export", 1) == "no headers at all"
    assert "Tried 1 arrival: 0 new documents" in home.run("parked", "retry")
    assert [row["id"] for row in home.json("parked", "list")] == [1]
    home.run("parked", "remove", 1)
    assert home.json("parked", "list") == []


def test_a_document_that_breaks_its_transaction_is_parked_alone(home, monkeypatch):
    store = DocumentWriter.file

    def choking(writer, prepared):
        if prepared.document.title == "Poison":
            raise ValueError("cannot store this")
        return store(writer, prepared)

    with monkeypatch.context() as patched:
        patched.setattr(DocumentWriter, "file", choking)
        home.ingest(("Before", "a"), ("Poison", "b"), ("After", "c"))
    assert [row["title"] for row in home.json("document", "list")] == ["Before", "After"]
    assert [row["error"] for row in home.json("parked", "list")] == [
        "ValueError: cannot store this"
    ]
    assert "1 new document" in home.run("parked", "retry")


def test_a_running_filter_sees_orders_come_and_go(home):
    with home.open() as installation:
        pipeline = IngestPipeline(installation)

        def arrives(title):
            pipeline.ingest([Document(id=title, title=title, text="")], home.clock())

        home.run("subscribe", READER, "solar")
        arrives("Solar one")
        assert home.titles() == ["Solar one"]
        home.run("profile", "remove", READER, "solar")
        home.run("subscribe", READER, "wind")
        arrives("Solar two")
        arrives("Wind one")
        assert home.titles() == ["Wind one"]
        home.run("user", "remove", READER)
        arrives("Wind two")
    assert home.json("parked", "list") == []


def test_ingesting_carries_on_past_a_bad_file_and_stores_nothing_twice(home):
    home.run("subscribe", READER, "solar")
    good = home.write("good.jsonl", '{"title": "Solar", "text": "Roofs", "date": "1987-02-26"}')
    output = home.run("ingest", home.path / "missing.txt", good, good, status=1)
    assert "missing.txt: No such file" in home.errors
    assert output == "Stored 1 new document, 1 match.\n"
    assert home.json("document", "show", 1)["published"] == "1987-02-26T00:00:00Z"
