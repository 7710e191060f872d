"""Bayesian logistic regression in its dual form, which is quick when examples are few."""

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from threadpoolctl import ThreadpoolController

from hypersdi.matching.chance import chance_of
from hypersdi.text.arrays import Numbers

_THREADS = ThreadpoolController()
_MOST_STEPS = 8
_SETTLED = 0.25
"""The fit ends when a step moves no example's log odds by more than this."""
# An example that was all but certain either way would otherwise send the first step far too far.
_LEAST_CURVATURE = 0.05


def pulls(kernel: Numbers, expected: Numbers, wanted: Numbers, importance: Numbers) -> Numbers:
    """Returns how strongly each example pulls the weights toward itself, or pushes them away.

    The kernel is the prior covariance of the examples' log odds, and `expected` their prior mean.
    """
    duals = change = np.zeros(len(expected))
    # On matrices this small, BLAS threads spend many times longer waiting for each other than
    # working.
    with _THREADS.limit(limits=1):
        for _ in range(_MOST_STEPS):
            chances = chance_of(expected + change)
            curvature = np.maximum(chances * (1 - chances), _LEAST_CURVATURE)
            targets = change + (wanted - chances) / curvature
            noise = np.diag(1 / (curvature * importance))
            duals = cho_solve(cho_factor(kernel + noise, lower=True), targets)
            change, before = kernel @ duals, change
            if np.abs(change - before).max() < _SETTLED:
                break
    return duals
