"""The slots in the addresses of a database."""

import json
import re
from datetime import timedelta

import pytest

from hypersdi.assets import bundled
from hypersdi.formats.records.mapping import read_mapping
from hypersdi.sources.adapters.database import bundled_mapping
from tests.sources.adapters.test_database import add_stand_in, answering
from tests.support.home import READER

BUNDLED = sorted(file.stem for file in bundled("databases").glob("*.toml"))


@pytest.mark.parametrize("name", BUNDLED)
def test_a_bundled_address_is_stored_as_it_ships(home, name):
    assert (
        home.json("source", "add", name)["address"] == read_mapping(bundled_mapping(name)).address
    )


@pytest.mark.parametrize("name", BUNDLED)
def test_a_bundled_database_is_sent_no_empty_slot(home, site, name):
    asked = answering(site, lambda _: "{}")
    title = add_stand_in(home, site, name).name
    long_search = " OR ".join(f"word{number}[tiab]" for number in range(80))
    for query in ("+asthma", "issn:0140-6736", "cites:10.5555/old", long_search):
        home.run("subscribe", READER, query, "--source", title)
    home.read_all()
    assert asked
    assert [value for it in asked for value in it.values() if re.search(r"\{\w+\}", value)] == []


def test_the_window_and_the_contact_are_filled_into_every_address(home, site):
    slots = "from={since}&days={days}&mailto={email}&key={password}"
    mapping = f"""ids = "ids"
        details = "records?id={{ids}}&{slots}"
        items = "hits"
        fields = {{ title = "title" }}
        search.citations = {{ lookup = "find?doi={{doi}}&{slots}", id = "ids", query = "{{term}}" }}
    """
    asked = answering(site, lambda _: json.dumps({"ids": ["1"], "hits": [{"title": "Silt"}]}))
    home.set(mail_from="Library <alerts@example.org>")
    options = ["--mapping", home.write("m.toml", mapping), "--password", "k&y", "--name", "Index"]
    home.run("source", "add", f"{site.url}/works?q={{query}}&{slots}", *options)
    home.run("subscribe", READER, "cites:10.5555/old", "--source", "Index")
    assert home.read_all() == ["Silt"]
    since = f"{home.clock() - timedelta(days=14):%Y-%m-%d}"
    sent = [(it["from"], it["days"], it["mailto"], it["key"]) for it in asked]
    assert sent == [(since, "14", "alerts@example.org", "k&y")] * 3
