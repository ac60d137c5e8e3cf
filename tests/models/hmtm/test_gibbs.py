"""The sampler against the joint distribution that it is meant to leave unchanged."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp

from hemicycle.models.hmtm.criteria import pointwise_totals
from hemicycle.models.hmtm.gibbs import Priors, Regime, State, advance
from hemicycle.models.hmtm.layers import Stack

NODES, LAYERS, RANK = 4, 3, 2
FIRST, SECOND = np.triu_indices(NODES, 1)
PRIORS = Priors(position=(6.0, 4.0), weight=(5.0, 1.5), noise=(4.0, 2.0), intercept=0.7)
VARIANCE = np.array([0.5, 1.0, 2.0])
OBSERVED = np.array([[1, 1, 1, 1, 1, 1], [0, 0, 0, 1, 1, 1], [1, 0, 1, 1, 1, 1]], bool)


def hierarchy(rng, prior, count):
    variance = prior[1] / rng.gamma(prior[0], size=(RANK, 1))
    return rng.normal(rng.normal(0, variance**0.5), variance**0.5, (RANK, count))


def from_prior(rng, freedom):
    intercept = np.full(LAYERS, rng.normal(0, PRIORS.intercept))
    weights = np.column_stack([*hierarchy(rng, PRIORS.weight, LAYERS), intercept])
    precision = rng.gamma(freedom / 2, 2 / freedom, LAYERS) if freedom < np.inf else np.ones(LAYERS)
    noise = PRIORS.noise[1] / rng.gamma(PRIORS.noise[0], size=1)
    return State(hierarchy(rng, PRIORS.position, NODES), weights, precision, noise)


def mean_and_sd(state):
    terms = state.positions[:, FIRST] * state.positions[:, SECOND]
    mean = state.weights[:, :RANK] @ terms + state.weights[:, RANK:]
    return mean, np.sqrt(state.noise * VARIANCE / state.precision)[:, None]


def regime_of(data, power=1.0, freedom=np.inf):
    return Regime.of(Stack.of(data * OBSERVED, OBSERVED, NODES), VARIANCE, power, freedom)


def features(state, data):
    mean, sd = mean_and_sd(state)
    misfit = np.sum(OBSERVED * ((data - mean) / sd) ** 2, axis=1)
    values = [*state.positions.ravel(), *state.weights.ravel(), *mean[1]]
    products = [np.prod(state.positions[0, :2]), np.prod(state.weights[:2, 0])]
    logs = np.log([*state.noise, *state.precision, *misfit, misfit.sum()])
    return np.concatenate([np.tanh([*values, *products]), np.tanh(values) ** 2, logs, logs**2])


def largest_z(freedom, priors=PRIORS, power=1.0, replicates=3000):
    """Parameters and data from their joint distribution must keep it after any number of sweeps."""
    rng, changes = np.random.default_rng(3), []
    for _ in range(replicates):
        state = from_prior(rng, freedom)
        data = rng.normal(*mean_and_sd(state))
        draws = advance(regime_of(data, power, freedom), priors, state, 8, rng)
        after = State(*(array[-1] for array in draws))
        changes.append(features(after, data) - features(state, data))
    errors = np.std(changes, axis=0) / replicates**0.5
    return np.max(np.abs(np.mean(changes, axis=0))[errors > 0] / errors[errors > 0])


@pytest.mark.parametrize("freedom", [np.inf, 5.0])
def test_sweeps_keep_the_joint_distribution(freedom):
    assert largest_z(freedom) < 4


@pytest.mark.parametrize(
    "fault", [{"power": 2.0}, {"priors": PRIORS._replace(position=(6.0, 8.0))}]
)
def test_counting_pairs_twice_or_a_wrong_prior_fails_that_test(fault):
    assert largest_z(np.inf, **fault) > 6


def test_log_likelihood_and_waic_match_their_definitions():
    rng = np.random.default_rng(1)
    states, data = [from_prior(rng, 5.0) for _ in range(7)], rng.normal(size=OBSERVED.shape)
    logs = np.array([stats.norm.logpdf(data, *mean_and_sd(state))[OBSERVED] for state in states])
    waic = -2 * np.sum(logsumexp(logs, axis=0) - np.log(7) - logs.var(axis=0, ddof=1))
    totals = pointwise_totals(regime_of(data), State(*map(np.array, zip(*states, strict=True))))
    assert totals == pytest.approx((logs.mean(axis=0).sum(), waic), rel=1e-5)
