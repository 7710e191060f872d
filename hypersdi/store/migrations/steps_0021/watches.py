"""The step for watches."""


def upgrade() -> None:
    pass


def downgrade() -> None:
    pass
