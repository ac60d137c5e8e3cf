"""Markov moves on the parameters that all latent space models share."""

from collections.abc import Iterable

import numpy as np

from hemicycle.engine.families import Family
from hemicycle.models.latent.likelihood import mass_and_slope, scale_prior
from hemicycle.models.latent.posterior import LatentPosterior


def shared_moves(posterior: LatentPosterior, state: np.ndarray, rng: np.random.Generator) -> None:
    """The moves of the spread of ties and of sociality effects, where the model has them."""
    if posterior.likelihood.spread_at >= 0:
        _move_spread(posterior, state, rng)
    for first, stop, at in posterior.effect_blocks:
        _trade_effects_for_intercept(posterior, state, first, stop, np.exp(-2 * state[at]), rng)
        rescale(posterior, state, first, stop, at, rng)


def rescale(
    posterior: LatentPosterior,
    state: np.ndarray,
    first: int,
    stop: int,
    at: int,
    rng: np.random.Generator,
) -> None:
    """Shrink or stretch a block of coordinates together with its scale.

    Where the data say little about the block, it pins its scale, and trajectories alone
    would take thousands of iterations to find how near zero that can go.
    """
    _walk_scale(posterior, state, at, (1.5, 0.3, 0.7, 0.15), rng, slice(first, stop))


def _move_spread(posterior: LatentPosterior, state: np.ndarray, rng: np.random.Generator) -> None:
    """The normaliser's gamma functions keep the spread out of the kernel's gradient."""
    # The normal's SD is known to about 1/√(2n); a size can be far vaguer.
    reaches = (1.7, 8.0, 40.0) if posterior.family is Family.negative_binomial else (1.7, 1.7)
    steps = np.divide(reaches, np.sqrt(posterior.ties.counts.sum()))
    _walk_scale(posterior, state, posterior.likelihood.spread_at, steps, rng, slice(0))


def _walk_scale(
    posterior: LatentPosterior,
    state: np.ndarray,
    at: int,
    steps: Iterable[float],
    rng: np.random.Generator,
    block: slice,
) -> None:
    """Random-walk Metropolis on a log scale, which carries the block with it."""
    prior, likelihood = np.array(posterior.parameters.scale_priors[at]), posterior.likelihood

    def log_density(point: np.ndarray) -> float:
        mass = mass_and_slope(likelihood, point, posterior.positions(point), True)[0]
        mass += posterior.normaliser(point[at]) if at == likelihood.spread_at else 0.0
        return mass + scale_prior(prior, point[at])[0]

    current = log_density(state)
    for step in steps:
        proposal, change = state.copy(), rng.normal(0, step)
        proposal[at] += change
        proposal[block] *= np.exp(change)
        if (proposed := log_density(proposal)) - current > -rng.standard_exponential():
            state[:], current = proposal, proposed


def _trade_effects_for_intercept(
    posterior: LatentPosterior,
    state: np.ndarray,
    first: int,
    stop: int,
    precision: float,
    rng: np.random.Generator,
) -> None:
    """Gibbs along a line that the likelihood cannot see: effects up, intercepts down."""
    ends = 1 if posterior.network.directed or posterior.network.bipartite else 2
    moved, anchored = posterior.intercepts()
    if not len(moved):
        return
    means = np.array(posterior.parameters.means)[anchored - posterior.parameters.first]
    precisions = np.array(posterior.parameters.precisions)[anchored - posterior.parameters.first]
    curvature = precision * (stop - first) + ends**2 * precisions.sum()
    slope = ends * precisions @ (state[anchored] - means) - precision * state[first:stop].sum()
    shift = rng.normal(slope / curvature, curvature**-0.5)
    state[first:stop] += shift
    state[moved] -= ends * shift
