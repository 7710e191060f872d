"""The language that the database is indexed in, and how far a change of it has come."""

import json
from dataclasses import asdict, dataclass
from typing import Literal

from sqlmodel import Session, col, delete, select

from hypersdi.errors import LanguageChangedError, ReindexingError
from hypersdi.settings import Settings
from hypersdi.store import variables
from hypersdi.store.tables.documents import StoredDocument, TermCount
from hypersdi.store.tables.installation import Variable
from hypersdi.text.tokenizer import Tokenizer, tokenizer_for


@dataclass(frozen=True, slots=True)
class Bookmark:
    """Where an unfinished reindex goes on."""

    stage: Literal["counts", "documents", "orders"]
    done_id: int = 0
    last_id: int = 0
    """Later rows were written in the new language from the start."""


def stored_language(session: Session) -> str | None:
    return variables.read(session, variables.LANGUAGE)


def stored_tokenizer(session: Session) -> Tokenizer:
    query = select(Variable.value).where(Variable.name == variables.LANGUAGE)
    return tokenizer_for(session.exec(query).one())


def language_to_keep(session: Session, settings: Settings) -> str:
    """Returns the language of what is indexed. Where nothing is, the setting decides."""
    stored = stored_language(session)
    if stored and not _is_empty(session):
        return stored
    return settings.chosen_language or stored or settings.language


def require_tokenizer(session: Session, tokenizer: Tokenizer) -> None:
    """Raises LanguageChangedError unless the database is still read with this tokenizer."""
    if stored_tokenizer(session) is not tokenizer:
        raise LanguageChangedError


def require_whole_index(session: Session) -> None:
    """Raises ReindexingError while a search would miss documents."""
    bookmark = read_bookmark(session)
    if bookmark and bookmark.stage != "orders":
        raise ReindexingError


def read_bookmark(session: Session) -> Bookmark | None:
    value = variables.read(session, variables.REINDEX)
    return Bookmark(**json.loads(value)) if value else None


def write_bookmark(session: Session, bookmark: Bookmark | None) -> None:
    if bookmark:
        variables.write(session, variables.REINDEX, json.dumps(asdict(bookmark)))
    else:
        session.exec(delete(Variable).where(col(Variable.name) == variables.REINDEX))


def _is_empty(session: Session) -> bool:
    # Word counts outlast the documents that were counted.
    has_documents = select(StoredDocument.id).exists()
    has_counts = select(TermCount.stem).exists()
    return not session.scalar(select(has_documents | has_counts))
