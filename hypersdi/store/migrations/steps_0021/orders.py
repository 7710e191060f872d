"""Records which databases each order asks, and turns what the first release left into notices.

An order used to be sent to every database that it read, and goes on so. One whose query the first
release may have misread gets a notice with that query. So does one whose weights are lowered to
the limit, which that release did not have.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from alembic import op
from alembic.operations import BatchOperations

_Profile = dict[str, Any]

_MAX_WEIGHT = 1_000_000
_MISREAD = (
    "The order goes on as before, but an earlier version may have misread its query. That version"
    " took other systems' marks, wildcards inside words, NEAR and small-letter operators for plain"
    " words, and words side by side for alternatives. To see how it is read today, paste it into"
    " the order's editor, and choose its syntax if it comes from another system."
    " It was written as:\n\n"
)
_HUGE = f"These weights have been lowered to the limit of {_MAX_WEIGHT:,}. They were:\n\n"

# Better a notice too many than one too few, so these are wider than the marks that they stand for.
_PHRASE = re.compile(r'["“„«][^"“”„«»]*["”“»]')
_WORD = r"(?<![^\s(,;])(?!(?:AND|OR|NOT)\b|-)[\w'’*-]+"
_DOUBTFUL = re.compile(
    rf"""
      [\[{{$/] | \.\s?(?i:ti|ab|tw|mp|pt|sh|fs|kw|kf|hw|af|au|jn|nm)\b
    | \b(?i:adj\d+|pubyear)\b | \b[A-Z]{{2,}}(?<!AND)(?<!OR)(?<!NOT)\s*\( | \w-\w+\s*\(
    | \b(?!(?i:title|author):)[A-Za-z]+:
    | \S\s*\b(?!AND|OR|NOT)(?i:and|or|not|near)\b\s*\S
    | \b(?:AND|OR|NOT)[\s,;]+{_WORD}\s+{_WORD}
    | {_WORD}\s+{_WORD}[\s,;]+(?:AND|OR)\b
    """,
    re.VERBOSE,
)

_ORDERS = sa.table(
    "standing_order",
    sa.column("id", sa.Integer()),
    sa.column("name", sa.String()),
    sa.column("origin", sa.JSON()),
    sa.column("learned", sa.JSON()),
    sa.column("former_query", sa.String()),
    sa.column("misreading_mailed", sa.Boolean()),
)
_NOTICES = sa.table(
    "notice",
    sa.column("order_id", sa.Integer()),
    sa.column("subject", sa.String()),
    sa.column("text", sa.String()),
    sa.column("created_at", sa.DateTime(timezone=True)),
    sa.column("mailed", sa.Boolean()),
)
_SEARCHED = "SELECT id FROM source WHERE status = 'registered' AND address LIKE '%{query}%'"


def upgrade() -> None:
    with altered("notice") as table:
        table.add_column(sa.Column("order_id", sa.Integer()))
        table.create_foreign_key(
            "fk_notice_order_id", "standing_order", ["order_id"], ["id"], ondelete="CASCADE"
        )
    op.create_index("ix_notice_order_id", "notice", ["order_id"])
    databases = [str(number) for number in op.get_bind().scalars(sa.text(_SEARCHED))]
    for order in _each_order():
        if _may_be_misread(order):
            text = _MISREAD + order.former_query
            leave_notice(order, "may have been misread", text, is_mailed=order.misreading_mailed)
        origin, learned = order.origin, order.learned
        if huge := _huge_weights(origin):
            lines = [f"{term!r}: {weight!r}" for term, weight in huge.items()]
            leave_notice(order, "had weights that were too large", _HUGE + "\n".join(lines))
            origin, learned = _limited(origin), _limited(learned)
        # An order with a list of sources needs no record: it asks the databases on that list.
        if databases and origin["query"] and not origin.get("sources"):
            asking = {"ask": dict.fromkeys(databases, True)}
            origin, learned = origin | asking, learned | asking
        if origin != order.origin:
            _store(order.id, origin=origin, learned=learned)
    op.drop_column("standing_order", "misreading_mailed")
    op.drop_column("standing_order", "former_query")


def downgrade() -> None:
    """Marks the orders again. Lowered weights stay, and their notices go to the administrators."""
    op.add_column("standing_order", sa.Column("former_query", sa.String()))
    op.add_column(
        "standing_order",
        sa.Column("misreading_mailed", sa.Boolean(), nullable=False, server_default=sa.false()),
    )
    for order in _each_order():
        if "ask" in order.origin:
            _store(order.id, origin=_unasking(order.origin), learned=_unasking(order.learned))
    misreadings = sa.delete(_NOTICES).where(_NOTICES.c.text.startswith(_MISREAD))
    for notice in op.get_bind().execute(misreadings.returning(_NOTICES)).all():
        written = notice.text.removeprefix(_MISREAD)
        _store(notice.order_id, former_query=written, misreading_mailed=notice.mailed)
    op.drop_index("ix_notice_order_id", "notice")
    with altered("notice") as table:
        table.drop_column("order_id")


def _may_be_misread(order: sa.Row[Any]) -> bool:
    """Migration 0011 listed every order. A server then cleared the sound ones, if one has run."""
    written = order.former_query
    if written is None:
        return False
    is_respelled = written != order.origin["query"]
    is_doubtful = _DOUBTFUL.search(_PHRASE.sub('""', written))
    return bool(order.misreading_mailed or is_respelled or is_doubtful)


def _huge_weights(profile: _Profile) -> dict[str, float]:
    return {term: weight for term, weight in profile["terms"].items() if abs(weight) > _MAX_WEIGHT}


def _limited(profile: _Profile) -> _Profile:
    terms = profile["terms"]
    return profile | {"terms": {it: max(-_MAX_WEIGHT, min(terms[it], _MAX_WEIGHT)) for it in terms}}


def _unasking(profile: _Profile) -> _Profile:
    return {key: value for key, value in profile.items() if key != "ask"}


def _each_order() -> Iterator[sa.Row[Any]]:
    connection = op.get_bind()
    for order_id in connection.scalars(sa.select(_ORDERS.c.id).order_by(_ORDERS.c.id)).all():
        yield connection.execute(sa.select(_ORDERS).where(_ORDERS.c.id == order_id)).one()


def _store(order_id: int, **values: object) -> None:
    op.get_bind().execute(sa.update(_ORDERS).where(_ORDERS.c.id == order_id).values(values))


def leave_notice(order: sa.Row[Any], news: str, text: str, *, is_mailed: bool = False) -> None:
    notice = sa.insert(_NOTICES).values(
        order_id=order.id,
        subject=f'The standing order "{order.name}" {news}',
        text=text,
        created_at=datetime.now(UTC),
        mailed=is_mailed,
    )
    op.get_bind().execute(notice)


@contextmanager
def altered(name: str) -> Iterator[BatchOperations]:
    """SQLite copies the table, and would then give out the ids of deleted rows again."""
    is_sqlite = op.get_bind().dialect.name == "sqlite"
    counter = f"FROM sqlite_sequence WHERE name = '{name}'"
    last_id = op.get_bind().scalar(sa.text(f"SELECT seq {counter}")) if is_sqlite else None
    with op.batch_alter_table(name, table_kwargs={"sqlite_autoincrement": True}) as table:
        yield table
    if last_id:
        op.execute(f"DELETE {counter}")
        op.execute(f"INSERT INTO sqlite_sequence VALUES ('{name}', {last_id})")
