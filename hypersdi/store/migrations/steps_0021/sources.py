"""The step for sources."""


def upgrade() -> None:
    pass


def downgrade() -> None:
    pass
