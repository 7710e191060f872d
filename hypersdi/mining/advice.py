"""Which of a page's links serve a goal, as WebWatcher advised."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

ADVISED = 3
LEAST_PEOPLE = 3
"""Others' clicks count only once this many people have clicked, so that nobody can be told."""

Weights: TypeAlias = Mapping[str, float]
"""A vector of length 1, by stem."""

# Fitted by softmax regression to the earlier Wikispeedia clicks.
_FEATURE_WEIGHTS = (1.45, 5.36, 0.84, 1.63, 0.16)


class LinkOption(NamedTuple):
    url: str
    anchor: Weights
    target: Weights
    """Empty unless the page behind it is known."""
    popularity: int
    """How many people have followed a link to it, from anywhere."""


class Click(NamedTuple):
    user_id: int
    url: str
    goal: Weights


def advise(
    options: Sequence[LinkOption], goal: Weights, clicks: Sequence[Click], user_id: int
) -> list[str]:
    """Ranks the links, most promising first. `clicks` are the earlier ones on this page."""
    scores = [_score(features) for features in evidence(options, goal, clicks, user_id)]
    ranking = sorted(range(len(options)), key=lambda index: -scores[index])
    return [options[index].url for index in ranking]


def _score(features: tuple[float, ...]) -> float:
    return sum(weight * value for weight, value in zip(_FEATURE_WEIGHTS, features, strict=True))


def evidence(
    options: Sequence[LinkOption], goal: Weights, clicks: Sequence[Click], user_id: int
) -> list[tuple[float, ...]]:
    """Returns each link's features.

    They are how well its anchor and its target fit the goal, how often it was clicked here, how
    near the goal of such a click came, and how popular its target is.
    """
    is_crowd = len({click.user_id for click in clicks}) >= LEAST_PEOPLE
    goals = defaultdict(list)
    for click in clicks:
        if is_crowd or click.user_id == user_id:
            goals[click.url].append(cosine(goal, click.goal))
    return [
        (
            math.sqrt(cosine(goal, option.anchor)),
            math.sqrt(cosine(goal, option.target)),
            math.log1p(len(goals[option.url])),
            math.sqrt(max(goals[option.url], default=0)),
            math.log1p(option.popularity if option.popularity >= LEAST_PEOPLE else 0),
        )
        for option in options
    ]


def cosine(one: Weights, other: Weights) -> float:
    return sum(one[stem] * other[stem] for stem in one.keys() & other.keys())


def unit(weights: Weights, most: int = 50) -> dict[str, float]:
    """Keeps the heaviest terms, and scales them to length 1."""
    kept = sorted(weights.items(), key=lambda item: -item[1])[:most]
    length = math.hypot(*(weight for _, weight in kept)) or 1.0
    return {stem: round(weight / length, 4) for stem, weight in kept}
