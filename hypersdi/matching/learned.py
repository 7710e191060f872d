"""What a profile has learned, kept apart from what its owner wrote."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, TypeAlias

from hypersdi.text.meaning import Meaning

Reading: TypeAlias = Literal["any", "together"]
"""How an automatic order's words combine."""

READINGS: tuple[Reading, ...] = ("any", "together")


@dataclass(frozen=True, slots=True, kw_only=True)
class Expansion:
    """What the collection shows about an order, without any rating."""

    terms: Mapping[str, float] = field(default_factory=dict)
    """What it adds to each term's weight."""
    bias: float = 0.0
    """What it adds to the evidence for every document."""
    meaning: Meaning | None = None
    """The direction in which a document's meaning adds to that."""
    rarities: Mapping[str, float] = field(default_factory=dict)
    """How rare the typed terms are. Until that is known, they count alike."""
    samples: tuple[int, ...] = ()
    """The checksums of the documents that a search gave it. They may answer nothing."""
    held_out: float = 1.0
    """The part of a sample's likeness that is not owed to the sample itself."""
    reading: Reading = "any"
    """The one that it was made for."""

    def rarities_only(self) -> "Expansion":
        """Returns what holds for any reading."""
        return Expansion(rarities=self.rarities, reading=self.reading)

    def __bool__(self) -> bool:
        return bool(self.terms or self.bias or self.meaning or self.rarities)


@dataclass(frozen=True, slots=True, kw_only=True)
class Taught:
    """What ratings have taught an order."""

    terms: Mapping[str, float] = field(default_factory=dict)
    """What they add to each term's weight."""
    bias: float = 0.0
    """What they add to the log odds of every document."""
    meaning: Meaning | None = None
    """The direction in which a document's meaning raises those."""
    prior_weight: float = 1.0
    """The factor on the evidence of the typed terms and the expansion."""
    reading: Reading | None = None
    """The reading that explains them, if that is not the one which the query's form suggests."""

    def __bool__(self) -> bool:
        return self != UNTAUGHT


UNEXPANDED = Expansion()
UNTAUGHT = Taught()
