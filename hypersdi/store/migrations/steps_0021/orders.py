"""Records which databases each order asks. Until now, it was every one that the order read."""

from collections.abc import Callable
from typing import Any

import sqlalchemy as sa
from alembic import op

_Profile = dict[str, Any]
_ORDERS = sa.table(
    "standing_order",
    sa.column("id", sa.Integer()),
    sa.column("origin", sa.JSON()),
    sa.column("learned", sa.JSON()),
)
_SEARCHED = "SELECT id FROM source WHERE status = 'registered' AND address LIKE '%{query}%'"


def upgrade() -> None:
    databases = [str(number) for number in op.get_bind().scalars(sa.text(_SEARCHED))]
    _change_profiles(lambda profile: _asking(profile, databases))


def downgrade() -> None:
    _change_profiles(lambda profile: {key: profile[key] for key in profile if key != "ask"})


def _asking(profile: _Profile, databases: list[str]) -> _Profile:
    """An order with a list of sources needs no record: it asks the databases on that list."""
    if not databases or not profile["query"] or profile.get("sources"):
        return profile
    return profile | {"ask": dict.fromkeys(databases, True)}


def _change_profiles(changed: Callable[[_Profile], _Profile]) -> None:
    connection = op.get_bind()
    for order_id in connection.scalars(sa.select(_ORDERS.c.id)).all():
        is_this_order = _ORDERS.c.id == order_id
        order = connection.execute(sa.select(_ORDERS).where(is_this_order)).one()
        origin, learned = changed(order.origin), changed(order.learned)
        if (origin, learned) != (order.origin, order.learned):
            change = sa.update(_ORDERS).values(origin=origin, learned=learned)
            connection.execute(change.where(is_this_order))
