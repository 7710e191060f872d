"""The chance that a document is wanted. The same formulas serve one profile or arrays of many.

    log odds = bias + prior weight x evidence + what the ratings teach

The evidence is what the typed terms, the expansion and their meaning say, by the order's reading.
"""

import math
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from hypersdi.matching.constants import CONSTANTS, Prior
from hypersdi.matching.learned import Reading

Value = TypeVar("Value", float, NDArray[np.float64])

LEAST_CHANCE = 1 / 3
"""A wanted document is worth twice what an unwanted one costs."""
USUAL_BAR = math.log(LEAST_CHANCE / (1 - LEAST_CHANCE))
ODDS_PER_SHARE = 7.0
"""The unit of learned weights: the log odds that 1 adds to a document made of nothing else."""


class Sums(NamedTuple, Generic[Value]):
    """Dot products of the parts of a profile's weights with a document's unit vector."""

    typed: Value
    expanded: Value
    taught: Value
    coverage: Value
    """Apart from those: the share of the typed terms' rarity that the document holds."""


def prior_of(reading: Reading) -> Prior:
    return CONSTANTS.together if reading == "together" else CONSTANTS.any


def evidence(prior: Prior, sums: Sums[Value], rest: Value) -> Any:
    """`rest` is what the expansion's bias and the meaning add."""
    # The tenth mention of a term says less than the first, and so it is with the expansion.
    typed = prior.typed * np.tanh(sums.typed / prior.typed_scale)
    expanded = np.minimum(ODDS_PER_SHARE * sums.expanded, prior.most_from_expansion)
    total = typed + prior.coverage * sums.coverage + expanded + rest
    return total - (1 - prior.slope) * np.maximum(total - prior.knee, 0)


def log_odds(prior: Prior, bias: Value, weight: Value, sums: Sums[Value], rest: Value) -> Any:
    """Leaves out what ratings have taught about meaning, which is added to the result."""
    return bias + weight * evidence(prior, sums, rest) + ODDS_PER_SHARE * sums.taught


def chance_of(odds: Value) -> Any:
    """Turns log odds into a chance."""
    return 0.5 + 0.5 * np.tanh(odds / 2)


def strict_bias() -> float:
    """A document that meets an order's conditions is likely to be wanted, whatever else it has."""
    return CONSTANTS.any.bias + CONSTANTS.strict_bias
