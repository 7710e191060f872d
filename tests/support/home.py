"""A scratch installation, driven through its commands."""

import asyncio
import json
import queue
import smtplib
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from hypersdi.cli.main import execute
from hypersdi.delivery.digest.due import compose_digests, due_users
from hypersdi.delivery.outbox import send_due
from hypersdi.ingest.pipeline import IngestPipeline
from hypersdi.jobs.listener import start_listener
from hypersdi.settings import load_settings
from hypersdi.sources.due import due_turns
from hypersdi.sources.polling import Poller
from hypersdi.store.installation import Installation
from hypersdi.store.tables import METADATA
from hypersdi.store.transactions import read_transaction
from tests.support.processes import Forked
from tests.support.relay import free_port

READER = "reader@example.org"
COMMAND = [sys.executable, "-m", "hypersdi"]


class Clock:
    def __init__(self):
        self._ahead = timedelta()

    def __call__(self):
        return datetime.now(UTC) + self._ahead

    def advance(self, **amount):
        self._ahead += timedelta(**amount)


class Home:
    def __init__(self, path, capsys, monkeypatch, postgres):
        self.path = path
        self.clock = Clock()
        self.errors = ""
        self._capsys = capsys
        self._monkeypatch = monkeypatch
        self._postgres = postgres
        self.set(crawl_delay=0)
        self.start_afresh("home")

    def start_afresh(self, name):
        self.set(
            home=self.path / name,
            database_url=self._postgres.new_database() if self._postgres else "",
        )

    def contents(self):
        """Every row of every table."""
        with self.open() as installation, installation.engine.connect() as connection:
            tables = (
                table
                for table in METADATA.sorted_tables
                if table.name not in ("heartbeat", "host_turn")
            )
            return {
                table.name: connection.execute(table.select().order_by(*table.primary_key)).all()
                for table in tables
            }

    def set(self, **settings):
        for name, value in settings.items():
            self._monkeypatch.setenv(f"HYPERSDI_{name.upper()}", str(value))

    def open(self):
        return Installation(load_settings())

    def run(self, *words, status=0):
        self._capsys.readouterr()
        returned = execute([str(word) for word in words])
        output, self.errors = self._capsys.readouterr()
        assert returned == status, self.errors
        return output

    def json(self, *words):
        return json.loads(self.run(*words, "--json"))

    def mistake(self, *words, status=1):
        """The one line that a wrong command gets."""
        assert self.run(*words, status=status) == ""
        (line,) = self.errors.splitlines()
        return line

    def write(self, name, content):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return file

    def ingest(self, *stories):
        """Each story is a title and a text."""
        rows = "\n".join(json.dumps({"title": title, "text": text}) for title, text in stories)
        self.run("ingest", self.write("stories.jsonl", rows))

    def titles(self, email=READER):
        return [row["title"] for row in self.json("inbox", email)]

    def stored(self):
        return [row["title"] for row in self.json("document", "list")]

    def read_all(self):
        """Polls every source, and returns the titles that this added."""
        before = len(self.stored())
        self.run("run", "--all")
        return self.stored()[before:]

    def problem(self):
        (source,) = self.json("source", "list")
        return source["last_error"]

    def terms(self, name, email=READER):
        return self.json("profile", "show", email, name)["terms"]

    def poll(self):
        """Polls and filters what is due by this home's own clock."""
        with self.open() as installation:
            with read_transaction(installation) as session:
                feeds = due_turns(session, self.clock(), sites=False)
                sites = due_turns(session, self.clock(), sites=True)
            asyncio.run(Poller(installation, self.clock).poll([*feeds, *sites]))
            IngestPipeline(installation).filter_all(self.clock())

    def deliver(self, **pause):
        """Lets time pass, and then composes and sends what is due."""
        self.clock.advance(**pause)
        with self.open() as installation:
            assert all(
                compose_digests(installation, due_users(installation, self.clock()), self.clock())
            )
            list(send_due(installation, self.clock))

    def receive(
        self, recipients, message, sender="sender@example.org", prepare=lambda client: None
    ):
        """Through the real listener. Returns the refused recipients."""

        def talk(port):
            with smtplib.SMTP("127.0.0.1", port, "localhost") as client:
                prepare(client)
                return client.sendmail(sender, recipients, message)

        async def listen(installation):
            listening = socket.create_server(("127.0.0.1", 0))
            async with await start_listener(listening, installation, self.clock):
                return await asyncio.to_thread(talk, listening.getsockname()[1])

        with self.open() as installation:
            return asyncio.run(listen(installation))

    @contextmanager
    def serving(self, command="serve", launcher=None, like=None):
        """With a launcher such as COMMAND, the process starts from scratch.

        `like` is an earlier server, whose ports it takes.
        """
        server = Server(command, launcher, like)
        try:
            server.wait_for("serving" if command == "serve" else "working")
            yield server
        finally:
            server.process.kill()
            server.process.wait()


class Server:
    """`hypersdi serve` or `worker` as a process of its own."""

    def __init__(self, command, launcher, like):
        self.port = like.port if like else free_port()
        self.smtp_port = like.smtp_port if like else free_port()
        self.log = []
        self.url = f"http://127.0.0.1:{self.port}"
        arguments = (
            ["--port", str(self.port), "--smtp-port", str(self.smtp_port)]
            if command == "serve"
            else []
        )
        if launcher:
            self.process = subprocess.Popen(
                [*launcher, command, *arguments],
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
        else:
            self.process = Forked(command, *arguments)
        self._lines = queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()

    def wait_for(self, text):
        """Returns the next line of the log that holds the text."""
        while (line := self._lines.get(timeout=90)) is not None:
            if text in line:
                return line
        raise AssertionError(f"the server ended without logging {text!r}: {self.log}")

    def _read(self):
        with self.process.stdout as lines:
            for line in lines:
                self.log.append(line)
                self._lines.put(line)
        self._lines.put(None)
