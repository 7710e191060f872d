from datetime import timedelta
from email.utils import format_datetime
from html import escape

import pytest

from tests.support.home import READER


class Newsstand:
    """Feeds on loopback, each registered when it first shows something."""

    def __init__(self, home, site):
        self._home = home
        self._site = site

    def item(self, title, text, link=None, days_old=1, guid=None):
        date = format_datetime(self._home.clock() - timedelta(days=days_old))
        return (
            f"<item><guid isPermaLink='false'>{escape(guid or link or title)}</guid>"
            f"<link>{escape(link or '')}</link><title>{escape(title)}</title>"
            f"<description>{escape(text)}</description><pubDate>{date}</pubDate></item>"
        )

    def show(self, name, *items):
        path = f"/{name}.xml"
        is_new = path not in self._site.pages
        channel = f"<channel><title>{name}</title>{''.join(items)}</channel>"
        self._site.pages[path] = f'<rss version="2.0">{channel}</rss>'
        if is_new:
            self._home.run("source", "add", self._site.url + path, "--kind", "feed", "--name", name)

    def publish(self, name, *items):
        self.show(name, *items)
        self._home.run("run", "--all")


@pytest.fixture
def stand(home, site):
    return Newsstand(home, site)


@pytest.fixture
def trace(home):
    return lambda reference, user=READER: home.json("trace", reference, "--user", user)


@pytest.fixture
def told(trace):
    """The fate of the one item that is found, and all that is said of it."""

    def tell(*arguments):
        (story,) = trace(*arguments)
        return story["fate"], " ".join([story["reason"], *story["steps"]])

    return tell
