"""How much each source deserves to be heard."""

from collections.abc import Mapping, Sequence

import numpy as np

from hypersdi.learning.example import Example, liking
from hypersdi.text.arrays import Numbers

_RATINGS_TO_HALFWAY = 5
_REACH = 0.6


def learned_trust(
    start: Mapping[str, float], examples: Sequence[Example], recency: Numbers
) -> dict[str, float]:
    """Returns a factor for each source.

    It is above 1 if the source's documents are liked more than all the examples are on the whole,
    and below 1 if less.
    """
    sources = np.array([example.source for example in examples])
    liked = recency * [liking(example.rating) for example in examples]
    overall = (liked.sum() + 1) / (recency.sum() + 2)
    trust = dict(start)
    for source in dict.fromkeys(example.source for example in examples if example.source):
        rated = recency[sources == source].sum()
        observed = 1 + _REACH * (liked[sources == source].sum() / rated - overall)
        prior = start.get(source, 1.0) * _RATINGS_TO_HALFWAY
        blended = (prior + observed * rated) / (_RATINGS_TO_HALFWAY + rated)
        trust[source] = round(float(blended), 3)
    return trust
