"""The same story is stored and sent once. Others that look like it are not lost."""

import pytest

from hypersdi import Document
from hypersdi.collection.source_names import ensure_source
from hypersdi.formats.dates import parse_date
from hypersdi.ingest.arrivals import receive
from hypersdi.ingest.item import Item
from hypersdi.ingest.pipeline import IngestPipeline
from hypersdi.store.tables.sources import SourceStatus
from hypersdi.store.transactions import write_transaction
from tests.support.home import READER

STORY = (
    "The harbour board agreed on Tuesday to dredge the inner basin, which has silted up so far "
    "that ferries now wait for the tide. Barges from Kelmouth will lift 40,000 tonnes of mud "
    "over the winter and spread it on the salt marsh, where wardens hope that it will keep pace"
    " with the rising sea. Fishing crews welcomed the plan but asked that the work should pause"
    " while the herring spawn, and the board promised to look into it before the spring."
)
NOTICE = (
    "Qtly div 12 cts vs 12 cts prior. Payable on April 15 to holders of record on March 31, the"
    " board said today."
)
MAY = parse_date("2026-05-01")
JUNE = parse_date("2026-06-01")


def item(title="Harbour to be dredged", text=STORY, source="Courier", **fields):
    return Document(**{"id": "", "title": title, "text": text, "source": source, **fields})


def arrive(home, *documents):
    with home.open() as installation:
        for document in documents:
            with write_transaction(installation) as session:
                source_id = ensure_source(session, document.source, SourceStatus.BUILT_IN)
                receive(session, source_id, [Item.of(document)], home.clock())
        IngestPipeline(installation).filter_all(home.clock())


SAME = {
    "address": (
        item(url="http://www.a.example/mud/?utm_source=x"),
        item(
            "Harbour to be dredged | Courier", "Look", "Links", url="https://a.example/mud#xtor=1"
        ),
    ),
    "canonical address": (
        item(url="https://a.example/mud"),
        item(
            "Harbour to be dredged",
            "Short",
            "Site",
            url="https://m.example/1",
            identifiers=("https://a.example/mud",),
        ),
    ),
    "doi": (
        item(url="https://doi.org/10.1000/Mud"),
        item(
            "Harbour to be dredged: a study.", "Abstract", "Index", identifiers=("doi:10.1000/mud",)
        ),
    ),
    "arxiv": (
        item(id="oai:arXiv.org:2601.01234v1"),
        item(text="New", source="Index", url="https://arxiv.org/abs/2601.01234v2"),
    ),
    "message id": (item(text="Hi", id="<1@a>"), item("[list] Harbour", "Hi", "List", id="<1@a>")),
    "syndicated a month later": (
        item(text=f"KELMOUTH (Wire) - {STORY}", published=MAY),
        item(
            "Ferries to get deeper water",
            f"By Ann Lee. {STORY} Sign up!",
            "Post",
            published=JUNE,
        ),
    ),
    **{
        f"syndicated, {name}": (
            item(url="https://a.example/1"),
            item(title, text, "Post", url="https://b.example/2"),
        )
        for name, (title, text) in {
            "dateline": ("Harbour to be dredged - Post", f"KELMOUTH, Dec. 29 (Wire) — {STORY}"),
            "licence": (
                "Why the ferries wait",
                f"{STORY}\n\nThis article is republished from the Courier under a Creative "
                "Commons license. Read the original article.",
            ),
            "desk": ("HARBOUR TO BE DREDGED", f"{STORY} (Reporting by Ann Lee; editing by Bo Li)"),
            "blog": (
                "Harbour basin to be dredged",
                f"{STORY} The post Harbour appeared first on Kelmouth Post.",
            ),
            "appeal": (
                "Harbour to be dredged",
                f"Ann Lee, coast correspondent\n{STORY} Get the day's top stories by mail.",
            ),
            "rights": (
                "Harbour will be dredged",
                f"By José Núñez\n{STORY}\n© 2026 Wire. All rights reserved.\nFollow us on the web.",
            ),
        }.items()
    },
    "repeated notice": (
        item("Acme payout", NOTICE, published=MAY),
        item("Acme payout", NOTICE, "Post", published=MAY),
    ),
}
DISTINCT = {
    "only the link agrees": (
        item(url="https://a.example/mud"),
        item("Mud!", "Look", "Links", url="https://a.example/mud"),
    ),
    "only the doi agrees": (
        item(url="https://doi.org/10.1000/mud"),
        item("Silt", "Abstract", "Index", identifiers=("doi:10.1000/mud",)),
    ),
    "other pmids": (item(identifiers=("pmid:1",)), item(source="Index", identifiers=("pmid:2",))),
    "a copy with another word": (item(), item(text=STORY.replace("agreed", "refused"), source="B")),
    "a copy with more news": (item(), item(text=f"{STORY} It has since been put off.", source="B")),
    "a copy with a correction": (
        item(),
        item(text=f"{STORY} Correction: this story should have said 4,000.", source="Post"),
    ),
    "a copy under a denial": (item(), item("Harbour not to be dredged", source="Post")),
    "two journals' editorials": (
        item("Editorial", "No abstract available.", url="https://a.example/1"),
        item("Editorial", "No abstract available.", "Post", url="https://b.example/1"),
    ),
    "a short report that recurs": (item(published=MAY), item(published=parse_date("2026-05-08"))),
    "other figures": (
        item("Acme payout", NOTICE),
        item("Acme payout", NOTICE.replace("12 cts vs", "15 cts vs")),
    ),
    "other company": (
        item("Acme sets its quarterly payout", NOTICE),
        item("Bolt sets its quarterly payout", NOTICE),
    ),
    "other place": (item(), item(text=STORY.replace("Kelmouth", "Arden"))),
    "next month's notice": (
        item("Payout", NOTICE, published=MAY),
        item("Payout", NOTICE, published=JUNE),
    ),
    "one site's boilerplate": (
        item(url="https://a.example/1"),
        item("Library opens", url="https://a.example/2"),
    ),
    "sections of a page": tuple(
        item("Update", it, url=f"https://a.example/log#{it}", published=MAY) for it in "ab"
    ),
    "front page": (
        item(url="https://a.example/"),
        item("Other", "News", "Post", url="https://a.example/"),
    ),
    "citing a paper": (
        item(url="https://doi.org/10.1000/mud"),
        item("Reply", "See doi:10.1000/mud", "Post"),
    ),
}


@pytest.mark.parametrize("case", [*SAME, *DISTINCT])
@pytest.mark.parametrize("together", [True, False], ids=["one batch", "two batches"])
def test_pairs(home, case, together):
    pair = (SAME | DISTINCT)[case]
    for batch in [pair] if together else zip(pair):
        arrive(home, *batch)
    assert len(home.stored()) == (1 if case in SAME else 2)


def test_a_story_is_mailed_once_and_lists_its_other_sources(home, relay):
    home.run("subscribe", READER, "harbour")
    for document in SAME["syndicated a month later"]:
        arrive(home, document)
        home.run("digest", "--now")
    (row,) = home.json("inbox", READER)
    assert (len(relay.messages), row["source"], row["other_sources"]) == (1, "Courier", ["Post"])


def test_corrections_and_full_texts_are_taken_up(home):
    home.run("subscribe", READER, "herring")
    arrive(
        home,
        item("Harbuor", "Mud", id="a", url="https://a.example/1"),
        item("Harbour", "Mud", id="a"),
    )
    assert (home.stored(), home.titles()) == (["Harbour"], [])
    arrive(home, item("Harbour", source="Site", url="https://a.example/1"))
    assert (home.titles(), home.json("document", "show", 1)["text"]) == (["Harbour"], STORY)


def test_row_numbers_of_different_files_are_no_identity(home):
    for name in ("monday", "tuesday"):
        home.run(
            "ingest",
            home.write(f"{name}.jsonl", f'{{"id": 1, "title": "Report", "text": "{name}"}}'),
        )
    assert len(home.stored()) == 2
