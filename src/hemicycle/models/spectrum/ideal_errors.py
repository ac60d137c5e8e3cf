"""The uncertainty of ideal points: the posterior's curvature, corrected by simulation.

Curvature alone covers about 85% of the time in a two-party chamber, because the gap between
the parties rests on votes that divide them perfectly. Refitting votes simulated from the fit
measures both what the curvature understates and how such collective distances are biased.
"""

from functools import partial

import numpy as np
from scipy import linalg

from hemicycle.engine.alignment import best_rotation
from hemicycle.models.spectrum.eigen import leading_eigenpairs
from hemicycle.models.spectrum.ideal_points import (
    Beliefs,
    IdealPoints,
    Likelihood,
    prior_precision,
    settle,
)
from hemicycle.models.spectrum.job import Job
from hemicycle.progress import Step
from hemicycle.tasks import fan_out

REFITS = 16
_COLLECTIVE_MODES = 3  # for each dimension; bias outside them cannot be told from noise
_FEW_MEMBERS = 40
_TOLERANCE, _MOST_SWEEPS = 0.01, 60


def position_draws(yeas: np.ndarray, fit: IdealPoints, job: Job) -> np.ndarray:
    """(draw, member, dimension) values whose quantiles are the intervals."""
    rng, draws = job.rng, job.model.draws
    factor = error_factor(yeas, fit)
    sd = np.linalg.norm(factor, axis=1)
    errors = np.empty((REFITS, len(sd)))
    refit = partial(_refit_error, np.isnan(yeas), fit)
    for done, error in enumerate(fan_out(refit, rng.spawn(REFITS), job.executor)):
        errors[done] = error.ravel() / sd
        job.progress(Step("Calibrating the intervals", done + 1, REFITS))
    scaled = factor / sd[:, None]
    count = min(_COLLECTIVE_MODES * fit.positions.shape[1], len(sd))
    _, modes = leading_eigenpairs(scaled @ scaled.T, count)
    collective = errors @ modes @ modes.T
    bias = collective.mean(axis=0)
    widening = max(np.sqrt(np.mean((errors - bias) ** 2)), 1.0)
    noise = widening * rng.standard_normal((draws, len(sd))) @ factor.T
    # The simulated chamber is only like the real one, so the correction is given an error as
    # large as the collective errors themselves.
    doubt = rng.standard_normal((draws, REFITS)) @ collective / np.sqrt(REFITS)
    offsets = noise + sd * (doubt - bias)
    return fit.positions + offsets.reshape(draws, *fit.positions.shape)


def error_factor(yeas: np.ndarray, fit: IdealPoints) -> np.ndarray:
    """A square root of the joint covariance of the flattened positions.

    The members' own covariances hold the votes still. Letting each vote answer a move of the
    members (a Schur complement) restores what they share, such as the width of a party.
    """
    members, votes = fit.members, fit.votes
    count, dimensions = fit.positions.shape
    weight = np.maximum(Likelihood(yeas).derivatives(members, votes)[1], 0.0, dtype=float)
    own = np.tensordot(weight, votes.moments()[:, 1:, 1:], 1) + np.eye(dimensions)
    answering = np.tensordot(weight.T, members.moments(), 1) + prior_precision(votes)
    precision = linalg.block_diag(*own)
    for column in np.moveaxis(np.linalg.cholesky(np.linalg.inv(answering)), 2, 0):
        reach = weight * (members.mean @ column.T)
        coupling = (reach[:, None, :] * votes.mean[:, 1:].T).reshape(len(precision), -1)
        precision -= coupling @ coupling.T
    root = linalg.solve_triangular(linalg.cholesky(precision), np.eye(len(precision)))
    # Moving or stretching everyone at once changes only the units, and is no error.
    frame = np.linalg.qr(members.mean)[0]
    factor = root.reshape(count, -1)
    return (factor - frame @ (frame.T @ factor)).reshape(len(precision), -1)


def _refit_error(missing: np.ndarray, fit: IdealPoints, rng: np.random.Generator) -> np.ndarray:
    """How far a fit lands from the truth, in a chamber where this fit is the truth."""
    truth = fit.positions / np.maximum(fit.positions.std(axis=0), 1e-9)
    votes = _decisive(fit.votes, rng) if len(truth) < _FEW_MEMBERS else fit.votes.mean
    predictor = (votes[:, 0] + truth @ votes[:, 1:].T).astype(np.float32)
    yeas = (np.tanh(predictor / 2) > 2 * rng.random(missing.shape, np.float32) - 1).astype("f4")
    yeas[missing] = np.nan
    divided = (yeas == 0).any(axis=0) & (yeas == 1).any(axis=0)
    divided |= not divided.any()  # a tiny chamber may come out unanimous throughout
    start = Beliefs(*(part[divided] for part in fit.votes))
    refit = settle(
        Likelihood(yeas[:, divided]), fit.members, start, _TOLERANCE, _MOST_SWEEPS
    ).positions
    return refit @ best_rotation(refit, truth) - truth


def _decisive(votes: Beliefs, rng: np.random.Generator) -> np.ndarray:
    """Votes from the posterior, with the weak ones made as steep as the average.

    A few members cannot tell a weak vote from a sharp one with a stray voter. The normal prior
    expects many weak ones, so this is the truth under which it misleads most.
    """
    noise = rng.standard_normal(votes.mean.shape)
    drawn = votes.mean + np.einsum("nij,nj->ni", np.linalg.cholesky(votes.covariance), noise)
    squares = np.einsum("nii->n", votes.moments()[:, 1:, 1:])
    return drawn * np.sqrt(np.maximum(squares.mean() / squares, 1.0))[:, None]
