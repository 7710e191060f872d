"""Which stories are taken for the same, and whether storing slows down as the collection grows.

Usage: duplicates.py STORIES.jsonl.gz [--show]

Rows need `labels`. A merged pair whose labels differ is suspect; --show prints all pairs. Then a
sample of the longer stories comes again from a syndicator, with another headline, a credit and a
footer. In half of them one word in fifty is changed too, so that they may only be look-alikes.
"""

import random
import sys
import time
from dataclasses import replace
from datetime import UTC, datetime
from statistics import fmean

from sqlmodel import func, select
from support import read_rows, temporary_installation

from hypersdi.collection.prepared import PreparedDocument
from hypersdi.collection.source_names import ensure_source
from hypersdi.collection.writer import DocumentWriter, WriteResult
from hypersdi.document import Document
from hypersdi.formats.records.keys import row_document
from hypersdi.store.database import chunks
from hypersdi.store.installation import Installation
from hypersdi.store.tables.documents import Likeness
from hypersdi.store.tables.sources import SourceStatus
from hypersdi.store.transactions import read_transaction, write_transaction
from hypersdi.text.tokenizer import tokenizer_for


def store_all(
    installation: Installation, source: str, documents: list[Document]
) -> tuple[list[WriteResult], list[float]]:
    """Stores the documents, and also returns the seconds that each batch took for a document."""
    with write_transaction(installation) as session:
        source_id = ensure_source(session, source, SourceStatus.BUILT_IN)
    documents = [replace(document, source=str(source_id)) for document in documents]
    results = []
    seconds = []
    for batch in chunks(documents, 200):
        prepared = [PreparedDocument(document, tokenizer_for("english")) for document in batch]
        started = time.perf_counter()
        with read_transaction(installation) as session:
            writer = DocumentWriter(session, prepared, datetime.now(UTC))
            filed = list(map(writer.file, prepared))
        with write_transaction(installation) as session:
            ids = writer.write(session)
        for result in filed:
            document_id = ids.get(result.document_id, result.document_id)
            results.append(replace(result, document_id=document_id))
        seconds.append((time.perf_counter() - started) / len(batch))
    return results, seconds


def syndicated(story: Document, chance: random.Random, changed: float) -> Document:
    words = [
        "also" if word.islower() and chance.random() < changed else word
        for word in story.text.split()
    ]
    footer = "All rights reserved; sign up for our daily letter."
    text = f"From our partners. {' '.join(words)} {footer}"
    return replace(story, id="", title="What happened today", text=text)


def count_likenesses(installation: Installation) -> int:
    with read_transaction(installation) as session:
        return session.exec(select(func.count()).select_from(Likeness)).one()


def merged_pairs(results: list[WriteResult], rows: list[dict]) -> list[tuple[dict, dict]]:
    """Pairs each row that was taken for a copy with its original."""
    originals = {}
    pairs = []
    for result, row in zip(results, rows, strict=True):
        if result.is_new:
            originals[result.document_id] = row
        else:
            pairs.append((originals[result.document_id], row))
    return pairs


def show(pairs: list[tuple[dict, dict]]) -> None:
    for pair in pairs:
        for row in pair:
            opening = " ".join(row["text"].split())[:150]
            print(f"{row['labels']} {row['title']} | {opening}")
        print()


def main() -> None:
    rows = [row for row in read_rows(sys.argv[1]) if row["text"].strip()]
    stories = [row_document(row) for row in rows]
    chance = random.Random(1)
    longer = [story for story in stories if len(story.text.split()) >= 100]
    sample = chance.sample(longer, min(1000, len(longer)))
    with temporary_installation() as installation:
        results, seconds = store_all(installation, "Wire", stories)
        alike = count_likenesses(installation)
        copied = [syndicated(story, chance, 0) for story in sample[::2]]
        copies, _ = store_all(installation, "Partner", copied)
        before = count_likenesses(installation)
        edited = [syndicated(story, chance, 0.02) for story in sample[1::2]]
        edits, _ = store_all(installation, "Editor", edited)
        tied = count_likenesses(installation) - before
    pairs = merged_pairs(results, rows)
    if "--show" in sys.argv:
        show(pairs)
    suspect = [one for one, other in pairs if set(one["labels"]) != set(other["labels"])]
    merged = f"{len(pairs)} of {len(rows):,} stories were merged"
    print(f"{merged}, {len(suspect)} of them with other labels. {alike} resemble an earlier one.")
    print(f"{fmean(not copy.is_new for copy in copies):.1%} of syndicated copies were merged.")
    unchanged = sum(not edit.is_new for edit in edits)
    print(f"Of {len(edits)} edited copies, {unchanged} were merged and {tied} are look-alikes.")
    early = 1000 * fmean(seconds[5:15])
    late = 1000 * fmean(seconds[-10:])
    print(f"Storing took {early:.2f} ms a story early on, and {late:.2f} ms at the end.")


if __name__ == "__main__":
    main()
