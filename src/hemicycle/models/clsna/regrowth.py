"""Metropolis moves on the forces and sigma that hold the standardised steps fixed.

When sigma is small, positions all but determine those parameters, so trajectories move them
slowly. Here each proposal regrows every later position from the first period's, and it is the
ties that judge it.
"""

from typing import NamedTuple

import numpy as np

from hemicycle.engine.blocks import add_columns
from hemicycle.engine.compilation import compiled, subroutine
from hemicycle.engine.kernel import part_mass
from hemicycle.engine.lanes import clear
from hemicycle.models.clsna.attractors import MOVING
from hemicycle.models.clsna.dynamics import Dynamics, Field, Target, empty_field, fill_field
from hemicycle.models.latent.likelihood import empty_point, fill_point, read, scale_prior


class Priors(NamedTuple):
    """Independent normal priors on the globals, and sigma's `ScalePrior`."""

    means: np.ndarray
    precisions: np.ndarray
    sigma: np.ndarray


@subroutine
def _regrow(
    dynamics: Dynamics,
    starts: np.ndarray,
    field: Field,
    state: np.ndarray,
    growth: float,
    positions: np.ndarray,
) -> None:
    """The positions that the field's residuals lead to, with the steps' times `growth`."""
    dimensions, slots = positions.shape
    clear(field.pulled)
    for t in range(len(starts) - 1):
        for s in range(starts[t], starts[t + 1]):
            factor = growth if dynamics.scale_kind[s] == MOVING else 1.0
            for k in range(dimensions):
                position = factor * field.residuals[k, s] + field.pulled[k, s]
                for row in range(slots + s, len(field.forces), slots):
                    position += read(state, dynamics.force_at[row]) * field.pulled[k, row]
                positions[k, s] = position
        add_columns(dynamics.pulls, positions, starts[t], starts[t + 1], field.pulled)


@compiled
def regrow(
    target: Target,
    starts: np.ndarray,
    priors: Priors,
    state: np.ndarray,
    steps: np.ndarray,
    thresholds: np.ndarray,
) -> None:
    """Add each step to the globals in turn, if its log ratio passes its threshold; in place."""
    likelihood, dynamics = target
    point, field = empty_point(likelihood, 1), empty_field(dynamics, likelihood.dimensions)
    fill_point(likelihood, state, point)
    fill_field(dynamics, state, point.positions, field)
    first, sigma_at = len(state) - steps.shape[1], dynamics.scale_at[MOVING]
    dimensions, slots = point.positions.shape
    log_sigma, current, proposal = state[sigma_at], 0.0, state.copy()
    for attempt in range(-1, len(steps)):  # the first pass only measures the present state
        density = 0.0
        for i in range(steps.shape[1]):
            proposal[first + i] = state[first + i] + (steps[attempt, i] if attempt >= 0 else 0.0)
            density -= 0.5 * priors.precisions[i] * (proposal[first + i] - priors.means[i]) ** 2
        growth = np.exp(proposal[sigma_at] - log_sigma)
        _regrow(dynamics, starts, field, proposal, growth, point.positions)
        density += scale_prior(priors.sigma, proposal[sigma_at])[0]
        for period in range(len(starts) - 1):
            density += likelihood.weight * part_mass(likelihood.dyads, point, period)
        if attempt < 0:
            current = density
        elif density - current > thresholds[attempt]:
            current = density
            for i in range(first, len(state)):
                state[i] = proposal[i]
            for k in range(dimensions):
                for s in range(slots):
                    state[k * slots + s] = point.positions[k, s]
