"""Folds the tokens in the stored paths, names of elements and referrers. Every event stays.

The rules are those that the collector had at this release, and do not follow its changes.
"""

import hashlib
import re
from collections.abc import Callable
from urllib.parse import unquote

import sqlalchemy as sa
from alembic import op

_TOKEN = ":token"
_PLAINLY_SECRET = re.compile(
    r"""
    [0-9a-fA-F]{16}
    | [0-9a-fA-F]{8} (-[0-9a-fA-F]{4}){3}       # a UUID
    | [^@]@[^@.]+\.\w                           # a mail address
    | [A-Z0-9]{20} | [a-z]{40}
    | (?=[a-z]{0,19}[0-9]) [a-z0-9]{20}
    """,
    re.VERBOSE,
)
_STRETCH = re.compile(r"[A-Za-z0-9_+/-]{16,}")
_BREAK = re.compile(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])|[a-z](?=[A-Z](?![a-z]{2}))|[A-Z](?=[A-Z][a-z])")
"""Where letters, capitals and digits meet as they seldom do in words."""
_FEWEST_BREAKS = 3
_ANNOUNCES_SECRET = re.compile(
    r"(\w+[_-])?(password)?"
    r"(reset|verify|verification|confirm(ation)?|activat(e|ion)|invit(e|ation)|unsubscribe|token)"
    r"s?([_-]?(password|e?mail|account|code|token))?|magic[_-]?link",
    re.IGNORECASE,
)
_WORDS = re.compile(r"([^\W\dA-Z_]{1,15}([._-]|$))*")


def upgrade() -> None:
    page_references = [
        ("analytics_event", "page_id"),
        ("analytics_session", "entry_page_id"),
        ("analytics_session", "exit_page_id"),
    ]
    element_references = [("analytics_event", "element_id")]
    folded = _fold_rows("analytics_page", ["path"], _folded_path, page_references)
    folded += _fold_rows("analytics_element", ["kind", "name"], _folded_name, element_references)
    folded += _fold_referrers()
    if folded and op.get_bind().dialect.name == "sqlite":
        # The file keeps what has been overwritten. This has it rewritten once it is open.
        op.execute("INSERT OR REPLACE INTO variable (name, value) VALUES ('plain_copies', 'yes')")


def downgrade() -> None:
    """The tokens are gone, and the earlier release reads what stands in their place."""


def _fold_rows(
    name: str, key: list[str], fold: Callable[[str], str], references: list[tuple[str, str]]
) -> int:
    """Folds the last column of a dimension's key. Ids are hashes of keys, so rows are replaced."""
    connection = op.get_bind()
    table = sa.table(name, sa.column("id", sa.BigInteger), *map(sa.column, ["site_id", *key]))
    stored = connection.execute(sa.select(table)).all()
    known_ids = {row.id for row in stored}
    moves = []
    for old_id, site_id, *rest, text in stored:
        folded = fold(text)
        if folded == text:
            continue
        new_id = _hashed(site_id, *rest, folded)
        if new_id not in known_ids:
            connection.execute(table.insert().values((new_id, site_id, *rest, folded)))
            known_ids.add(new_id)
        moves.append({"old": old_id, "new": new_id})
    if moves:
        for other, column in references:
            move = f"UPDATE {other} SET {column} = :new WHERE {column} = :old"
            connection.execute(sa.text(move), moves)
        connection.execute(sa.text(f"DELETE FROM {name} WHERE id = :old"), moves)
    return len(moves)


def _fold_referrers() -> int:
    connection = op.get_bind()
    stored = connection.execute(sa.text("SELECT id, referrer FROM analytics_session"))
    changes = [
        {"id": session_id, "referrer": folded}
        for session_id, referrer in stored
        if (folded := _folded_host(referrer)) != referrer
    ]
    if changes:
        change = "UPDATE analytics_session SET referrer = :referrer WHERE id = :id"
        connection.execute(sa.text(change), changes)
    return len(changes)


def _hashed(site_id: int, *parts: str) -> int:
    key = "\0".join((str(site_id), *parts)).encode(errors="replace")
    return int.from_bytes(hashlib.blake2b(key, digest_size=8).digest()) >> 1


def _folded_name(name: str) -> str:
    """Unlike a page's path, a link's was stored encoded and with its parameters."""
    if name.startswith("/"):
        return _folded_path(unquote(re.split("[?#;]", name)[0]).replace("\0", ""))
    return _folded_host(name)


def _folded_path(path: str) -> str:
    segments = path.split("/")
    is_announced = False
    for index, segment in enumerate(segments):
        if _looks_secret(segment) or (is_announced and not _WORDS.fullmatch(segment)):
            segments[index] = _TOKEN
        is_announced |= bool(_ANNOUNCES_SECRET.fullmatch(segment))
    return "/".join(segments)


def _folded_host(host: str) -> str:
    return ".".join(_TOKEN if _looks_secret(label) else label for label in host.split("."))


def _looks_secret(text: str) -> bool:
    return bool(_PLAINLY_SECRET.search(text)) or any(
        len(_BREAK.findall(stretch)) >= _FEWEST_BREAKS + stretch.count("-") + stretch.count("_")
        for stretch in _STRETCH.findall(text)
    )
