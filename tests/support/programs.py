"""Other people's servers, started on loopback."""

import os
import shutil
import socket
import socketserver
import subprocess
import threading
import time
from contextlib import contextmanager

import pytest


def program(name, package, folders=()):
    """Skips the test where it is missing, except in CI."""
    if not (
        found := shutil.which(
            name, path=os.pathsep.join([os.environ["PATH"], "/usr/sbin", *folders])
        )
    ):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            f"needs {name}: apt-get install {package}"
        )
    return found


def eventually(condition, seconds=90, what="it"):
    """Waits for another process, which cannot be handed a clock."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"{what} never happened"
        threading.Event().wait(0.05)
    return result


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def inetd(command, **options):
    """Runs `command(port)` for each connection, and gives the port."""

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            subprocess.run(
                command(port),
                stdin=self.request,
                stdout=self.request,
                stderr=subprocess.DEVNULL,
                **options,
            )

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler) as server:
        port = server.server_address[1]
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield port
        server.shutdown()
