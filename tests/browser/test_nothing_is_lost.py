"""What the page's script adds: no rating or typing is lost, and no click counts twice."""

import pytest
from playwright.sync_api import expect

from tests.support.home import READER


def sign_in(home, page):
    page.goto(home.run("user", "link", READER).strip())
    page.get_by_role("button", name="Sign in").click()


def verdicts(home):
    return [row["verdict"] for row in home.json("inbox", READER)]


@pytest.fixture
def inbox(home, web, browser):
    home.run("subscribe", READER, "+solar")
    home.ingest(("Solar roofs", "Panels spread"))
    page = browser.new_page(viewport={"width": 320, "height": 640})
    page.set_default_timeout(60_000)
    sign_in(home, page)
    return page


def test_a_double_click_rejects_once_beside_why_this(home, inbox):
    reject = inbox.get_by_role("button", name="Reject")
    box = reject.bounding_box()
    assert inbox.get_by_text("Why this?").bounding_box()["y"] >= box["y"] + box["height"]
    reject.click()
    expect(inbox.locator("[data-counts]")).to_have_text("0", timeout=60_000)
    undo = inbox.get_by_role("button", name="Undo")
    undo.dispatch_event("click", {"detail": 2})
    assert inbox.evaluate("localStorage.hypersdiRatings") == "{}"
    assert verdicts(home) == ["rejected"]


def test_a_rating_outlasts_a_lost_connection_and_an_ended_session(home, inbox):
    inbox.context.set_offline(True)
    inbox.get_by_role("button", name="Accept").click()
    assert "cannot be reached" in inbox.get_by_role("alert").text_content()
    inbox.context.clear_cookies()
    inbox.context.set_offline(False)
    inbox.get_by_text("your session has ended").wait_for()
    assert verdicts(home) == [None]
    sign_in(home, inbox)
    inbox.get_by_role("button", name="Undo").wait_for()
    assert verdicts(home) == ["accepted"]


def test_typing_is_not_lost_without_a_question(web, inbox):
    def decline(dialog):
        questions.append(dialog.message)
        dialog.dismiss()

    questions = []
    inbox.on("dialog", decline)
    inbox.goto(f"{web.url}/orders/1")
    inbox.get_by_label("Look for").fill("+solar roofs")
    line = inbox.locator("#preview-line")
    expect(line).to_contain_text("1 match", timeout=60_000)
    expect(line).to_be_in_viewport()
    inbox.get_by_role("button", name="Pin solar").click()
    assert "not saved" in questions[0]
    expect(inbox.get_by_label("Look for")).to_have_value("+solar roofs")


def test_a_rating_is_sent_once_the_server_is_back(home, inbox):
    inbox.clock.install()
    inbox.route("**/rating?*", lambda route: route.abort("connectionrefused"))
    inbox.get_by_role("button", name="Accept").click()
    assert "cannot be reached" in inbox.get_by_role("alert").text_content()
    inbox.unroute("**/rating?*")
    inbox.clock.run_for(10_000)
    inbox.get_by_role("button", name="Undo").wait_for(timeout=20_000)
    assert verdicts(home) == ["accepted"]


def test_typing_outlasts_following_a_link(web, inbox):
    def accept(dialog):
        questions.append(dialog.type)
        dialog.accept()

    questions = []
    inbox.on("dialog", accept)
    inbox.goto(f"{web.url}/orders/1")
    query = inbox.get_by_label("Look for")
    query.click()
    query.fill("+solar roofs")
    inbox.get_by_role("link", name="Orders").click()
    inbox.get_by_role("link", name="Edit").click()
    expect(query).to_have_value("+solar roofs")
    assert questions == ["beforeunload"]
    inbox.get_by_role("button", name="Discard it").click()
    expect(query).to_have_value("+solar")


def test_typing_outlasts_an_ended_session_until_it_is_saved(home, web, inbox):
    inbox.goto(f"{web.url}/orders/new")
    query = inbox.get_by_label("Look for")
    query.fill("tidal mills")
    inbox.context.clear_cookies()
    inbox.get_by_role("button", name="Place order").click()
    expect(inbox.locator("[name=next]")).to_have_value("/orders/new")
    sign_in(home, inbox)
    inbox.goto(f"{web.url}/orders/new")
    expect(query).to_have_value("tidal mills")
    inbox.get_by_role("button", name="Place order").click()
    expect(inbox.get_by_role("status")).to_contain_text("placed")
    inbox.wait_for_load_state()
    inbox.goto(f"{web.url}/orders/new")
    expect(query).to_have_value("")
