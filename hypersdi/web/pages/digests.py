"""A digest's rating page. GET never changes anything, because mail scanners open every link."""

from typing import Literal

from fastapi import APIRouter, Response

from hypersdi.analytics.reading import may_observe_digest
from hypersdi.delivery.digest.rating_page import rate_item, rating_page, read_item
from hypersdi.learning.example import ACCEPTED, REJECTED
from hypersdi.web.access import OpenRoute
from hypersdi.web.context import Context, Id, OptionalId, PageNumber, RequestContext

router = APIRouter(prefix="/digest/{token}", route_class=OpenRoute)

Choice = Literal["accept", "reject", "undo"]

_RATINGS = {"accept": ACCEPTED, "reject": REJECTED, "undo": None}


@router.get("")
def show_digest(
    context: Context, token: str, page: PageNumber = 1, under: OptionalId = None
) -> Response:
    shown = rating_page(context.installation, _digest_id(context, token), page, under)
    return _page(context, "digest.html", token, sheet=shown, chosen=None)


@router.get("/{document_id}")
def show_document(context: Context, token: str, document_id: Id) -> Response:
    item, document = read_item(context.installation, _digest_id(context, token), document_id)
    return _page(context, "digest-item.html", token, item=item, document=document)


@router.get("/{document_id}/{choice}")
def confirm_rating(context: Context, token: str, document_id: Id, choice: Choice) -> Response:
    digest_id = _digest_id(context, token)
    chosen, _ = read_item(context.installation, digest_id, document_id)
    shown = rating_page(context.installation, digest_id, page=1)
    return _page(context, "digest.html", token, sheet=shown, chosen=chosen, choice=choice)


@router.post("/{document_id}/{choice}")
def record_rating(
    context: Context,
    token: str,
    document_id: Id,
    choice: Choice,
    page: PageNumber = 1,
    under: OptionalId = None,
) -> Response:
    digest_id = _digest_id(context, token)
    rate_item(context.installation, digest_id, document_id, _RATINGS[choice], context.now)
    opened = f"&under={under}" if under else ""
    return context.redirect(f"/digest/{token}?page={page}{opened}#item-{document_id}")


def _page(context: RequestContext, template: str, token: str, **values: object) -> Response:
    measured = may_observe_digest(context.installation, _digest_id(context, token))
    return context.page(template, status=200, measured=measured, token=token, **values)


def _digest_id(context: RequestContext, token: str) -> int:
    return context.app.links.number_in("digest", token)
