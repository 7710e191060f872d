"""The options that describe a standing order."""

import re
from typing import Annotated

import typer

from hypersdi.errors import InputError
from hypersdi.matching.profile import parse_number, parse_reading, parse_threshold
from hypersdi.orders.change import OrderChange
from hypersdi.orders.source_weights import resolve_sources
from hypersdi.sources.asking import resolve_choices
from hypersdi.store.installation import Installation

Reading = Annotated[
    str | None,
    typer.Option(
        help="How an automatic order's words combine: any of them, or all together. "
        "With auto, the query's form and the ratings decide."
    ),
]
Measure = Annotated[str | None, typer.Option(help="cosine (the default), dice or jaccard.")]
Threshold = Annotated[
    str | None, typer.Option(help="auto, or a score from 0 to 1. With 0, every hit is sent.")
]
Sources = Annotated[
    list[str] | None,
    typer.Option(
        "--source", metavar="NAME[=WEIGHT]", help="Read only this source. Repeat it for several."
    ),
]
Ask = Annotated[
    list[str] | None,
    typer.Option(metavar="DATABASE", help="Send its words to this database. It can be repeated."),
]
StopAsking = Annotated[
    list[str] | None,
    typer.Option(metavar="DATABASE", help="Send its words to this database no more."),
]

_WEIGHTED = re.compile(r"(.+?)\s*=\s*(-?[\d.,]+)")


def order_change(
    installation: Installation,
    reading: str | None,
    measure: str | None,
    threshold: str | None,
    sources: list[str] | None,
) -> OrderChange:
    return OrderChange(
        reading=None if reading is None else parse_reading(reading) or "auto",
        measure=measure,
        threshold=parse_threshold(threshold) if threshold else None,
        sources=resolve_sources(installation, map(_weighted, sources)) if sources else None,
    )


def database_choices(
    installation: Installation, ask: list[str] | None, stop_asking: list[str] | None = None
) -> dict[str, bool]:
    wanted = resolve_choices(installation, dict.fromkeys(ask or (), True))
    unwanted = resolve_choices(installation, dict.fromkeys(stop_asking or (), False))
    if both := wanted.keys() & unwanted.keys():
        raise InputError(f"{min(both)} is given to both --ask and --stop-asking")
    return wanted | unwanted


def _weighted(text: str) -> tuple[str, float]:
    found = _WEIGHTED.fullmatch(text)
    if not found:
        return text, 1.0
    name, weight = found.groups()
    return name, parse_number(weight, f"the weight of {name!r}")
