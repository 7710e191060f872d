"""Brings what earlier releases stored into today's form, so that no other code knows the old."""

from hypersdi.store.migrations.steps_0021 import (
    analytics,
    arrivals,
    chances,
    databases,
    digest_mails,
    expired,
    folds,
    language,
    near_misses,
    orders,
    outages,
    receipts,
    sources,
    watches,
)

revision = "0021"
down_revision = "0020"

_STEPS = (
    language,
    orders,
    chances,
    databases,
    sources,
    watches,
    arrivals,
    analytics,
    near_misses,
    digest_mails,
    outages,
    receipts,
    folds,
    expired,
)


def upgrade() -> None:
    for step in _STEPS:
        step.upgrade()


def downgrade() -> None:
    for step in reversed(_STEPS):
        step.downgrade()
