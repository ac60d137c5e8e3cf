"""The logistic function and its slope, averaged over a normal predictor.

The logistic is a mixture of three normal distribution functions to within 1e-4, and each of
those has a closed average. Unlike quadrature, that stays smooth however wide the predictor is.
"""

import numpy as np

from hemicycle.engine.compilation import compiled, inlined
from hemicycle.engine.lanes import (
    WIDTH,
    Lanes,
    exp,
    larger,
    load,
    smaller,
    spread,
    sqrt,
    store,
    total,
    where_known,
)

# Each normal's variance and share, by least squares.
_VARIANCES = (1.2198, 3.0102, 7.5632)
_SHARES = (0.25579, 0.58314, 0.16107)
_DENSITY_AT_ZERO = 0.3989422804014327


@inlined
def _tail_over_density(z: Lanes) -> Lanes:
    """(1 − Φ(z)) / φ(z) for z ≥ 0: formula 26.2.17 of Abramowitz and Stegun's handbook."""
    t = 1.0 / (1.0 + 0.2316419 * z)
    rest = 1.781477937 + t * (-1.821255978 + t * 1.330274429)
    return t * (0.319381530 + t * (-0.356563782 + t * rest))


@compiled
def expect(yeas: np.ndarray, mean: np.ndarray, variance: np.ndarray) -> None:
    """Overwrite the predictor's mean with E[y − p], and its variance with E[p(1 − p)].

    Both are zero where y is NaN. The arrays are flat, and padded to a multiple of the width.
    """
    for cell in range(0, yeas.size, WIDTH):
        yea, centre, width = load(yeas, cell), load(mean, cell), load(variance, cell)
        tail = slope = spread(0.0)
        anyone_voted = total(where_known(yea, 1.0)) > 0
        for part in range(len(_SHARES) if anyone_voted else 0):
            steepness = 1.0 / sqrt(width + _VARIANCES[part])
            z = larger(centre, 0.0 - centre) * steepness
            density = _SHARES[part] * _DENSITY_AT_ZERO * exp(-0.5 * z * z)
            tail += density * _tail_over_density(z)
            slope += density * steepness
        sign = smaller(larger(centre * 1e20, -1.0), 1.0)
        store(mean, cell, where_known(yea, yea - 0.5 - 0.5 * sign + sign * tail))
        store(variance, cell, where_known(yea, slope))
