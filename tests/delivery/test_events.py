"""One event has one place in a digest and in the inbox."""

from html import unescape

import lxml.html
import pytest

from tests.support.home import READER
from tests.support.stories import PLATFORM, RESULTS, mixed


def fill(home):
    home.ingest(*mixed(5))
    home.run("subscribe", READER, "+oil")
    home.ingest(*PLATFORM, *RESULTS)


def test_a_digest_shows_the_best_report_and_links_to_the_others(home, relay):
    fill(home)
    home.run("digest", "--now")
    (message,) = relay.messages
    text = message.get_body(("plain",)).get_content()
    assert "\n3. " in text
    assert "\n4. " not in text
    html = lxml.html.fromstring(message.get_body(("html",)).get_content())
    for body in text, html.text_content():
        assert all(title in body for title, _ in PLATFORM + RESULTS)
        assert "more items" not in body
    home.run("digest", "--now")
    assert len(relay.messages) == 1


def test_the_inbox_groups_one_event_but_not_two_companies(home, web):
    fill(home)
    articles = [each.text_content() for each in web.visitor(READER).page("/").xpath("//article")]
    assert len(articles) == 3
    (platform,) = (text for text in articles if "Kestrel" in text)
    assert all(title in platform for title, _ in PLATFORM)
    assert len(home.titles()) == 5


@pytest.mark.parametrize("shows_reports", [False, True])
def test_a_homes_own_template_shows_every_report_once(home, relay, shows_reports):
    reports = "{{ other.title }} {{ digest.url }}/{{ other.document_id }} " * shows_reports
    listing = (
        "{% for item in digest.items %}{{ item.title | join(attribute='text') }} "
        f"{{% for other in item.other_reports %}}{reports}{{% endfor %}}{{% endfor %}}"
    )
    for name in ("digest.txt", "digest.html"):
        home.write(f"home/templates/mail/{name}", listing)
    fill(home)
    home.run("digest", "--now")
    for kind in ("plain", "html"):
        body = unescape(relay.messages[0].get_body((kind,)).get_content())
        assert [body.count(title) for title, _ in PLATFORM] == [1] * len(PLATFORM)
