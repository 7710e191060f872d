"""Tokens in addresses are not stored, and those that were are erased."""

import base64
import random
from datetime import UTC, datetime

import pytest

from hypersdi.analytics.collecting.clients import Client
from hypersdi.analytics.collecting.collector import Collector
from hypersdi.analytics.collecting.interaction import Interaction, page_path
from hypersdi.analytics.collecting.loading import Omissions, load
from hypersdi.analytics.recommending import Recommender
from hypersdi.analytics.sites import find_site
from hypersdi.store.migrations.runner import downgrade
from hypersdi.store.tables.analytics import EventKind
from hypersdi.store.transactions import read_transaction
from tests.analytics.fixtures import event

TOKENS = ["9f86d081884c7d659a2feaa0c55ad015", "Xk3vQ9pLm2Zr7TbW4nYc"]
FOLDED = {
    "/r/9f86d081884c7d659a2feaa0c55ad015/edit": "/r/:token/edit",
    "/s/123e4567-e89b-12d3-a456-426614174000": "/s/:token",
    "/in/eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.dBjftJeZ4CVP-mB92K27": "/in/:token",
    "/digest/MTI.q3Zk-Vb_7RxT0aLw9uYhN2cEf4s/3": "/digest/:token/3",
    "/d/Xk3vQ9pL%2Fm2Zr7TbW4nYc%3D": "/d/:token",
    "/o/01ARZ3NDEKTSV4RRFFQ69G5FAV": "/o/:token",
    "/people/ann%40example.org": "/people/:token",
    "/reset/MQ/set-password": "/reset/:token/set-password",
    "/verify-email/482913": "/verify-email/:token",
    "/account/resetPassword/aB3xK9": "/account/resetPassword/:token",
}
KEPT = [
    "/",
    "/item/1234567",
    "/dp/B08N5WRWNW",
    "/2024/01/31/what-is-new-in-release-2.10.html",
    "/shop/iphone-15-pro-max-256gb-5g",
    "/shop/rtx4090-24gb-gddr6x-oc",
    "/wiki/Apollo_11_(1969)",
    "/api/AbstractSingletonProxyFactoryBean",
    "/wiki/Donaudampfschifffahrtsgesellschaft",
    "/wiki/東京都の歴史と文化についての長い記事の題名",
    "/password/reset/done",
    "/presets/12",
    "/how-to-reset-a-router/2",
    "/@ann",
]


@pytest.mark.parametrize(("path", "stored"), [*FOLDED.items(), *zip(KEPT, KEPT, strict=True)])
def test_tokens_are_folded_and_names_are_kept(path, stored):
    assert page_path(path) == stored


@pytest.mark.parametrize("encode", [base64.urlsafe_b64encode, base64.b32encode, base64.b16encode])
def test_nearly_all_random_tokens_of_128_bits_are_folded(encode):
    chance = random.Random(1)
    tokens = [encode(chance.randbytes(16)).decode().rstrip("=") for _ in range(2000)]
    assert sum(page_path(f"/{token}") != "/:token" for token in tokens) < 0.02 * len(tokens)


def stored_text(home):
    return str({name: rows for name, rows in home.contents().items() if "analytics" in name})


def test_the_proxy_and_the_script_store_no_token(home, front):
    token = TOKENS[0]
    visitor = front.visitor()
    visitor.get("/", headers={"Referer": f"https://{token}.example.org/"})
    for body in (
        event(page=f"/r/{token}", referrer=f"{token}.example.org"),
        event("click", element="link", name=f"/r/{token}"),
        event("click", element="link", name=f"/cart;jsessionid={token}"),
        event("click", element="link", name=f"{token}.example.org"),
    ):
        visitor.post("/_hypersdi/events", content=body).raise_for_status()
    front.report()
    stored = stored_text(home)
    assert token not in stored
    assert all(name in stored for name in ("/r/:token", ":token.example.org", "'/cart'"))


def test_a_folded_page_is_not_recommended(home, front):
    collector = Collector(front.installation, home.clock)
    for who in "abc":
        for page in ("/", f"/r/{TOKENS[0]}", "/teas"):
            collector.receive(front.site, Client("198.51.100.7", None), event(who=who, page=page))
    collector.close()
    recommender = Recommender(front.installation, home.clock)
    assert recommender.recommend(front.site, "/", None, 5) == ["/teas"]


def click(site, key, token):
    return Interaction(
        site_id=site.id,
        key=key,
        kind=EventKind.CLICK,
        occurred_at=datetime.now(UTC),
        visitor=key,
        session=key,
        page=f"/r/{token}",
        referrer=f"{token}.example.org",
        element=("link", f"/s/{token}"),
    )


@pytest.mark.parametrize("dialect", ["sqlite", "postgresql"])
def test_an_upgrade_erases_stored_tokens_and_keeps_the_events(home):
    home.run("analytics", "add", "shop", "--origin", "https://shop.example.org")
    with home.open() as installation:
        with read_transaction(installation) as session:
            site = find_site(session, "shop")
        load(installation, [click(site, name, name) for name in [*TOKENS, "teas"]], Omissions())
        downgrade(installation.engine, "0020")
    with home.open() as installation:
        load(installation, [click(site, "later", ":token")], Omissions())

    rows = home.contents()
    assert sorted(page.path for page in rows["analytics_page"]) == ["/r/:token", "/r/teas"]
    assert sorted(link.name for link in rows["analytics_element"]) == ["/s/:token", "/s/teas"]
    assert (len(rows["analytics_event"]), len(rows["analytics_session"])) == (4, 4)
    on_disk = b"".join(file.read_bytes() for file in home.path.glob("home/hypersdi.sqlite*"))
    assert not any(token in stored_text(home) or token.encode() in on_disk for token in TOKENS)
