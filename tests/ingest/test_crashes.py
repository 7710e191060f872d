"""An arrival that kills the process holds up nothing else."""

import os
import signal

from hypersdi import Document
from hypersdi.cli.main import execute
from hypersdi.collection.writer import DocumentWriter
from hypersdi.ingest.arrivals import MAX_ATTEMPTS, queue_documents
from hypersdi.sources.mail import receive_mail
from tests.support.processes import Forked


def poisoned(arguments):
    """The command, in a process that dies over one document."""
    file = DocumentWriter.file

    def fatal(writer, prepared):
        if prepared.document.title == "Poison":
            os.kill(os.getpid(), signal.SIGKILL)
        return file(writer, prepared)

    DocumentWriter.file = fatal
    os._exit(execute(arguments))  # A forked process would wait for its readers to end.


def status_of(*arguments):
    process = Forked(*arguments, main=poisoned)
    with process.stdout:
        return process.wait(timeout=90)


def test_it_is_tried_alone_then_parked_and_named(home):
    for number, title in enumerate(["Before", "Poison", "After"]):
        home.write(f"files/{number}.txt", f"{title}\nText {number}")
    home.run("source", "add", home.path / "files", "--name", "reports")
    killed = [-signal.SIGKILL] * MAX_ATTEMPTS
    assert [status_of("run") for _ in range(MAX_ATTEMPTS + 1)] == [*killed, 0]
    assert home.stored() == ["Before", "After"]
    assert home.run("parked", "export", 2) == "Poison\nText 1"
    (notice,) = home.json("notices", "list")
    assert notice["subject"] == "Arrival 2 from reports is parked"
    assert "files/1.txt" in notice["text"]

    assert [status_of("parked", "retry"), status_of("run")] == [-signal.SIGKILL, 0]
    assert "1 new document" in home.run("parked", "retry")


def test_one_death_parks_nothing(home):
    with home.open() as installation:
        documents = [Document(id=title, title=title, text="") for title in ("Poison", "After")]
        queue_documents(installation, documents, home.clock())
    assert status_of("run") == -signal.SIGKILL
    home.run("run")
    assert (home.stored(), home.json("parked", "list")) == (["Poison", "After"], [])


def test_removing_a_source_parks_what_waits_from_it(home):
    home.run("source", "add", "letters@example.org", "--name", "letters")
    with home.open() as installation:
        receive_mail(installation, ["letters@example.org"], b"Subject: Poison\n\nA", home.clock())
    home.run("source", "remove", "letters")
    assert status_of("run") == 0
    assert "1 new document" in home.run("parked", "retry")
