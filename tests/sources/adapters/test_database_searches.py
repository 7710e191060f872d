import json

import pytest

from tests.sources.adapters.test_database import add_stand_in, answering
from tests.support.home import READER

SEARCH = '"Neoplasms"[Mesh] AND zebrafish[tiab]'
RECORD = """<PubmedArticle><MedlineCitation><PMID>#</PMID><Article>
    <Journal><Title>Lung Care</Title></Journal><ArticleTitle>Tumour trial #</ArticleTitle></Article>
    <MeshHeadingList><MeshHeading><DescriptorName>Neoplasms</DescriptorName></MeshHeading>
    </MeshHeadingList></MedlineCitation></PubmedArticle>"""


@pytest.fixture
def asked(site):
    """PubMed, which finds the same 16 records for every search but one."""
    ids = [str(number) for number in range(101, 117)]

    def answer(asked):
        if "id" in asked:
            records = "".join(RECORD.replace("#", pmid) for pmid in asked["id"].split(","))
            return f"<PubmedArticleSet>{records}</PubmedArticleSet>"
        return json.dumps({"esearchresult": {"idlist": ids[int(asked["retstart"]) :]}})

    return answering(site, answer)


def test_an_order_gets_the_records_under_its_heading(home, site, asked):
    add_stand_in(home, site, "pubmed")
    home.run("subscribe", READER, "neoplasms", "--ask", "pubmed")
    home.read_all()
    assert len(home.titles()) == 16
    home.run("subscribe", "other@example.org", "Neoplasms", "--ask", "pubmed")
    home.run(
        "subscribe",
        "local@example.org",
        'subject:neoplasms AND journal:"lung care"',
        "--ask",
        "pubmed",
    )
    home.run("subscribe", "ranked@example.org", "solar wind", "--ask", "pubmed")
    home.read_all()
    counts = [len(home.json("inbox", f"{who}@example.org")) for who in ("other", "local", "ranked")]
    assert counts == [16, 16, 0]


def test_a_pasted_search_keeps_all_that_pubmed_returns(home, site, asked):
    add_stand_in(home, site, "pubmed")
    home.run("subscribe", "other@example.org", "tumour", "--ask", "pubmed")
    home.read_all()
    home.run("subscribe", READER, SEARCH, "--name", "mine")
    home.read_all()
    assert SEARCH in [it.get("term") for it in asked]
    assert len(home.titles()) == 16
    assert home.json("explain", READER, 1)[0]["found_by_database"]
    home.run("profile", "edit", READER, "mine", "--query", f"{SEARCH} NOT review[pt]")
    assert len(home.titles()) == 16
    assert "Tumour trial" in home.run("mail", "preview", READER)


def test_a_long_search_is_sent_by_post(home, site, asked):
    add_stand_in(home, site, "pubmed")
    search = " OR ".join(f'"a & b+{number}"[tiab]' for number in range(80))
    home.run("subscribe", READER, search)
    home.read_all()
    assert (asked[0]["method"], asked[0]["term"], asked[0]["db"]) == ("POST", search, "pubmed")
    assert asked[0]["reldate"] == "14"
    assert len(home.titles()) == 16
