"""Reads the standing-order editor's form."""

import math

from hypersdi.errors import InputError
from hypersdi.matching.briefing import READING_LABELS
from hypersdi.matching.profile import Profile, Threshold, parse_number, parse_reading
from hypersdi.orders.change import OrderChange
from hypersdi.query.syntaxes.registry import OWN_SYNTAX, SYNTAXES, syntax_of
from hypersdi.sources.asking import resolve_choices
from hypersdi.web.context import RequestContext

_MOST_STEPS = 5
# Narrowing a flood can go far below the slider's usual end.
_LEAST_STEPS = -50
_ANSWERS = {"yes": True, "no": False}


def read_order_form(context: RequestContext, before: Profile | None) -> OrderChange:
    """Reads the form as a change. Only an order that was taught without a query may lack one."""
    query = "\n".join(context.field("query").splitlines()).rstrip()
    syntax = context.field("syntax") or None
    needs_query = not before or before.query
    if needs_query and not query:
        raise InputError("type some words to look for")
    before = before or Profile(name="new", query="")
    generosity = _generosity(context, before)
    names = map(str, context.form.getlist("source"))
    sources = {name: _source_weight(context, name) for name in names}
    search = OrderChange(query=query, syntax=syntax, sources=sources)
    threshold = _threshold(context, search.applied_to(before))
    reading = context.field("reading")
    _refuse_moot_fields(context, before, threshold)
    return OrderChange(
        name=context.field("name").strip(),
        query=query,
        syntax=syntax,
        reading=(parse_reading(reading) or "auto") if reading else None,
        measure=context.field("measure"),
        threshold=threshold,
        generosity=generosity,
        sources=sources,
        ask=_changed_choices(context, before),
    )


def _changed_choices(context: RequestContext, before: Profile) -> dict[str, bool | None]:
    choices = {
        field.removeprefix("ask:"): _ANSWERS.get(context.field(field))
        for field in context.form
        if field.startswith("ask:")
    }
    changed = {name: choice for name, choice in choices.items() if choice != before.ask.get(name)}
    return resolve_choices(context.installation, changed)


def _refuse_moot_fields(context: RequestContext, before: Profile, threshold: Threshold) -> None:
    """Refuses a change that another choice in the form would leave without effect."""
    score = context.field("threshold").strip()
    is_fixed = context.field("mode") == "fixed"
    if score and not is_fixed and parse_number(score, "the fixed score") != before.threshold:
        raise InputError("to use the fixed score, set Threshold to Fixed; or else empty that field")
    if threshold != "auto" and not math.isclose(
        _generosity(context, before), before.generosity, rel_tol=0.02
    ):
        raise InputError(
            "the slider moves only an automatic threshold; choose that, or move it back"
        )
    for field in context.form:
        name = field.removeprefix("weight:")
        is_unticked = name != field and name not in context.form.getlist("source")
        if is_unticked and _source_weight(context, name) not in (1, before.sources.get(name)):
            raise InputError(
                f"a weight counts only for a ticked source; tick {name}, or set it to 1"
            )


def _generosity(context: RequestContext, before: Profile) -> float:
    """Reads the slider, whose steps are powers of two."""
    steps = parse_number(context.field("amount") or "0", "the amount")
    if math.isclose(steps, math.log2(before.generosity), abs_tol=1e-9):
        return before.generosity
    return float(f"{2 ** min(max(steps, _LEAST_STEPS), _MOST_STEPS):.7g}")


def _source_weight(context: RequestContext, name: str) -> float:
    return parse_number(context.field(f"weight:{name}") or "1", f"the weight of {name}")


def _threshold(context: RequestContext, profile: Profile) -> Threshold:
    match context.field("mode"):
        case "fixed":
            return parse_number(context.field("threshold"), "the threshold")
        case "everything":
            return 0.0
        case "usual" if profile.typed.strict:
            return 0.0
    return "auto"


def syntax_choices() -> list[tuple[str, str]]:
    others = {name: syntax.label for name, syntax in SYNTAXES.items()}
    return list(({"": "Detect the syntax", OWN_SYNTAX: "HyperSDI"} | others).items())


def syntax_choice(profile: Profile) -> str:
    """A syntax that can be detected is left to be, since the text may be replaced."""
    return profile.syntax if profile.pasted and syntax_of(profile.pasted) != profile.syntax else ""


def reading_choices() -> list[tuple[str, str]]:
    return [("auto", "As suits the query and the ratings"), *READING_LABELS.items()]


def amount_fields(profile: Profile) -> dict[str, str | float]:
    """Returns the values of the fields that say how much a profile sends."""
    mode = _mode_of(profile)
    return {
        "reading": profile.chosen_reading or "auto",
        "mode": mode,
        "threshold": profile.threshold if mode == "fixed" else "",
        "amount": math.log2(profile.generosity),
    }


def _mode_of(profile: Profile) -> str:
    """Returns the form's choice that stands for a profile's threshold."""
    usual = 0 if profile.typed.strict else "auto"
    if profile.threshold == usual:
        return "usual"
    if profile.threshold == "auto":
        return "auto"
    return "fixed" if profile.threshold else "everything"
