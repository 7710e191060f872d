import threading
import urllib.error
import urllib.request
from urllib.parse import urljoin

import lxml.html
import pytest

from hypersdi.cli.server import listening, running
from tests.support.home import READER


def visit(url, data=None):
    try:
        response = urllib.request.urlopen(url, data)
    except urllib.error.HTTPError as error:
        response = error
    with response:
        return response, lxml.html.fromstring(response.read(), base_url=response.url)


@pytest.fixture
def digest(home, relay):
    """The links of a digest with two items, by their text, while the server runs."""
    home.run("subscribe", READER, "solar")
    home.ingest(("Solar <i>roofs</i>", "Solar panels spread"), ("Eclipse", "A solar one passes"))
    with listening("127.0.0.1", 0, "") as web, listening("127.0.0.1", 0, "") as mail:
        home.set(port=web.getsockname()[1])
        home.run("digest", "--now")
        page = lxml.html.fromstring(relay.messages[0].get_body(("html",)).get_content())
        with home.open() as installation, running(installation, web, mail, threading.Event()):
            yield {link.text_content(): link.get("href") for link in reversed(page.findall(".//a"))}


def verdicts(home):
    return [row["verdict"] for row in home.json("inbox", READER)]


def test_opening_links_changes_nothing_and_posting_teaches(home, digest):
    for link in digest.values():
        response, page = visit(link)
        assert (response.status, response.headers["Referrer-Policy"]) == (200, "no-referrer")
        assert page.findall(".//i") == []
    assert verdicts(home) == [None, None]
    assert home.json("user", "list")[0]["unsubscribed_at"] is None

    _, page = visit(digest["Accept"])
    assert page.findtext(".//h1") == "Accept this item?"
    _, page = visit(digest["Accept"], b"")
    assert home.terms("solar")["panels"] > 0
    for label in ("Reject", "Undo"):
        visit(urljoin(page.base_url, page.xpath(f"//button[.='{label}']/@formaction")[0]), b"")
    assert verdicts(home) == [None, "rejected"]


def test_links_open_only_what_they_were_made_for(home, digest):
    home.ingest(("Solar secret", "In no digest"))
    base, _, token = digest["Rate a few"].rpartition("/")
    unsubscribe_token = digest["Unsubscribe"].rpartition("/")[2]
    for path in (
        f"{token}/3/accept",
        f"{token}/{10**30}/accept",
        f"{token[:-3]}/1/accept",
        f"{unsubscribe_token}/1/accept",
    ):
        assert [visit(f"{base}/{path}", data)[0].status for data in (None, b"")] == [404, 404]
    assert visit(f"{base}/{token}/3")[0].status == 404
    assert not any(verdicts(home))


def test_one_click_unsubscribes(home, relay, digest):
    address = relay.messages[0]["List-Unsubscribe"].strip("<>")
    response, _ = visit(address, b"List-Unsubscribe=One-Click")
    assert (response.status, response.url) == (200, address)
    home.ingest(("Solar farms", "Sheep graze"))
    assert home.run("digest", "--now") == "Sent no digest.\n"


def test_monitoring(digest):
    base = digest["Unsubscribe"].partition("/unsubscribe")[0]
    expected = {
        "/healthz": '"ok"',
        "/api/v1/openapi.json": "/api/v1/me",
        "/": "Sign in",
    }
    for path, text in expected.items():
        assert text in visit(base + path)[1].text_content()
