"""`explain` and `preview`."""

from typing import Annotated

import typer

from hypersdi.accounts.lookup import user_named
from hypersdi.cli.context import AsJson, Email, installed, now
from hypersdi.cli.orders.options import Measure, Sources, Threshold, order_change
from hypersdi.cli.output import Row, print_json, print_table, remark, say
from hypersdi.cli.query import Query, Syntax, print_briefing, read_query
from hypersdi.collection.documents import shown_title
from hypersdi.learning.expansion.phrases import with_phrase
from hypersdi.matching.profile import Profile
from hypersdi.matching.scoring import Explanation
from hypersdi.orders import explanations
from hypersdi.orders.inbox import shown_terms
from hypersdi.store.tables.documents import StoredDocument
from hypersdi.store.tables.orders import StoredMatch
from hypersdi.wording import counted, percent


def explain(
    context: typer.Context,
    email: Email,
    document_id: int,
    name: Annotated[
        str | None, typer.Option("--order", help="The default is each of their orders.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Shows what each term contributed to the score, and which condition or threshold was
    missed.
    """
    installation = installed(context)
    user = user_named(installation, email)
    stored, by_order = explanations.explain_document(installation, user, document_id, name)
    if as_json:
        print_json([_order_row(order, explanation) for order, explanation in by_order.items()])
        return
    say(shown_title(stored))
    if not by_order:
        remark(f"{user.name} has no standing orders.")
    for order, explanation in by_order.items():
        match = explanation.matched
        if match and match.is_found:
            outcome = "delivered it: the database ran the search and found it"
        elif match:
            outcome = f"matched it: {_figures(match)}"
        else:
            outcome = f"did not match it: {'; '.join(explanation.reasons)}"
        say(f"\n{order!r} {outcome}.")
        if match and match.is_by_meaning:
            say("  Its meaning decided: its words alone were not enough.")
        for accepted in explanation.resembles:
            say(f"  It resembles the accepted document {accepted.id}: {shown_title(accepted)}")
        scored = match or explanation.today
        _print_terms(scored.terms, scored.score)


def preview(
    context: typer.Context,
    query: Query,
    syntax: Syntax = None,
    measure: Measure = None,
    threshold: Threshold = None,
    sources: Sources = None,
    limit: Annotated[
        int, typer.Option(min=1, help="How many matches and near misses to show.")
    ] = 10,
    as_json: AsJson = False,
) -> None:
    """Shows its matches, its near misses and how many items a week to expect. Stores nothing."""
    installation = installed(context)
    change = order_change(installation, measure, threshold, sources)
    profile = change.applied_to(Profile.from_query("preview", read_query(query), syntax=syntax))
    print_briefing(profile)
    found = explanations.preview(installation, profile, now=now())
    matches = [_document_row(*scored) for scored in found.matches[:limit]]
    near_misses = [_document_row(*scored) for scored in found.near_misses[:limit]]
    if as_json:
        report = {
            "examined": found.examined,
            "matched": len(found.matches),
            "threshold": found.threshold,
            "per_week": round(found.per_week, 1),
            "matches": matches,
            "near_misses": near_misses,
        }
        print_json(report)
        return
    examined = counted(found.examined, "document")
    say(f"{len(found.matches):,} of {examined} would be delivered.")
    say(f"Expect about {counted(round(found.per_week), 'item')} a week.")
    for phrase in found.phrases:
        say(f"In the collection, {phrase} is a phrase. To look only for that, write:")
        say(f"  {with_phrase(profile, phrase)}")
    _print_documents("Matches", matches)
    _print_documents("Near misses", near_misses)


def _figures(match: StoredMatch) -> str:
    scored = f"score {match.score:.3f}, threshold {match.threshold:.3f}"
    return f"{percent(match.chance)} likely to be wanted, {scored}"


def _print_terms(terms: dict[str, float], score: float) -> None:
    shown = shown_terms(terms)
    for term, part in shown.items():
        say(f"  {part:+.3f}  {term}")
    rest = round(score - sum(shown.values()), 3)
    if rest:
        say(f"  {rest:+.3f}  (other terms)")


def _print_documents(title: str, rows: list[Row]) -> None:
    if rows:
        say(f"\n{title}:")
        print_table(rows, ("document", "chance", "title", "because"), indent="  ")


def _order_row(order: str, explanation: explanations.OrderExplanation) -> Row:
    scored = explanation.matched or explanation.today
    return {
        "order": order,
        "matched": explanation.matched is not None,
        "found_by_database": bool(explanation.matched and explanation.matched.is_found),
        "reasons": explanation.reasons,
        "chance": scored.chance,
        "by_meaning": scored.is_by_meaning,
        "resembles": [accepted.id for accepted in explanation.resembles],
        "score": scored.score,
        "threshold": scored.threshold,
        "terms": scored.terms,
    }


def _document_row(stored: StoredDocument, explanation: Explanation) -> Row:
    return {
        "document": stored.id,
        "title": shown_title(stored),
        "url": stored.url,
        "chance": explanation.chance,
        "score": explanation.score,
        "terms": explanation.terms,
        "because": list(explanation.terms)[:5],
    }
