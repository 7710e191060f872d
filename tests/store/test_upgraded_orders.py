"""Standing orders as earlier releases stored them."""

import pytest
from sqlalchemy import MetaData, Table
from sqlmodel import select, text

from hypersdi.delivery.notices import has_unmailed_notices, mail_notices
from hypersdi.query.parser import parse_query
from hypersdi.store.migrations.runner import downgrade
from hypersdi.store.tables.mail import OutgoingMail
from hypersdi.store.transactions import read_transaction
from tests.support.home import READER
from tests.support.web import ADMIN

BEFORE_THE_LANGUAGE_GREW = "0010"


def store_profiles(home, revision, *profiles, **columns):
    """Takes the database back to a revision, and sets each order's origin and learned profile."""
    with home.open() as installation:
        downgrade(installation.engine, revision)
        with installation.engine.begin() as connection:
            orders = Table("standing_order", MetaData(), autoload_with=connection)
            names = connection.execute(select(orders.c.id, orders.c.name).order_by(orders.c.id))
            for (number, name), (origin, learned) in zip(names.all(), profiles, strict=True):
                values = {"origin": origin | {"name": name}, "learned": learned | {"name": name}}
                connection.execute(
                    orders.update().where(orders.c.id == number).values(values | columns)
                )


def store_as_before(home, *orders):
    """Stores orders named 1, 2, ... from each query and the terms that it had then."""
    for number in range(1, len(orders) + 1):
        home.run("subscribe", READER, "placeholder", "--name", number)
    profiles = [{"query": query, "terms": dict.fromkeys(terms, 1.0)} for query, terms in orders]
    store_profiles(home, BEFORE_THE_LANGUAGE_GREW, *zip(profiles, profiles, strict=True))


def shown(home, name):
    return home.json("profile", "show", READER, name)


def test_stored_queries_keep_their_meaning(home):
    cases = [
        ("what? now", ["what?", "now"], "what? now"),
        ("a~b -dog~", ["a~b"], '"a b" -"dog"'),
        ("NEAR/3", ["near/3"], '"NEAR/3"'),
        ("dam NEAR/3 leak", ["dam", "near/3", "leak"], 'dam "NEAR/3" leak'),
        ('"subject: x"', ["subject: x"], '"subject: x"'),
        ('"site:x"', ["site:x"], '"site x"'),
        ("title:(~wom?n*)^2", ["title:~wom?n*"], 'title:("wom n*")^2'),
    ]
    store_as_before(home, *[(query, terms) for query, terms, _ in cases])
    orders = home.json("profile", "list", READER)
    assert [order["query"] for order in orders] == [running for _, _, running in cases]
    for order in orders:
        assert order["problem"] is None
        assert set(order["terms"]) == set(parse_query(order["query"]).terms)


@pytest.fixture
def misread(home):
    store_as_before(
        home,
        ("solar not crypto", ["solar", "not", "crypto"]),
        ("wom?n", ["wom?n"]),
        ("solar wind", ["solar", "wind"]),
    )


def mail_twice(home):
    with home.open() as installation:
        for _ in range(2):
            mail_notices(installation, home.clock())
        with read_transaction(installation) as session:
            assert not has_unmailed_notices(session)
            return session.exec(select(OutgoingMail)).all()


def test_the_owner_alone_is_mailed_once_about_each_misread_order(home, misread):
    home.run("user", "add", ADMIN, "--admin")
    mails = mail_twice(home)
    assert [mail.recipient for mail in mails] == [READER] * 2
    assert b"solar not crypto" in mails[0].message
    assert home.run("profile", "list", READER).count("has a notice") == 2
    assert "written as:\n\nwom?n" in home.run("profile", "show", READER, 2)


def test_a_notice_stays_on_the_page_until_its_owner_decides(home, misread, web):
    visitor = web.visitor(READER)
    assert visitor.text("/orders").count("may have been misread") == 2
    assert "wom?n" in visitor.text("/orders/2")
    assert web.visitor("other@example.org").forge_form("/orders/2/dismiss").status_code == 404
    visitor.press("/orders/1", "Save", query="solar NOT crypto")
    visitor.press("/orders/2", "Keep it as it is")
    assert "misread" not in visitor.text("/orders")
    assert shown(home, 2)["query"] == '"wom n"'


def test_a_notice_goes_with_its_order(home, misread):
    home.run("profile", "remove", READER, 1)
    assert [notice["order_id"] for notice in home.json("notices", "list")] == [2]


def test_only_doubtful_queries_get_a_notice(home):
    doubtful = [
        "(dam adj3 leak).ti.",
        "asthma[tiab]",
        "exp Asthma/",
        "TITLE-ABS-KEY(dam)",
        "heat pump AND subsidy",
        "solar NOT bit coin",
        "solar or wind",
    ]
    sound = ['"salt and pepper"^2 +spice -title:shaker', "(a OR b) AND NOT (c)", "C++, Node.js"]
    store_as_before(home, *[(query, ["word"]) for query in doubtful + sound])
    quoted = [notice["text"].partition("\n\n")[2] for notice in home.json("notices", "list")]
    assert quoted[::-1] == doubtful


def test_a_mark_that_was_mailed_is_kept_both_ways_and_not_mailed_again(home):
    home.run("subscribe", READER, "solar")
    marks = text("SELECT former_query FROM standing_order WHERE misreading_mailed")
    with home.open() as installation:
        downgrade(installation.engine, "0020")
        with installation.engine.begin() as connection:
            mark = "UPDATE standing_order SET former_query = 'solar', misreading_mailed = true"
            connection.execute(text(mark))
    assert mail_twice(home) == []
    assert "may have been misread" in home.run("profile", "show", READER, "solar")
    with home.open() as installation:
        downgrade(installation.engine, "0020")
        with installation.engine.connect() as connection:
            assert connection.scalars(marks).all() == ["solar"]


def test_a_huge_weight_is_lowered_and_the_order_works(home):
    home.run("subscribe", READER, "solar")
    huge = {"query": "solar", "measure": "dice", "threshold": 0}
    huge["terms"] = {"solar": 1e200, "oil": -3.0}
    store_profiles(home, "0020", (huge, huge))
    home.ingest(("Solar roofs", "Panels spread"))
    assert (home.titles(), home.terms("solar")) == (["Solar roofs"], {"solar": 1e6, "oil": -3})
    assert "'solar': 1e+200" in home.run("profile", "show", READER, "solar")
