"""The logistic ideal-point model, P(yea) = logistic(aⱼ + bⱼ·xᵢ), by Gaussian variational Bayes.

A posterior mode treats every vote's (a, b) as known, and with hundreds of votes that divide a
chamber perfectly its error is far larger than its standard error. So members and votes each
carry a mean and a covariance, and each side is updated against the other's uncertainty.
"""

from typing import NamedTuple

import numpy as np
from scipy import linalg

from hemicycle.engine.lanes import padded
from hemicycle.models.spectrum.acceleration import fixed_point
from hemicycle.models.spectrum.eigen import leading_eigenpairs
from hemicycle.models.spectrum.logistic_normal import expect

# The prior covariance of (a, b) is learned, as if after seeing a few votes of this size.
_PRIOR_VOTES = 3.0
_PRIOR_SD = 2.5
_TOLERANCE = 5e-4
_MOST_SWEEPS = 600
_UPTAKE = 0.35  # of each new precision; more oscillates on votes that divide a chamber perfectly
_LONGEST_STEP = 2.5  # standard deviations; where the likelihood is flat, Newton's step is wild


class Beliefs(NamedTuple):
    """A Gaussian for each member's (1, x), or for each vote's (a, b)."""

    mean: np.ndarray
    covariance: np.ndarray

    def squares(self) -> np.ndarray:
        return self.mean[:, :, None] * self.mean[:, None, :]

    def moments(self) -> np.ndarray:
        return self.squares() + self.covariance


class IdealPoints(NamedTuple):
    """A fit. Over the members, the posterior of x has mean 0 and variance 1."""

    members: Beliefs
    votes: Beliefs
    sweeps: int
    converged: bool

    @property
    def positions(self) -> np.ndarray:
        return self.members.mean[:, 1:]


def fit_ideal_points(yeas: np.ndarray, dimensions: int) -> IdealPoints:
    """Fit a members x votes matrix of 1 (yea), 0 (nay) and NaN (neither).

    The axes are in the order of how much of the voting they account for.
    """
    likelihood = Likelihood(yeas)
    members, votes = _start(yeas, dimensions)
    for _ in range(3):
        votes = _update_votes(likelihood, members, votes)
    fit = settle(likelihood, members, votes, _TOLERANCE, _MOST_SWEEPS)
    slopes = fit.votes.mean[:, 1:]
    axes = linalg.block_diag(1.0, np.linalg.eigh(slopes.T @ slopes)[1][:, ::-1].T)
    return fit._replace(members=_mapped(fit.members, axes), votes=_mapped(fit.votes, axes))


def settle(
    likelihood: Likelihood, members: Beliefs, votes: Beliefs, tolerance: float, most_sweeps: int
) -> IdealPoints:
    """Sweep from these beliefs until none moves by `tolerance` of its standard deviation."""
    shape = members.mean[:, 1:].shape

    def sweep(state: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        swept = _sweep(likelihood, *_unpack(state, *shape))
        return _pack(*swept), _units(*swept)

    state, sweeps, converged = fixed_point(sweep, _pack(members, votes), tolerance, most_sweeps)
    return IdealPoints(*_unpack(state, *shape), sweeps, converged)


class Likelihood:
    """The votes, with room for the expected derivatives of each one's log probability."""

    def __init__(self, yeas: np.ndarray) -> None:
        self.flat = np.full((3, padded(yeas.size)), np.nan, np.float32)
        self.yeas, self.residual, self.weight = (
            row[: yeas.size].reshape(yeas.shape) for row in self.flat
        )
        self.yeas[:] = yeas

    def derivatives(self, members: Beliefs, votes: Beliefs) -> tuple[np.ndarray, np.ndarray]:
        np.matmul(_rows(members.mean), _rows(votes.mean).T, out=self.residual)
        left = _rows(members.moments(), members.covariance)
        np.matmul(left, _rows(votes.covariance, votes.squares()).T, out=self.weight)
        expect(*self.flat)
        return self.residual, self.weight


def _rows(*arrays: np.ndarray) -> np.ndarray:
    return np.hstack([array.reshape(len(array), -1) for array in arrays], dtype=np.float32)


def _newton(
    own: Beliefs, other: Beliefs, residual: np.ndarray, weight: np.ndarray, prior: np.ndarray
) -> Beliefs:
    """One step on the trailing coordinates that the prior precision covers."""
    free = slice(-len(prior), None)
    sums = (weight @ _rows(other.moments(), other.covariance)).astype(float)
    information, blur = np.moveaxis(sums.reshape(len(sums), 2, *own.covariance.shape[1:]), 1, 0)
    gradient = residual @ _rows(other.mean) - np.einsum("nij,nj->ni", blur, own.mean)
    mean, covariance = own.mean.copy(), own.covariance.copy()
    held = np.linalg.inv(covariance[:, free, free])
    fresh = np.linalg.inv(held + _UPTAKE * (information[:, free, free] + prior - held))
    step = np.einsum("nij,nj->ni", fresh, gradient[:, free] - mean[:, free] @ prior)
    length = np.sqrt((step**2 / np.einsum("nii->ni", covariance)[:, free]).sum(axis=1))
    mean[:, free] += step / np.maximum(length / _LONGEST_STEP, 1.0)[:, None]
    covariance[:, free, free] = fresh
    return Beliefs(mean, covariance)


def prior_precision(votes: Beliefs) -> np.ndarray:
    """Of each vote's (a, b), learned from all of them. Its mean is zero."""
    scatter = votes.moments().sum(axis=0) + _PRIOR_VOTES * _PRIOR_SD**2 * np.eye(len(votes.mean.T))
    return np.linalg.inv(scatter / (len(votes.mean) + _PRIOR_VOTES))


def _update_votes(likelihood: Likelihood, members: Beliefs, votes: Beliefs) -> Beliefs:
    residual, weight = likelihood.derivatives(members, votes)
    return _newton(votes, members, residual.T, weight.T, prior_precision(votes))


def _sweep(likelihood: Likelihood, members: Beliefs, votes: Beliefs) -> tuple[Beliefs, Beliefs]:
    votes = _update_votes(likelihood, members, votes)
    prior = np.eye(members.mean.shape[1] - 1)
    members = _newton(members, votes, *likelihood.derivatives(members, votes), prior)
    # Shift and scale are all but free, and would take hundreds of sweeps to settle unaided.
    root = np.linalg.cholesky(members.moments().mean(axis=0))
    return _mapped(members, np.linalg.inv(root)), _mapped(votes, root.T)


def _mapped(beliefs: Beliefs, matrix: np.ndarray) -> Beliefs:
    return Beliefs(beliefs.mean @ matrix.T, matrix @ beliefs.covariance @ matrix.T)


def _start(yeas: np.ndarray, dimensions: int) -> tuple[Beliefs, Beliefs]:
    """Members on the principal components of the votes, and votes that say nothing yet."""
    centred = np.nan_to_num(yeas - np.nanmean(yeas, axis=0))
    _, components = leading_eigenpairs(centred @ centred.T, dimensions)
    members, votes = yeas.shape
    mean = np.column_stack([np.ones(members), components * np.sqrt(members)])
    small = 0.01 * np.eye(dimensions + 1)
    known = np.diag(np.arange(dimensions + 1) > 0)
    return (
        Beliefs(mean, np.tile(small * known, (members, 1, 1))),
        Beliefs(np.zeros((votes, dimensions + 1)), np.tile(small, (votes, 1, 1))),
    )


def _pack(members: Beliefs, votes: Beliefs) -> np.ndarray:
    """One vector, with covariances as Cholesky factors so that any mixture of them is valid."""
    roots = np.linalg.cholesky(members.covariance[:, 1:, 1:]), np.linalg.cholesky(votes.covariance)
    return np.concatenate([members.mean[:, 1:], roots[0], votes.mean, roots[1]], axis=None)


def _units(members: Beliefs, votes: Beliefs) -> np.ndarray:
    """The posterior standard deviation that goes with each entry of `_pack`."""
    parts = []
    for covariance in (members.covariance[:, 1:, 1:], votes.covariance):
        sd = np.sqrt(np.einsum("nii->ni", covariance))
        parts += [sd, np.broadcast_to(sd[:, :, None], covariance.shape)]
    return np.concatenate(parts, axis=None)


def _unpack(state: np.ndarray, count: int, dimensions: int) -> tuple[Beliefs, Beliefs]:
    def beliefs(part: np.ndarray, size: int) -> Beliefs:
        mean, root = np.split(part, [len(part) // (size + 1)])
        root = root.reshape(-1, size, size)
        return Beliefs(mean.reshape(-1, size), root @ root.mT)

    first, second = np.split(state, [count * dimensions * (dimensions + 1)])
    free = beliefs(first, dimensions)
    members = Beliefs(
        np.column_stack([np.ones(count), free.mean]), np.zeros((count, *[dimensions + 1] * 2))
    )
    members.covariance[:, 1:, 1:] = free.covariance
    return members, beliefs(second, dimensions + 1)
