"""The step for secrets."""


def upgrade() -> None:
    pass


def downgrade() -> None:
    pass
