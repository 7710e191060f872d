"""What is kept of a document that retention has dropped, beside the receipt of its first item."""

from sqlmodel import Field, SQLModel

from hypersdi.store.tables.base import KEY_ONLY


class ExpiredName(SQLModel, table=True):
    """One of the aliases that it had."""

    __tablename__ = "expired_name"
    __table_args__ = KEY_ONLY

    digest: bytes = Field(primary_key=True)
    receipt_id: int = Field(
        foreign_key="receipt.id", ondelete="CASCADE", primary_key=True, index=True
    )


class ExpiredRejection(SQLModel, table=True):
    """Somebody had it in their inbox, and rejected it."""

    __tablename__ = "expired_rejection"

    receipt_id: int = Field(foreign_key="receipt.id", ondelete="CASCADE", primary_key=True)
    user_id: int = Field(foreign_key="person.id", ondelete="CASCADE", primary_key=True, index=True)
