"""The step for language."""


def upgrade() -> None:
    pass


def downgrade() -> None:
    pass
