"""A move between forces that stop short of the neighbours and forces that overshoot them.

Ties cannot show which way up a period's map is. So where groups flock, a node that keeps a fifth of
its distance from the others looks much like one that lands a fifth beyond them, on a map turned
half round in every period. Positions adapt to whichever holds, so a plain jump between the two
fails. Instead each node's hold on its last place fades out, the maps are turned, and it fades back
in, with a trajectory at every stage. Metropolis accepts on the summed changes of density, as in
Nilmeier and colleagues, "Nonequilibrium candidate Monte Carlo is an efficient tool for equilibrium
simulation".
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from hemicycle.engine.posterior import Subspace
from hemicycle.models.clsna.dynamics import Dynamics, field_at

_STAGES = 21  # odd, so that the turn is in the middle and the way back is the same
# A plain jump's loss, in all and for each coordinate, that makes the attempt e times rarer.
_TOLERATED, _TOLERATED_EACH = 10.0, 0.01


class Span(NamedTuple):
    """Periods that share their forces, among those that have slots."""

    dynamics: Dynamics
    dimensions: int
    starts: np.ndarray  # (period + 1,): slots
    anchored: np.ndarray  # (period,): whether its nodes start from the period before
    turned: np.ndarray  # (period,): whether it is anchored, and in the span
    force_at: np.ndarray  # (copy, force): places in the state. Copies of a force are kept equal
    prior: Subspace

    def by_slot(self, values: np.ndarray) -> np.ndarray:
        return values.repeat(np.diff(self.starts), axis=-1)

    def sums(self, values: np.ndarray) -> np.ndarray:
        return np.add.reduceat(values, self.starts[:-1], axis=-1)

    def positions(self, state: np.ndarray) -> np.ndarray:
        return state[: self.dimensions * self.starts[-1]].reshape(self.dimensions, -1)

    def holding(self, hold: float) -> Dynamics:
        holds = self.by_slot(np.where(self.turned, hold, 1.0))
        return self.dynamics._replace(holds=holds.astype(np.float32))


class _Regression:
    """Of a span's steps on their pulls, which integrates out the forces and each period's shift."""

    def __init__(self, span: Span, state: np.ndarray) -> None:
        field = field_at(span.dynamics, state, span.dimensions)
        self.span, self.weights = span, field.precisions.astype(float)
        pulled = field.pulled.reshape(span.dimensions, -1, len(self.weights))
        force_at = span.dynamics.force_at.reshape(-1, len(self.weights))
        pulls = [(pulled * np.isin(force_at, places)).sum(axis=1) for places in span.force_at.T]
        columns = np.array([*pulls, field.residuals, pulled[:, 0], span.positions(state)])
        self.means = span.sums(columns * self.weights) / span.sums(self.weights)
        columns -= span.by_slot(self.means)
        columns *= np.sqrt(self.weights * span.by_slot(span.turned))
        self.products = np.tensordot(columns, columns, ((1, 2), (1, 2)))

        prior = span.prior
        first = len(state) - len(prior.mean)
        directions = np.eye(len(prior.mean))[span.force_at - first].sum(axis=0)
        restraints = directions @ prior.precision
        self.prior_slope = restraints @ (prior.mean - state[first:])
        precision = self.products[:-3, :-3] + restraints @ directions.T
        self.root = np.linalg.inv(np.linalg.cholesky(precision))

    def _whitened(self, steps: np.ndarray) -> np.ndarray:
        return self.root @ (self.products[:-3, -3:] @ steps + self.prior_slope)

    def evidence(self, hold: float, turned: bool = False) -> float:
        """The log density, up to terms that neither argument changes."""
        steps = np.array([1, 1 - hold, -2 * turned])
        return (np.sum(self._whitened(steps) ** 2) - steps @ self.products[-3:, -3:] @ steps) / 2

    def log_eagerness(self) -> float:
        """The log chance of an attempt from here, which is nil unless the groups flock."""
        coordinates = self.span.dimensions * np.diff(self.span.starts) @ self.span.turned
        loss = max(self.evidence(1.0) - self.evidence(1.0, turned=True), 0.0)
        return -loss / (_TOLERATED + _TOLERATED_EACH * coordinates)

    def draw(self, hold: float, state: np.ndarray, rng: np.random.Generator) -> None:
        """Put forces and shifts into the state that this regression was made from."""
        span, noise = self.span, rng.standard_normal(len(self.root))
        change = (self._whitened(np.array([1, 1 - hold, 0])) + noise) @ self.root
        state[span.force_at] += change
        holds = np.where(span.turned, hold, 1.0)
        gaps = self.means[-3] + (1 - holds) * self.means[-2]
        gaps -= np.tensordot(change, self.means[:-3], 1)
        shifts = rng.normal(-gaps, span.sums(self.weights) ** -0.5)
        for t in np.flatnonzero(span.anchored):
            shifts[:, t] += holds[t] * shifts[:, t - 1]
        span.positions(state)[:] += span.by_slot(shifts) * (self.weights > 0)


def overshoot(
    span: Span,
    state: np.ndarray,
    relax: Callable[[Dynamics, np.ndarray], np.ndarray],
    rng: np.random.Generator,
) -> np.ndarray:
    """The next state. `relax` is a reversible move under the dynamics that it is given."""
    trial, fit = state.copy(), _Regression(span, state)
    gain = -fit.log_eagerness()
    if gain > rng.standard_exponential():
        return state
    holds = np.abs(np.linspace(1, -1, _STAGES + 1))
    for stage in range(_STAGES):
        is_turn = stage == _STAGES // 2
        gain += fit.evidence(holds[stage + 1], is_turn) - fit.evidence(holds[stage])
        if is_turn:
            span.positions(trial)[:] *= span.by_slot(np.cumprod(1 - 2 * span.turned))
            fit = _Regression(span, trial)
        fit.draw(holds[stage + 1], trial, rng)
        if stage + 1 < _STAGES:
            trial = relax(span.holding(holds[stage + 1]), trial)
            fit = _Regression(span, trial)
    return trial if gain + fit.log_eagerness() > -rng.standard_exponential() else state
