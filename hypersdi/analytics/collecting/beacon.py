"""Reads what the script sends. Anybody can send anything, so nothing in it is trusted."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, Field, ValidationError

from hypersdi.analytics.collecting.clients import network_of, referring_host
from hypersdi.analytics.collecting.interaction import Interaction, element_name, page_path
from hypersdi.analytics.money import minor_units
from hypersdi.errors import InputError
from hypersdi.formats.text import one_line
from hypersdi.store.tables.analytics import EventKind, MonitoredSite

MAX_BYTES = 8192
KEY_PATTERN = "^[0-9a-f]{16,32}$"

_LARGEST_REVENUE = 10**11
_LONGEST_LABEL = 200
_LONGEST_ON_PAGE_MS = 3_600_000
"""A page that is open for longer has been forgotten."""

_Key = Annotated[str, Field(pattern=KEY_PATTERN)]
_Label = Annotated[str, AfterValidator(lambda text: one_line(text)[:_LONGEST_LABEL])]
_OnPageMs = Annotated[int, AfterValidator(lambda ms: min(max(ms, 0), _LONGEST_ON_PAGE_MS))]


class _Beacon(BaseModel):
    id: _Key
    visitor: _Key
    session: _Key
    kind: Literal["view", "click", "purchase", "leave"]
    page: Annotated[str, Field(pattern="^/", max_length=2000)]
    referrer: Annotated[str, Field(max_length=300)] = ""
    offset: Annotated[int, Field(ge=-14 * 60, le=14 * 60)] | None = None
    ms: _OnPageMs | None = None
    element: Literal["link", "button", "banner"] | None = None
    name: _Label = ""
    product: _Label = ""
    price: _Label = ""
    quantity: Annotated[int, Field(ge=1, le=100_000)] = 1
    purchase: _Label = ""
    meanings: Annotated[dict[_Label, _Label], Field(max_length=10)] = {}


def read_beacon(body: bytes, site: MonitoredSite, address: str, now: datetime) -> Interaction:
    beacon = _parse(body)
    revenue = _revenue(beacon, site.currency)
    meanings = {
        name.removeprefix("meaning").lower() or name: value
        for name, value in beacon.meanings.items()
    }
    return Interaction(
        site_id=site.id,
        key=_key(beacon),
        kind=EventKind(beacon.kind),
        occurred_at=now,
        visitor=beacon.visitor,
        session=beacon.session,
        page=page_path(beacon.page),
        referrer=referring_host(f"//{beacon.referrer}"),
        network=network_of(address),
        utc_offset=beacon.offset,
        element=(beacon.element, element_name(beacon.name)) if beacon.element else None,
        product=beacon.product,
        quantity=None if revenue is None else beacon.quantity,
        revenue=revenue,
        meanings=meanings,
        on_page_ms=beacon.ms,
    )


def _parse(body: bytes) -> _Beacon:
    if len(body) > MAX_BYTES:
        raise InputError(f"an event is at most {MAX_BYTES} bytes")
    try:
        beacon = _Beacon.model_validate_json(body)
    except ValidationError as error:
        first = error.errors()[0]
        subject = first["loc"][0] if first["loc"] else "the event"
        raise InputError(f"{subject}: {first['msg']}") from None
    if beacon.kind == "click" and not beacon.element:
        raise InputError("a click needs an element")
    if beacon.kind == "leave" and beacon.ms is None:
        raise InputError("leaving needs the time on the page")
    return beacon


def _revenue(beacon: _Beacon, currency: str) -> int | None:
    if beacon.kind != "purchase":
        return None
    revenue = minor_units(beacon.price, currency) * beacon.quantity
    if revenue > _LARGEST_REVENUE:
        raise InputError("this purchase is too large to be believed")
    return revenue


def _key(beacon: _Beacon) -> str:
    # A receipt may be reloaded, or opened on another device, and is still one purchase.
    if beacon.kind == "purchase" and beacon.purchase:
        return f"receipt {beacon.purchase}\0{beacon.product}"
    return f"{beacon.kind} {beacon.visitor} {beacon.id}"
