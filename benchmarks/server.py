"""The whole path from text to inbox rows, beside a bare loop, and the inbox at a million rows.

Usage: server.py STORIES.jsonl.gz [DOCUMENTS]

There are 10,000 orders of 2 to 5 uncommon words from other stories, with default settings.
Beyond the real stories, documents are made of sentences from several. The first tenth of those is
set beside the last. The bare loop is short enough to be noisy, so its best run counts.
"""

import random
import re
import sqlite3
import sys
import time
from collections import Counter
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from itertools import count, islice
from pathlib import Path

import Stemmer
from support import peak_megabytes, read_rows, temporary_installation

from hypersdi import Document, Profile
from hypersdi.accounts.users import add_user
from hypersdi.collection.documents import count_documents
from hypersdi.collection.source_names import LOCAL_FILES, ensure_source
from hypersdi.delivery.digest.items import digest_item
from hypersdi.formats.records.keys import row_document
from hypersdi.ingest.pipeline import IngestPipeline
from hypersdi.orders.inbox import add_rows
from hypersdi.orders.inbox_view import InboxView, inbox_sources, view_inbox
from hypersdi.orders.orders import add_order
from hypersdi.store.installation import Installation
from hypersdi.store.tables.sources import SourceStatus
from hypersdi.store.transactions import read_transaction, write_transaction
from hypersdi.text.tokenizer import tokenizer_for

NOW = datetime.now(UTC)
TOKENIZER = tokenizer_for("english")
ORDERS = 10_000
BARE_RUNS = 5


def profiles(stories: list[Document], chance: random.Random) -> list[Profile]:
    spellings = [
        {token.stem: token.word for token in TOKENIZER.tokens(story.text) if token.word.isalpha()}
        for story in stories
    ]
    spread = Counter(stem for words in spellings for stem in words)
    pools = [
        [word for stem, word in words.items() if len(word) >= 5 and 2 <= spread[stem] <= 12]
        for words in spellings
    ]
    pools = [pool for pool in pools if len(pool) >= 5]
    queries = (chance.sample(chance.choice(pools), chance.randint(2, 5)) for _ in range(ORDERS))
    return [Profile.from_query(str(name), " ".join(words)) for name, words in enumerate(queries)]


def made_up(stories: list[Document], chance: random.Random) -> Iterator[Document]:
    sentences = [sentence for story in stories for sentence in story.text.split(". ")]
    for number in count():
        text = ". ".join(chance.sample(sentences, chance.randint(2, 10)))
        yield Document(id=f"made {number}", title=chance.choice(stories).title, text=text)


def bare_rate(file: Path, documents: list[Document]) -> float:
    """Measures how many documents a second can merely be split, stemmed and indexed."""
    stem = cache(Stemmer.Stemmer("english").stemWord)

    def stems(text: str) -> str:
        return " ".join(map(stem, re.findall(r"\w+", text.lower())))

    database = sqlite3.connect(file)
    started = time.process_time()
    database.execute("CREATE VIRTUAL TABLE words USING fts5(title, text)")
    with database:
        for document in documents:
            columns = [stems(document.title), stems(document.text)]
            database.execute("INSERT INTO words VALUES (?, ?)", columns)
    return len(documents) / (time.process_time() - started)


def inbox_milliseconds(installation: Installation, documents: int) -> float:
    """Times an inbox page for somebody with 10,000 of a million rows."""
    chance = random.Random(1)
    with write_transaction(installation) as session:
        source_id = ensure_source(session, LOCAL_FILES, SourceStatus.BUILT_IN)
        for user_id in range(1, 101):
            chosen = chance.sample(range(1, documents), min(10_000, documents - 1))
            common = {"user_id": user_id, "source_id": source_id}
            rows = [
                common | {"document_id": number, "score": 0.1, "chance": chance.random()}
                for number in chosen
            ]
            add_rows(session, rows, NOW)
    started = time.process_time()
    with read_transaction(installation) as session:
        inbox_sources(installation, 1)
        for entry in view_inbox(session, 1, InboxView(show="unrated"), 25, 0)[0]:
            digest_item(entry, installation.settings, installation.tokenizer)
    return 1000 * (time.process_time() - started)


def disk_ratio(documents: list[Document]) -> float:
    """Returns how many times their text the documents add to a database without orders."""

    def used(installation: Installation) -> int:
        with installation.engine.connect() as connection:
            pages, free, size = (
                connection.exec_driver_sql(f"PRAGMA {name}").scalar_one()
                for name in ("page_count", "freelist_count", "page_size")
            )
        return (pages - free) * size

    with temporary_installation() as installation:
        empty = used(installation)
        IngestPipeline(installation).ingest(documents, NOW)
        added = used(installation) - empty
    return added / sum(len(f"{each.title}{each.text}".encode()) for each in documents)


def ingest_rate(pipeline: IngestPipeline, documents: list[Document]) -> float:
    started = time.process_time()
    pipeline.ingest(documents, NOW)
    return len(documents) / (time.process_time() - started)


def report_growth(pipeline: IngestPipeline, stream: Iterator[Document], tenth: int) -> None:
    rates = []
    memory = []
    for _ in range(9):
        rates.append(ingest_rate(pipeline, list(islice(stream, tenth))))
        memory.append(peak_megabytes())
    slowdown = rates[0] / rates[-1] - 1
    growth = f"{memory[0]:.0f} to {memory[-1]:.0f} MB"
    print(f"At {10 * tenth:,} documents: {slowdown:+.0%} time, {growth}")


def main() -> None:
    documents = map(row_document, read_rows(sys.argv[1]))
    stories = [document for document in documents if len(document.text) > 100]
    size = int(sys.argv[2]) if sys.argv[2:] else 50_000
    tenth = size // 10
    real = stories[-tenth:]
    others = stories[:-tenth]
    chance = random.Random(1)
    with temporary_installation() as installation:
        with write_transaction(installation) as session:
            for profile in profiles(others, chance):
                user = add_user(session, f"reader{profile.name}@example.org", NOW)
                add_order(session, user, profile, NOW)
        pipeline = IngestPipeline(installation)
        pipeline.ingest(others[:200], NOW)
        ours = ingest_rate(pipeline, real)
        files = [installation.settings.home / f"bare-{run}.sqlite" for run in range(BARE_RUNS)]
        floor = max(bare_rate(file, real) for file in files)
        comparison = f"{ours / floor:.3f} of the bare loop's {floor:.0f}"
        print(f"{ours:.0f} stories a CPU second, {comparison}; {pipeline.summary()}")
        report_growth(pipeline, made_up(stories, chance), tenth)
        with read_transaction(installation) as session:
            stored = count_documents(session)
        print(f"An inbox page takes {inbox_milliseconds(installation, stored):.0f} ms")
    print(f"A story takes {disk_ratio(stories[-5000:]):.1f} times its text on disk")


if __name__ == "__main__":
    main()
