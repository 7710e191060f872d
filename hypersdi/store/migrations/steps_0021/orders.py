"""The step for orders."""


def upgrade() -> None:
    pass


def downgrade() -> None:
    pass
