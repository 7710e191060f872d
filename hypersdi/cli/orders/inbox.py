"""`inbox`, and the ratings of what is in it."""

from typing import Annotated

import typer

from hypersdi.accounts.lookup import user_named
from hypersdi.cli.context import AsJson, Email, installed, now
from hypersdi.cli.output import print_rows, say
from hypersdi.learning.example import ACCEPTED, REJECTED
from hypersdi.orders.inbox import describe_entry
from hypersdi.orders.inbox_view import InboxView, read_inbox
from hypersdi.orders.lookup import read_order_named
from hypersdi.orders.ratings import rate_documents

DocumentIds = Annotated[
    list[int], typer.Argument(metavar="DOCUMENT_ID...", help="As the inbox shows them.")
]
Language = Annotated[str, typer.Option(help="Only what is in this language, as in german or de.")]
TaughtOrder = Annotated[
    str | None,
    typer.Option("--order", help="The order to teach. The default is those that matched."),
]


def inbox(
    context: typer.Context, email: Email, as_json: AsJson = False, language: Language = ""
) -> None:
    """Best first."""
    installation = installed(context)
    view = InboxView(language=language)
    entries, _ = read_inbox(installation, user_named(installation, email).id, view)
    rows = map(describe_entry, entries)
    columns = ("document", "chance", "verdict", "title", "orders")
    nothing = f"Nothing in {language}" if language else "Nothing"
    print_rows(rows, columns, as_json=as_json, empty=f"{nothing} has been matched for {email} yet.")


def accept(
    context: typer.Context, email: Email, document_ids: DocumentIds, order: TaughtOrder = None
) -> None:
    """A document that was missed can be accepted too. It teaches the order that came closest."""
    _rate(context, email, document_ids, ACCEPTED, order)


def reject(
    context: typer.Context, email: Email, document_ids: DocumentIds, order: TaughtOrder = None
) -> None:
    _rate(context, email, document_ids, REJECTED, order)


def rate(
    context: typer.Context,
    email: Email,
    document_id: int,
    rating: Annotated[
        int, typer.Argument(min=REJECTED, max=ACCEPTED, help="1 rejects it and 5 accepts it.")
    ],
    order: TaughtOrder = None,
) -> None:
    _rate(context, email, [document_id], rating, order)


def undo(context: typer.Context, email: Email, document_ids: DocumentIds) -> None:
    """The orders are left as if the verdicts had never been given."""
    _rate(context, email, document_ids, rating=None, order_name=None)


def _rate(
    context: typer.Context,
    email: str,
    document_ids: list[int],
    rating: int | None,
    order_name: str | None,
) -> None:
    installation = installed(context)
    user = user_named(installation, email)
    order_id = read_order_named(installation, user, order_name).id if order_name else None
    changed = rate_documents(installation, user.id, document_ids, rating, now(), order_id)
    names = ", ".join(dict.fromkeys(repr(order.name) for order in changed))
    say(f"Updated {names}." if names else "No order has changed.")
