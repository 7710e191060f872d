"""The step for arrivals."""


def upgrade() -> None:
    pass


def downgrade() -> None:
    pass
