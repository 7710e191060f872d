from playwright.sync_api import expect

from hypersdi.store.tables.people import CredentialKind
from hypersdi.web.context import SESSION_COOKIE
from tests.delivery.test_events import examples, fill
from tests.support.home import READER
from tests.support.stories import PLATFORM


def test_a_verdict_shows_on_the_whole_event_without_reloading(home, web, page):
    fill(home, stories=PLATFORM)
    secret = web.secret(READER, CredentialKind.SESSION)
    page.context.add_cookies([{"name": SESSION_COOKIE, "value": secret, "url": web.url}])
    page.goto(web.url)
    shown, count = page.locator(".verdict"), page.locator("[data-counts]")
    page.locator(".reports").get_by_role("button", name="Accept").first.click()
    expect(shown).to_have_text(["Accepted"])
    page.keyboard.press("r")
    expect(shown).to_have_text(["Rejected", "Accepted", "Rejected"])
    expect(count).to_have_text("0")
    page.keyboard.press("u")
    expect(shown).to_have_text(["Accepted"])
    expect(count).to_have_text("2")
    assert examples(home) == [5]
