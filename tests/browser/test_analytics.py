import pytest
from playwright.sync_api import expect

from hypersdi.store.tables.people import CredentialKind
from hypersdi.web.context import SESSION_COOKIE
from tests.analytics.fixtures import front, shop
from tests.support.home import READER
from tests.support.programs import eventually
from tests.support.web import ADMIN

__all__ = ["front", "shop"]

CARD = "4111-typed-by-the-customer"


def buy(page, link, button):
    page.get_by_role("link", name=link).click()
    page.get_by_label("Card").fill(CARD)
    page.get_by_role("button", name=button).click()
    expect(page.get_by_role("heading")).to_have_text("Thank you")
    page.wait_for_load_state()


def sign_in(page, web, email):
    cookie = {
        "name": SESSION_COOKIE,
        "value": web.secret(email, CredentialKind.SESSION),
        "url": web.url,
    }
    page.context.add_cookies([cookie])


def test_browsing_and_buying_through_the_proxy_is_counted_exactly(
    home, front, shop, browser, web, page
):
    ann = browser.new_page(timezone_id="Asia/Kolkata")
    bob = browser.new_page()
    ann.goto(front.url, referer="http://news.example/story")
    buy(ann, "Assam", "Buy 3")
    ann.get_by_role("link", name="Home").click()
    ann.wait_for_load_state()
    buy(ann, "Offer", "Buy 1")
    bob.goto(f"{front.url}/teas/sencha")
    # Without a card the form is not sent, so this click buys nothing.
    bob.get_by_role("button", name="Buy 3").click()
    bob.goto(f"{front.url}/receipt")
    with bob.expect_response("**/events"):
        bob.reload()

    def has_all_events():
        report = front.report()
        has_leaves = report["seconds_on_page"] is not None
        return report["clicks"] >= 6 and report["purchases"] >= 3 and has_leaves

    eventually(has_all_events)
    report = front.report()
    assert shop.sold == [("assam", 3), ("sencha", 1)]
    counts = {
        "visitors": 2,
        "sessions": 2,
        "page_views": 9,
        "clicks": 6,
        "purchases": 3,
        "revenue": 55.25,
    }
    assert {name: report[name] for name in counts} == counts
    assert [(row["product"], row["quantity"], row["revenue"]) for row in report["products"]] == [
        ("teapot", 1, 30.0),
        ("sencha", 1, 12.95),
        ("assam", 3, 12.3),
    ]
    assert {(row["kind"], row["element"]): row["clicks"] for row in report["elements"]} == {
        ("button", "buy"): 3,
        ("banner", "spring"): 1,
        ("link", "/teas/assam"): 1,
        ("link", "/"): 1,
    }
    assert report["meanings"] == [{"meaning": "campaign", "value": "spring", "events": 1}]
    assert report["referrers"] == [{"referrer": "news.example", "sessions": 1}]
    assert [row["page"] for row in report["exits"]] == ["/receipt", "/thanks"]
    assert set(report["left_out"].values()) == {0}
    assert "4111-" not in home.run("analytics", "export", "shop")

    sign_in(page, web, ADMIN)
    page.goto(f"{web.url}/admin/analytics")
    page.get_by_role("link", name="shop").click()
    expect(page.locator(".figures")).to_contain_text("55.25 EUR")
    page.get_by_label("Latest visitors").get_by_role("link").first.click()
    expect(page.get_by_label("Products")).to_contain_text("teapot")


@pytest.mark.parametrize(
    ("declines", "pages"), [(False, ["/", "/basket", "/teas/assam"]), (True, [])]
)
def test_an_embedded_script_counts_views_unless_the_browser_declines(
    home, shop, web, browser, declines, pages
):
    shop.head = home.run("analytics", "add", "shop", "--origin", shop.url).partition("pages: ")[2]
    page = browser.new_page()
    page.add_init_script(f"navigator.globalPrivacyControl = {str(declines).lower()}")
    page.goto(shop.url)
    page.get_by_role("link", name="Assam").click()
    page.wait_for_load_state()
    page.evaluate("history.pushState(null, '', '/basket')")
    eventually(lambda: home.json("analytics", "report", "shop")["page_views"] == len(pages))
    report = home.json("analytics", "report", "shop")
    assert ([row["page"] for row in report["pages"]], report["sessions"]) == (
        pages,
        0 if declines else 1,
    )
    assert len(page.context.cookies()) == (0 if declines else 2)


def test_reading_counts_only_once_somebody_is_there(home, web, page):
    home.run("analytics", "enable")
    home.run("subscribe", READER, "solar", "--name", "sun")
    home.ingest(("Solar roofs", "Panels spread"))
    sign_in(page, web, READER)
    page.clock.install()
    posted = []
    page.on("request", lambda request: request.url.endswith("/reading") and posted.append(request))
    page.goto(f"{web.url}/documents/1")
    page.clock.run_for(60_000)
    assert posted == []
    page.mouse.click(5, 300)
    with page.expect_response("**/reading"):
        page.clock.run_for(2000)
    assert home.json("analytics", "report", "hypersdi")["documents_read"] == 1
    pages = eventually(lambda: home.json("analytics", "report", "hypersdi")["pages"])
    assert [row["page"] for row in pages] == ["/documents/:document"]


def test_an_original_counts_as_read_when_its_reader_stays_away(home, web, shop, browser):
    home.run("analytics", "enable")
    home.run("subscribe", READER, "solar", "--name", "sun")
    home.run(
        "ingest",
        home.write(
            "a.jsonl", f'{{"title": "Solar roofs", "text": "Panels", "url": "{shop.url}/"}}'
        ),
    )
    page = browser.new_page()
    sign_in(page, web, READER)
    page.clock.set_fixed_time("2030-01-01T10:00:00")
    page.goto(web.url)
    page.get_by_role("link", name="Solar roofs").click()
    expect(page.get_by_role("heading")).to_have_text("Teas")
    page.clock.set_fixed_time("2030-01-01T10:02:00")
    with page.expect_response("**/reading"):
        page.go_back()
    assert home.json("analytics", "report", "hypersdi")["documents_read"] == 1
