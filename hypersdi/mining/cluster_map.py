"""Places clusters on a map as circles, with similar ones near each other and none overlapping."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hypersdi.mining.clustering import Cluster
from hypersdi.text.arrays import Numbers

_STEPS = 300
_GAP = 1.04


class Circle(NamedTuple):
    x: float
    y: float
    radius: float


def lay_out(clusters: Sequence[Cluster], width: float, height: float) -> list[Circle]:
    """Returns a circle for each cluster, within a map of the given size."""
    if not clusters:
        return []
    # Not by area, at which the smallest would have no room for a label.
    radii = np.array([len(cluster.members) ** 0.25 for cluster in clusters])
    centres = _settle(radii, _cosines(clusters), width / height)
    low = (centres - radii[:, np.newaxis]).min(axis=0)
    high = (centres + radii[:, np.newaxis]).max(axis=0)
    fitting_scales = [width, height] / (high - low) * 0.98
    scale = min(*fitting_scales, height / 4 / radii.max())
    centres = (centres - (low + high) / 2) * scale + [width / 2, height / 2]
    return [
        Circle(float(x), float(y), float(radius * scale))
        for (x, y), radius in zip(centres, radii, strict=True)
    ]


def _cosines(clusters: Sequence[Cluster]) -> Numbers:
    dots = np.zeros((len(clusters), len(clusters)))
    for row, one in enumerate(clusters):
        dots[row] = [_dot(one, other) for other in clusters]
    lengths = np.sqrt(dots.diagonal()) + 1e-9
    return dots / np.outer(lengths, lengths)


def _dot(one: Cluster, other: Cluster) -> float:
    return sum(weight * other.terms.get(term, 0) for term, weight in one.terms.items())


def _settle(radii: Numbers, cosines: Numbers, aspect_ratio: float) -> Numbers:
    """Starts the circles on a spiral, then lets similar ones attract and overlapping ones repel."""
    ranks = np.arange(len(radii))
    directions = np.array([np.cos(2.4 * ranks), np.sin(2.4 * ranks)])
    centres: Numbers = (2 * np.sqrt(ranks) * directions).T
    least_distances = _GAP * (radii[:, np.newaxis] + radii)
    for step in range(_STEPS):
        offsets = centres[:, np.newaxis] - centres
        distances = np.linalg.norm(offsets, axis=2) + 1e-9
        overlap = np.maximum(least_distances - distances, 0)
        # The attraction fades, so that the last steps only part the circles.
        attraction = max(1 - 1.3 * step / _STEPS, 0)
        forces = overlap / distances / 2 - 0.2 * attraction * cosines
        moves = (forces[..., np.newaxis] * offsets).sum(axis=1)
        gravity = 0.02 * attraction * centres * [1, aspect_ratio**2]
        centres += moves - gravity
    return centres
