"""A stored document: reading, rating, filing and linking it."""

from fastapi import APIRouter, Response

from hypersdi.accounts.lookup import acting_for
from hypersdi.collection import links, personal
from hypersdi.collection.byline import byline
from hypersdi.collection.documents import as_document
from hypersdi.collection.full_text import full_text_links
from hypersdi.collection.search import Scope, search
from hypersdi.errors import InputError
from hypersdi.orders.document_view import inbox_entry, view_document
from hypersdi.orders.lookup import read_order_named
from hypersdi.orders.ratings import store_ratings
from hypersdi.web.access import MemberRoute
from hypersdi.web.context import Context, Id, OptionalId

router = APIRouter(prefix="/documents/{document_id}", route_class=MemberRoute)

_RATINGS = {"undo": None, "1": 1, "2": 2, "3": 3, "4": 4, "5": 5}
_LINK_CANDIDATES = 6


@router.get("")
def show_document(
    context: Context, document_id: Id, user: OptionalId = None, find: str = ""
) -> Response:
    """Shows a document. `find` searches for others to link it to."""
    owner = acting_for(context.installation, context.user, user)
    view = view_document(
        context.installation,
        document_id,
        visitor=context.user,
        owner=owner,
        address_of=lambda other_id: f"{context.app.root}/documents/{other_id}",
    )
    results = []
    if find.strip():
        scope = Scope(user_id=context.user.id)
        try:
            results = search(context.installation, find, scope, _LINK_CANDIDATES)
        except InputError as error:
            context.error = str(error)
    record = as_document(view.document)
    return context.page(
        "document.html",
        measured=not view.document.is_private,
        owner=owner,
        document=view.document,
        line=byline(record),
        full_text=full_text_links(record, context.settings),
        html=view.html,
        sources=view.sources,
        explanations=view.explanations,
        rating=view.rating,
        kept=view.kept,
        folders=view.folders,
        neighbours=view.neighbours,
        find=find,
        candidates=[result.document for result in results if result.document.id != document_id],
    )


@router.post("/rating")
def rate(context: Context, document_id: Id, user: OptionalId = None) -> Response:
    """Stores a rating. The page's script asks for a fragment with the new buttons alone."""
    context.again = lambda: show_document(context, document_id, user)
    choice = context.field("rating")
    if choice not in _RATINGS:
        raise InputError("choose a rating")
    owner = acting_for(context.installation, context.user, user)
    name = context.field("teach")
    order_id = read_order_named(context.installation, owner, name).id if name else None
    ratings = {document_id: _RATINGS[choice]}
    store_ratings(context.installation, owner.id, ratings, context.now, order_id)
    if not context.field("fragment"):
        return context.redirect(context.onward(), "Your orders have taken note.")
    entry = inbox_entry(context.installation, owner.id, document_id)
    verdict = entry.verdict if entry else None
    return context.page("verdict.html", owner=owner, document_id=document_id, verdict=verdict)


@router.post("/filing")
def file_document(context: Context, document_id: Id) -> Response:
    context.again = lambda: show_document(context, document_id)
    if context.field("discard"):
        personal.discard_document(context.installation, context.user.id, document_id)
        return context.redirect("/collection", "It has left your collection.")
    personal.file_document(
        context.installation,
        context.user.id,
        document_id,
        context.now,
        folder=context.field("folder"),
        note=context.field("note"),
    )
    return context.redirect(f"/documents/{document_id}", "Filed.")


@router.post("/links")
def link(context: Context, document_id: Id) -> Response:
    context.again = lambda: show_document(context, document_id)
    targets = dict.fromkeys(context.numbers("link"), True)
    targets |= dict.fromkeys(context.numbers("unlink"), False)
    label = context.field("label").strip() or None
    links.set_links(context.installation, context.user.id, document_id, targets, label)
    return context.redirect(f"/documents/{document_id}#links")
