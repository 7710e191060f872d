"""Trees of files, wherever they lie: each new or changed one is read once."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from pathlib import PurePosixPath

from hypersdi.errors import FetchError
from hypersdi.formats.extraction import MAIL_NAME, needed_bytes
from hypersdi.formats.registry import is_readable_name
from hypersdi.ingest.item import MAX_ITEM_BYTES, Item
from hypersdi.sources.adapters.contract import Batch, Cursor, is_full, short_hash

MAX_FILES = 200_000
MAX_DEPTH = 10


@dataclass(frozen=True, slots=True)
class File:
    path: str
    size: int = 0
    modified: datetime | None = None
    label: str = ""
    """What a menu calls it, which may be all that shows a change."""
    is_mail: bool = False
    """Whether it lies in a Maildir, where reading a message moves and renames it."""

    @property
    def version(self) -> str:
        if self.is_mail:
            return short_hash(PurePosixPath(self.path).name.partition(":")[0])
        return short_hash(f"{self.path} {self.size} {self.modified} {self.label}")


def is_document(name: str) -> bool:
    """Tells documents from pictures, programs, and what editors and downloads leave behind."""
    return not name.startswith((".", "~")) and is_readable_name(name)


def read_changed(files: Iterable[File], read: Callable[[File], bytes], cursor: Cursor) -> Batch:
    """Reads the files that are new or have changed since the cursor.

    `read` raises FetchError for a file that cannot be had. That is reported once, and again when
    the file changes.
    """
    listed = {file.version: file for file in islice(files, MAX_FILES + 1)}
    if len(listed) > MAX_FILES:
        raise FetchError(f"it holds more than {MAX_FILES:,} files")
    done = listed.keys() & cursor.get("files", ())
    items = []
    for version, file in listed.items():
        if version not in done:
            items.append(_item(file, read))
            done.add(version)
            if is_full(items):
                break
    return Batch(items, {"files": sorted(done)}, has_more=len(done) < len(listed))


def _item(file: File, read: Callable[[File], bytes]) -> Item:
    try:
        body = read(file) if file.size <= MAX_ITEM_BYTES else None
    except FetchError as error:
        return Item(b"", file.path, problem=str(error))
    if body is None or len(body) > MAX_ITEM_BYTES:
        return Item.too_large(file.path)
    name = MAIL_NAME if file.is_mail else file.path
    return Item(needed_bytes(body, name), name, file.modified)
