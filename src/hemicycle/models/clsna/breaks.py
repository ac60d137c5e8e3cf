"""Sampling change points inside the chain.

Each candidate stretch has its own alpha, delta and forces in the state, equal wherever there is
no break. Stretches are independent draws around a common centre. Given positions, a quadratic
stand-in for the likelihood lets those parameters be integrated out of every possible stretch,
and a recursion then sums over all partitions. A whole partition and its parameters are drawn
from the stand-in, and Metropolis-Hastings corrects for the difference from the real likelihood.
"""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from hemicycle.engine.posterior import Structure, Subspace

CHANGE_SD = 0.5  # the prior SD of a parameter's change at a break
MOST_BREAKS = 10
_STIFFEST = 1e12  # beyond this, rounding in sums of curvatures would swamp the prior

# The log density given positions, and its gradient, for (cell, parameter) values.
Density = Callable[[np.ndarray], tuple[float, np.ndarray]]


def count_prior(breaks: int | str, cells: int) -> np.ndarray:
    """The log prior of one partition with 0, 1, 2... breaks.

    Each number of breaks is half as likely as the one before, and all places are alike.
    """
    counts = np.arange((min(cells - 1, MOST_BREAKS) if breaks == "auto" else int(breaks)) + 1)
    places = gammaln(cells) - gammaln(counts + 1) - gammaln(cells - counts)
    wanted = np.ones(len(counts), bool) if breaks == "auto" else counts == breaks
    return np.where(wanted, -np.log(2) * counts - places, -np.inf)


class BreakSearch(NamedTuple):
    """A structure is the cells, after the first, that begin a stretch."""

    cell_at: np.ndarray  # (cell, parameter): places among the globals
    centre_at: np.ndarray  # (parameter,)
    sds: np.ndarray  # (parameter,): of a stretch around the centre
    log_prior: np.ndarray  # `count_prior`

    def allows(self, structure: Structure) -> bool:
        return len(structure) < len(self.log_prior) and np.isfinite(self.log_prior[len(structure)])

    def draw_structure(self, rng: np.random.Generator) -> Structure:
        """A starting partition, with any allowed number of breaks."""
        count = rng.choice(np.flatnonzero(np.isfinite(self.log_prior)))
        return tuple(sorted((1 + rng.permutation(len(self.cell_at) - 1)[:count]).tolist()))

    def restrict(self, subspace: Subspace, structure: Structure) -> Subspace:
        """Make the cells of a stretch move as one, and tie each stretch to the centre."""
        directions, precision = subspace.directions, subspace.precision.copy()
        columns = [directions[:, ~directions[self.cell_at.ravel()].any(axis=0)]]
        identity = np.eye(len(precision))
        for first, stop in pairwise([0, *structure, len(self.cell_at)]):
            columns.append(identity[self.cell_at[first:stop]].sum(axis=0).T)
            gaps = (identity[self.cell_at[first]] - identity[self.centre_at]) / self.sds[:, None]
            precision += gaps.T @ gaps
        mean = subspace.mean.copy()
        mean[self.cell_at] = mean[self.centre_at]
        return Subspace(np.hstack(columns), mean, precision)

    def move(
        self,
        values: np.ndarray,
        structure: Structure,
        density: Density,
        curvature: np.ndarray,
        rng: np.random.Generator,
    ) -> Structure:
        """Propose a partition and its parameters, changing the globals `values` if accepted.

        `curvature` is roughly that of the density in the globals. It must not depend on the cells.
        """
        centre = values[self.centre_at]
        blocks = self._blocks(curvature)
        stand_in = _StandIn(blocks, self.log_prior)

        def expand(gaps: np.ndarray) -> tuple[float, np.ndarray]:
            height, gradient = density(centre + gaps * self.sds)
            return height, gradient * self.sds + (blocks @ gaps[:, :, None])[:, :, 0]

        old = (values[self.cell_at] - centre) / self.sds
        old_height, old_slopes = expand(old)
        proposal, new = stand_in.draw(old_slopes, rng)
        new_height, new_slopes = expand(new)
        backward, forward = stand_in.log_ratio(new_slopes, old), stand_in.log_ratio(old_slopes, new)
        log_ratio = new_height - old_height + backward - forward
        if log_ratio > -rng.standard_exponential() or not self.allows(structure):
            values[self.cell_at] = centre + new * self.sds
            return proposal
        return structure

    def _blocks(self, curvature: np.ndarray) -> np.ndarray:
        """Each cell's, in units of the prior SDs. Given positions, cells do not interact."""
        blocks = curvature[self.cell_at[:, :, None], self.cell_at[:, None]]
        roots, vectors = np.linalg.eigh(blocks * np.outer(self.sds, self.sds))
        return (vectors * roots.clip(0, _STIFFEST)[:, None]) @ vectors.transpose(0, 2, 1)


class _StandIn:
    """Cell c has log likelihood slopes[c] · x − ½ xᵀ blocks[c] x, and a stretch's x is N(0, I)."""

    def __init__(self, blocks: np.ndarray, log_prior: np.ndarray) -> None:
        self.blocks, self.log_prior = blocks, log_prior
        self.firsts, self.stops = np.triu_indices(len(blocks) + 1, 1)
        precisions = self._sums(blocks) + np.eye(blocks.shape[1])
        self.roots = np.linalg.inv(np.linalg.cholesky(precisions))
        self.volumes = np.log(np.diagonal(self.roots, axis1=1, axis2=2)).sum(axis=1)

    def _sums(self, by_cell: np.ndarray) -> np.ndarray:
        running = np.cumsum(np.concatenate([0 * by_cell[:1], by_cell]), axis=0)
        return running[self.stops] - running[self.firsts]

    def _recursion(self, slopes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each stretch's whitened mean and evidence, and that of cells 0 .. c with k breaks."""
        whitened = (self.roots @ self._sums(slopes)[:, :, None])[:, :, 0]
        evidence = np.full((len(slopes) + 1, len(slopes) + 1), -np.inf)
        evidence[self.firsts, self.stops] = 0.5 * (whitened**2).sum(axis=1) + self.volumes
        forward = [evidence[0]]
        for _ in self.log_prior[1:]:
            forward.append(np.logaddexp.reduce(forward[-1][:, None] + evidence, axis=0))
        return whitened, evidence, np.array(forward)

    def log_ratio(self, slopes: np.ndarray, gaps: np.ndarray) -> float:
        """The log of the stand-in's posterior over the prior, at these (cell, parameter) values."""
        height = np.sum((slopes - 0.5 * (self.blocks @ gaps[:, :, None])[:, :, 0]) * gaps)
        return float(
            height - np.logaddexp.reduce(self._recursion(slopes)[2][:, -1] + self.log_prior)
        )

    def draw(self, slopes: np.ndarray, rng: np.random.Generator) -> tuple[Structure, np.ndarray]:
        whitened, evidence, forward = self._recursion(slopes)

        def choose(log_weights: np.ndarray) -> int:
            return int(np.argmax(log_weights + rng.gumbel(size=len(log_weights))))

        bounds = [len(slopes)]
        for count in range(choose(forward[:, -1] + self.log_prior), 0, -1):
            bounds.insert(0, choose(forward[count - 1] + evidence[:, bounds[0]]))
        gaps = np.empty_like(slopes)
        for first, stop in pairwise([0, *bounds]):
            stretch = np.flatnonzero((self.firsts == first) & (self.stops == stop))[0]
            gaps[first:stop] = (
                whitened[stretch] + rng.standard_normal(gaps.shape[1])
            ) @ self.roots[stretch]
        return tuple(bounds[:-1]), gaps
