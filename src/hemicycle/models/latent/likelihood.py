"""The part of the log density that every latent space model shares.

That is the ties given positions, the prior of the sociality effects and the priors of the
scales. A model adds only its prior on positions.
"""

from typing import NamedTuple

import numpy as np

from hemicycle.engine.compilation import compiled, subroutine
from hemicycle.engine.dyads import Dyads, Point, scratch_size
from hemicycle.engine.kernel import Bench, new_bench, set_slope
from hemicycle.engine.lanes import WIDTH, load, total
from hemicycle.engine.nearby import NearbyDyads


class Likelihood(NamedTuple):
    """The data, and where in the state vector their parameters are; −1 stands for none."""

    dyads: Dyads | NearbyDyads
    weight: float  # how many times each dyad counts
    dimensions: int
    slots: int
    coefficient_at: np.ndarray  # (period, 1 + covariate)
    effect_at: np.ndarray  # (2 * slot,), or empty
    spread_at: int
    shrunk: np.ndarray  # rows (first, stop, at): these coordinates are N(0, exp(state[at])²)
    scale_at: np.ndarray  # the log scales that have a prior
    scale_priors: np.ndarray  # a row of `ScalePrior` for each


@compiled
def empty_point(likelihood: Likelihood, partial_sums: int) -> Point:
    """Room for a point (`partial_sums` = 1) or for a gradient (`partial_sums` = WIDTH)."""
    periods, terms = likelihood.coefficient_at.shape
    return Point(
        np.empty((likelihood.dimensions, likelihood.slots), np.float32),
        np.empty(len(likelihood.effect_at), np.float32),
        np.empty((periods, terms * partial_sums), np.float32),
        np.empty(scratch_size(likelihood.slots), np.float32),
    )


@compiled
def empty_bench(likelihood: Likelihood) -> Bench:
    return new_bench(empty_point(likelihood, 1), empty_point(likelihood, WIDTH))


@subroutine
def read(state: np.ndarray, at: int) -> float:
    return state[at] if at >= 0 else 0.0


@subroutine
def fill_point(likelihood: Likelihood, state: np.ndarray, point: Point) -> None:
    """Set all of a point but its positions."""
    for t in range(point.coefficients.shape[0]):
        for k in range(point.coefficients.shape[1]):
            point.coefficients[t, k] = read(state, likelihood.coefficient_at[t, k])
    for i in range(len(point.effects)):
        point.effects[i] = read(state, likelihood.effect_at[i])
    point.scratch[1] = read(state, likelihood.spread_at)
    point.scratch[0] = np.exp(point.scratch[1])


@subroutine
def shared_density(
    likelihood: Likelihood, bench: Bench, state: np.ndarray, gradient: np.ndarray, need_value: bool
) -> tuple[float, float]:
    """The shared log prior and, if needed, the log likelihood, given the bench's positions.

    Overwrites `gradient`. The gradient in positions is left on the bench, not yet weighted.
    """
    fill_point(likelihood, state, bench.point)
    slope, mass = bench.slope, likelihood.weight * set_slope(likelihood.dyads, bench, need_value)
    for i in range(len(gradient)):
        gradient[i] = 0.0
    periods, terms = likelihood.coefficient_at.shape
    for t in range(periods):
        for k in range(terms):
            at = likelihood.coefficient_at[t, k]
            if at >= 0:
                sums = load(slope.coefficients, (t * terms + k) * WIDTH)
                gradient[at] += likelihood.weight * total(sums)
    for i in range(len(likelihood.effect_at)):
        at = likelihood.effect_at[i]
        if at >= 0:
            gradient[at] += likelihood.weight * slope.effects[i]
    shrinkage = _shrinkage(likelihood, state, gradient)
    return shrinkage + _scale_priors(likelihood, state, gradient), mass


@subroutine
def _shrinkage(likelihood: Likelihood, state: np.ndarray, gradient: np.ndarray) -> float:
    density = 0.0
    for block in range(len(likelihood.shrunk)):
        first, stop = likelihood.shrunk[block, 0], likelihood.shrunk[block, 1]
        at = likelihood.shrunk[block, 2]
        precision, squares = np.exp(-2 * state[at]), 0.0
        for i in range(first, stop):
            gradient[i] -= precision * state[i]
            squares += precision * state[i] * state[i]
        gradient[at] += squares - (stop - first)
        density -= 0.5 * squares + (stop - first) * state[at]
    return density


@compiled
def scale_prior(prior: np.ndarray, log_scale: float) -> tuple[float, float]:
    """The log density of a `ScalePrior`, and its derivative."""
    power, rate, tail, width = prior[0], prior[1], prior[2], prior[3]
    variance = np.exp(2 * log_scale)
    density = power * log_scale - rate / variance - tail * np.log1p(variance / (width * width))
    return density, power + 2 * rate / variance - 2 * tail * variance / (variance + width * width)


@subroutine
def _scale_priors(likelihood: Likelihood, state: np.ndarray, gradient: np.ndarray) -> float:
    density = 0.0
    for i in range(len(likelihood.scale_at)):
        term, slope = scale_prior(likelihood.scale_priors[i], state[likelihood.scale_at[i]])
        gradient[likelihood.scale_at[i]] += slope
        density += term
    return density


@compiled
def mass_and_slope(
    likelihood: Likelihood, state: np.ndarray, positions: np.ndarray, need_value: bool
) -> tuple[float, Point]:
    """The log likelihood without the family's normaliser, and its unweighted gradient."""
    point, slope = empty_point(likelihood, 1), empty_point(likelihood, WIDTH)
    point = Point(positions, point.effects, point.coefficients, point.scratch)
    fill_point(likelihood, state, point)
    mass = set_slope(likelihood.dyads, new_bench(point, slope), need_value)
    return likelihood.weight * mass, slope
