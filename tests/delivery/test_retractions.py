import json

import lxml.html
import pytest

from hypersdi.document import Document, Paper
from hypersdi.formats.retractions import are_kept_apart, notice_kind, notice_of, own_status
from tests.support.home import READER

TITLE = "Night shifts and sleep"
TEXT = "Nurses on night shifts slept less."


def titled(title, text="", **fields):
    return Document(id="", title=title, text=text, **fields)


def ingest(home, title, doi, text=TEXT):
    record = {"title": title, "text": text, "url": f"https://doi.org/10.5555/{doi}"}
    home.write("paper.jsonl", json.dumps(record))
    home.run("ingest", str(home.path / "paper.jsonl"))


def digest(home, relay):
    relay.messages.clear()
    home.run("digest", "--now")
    return "".join(mail.get_body(("plain",)).get_content() for mail in relay.messages)


@pytest.mark.parametrize(
    "title",
    [f"RETRACTED: {TITLE}", f"RETRACTED ARTICLE: {TITLE}", f"{TITLE} [Retracted]", "WITHDRAWN"],
)
def test_a_title_says_that_its_paper_is_retracted(title):
    assert own_status(titled(title)) == "retracted"


@pytest.mark.parametrize(
    ("title", "status"),
    [
        (f"Retraction Note: {TITLE}", "retracted"),
        (f"Retraction notice to “{TITLE}” [Ward Nursing 12 (2026) 101]", "retracted"),
        (f"Editorial Expression of Concern: {TITLE}", "concern"),
        (f"Author Correction: {TITLE}", "corrected"),
        (f"Correction for Novak et al., {TITLE}", "corrected"),
        (f"Erratum to: {TITLE} (vol 12, pg 101, 2026)", "corrected"),
        (f"{TITLE}: Erratum", "corrected"),
    ],
)
def test_a_notice_names_its_paper_by_title(title, status):
    assert (TITLE, status) in notice_of(titled(title)).titles
    assert not own_status(titled(title))


@pytest.mark.parametrize(
    "title",
    [
        "Correction of scoliosis in children",
        "Retraction of the tongue",
        "Market correction: what comes next",
        "Withdrawn: a study of shy children",
        "Retracted papers are still cited",
        "Correction for attenuation in PET",
        "Correction-free imaging",
    ],
)
def test_an_ordinary_title_says_nothing(title):
    assert not own_status(titled(title))
    assert not notice_kind(titled(title))


def test_the_work_that_was_copied_is_not_retracted():
    notice = titled(f"Retraction: {TITLE}", "It overlaps with doi:10.5555/sound.")
    assert not notice_of(notice).identifiers


def test_a_record_speaks_of_itself_or_of_another_paper():
    amends = Paper(amends=(("doi:10.5555/1", "concern"),))
    paper = titled(TITLE, identifiers=("doi:10.5555/1",))
    notice = titled(TITLE, identifiers=("doi:10.5555/2",), paper=amends)
    assert notice_of(notice).identifiers == amends.amends
    assert are_kept_apart(paper, notice)
    assert own_status(titled(TITLE, identifiers=paper.identifiers, paper=amends)) == "concern"
    assert own_status(titled(TITLE, paper=Paper(status="retracted"))) == "retracted"


@pytest.mark.parametrize(
    ("title", "doi", "text", "documents"),
    [
        ("WITHDRAWN", "1", "Gone.", 1),
        (f"Retraction Note: {TITLE}", "1", TEXT, 2),
        ("Retraction", "2", "[This retracts the article DOI: 10.5555/1.]", 2),
    ],
)
def test_whoever_was_sent_a_paper_is_told_once(home, relay, title, doi, text, documents):
    home.run("subscribe", READER, "+nurses")
    ingest(home, TITLE, "1")
    assert "Retracted" not in digest(home, relay)
    ingest(home, title, doi, text)
    assert f"Retracted: {TITLE}" in digest(home, relay)
    ingest(home, f"Correction to: {TITLE}", "3", "A name was misspelt.")
    ingest(home, title, doi, text)
    assert not digest(home, relay)
    assert f"[Retracted] {TITLE}" in home.titles()
    assert len(home.stored()) == documents + 1


@pytest.mark.parametrize(
    "own",
    [
        "Ours",
        "{% if digest.amended %}Ours{% endif %}",
        "Ours{% for paper in digest.amended %} {{ paper.label }}: {{ paper.title }}{% endfor %}",
    ],
)
def test_a_homes_own_templates_tell_each_notice_once(home, relay, own):
    home.run("subscribe", READER, "+nurses")
    ingest(home, TITLE, "1")
    digest(home, relay)
    home.write("home/templates/mail/digest.txt", own)
    home.write("home/templates/mail/digest.html", f"<html><BODY class=own>{own}</BODY></html>")
    ingest(home, f"Retraction: {TITLE}", "2", "The data were lost.")
    home.ingest(("Night shifts", "Nurses sleep badly"))
    text = digest(home, relay)
    [mail] = relay.messages
    body = lxml.html.fromstring(mail.get_body(("html",)).get_content()).find("body[@class]")
    for shown in (text, body.text_content()):
        assert "Ours" in shown
        assert shown.count(f"Retracted: {TITLE}") == 1


def test_a_digest_of_notices_alone_needs_none_of_a_homes_templates(home, relay):
    for name in ("digest-subject.txt", "digest.txt", "digest.html"):
        home.write(f"home/templates/mail/{name}", "{{ digest.items[0].source }}")
    home.run("subscribe", READER, "+nurses")
    ingest(home, TITLE, "1")
    assert "Local files" in digest(home, relay)
    ingest(home, f"Retraction: {TITLE}", "2", "The data were lost.")
    assert f"Retracted: {TITLE}" in digest(home, relay)
    assert relay.messages[0]["Subject"] == f"Retracted: {TITLE}"


@pytest.mark.parametrize("step", [1, -1])
def test_a_paper_retracted_before_it_was_sent_is_only_marked(home, relay, step):
    home.run("subscribe", READER, "+nurses")
    for record in [(TITLE, "1"), (f"Retraction: {TITLE}", "2", "The data were lost.")][::step]:
        ingest(home, *record)
    assert f"1. [Retracted] {TITLE}" in digest(home, relay)
    assert not digest(home, relay)
    assert [found["status"] for found in home.json("search", "nurses")] == ["retracted"]


def test_pages_exports_and_the_api_show_the_mark(home, web):
    home.run("subscribe", READER, "+nurses")
    ingest(home, TITLE, "1")
    ingest(home, f"Retraction: {TITLE}", "2", "The data were lost.")
    reader = web.visitor(READER)
    for path in ("/", "/search?q=nurses", "/documents/1"):
        assert f"[Retracted] {TITLE}" in reader.text(path)
    assert web.program(READER).get("/documents/1").json()["status"] == "retracted"
    assert "Retracted" in home.run("export", READER, "--format", "csv")
    ris = home.run("export", READER, "--format", "ris").splitlines()
    assert {f"TI  - {TITLE}", "N1  - Retracted"} <= set(ris)
    bibtex = home.run("export", READER, "--format", "bibtex").splitlines()
    assert {f"  title = {{{TITLE}}},", "  note = {Retracted},"} <= set(bibtex)
