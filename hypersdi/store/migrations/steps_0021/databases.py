"""Mends the addresses of database sources, and their copies of the first release's mappings.

`{since}`, `{days}` and `{email}` were stored percent-encoded, and so were never filled in.
The first release's PubMed and arXiv mappings were brought up to date anew at every poll.
"""

import re
import tomllib
from pathlib import Path
from typing import Any

import sqlalchemy as sa
import tomli_w
from alembic import op

_SLOT = re.compile(r"\{(since|days|email)\}")
_ENCODED_SLOT = re.compile(r"%7B(since|days|email)%7D")
_FORMERLY = "\n# Before an upgrade brought it up to date, this mapping was:\n"
_SOURCES = sa.table(
    "source",
    sa.column("id", sa.Integer()),
    sa.column("kind", sa.String()),
    sa.column("status", sa.String()),
    sa.column("address", sa.String()),
    sa.column("typed_address", sa.String()),
    sa.column("mapping", sa.String()),
)
_DATABASES = sa.select(_SOURCES).where(_SOURCES.c.kind == "database").order_by(_SOURCES.c.id)


def upgrade() -> None:
    bundled = tomllib.loads(Path(__file__).with_name("mappings.toml").read_text("utf-8"))
    for source in op.get_bind().execute(_DATABASES).all():
        text = source.mapping
        addresses = [
            _ENCODED_SLOT.sub(r"{\1}", address)
            for address in (source.address, source.typed_address)
        ]
        mapping = _values(text)
        versions = bundled.get(str(mapping.get("name")).lower())
        if versions and _is_outdated(mapping, **versions):
            former = re.sub(r"(?m)^", "# ", text)
            text = tomli_w.dumps(_updated(mapping, **versions)) + _FORMERLY + former
            addresses = [_with_new_slots(address, versions["second"]) for address in addresses]
        address, typed_address = addresses
        _store(source, address=_unique(address, source), typed_address=typed_address, mapping=text)


def downgrade() -> None:
    """An old mapping keeps its mended address, which is the one that the earlier code asked."""
    for source in op.get_bind().execute(_DATABASES).all():
        _, is_updated, former = source.mapping.partition(_FORMERLY)
        if is_updated:
            _store(source, mapping=re.sub(r"(?m)^# ", "", former))
        else:
            _store(
                source,
                address=_SLOT.sub(r"%7B\1%7D", source.address),
                typed_address=_SLOT.sub(r"%7B\1%7D", source.typed_address),
            )


def _values(text: str) -> dict[str, Any]:
    """Reads a mapping. One that is not valid stays as it is, and must not stop the upgrade."""
    try:
        values = tomllib.loads(text.removeprefix("\ufeff"))
    except tomllib.TOMLDecodeError:
        return {}
    return {key.lower(): value for key, value in values.items()}


def _is_outdated(mapping: dict[str, Any], first: dict[str, Any], second: dict[str, Any]) -> bool:
    """Tells a copy of the first release's mapping from a new one, and from one of the same name."""
    return (
        not {"search", "error"} <= mapping.keys()
        and mapping.get("term", "{term}") == first.get("term", "{term}")
        and mapping.get("items") in (first.get("items"), second.get("items"))
    )


def _updated(
    mapping: dict[str, Any], first: dict[str, Any], second: dict[str, Any]
) -> dict[str, Any]:
    """Takes the second release's values, except where an administrator has changed the first's."""
    updated = mapping | {
        key: new for key, new in second.items() if mapping.get(key) == first.get(key)
    }
    own_fields = dict(mapping.get("fields", {}).items() - first.get("fields", {}).items())
    if "author" in own_fields and "authors" not in mapping:
        updated.pop("authors", None)
    if fields := second.get("fields", {}) | own_fields:
        updated["fields"] = fields
    return updated


def _with_new_slots(address: str, second: dict[str, Any]) -> str:
    if "{email}" in second["address"] and "email=" not in address:
        address += "&email={email}"
    return re.sub(r"\breldate=14\b", "reldate={days}", address)


def _unique(address: str, source: sa.Row[Any]) -> str:
    """Two sources may now come to one address. An empty parameter keeps them apart."""
    others = sa.select(_SOURCES.c.address).where(
        _SOURCES.c.status == "registered", _SOURCES.c.id != source.id
    )
    taken = set(op.get_bind().scalars(others))
    while source.status == "registered" and address in taken:
        address += "&"
    return address


def _store(source: sa.Row[Any], **values: str) -> None:
    op.get_bind().execute(sa.update(_SOURCES).where(_SOURCES.c.id == source.id).values(values))
