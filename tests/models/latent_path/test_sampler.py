"""The density against a plain loop, and each move against the joint distribution."""

from copy import copy
from functools import cache, partial

import numpy as np
import pytest
from scipy import stats
from support.latent import (
    assert_gradient_matches_differences,
    drift_under,
    kernel_log_likelihood,
    named_values,
    plain_log_likelihood,
    random_state,
)

import hemicycle as hc
from hemicycle.engine.chain import Chain, advance
from hemicycle.engine.posterior import evaluate, measure_curvature
from hemicycle.models.latent import posterior as latent
from hemicycle.models.latent_path import posterior as paths
from hemicycle.models.latent_path.clusters import reflect_clusters
from hemicycle.models.latent_path.density import turn_paths

VARIANTS = {
    "linear, turnover": ({}, {"turnover": 0.5, "unobserved": 0.1}),
    "constant": ({"shape": "constant", "dimensions": 3}, {}),
    "bipartite": ({"shape": "polynomial", "sociality": True}, {"items": 5}),
    "directed counts": (
        {"shape": "spline", "family": "poisson", "covariates": ["x"]},
        {"family": "poisson", "directed": True, "dyad_effect": 0.4},
    ),
}


@pytest.fixture(params=VARIANTS, scope="module")
def case(request):
    settings, data = VARIANTS[request.param]
    network = hc.simulate_paths(nodes=18, periods=5, seed=2, **data).network
    posterior = hc.LatentPath(**settings).bind(network)
    return posterior, random_state(posterior, np.random.default_rng(1))


def test_likelihood_matches_a_plain_loop(case):
    posterior, state = case
    alpha = named_values(posterior, state)["alpha"]
    expected = plain_log_likelihood(posterior, state, lambda *_: alpha)
    assert kernel_log_likelihood(posterior, state) == pytest.approx(expected, rel=1e-5)


def test_coefficients_have_their_normal_prior(case):
    posterior, state = case
    other, count = state.copy(), posterior.position_count
    other[:count] *= 0.7
    values, sds = named_values(posterior, state), np.empty((posterior.basis.terms, 1))
    sds[:], sds[0] = values.get("path_sd", 1), values["tau"]
    plain = [
        stats.norm.logpdf(s[:count].reshape(len(sds), -1), 0, sds).sum() for s in (state, other)
    ]
    ours = [
        e.log_density - e.log_likelihood for e in (evaluate(posterior, s) for s in (state, other))
    ]
    assert np.diff(ours) == pytest.approx(np.diff(plain))


def test_gradient_matches_finite_differences(case):
    assert_gradient_matches_differences(*case)


@cache
def cases():
    """Tiny bipartite networks from the prior, with the parameters that made them."""
    drawn, rng = [], np.random.default_rng(0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(latent, "COEFFICIENT_SD", 1.0)
        patch.setattr(paths, "SCALE_WIDTH", 1.0)
        patch.setattr(paths, "PATH_WIDTH", 1.0)
        while len(drawn) < 300:
            alpha, (tau, path_sd) = rng.normal(), np.abs(rng.standard_t(4, 2))
            network, _, positions = hc.simulate_paths(
                nodes=7,
                items=3,
                periods=4,
                turnover=0.3,
                alpha=alpha,
                tau=tau,
                path_sd=path_sd,
                seed=rng.integers(2**31),
            )
            if not any(layer.nnz for layer in network.ties):
                continue
            posterior = hc.LatentPath().bind(network)
            basis, state = posterior.basis.at(network.times), posterior.blank_state()
            for place, node in enumerate(posterior.order):
                seen = network.present[:, node]
                fitted = np.linalg.lstsq(basis[seen, node], positions[seen, node])[0]
                if seen.sum() == 1:  # its slope left no trace, and is a fresh draw from the prior
                    fitted[1] = rng.normal(0, path_sd, 2)
                state[: posterior.position_count].reshape(2, 2, -1)[:, :, place] = fitted
            state[-3:] = alpha, np.log(tau), np.log(path_sd)
            drawn.append(
                (posterior, state, (), measure_curvature(posterior, posterior.start(rng)[0]))
            )
    return drawn


def trajectories(posterior, state, structure, curvature, rng):
    alone = copy(posterior)
    alone.move = lambda *_: ()
    chain = Chain(state, (), curvature, rng.spawn(1)[0].bit_generator.state, warmup=0, iteration=1)
    return advance(alone, chain, 12)[0].state, ()


def turns(posterior, state, structure, curvature, rng):
    for _ in range(5):
        turn_paths(posterior.target, posterior.stars, np.arange(10), state, rng)
    return state, ()


def reflections(posterior, state, structure, curvature, rng):
    reflect_clusters(posterior.target, posterior.clusters, 200, state, rng)
    return state, ()


def own_moves(posterior, state, structure, curvature, rng, power=1.0):
    for _ in range(5):
        posterior.tempered(power).move(state, (), curvature, rng)
    return state, ()


@pytest.mark.parametrize("move", [trajectories, turns, reflections, own_moves])
def test_move_keeps_the_joint_distribution(move):
    assert drift_under(move, cases()) < 4


def test_a_broken_move_is_caught():
    assert drift_under(partial(own_moves, power=0.6), cases()) > 4
