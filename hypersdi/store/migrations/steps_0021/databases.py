"""The step for databases."""


def upgrade() -> None:
    pass


def downgrade() -> None:
    pass
