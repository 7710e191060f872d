"""The buttons of the editor's live preview."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_nothing_is_lost import sign_in
from tests.support.home import READER
from tests.support.stories import mixed

WAIT = 60_000


@pytest.fixture
def editor(home, web, browser):
    home.run("user", "add", READER)
    home.ingest(*mixed(13))
    page = browser.new_page()
    page.set_default_timeout(WAIT)
    sign_in(home, page)
    page.goto(f"{web.url}/orders/new")
    return page


def test_a_click_takes_the_other_reading(home, editor):
    editor.get_by_label("Look for").fill("the compressor of a heat pump")
    preview = editor.get_by_label("Preview")
    expect(preview).to_contain_text("because the query is a sentence", timeout=WAIT)
    editor.get_by_role("button", name="Read it this way").click()
    expect(preview).to_contain_text("“Any of the words”, because that was chosen", timeout=WAIT)
    editor.get_by_role("button", name="Place order").click()
    editor.get_by_role("status").wait_for()
    assert home.json("profile", "list", READER)[0]["reading"] == "any"


def test_a_click_narrows_a_new_flood(editor):
    editor.get_by_label("Look for").fill("council OR theatre OR museum")
    editor.get_by_role("button", name="Narrow it").click()
    expect(editor.get_by_label("Preview")).not_to_contain_text("you can read", timeout=WAIT)


def test_a_click_narrows_and_saves_a_stored_flood(home, web, editor):
    home.run("subscribe", READER, "+council")
    before = len(home.titles())
    editor.goto(f"{web.url}/orders/1")
    editor.get_by_role("button", name="Narrow it and save").click()
    editor.get_by_role("status").wait_for()
    assert 0 < len(home.titles()) < before / 2
