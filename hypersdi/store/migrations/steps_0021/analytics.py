"""The step for analytics."""


def upgrade() -> None:
    pass


def downgrade() -> None:
    pass
