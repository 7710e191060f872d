"""A profile's condition, taken apart into what arrays can check and the rest."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from hypersdi.matching.index.term_table import NO_KEY, TermTable
from hypersdi.query.conditions import AllOf, AnyOf, Condition, Not, conjuncts, holds, terms_in

MOST_CHOICES = 16
_NO_CONDITION = AllOf()


@dataclass(frozen=True, slots=True)
class OtherConditions:
    condition: Condition
    terms: tuple[str, ...]
    """Those of its terms that hold a word."""

    def are_met(self, is_present: Callable[[str], bool]) -> bool:
        return holds(self.condition, set(filter(is_present, self.terms)))


@dataclass(slots=True)
class Demands:
    """Keys go by their numbers."""

    terms: dict[int, int] = field(default_factory=dict)
    """The number of a term for each key of the condition."""
    required: set[int] = field(default_factory=set)
    excluded: set[int] = field(default_factory=set)
    choices: list[set[int]] = field(default_factory=list)
    """A document must hold a key of each. The smallest comes first."""
    others: OtherConditions | None = None


_NO_DEMANDS = Demands()


def demands_of(condition: Condition, table: TermTable) -> Demands:
    if condition == _NO_CONDITION:
        return _NO_DEMANDS
    keys = {term: table.key_numbers[table[term]] for term in terms_in(condition)}
    keys = {term: key for term, key in keys.items() if key != NO_KEY}
    demands = Demands({key: table[term] for term, key in keys.items()})
    others = []
    for part in conjuncts(condition):
        alternatives = list(_alternatives(part.part if isinstance(part, Not) else part))
        known = [keys[each] for each in alternatives if isinstance(each, str) and each in keys]
        if not known or len(known) < len(alternatives):
            others.append(part)
        elif isinstance(part, Not):
            demands.excluded.update(known)
        elif len(known) == 1:
            demands.required.update(known)
        elif len(demands.choices) < MOST_CHOICES:
            demands.choices.append(set(known))
        else:
            others.append(part)
    demands.choices.sort(key=len)
    if others:
        rest = AllOf(tuple(others))
        terms = tuple(term for term in dict.fromkeys(terms_in(rest)) if term in keys)
        demands.others = OtherConditions(rest, terms)
    return demands


def _alternatives(condition: Condition) -> Iterator[Condition]:
    match condition:
        case AnyOf(parts) | AllOf((_,) as parts):
            for part in parts:
                yield from _alternatives(part)
        case _:
            yield condition
