"""Stores typed, expanded and taught weights apart, and drops what reading had taught.

An order in prose is read together from now on, and its owner is told.
"""

import re
from collections.abc import Callable
from typing import Any

import sqlalchemy as sa
from alembic import op

# Not copies, since what counts is how the order will really be read.
from hypersdi.errors import QueryError
from hypersdi.query.parser import parse_query
from hypersdi.query.prose import is_prose
from hypersdi.store.migrations.steps_0021.orders import altered, leave_notice

_Profile = dict[str, Any]

_TOGETHER = (
    "Its query is a sentence, so a document must now answer the whole of it, where any one of its"
    " words used to be enough. It will bring fewer items, and better ones. To have it as it was,"
    " choose “Any of the words” in its editor."
)
_WITHOUT_SMALL_WORDS = (
    "Its query is a sentence, so small words such as “of”, and phrases such as “I am interested"
    " in”, no longer count. It may bring fewer items. To look for such a word, put it in quotes."
)
_PHRASE = re.compile(r'["“”„«»＂][^"“”„«»＂]*["“”„«»＂]')
_PLAIN_WORD = re.compile(r"(?<![^\s,;()])(?![-+–—−]|NOT\b)[^\s,;():^]+(?![^\s,;()])")
_SAMPLES = "ix_order_match_order_id_document_id_"

_ORDERS = sa.table(
    "standing_order",
    sa.column("id"),
    sa.column("user_id"),
    sa.column("name"),
    sa.column("origin", sa.JSON),
    sa.column("learned", sa.JSON),
    sa.column("search_at"),
)


def upgrade() -> None:
    op.execute("ALTER TABLE standing_order RENAME COLUMN studied_to TO expanded_to")
    op.add_column("standing_order", sa.Column("search_at", sa.Integer()))
    op.execute("UPDATE standing_order SET search_at = 0 WHERE expanded_to IS NULL")
    _index("standing_order", ["search_at"], "search_at IS NOT NULL")
    _rename_weight("clarity", "sample_weight")
    op.execute("DELETE FROM variable WHERE name = 'counted_at_study'")
    op.execute("UPDATE variable SET name = 'sampled_to' WHERE name = 'latest_at_study'")

    has_read = "id IN (SELECT order_id FROM example WHERE is_weak)"
    op.execute(f"UPDATE standing_order SET search_at = 0 WHERE {has_read}")
    op.execute("DELETE FROM example WHERE is_weak")
    with altered("example") as table:
        table.drop_constraint("uq_example_order_id_document_key_is_weak", type_="unique")
        table.drop_column("is_weak")
        table.create_unique_constraint(
            "uq_example_order_id_document_key", ["order_id", "document_key"]
        )
        table.add_column(sa.Column("reading", sa.String(), nullable=False, server_default="any"))

    for order in _rewrite_profiles(_apart):
        if is_prose(order.origin["query"]):
            op.execute(_ORDERS.update().where(_ORDERS.c.id == order.id).values(search_at=0))
            is_automatic = order.origin.get("threshold", "auto") == "auto"
            text = _TOGETHER if is_automatic else _WITHOUT_SMALL_WORDS
            leave_notice(order, "is read more narrowly", text)


def downgrade() -> None:
    notices = sa.table("notice", sa.column("text"))
    op.execute(notices.delete().where(notices.c.text.in_([_TOGETHER, _WITHOUT_SMALL_WORDS])))
    _rewrite_profiles(_added_up)
    with altered("example") as table:
        table.drop_column("reading")
        table.drop_constraint("uq_example_order_id_document_key", type_="unique")
        table.add_column(
            sa.Column("is_weak", sa.Boolean(), nullable=False, server_default=sa.false())
        )
        table.create_unique_constraint(
            "uq_example_order_id_document_key_is_weak", ["order_id", "document_key", "is_weak"]
        )
    op.execute("UPDATE variable SET name = 'latest_at_study' WHERE name = 'sampled_to'")
    _rename_weight("sample_weight", "clarity")
    op.drop_index("ix_standing_order_search_at", "standing_order")
    op.drop_column("standing_order", "search_at")
    op.execute("ALTER TABLE standing_order RENAME COLUMN expanded_to TO studied_to")


def _rename_weight(old: str, new: str) -> None:
    op.drop_index(_SAMPLES + old, "order_match")
    op.execute(f"ALTER TABLE order_match RENAME COLUMN {old} TO {new}")
    _index("order_match", ["order_id", "document_id", new], f"{new} > 0")


def _index(table: str, columns: list[str], condition: str) -> None:
    where = sa.text(condition)
    name = "_".join(["ix", table, *columns])
    op.create_index(name, table, columns, sqlite_where=where, postgresql_where=where)


def _rewrite_profiles(rewritten: Callable[[_Profile], _Profile]) -> list[sa.Row[Any]]:
    """Returns the orders as they were."""
    orders = op.get_bind().execute(_ORDERS.select().order_by(_ORDERS.c.id)).all()
    for order in orders:
        values = {"origin": rewritten(order.origin), "learned": rewritten(order.learned)}
        op.get_bind().execute(_ORDERS.update().where(_ORDERS.c.id == order.id).values(values))
    return list(orders)


def _apart(profile: _Profile) -> _Profile:
    profile = dict(profile)
    whole = profile.pop("terms")
    if "subject" in profile:
        profile["expansion"] = profile.pop("subject")
    weights = dict(whole)
    pinned = profile.get("pinned", ())
    for part in ("expansion", "taught"):
        for term, weight in profile.get(part, {}).get("terms", {}).items():
            weights[term] = round(weights.get(term, 0) - weight, 9)
    plain = _prose_words(profile)
    profile["weights"] = {
        term: weight
        for term, weight in weights.items()
        if term in pinned or not (weight == 0 != whole.get(term) or (weight == 1 and term in plain))
    }
    return profile


def _added_up(profile: _Profile) -> _Profile:
    profile = dict(profile)
    words = _prose_words(profile)
    plain = " ".join(words)
    others = {term: weight for term, weight in _typed(profile).items() if term not in plain}
    terms = dict.fromkeys(words, 1.0) | others | profile.pop("weights")
    for part in ("expansion", "taught"):
        for term, weight in profile.get(part, {}).get("terms", {}).items():
            terms[term] = round(terms.get(term, 0) + weight, 9)
    if "expansion" in profile:
        profile["subject"] = profile.pop("expansion")
    return profile | {"terms": terms}


def _typed(profile: _Profile) -> dict[str, float]:
    """Orders placed since the upgrade have these weights in their queries alone."""
    try:
        return dict(parse_query(profile["query"]).terms)
    except QueryError:
        return {}


def _prose_words(profile: _Profile) -> list[str]:
    """Lists the terms that each plain word of a sentence used to give."""
    query = profile["query"]
    return _PLAIN_WORD.findall(_PHRASE.sub(" ", query).lower()) if is_prose(query) else []
