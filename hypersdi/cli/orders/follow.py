"""`follow`: places a standing order for a journal, an author or citations."""

from typing import Annotated

import typer

from hypersdi.accounts.lookup import user_named
from hypersdi.cli.context import AsJson, Email, installed, now
from hypersdi.cli.orders.subscribe import report_placed
from hypersdi.errors import InputError
from hypersdi.sources.following import follow_accepted, follow_identifier


def follow(
    context: typer.Context,
    email: Email,
    issn: Annotated[list[str] | None, typer.Option(help="A journal's ISSN.")] = None,
    orcid: Annotated[list[str] | None, typer.Option(help="An author's ORCID iD.")] = None,
    cites: Annotated[list[str] | None, typer.Option(help="The DOI of a cited paper.")] = None,
    cites_accepted: Annotated[
        bool, typer.Option("--cites-accepted", help="What cites the person's accepted papers.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """The enabled databases are asked for it. To follow a whole source, use:
    subscribe EMAIL '*' --source NAME
    """
    # The options are lists so that a repeated one is refused, and not silently dropped.
    options = {"issn": issn, "orcid": orcid, "cites": cites}
    given = [(field, value) for field, values in options.items() for value in values or []]
    if len(given) + cites_accepted != 1:
        raise InputError("give exactly one of --issn, --orcid, --cites and --cites-accepted")
    installation = installed(context)
    if cites_accepted:
        following = follow_accepted(installation, user_named(installation, email).id, now())
    else:
        following = follow_identifier(installation, email, *given[0], now())
    report_placed(installation, email, following.order, as_json)
