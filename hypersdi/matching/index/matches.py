"""The matches of a batch. There can be thousands, so each works out only what is read of it."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from hypersdi.matching.index.collector import collector_paused
from hypersdi.matching.index.columns import Array
from hypersdi.matching.index.overlap import Overlap
from hypersdi.matching.scoring import Match


class Figures:
    """Holds each field of `Match` as an array, with a value for each match."""

    def __init__(self, columns: Mapping[str, Array], overlap: Overlap, pairs: Array) -> None:
        self.columns = columns
        self._overlap = overlap
        self._pairs = pairs

    @cached_property
    def terms(self) -> list[dict[str, float]]:
        with collector_paused():
            return self._overlap.contributions(self._pairs, self.columns["score"])


def _figure(name: str) -> Any:
    return property(lambda match: match.figures.columns[name].item(match.index))


class CompoundMatch(Match):
    __slots__ = "figures", "index"

    def __init__(self, profile: str, score: float, index: int, figures: Figures) -> None:
        self.profile = profile
        self.score = score
        self.index = index
        self.figures = figures

    threshold = _figure("threshold")
    chance = _figure("chance")
    clarity = _figure("clarity")
    is_by_meaning = _figure("is_by_meaning")

    @property
    def terms(self) -> dict[str, float]:  # type: ignore[override]
        return self.figures.terms[self.index]

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy or a pickle is a plain match, without the rest of the batch."""
        later = {name: getattr(self, name) for name in ("chance", "clarity", "is_by_meaning")}
        return Match, (self.profile, self.score, self.terms, self.threshold), (None, later)


def clarities_of(matches: Sequence[Match]) -> dict[str, float]:
    """Returns the clarity of each profile that a document matched clearly."""
    first = matches[0] if matches else None
    if not isinstance(first, CompoundMatch):
        return {}
    clarities = first.figures.columns["clarity"][first.index : first.index + len(matches)]
    return {
        matches[place].profile: clarities.item(place) for place in clarities.nonzero()[0].tolist()
    }
