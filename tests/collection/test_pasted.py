import json

import pytest

from hypersdi.collection.pasted import only_identifiers, read_pasted
from tests.support.home import READER

DOI = "10.1016/s0140-6736(20)30183-5"
SICI = "10.1002/(SICI)1097-0258(19980430)17:8<857::AID-SIM777>3.0.CO;2-E"
DOI_SPELLINGS = [
    "10.1016/S0140-6736(20)30183-5",
    f"doi:{DOI}",
    f" DOI: {DOI}. ",
    f"“{DOI}”",
    f"<https://dx.doi.org/{DOI}>",
    f"doi.org/{DOI}",
    f"{DOI}[doi]",
    "https://doi.org/10.1016%2FS0140-6736%2820%2930183-5",
    "10.1016/\u200bS0140–6736(20)30183‑5",
    f"https://doi-org.proxy.example.edu/{DOI}?via=ihub",
]
PMID_SPELLINGS = [
    "31986264",
    "PMID: 31986264",
    "pmid 31986264.",
    "31986264[pmid]",
    "https://pubmed.ncbi.nlm.nih.gov/31986264/",
    "https://pubmed-ncbi-nlm-nih-gov.proxy.example.edu/31986264/",
    "https://europepmc.org/article/MED/31986264",
]


@pytest.mark.parametrize(
    ("spellings", "identifier"), [(DOI_SPELLINGS, f"doi:{DOI}"), (PMID_SPELLINGS, "pmid:31986264")]
)
def test_an_identifier_is_read_however_it_is_pasted(spellings, identifier):
    for text in spellings:
        assert read_pasted(text).identifiers == only_identifiers(text) == (identifier,), text


@pytest.mark.parametrize("text", ["covid 19", f"cites:{DOI}", f"-{DOI}", f"{DOI} pneumonia", "OR"])
def test_a_query_is_no_list_of_identifiers(text):
    assert only_identifiers(text) == ()


def test_search_finds_a_paper_by_its_doi_or_pmid_before_what_mentions_it(home, web):
    rows = [
        {"title": "A comment", "text": f"On {DOI} and its PMID, 31986264."},
        {"title": "Clinical features", "text": "Pneumonia.", "doi": DOI, "pmid": "31986264"},
        {"title": "Intervals", "text": "Seven methods.", "doi": SICI},
    ]
    home.run("ingest", home.write("papers.jsonl", "\n".join(map(json.dumps, rows))))

    def found(*words):
        return [row["title"] for row in home.json("search", *words)]

    for text in DOI_SPELLINGS + PMID_SPELLINGS:
        assert found(text) == ["Clinical features", "A comment"], text
    assert found(SICI) == ["Intervals"]
    assert found(f"{SICI} OR 31986264", "--syntax", "pubmed", "--limit", 2) == [
        "Clinical features",
        "Intervals",
    ]
    assert found(DOI, "--since", "2999-01-01") == []
    assert "Clinical features" in web.visitor(READER).text("/search?q=PMID:+31986264")
    answer = web.program(READER).get("/search", params={"q": f"doi: {SICI}"}).json()
    assert [item["title"] for item in answer["items"]] == ["Intervals"]
