"""The sparse kernel against the exact one, threads against none, and what large fits offer."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import procrustes
from support.latent import assert_recovers, kernel_log_likelihood

import hemicycle as hc
from hemicycle.engine.chain import advance, begin
from hemicycle.engine.nearby import NearbyDyads
from hemicycle.engine.posterior import evaluate
from hemicycle.errors import LimitError, ModelError
from hemicycle.models.clsna.jumps import jump_nodes
from hemicycle.models.latent import packing, prediction, simulation
from hemicycle.models.latent.holdout import hide_ties, score_hidden
from hemicycle.reporting.latent import sampling_method
from hemicycle.tasks import random_stream

WIDE = {"tau": 12.0, "delta": 0.7}  # most pairs are out of reach
CASES = {
    "default": ({}, {}),
    "one dimension": ({"dimensions": 1}, {"dimensions": 1}),
    "three dimensions": ({"dimensions": 3}, {"dimensions": 3}),
    "turnover, unobserved": ({}, {"turnover": 0.5, "unobserved": 0.05}),
    "sociality": ({"sociality": True}, {"sociality_sd": 0.7}),
    "directed": ({"sociality": True, "breaks_at": ["3"]}, {"directed": True}),
    "poisson": ({"family": "poisson"}, {"family": "poisson"}),
    "negative binomial": ({"family": "negative_binomial"}, {"family": "negative_binomial"}),
    "dyad covariate": ({"covariates": ["x"]}, {"dyad_effect": 0.5}),
}


def at_truth(model, simulated):
    """The exact and the sparse posterior, and the same point in each."""
    pairs = []
    for kernel in ("exact", "sparse"):
        posterior = replace(model, kernel=kernel).bind(simulated.network)
        slots, ties = posterior.slots, posterior.ties
        state = posterior.blank_state()
        state += np.random.default_rng(0).normal(0.2, 0.4, len(state))
        if isinstance(model, hc.CLSNA):
            places = np.nan_to_num(simulated.positions[slots.period, slots.node]).T
            state[: posterior.position_count] = (places * (slots.node >= 0)).ravel()
        else:
            state[: posterior.position_count] *= 20
        if posterior.beta_at:  # only the exact kernel centres covariates
            shift = state[posterior.beta_at] @ (ties.covariate_means / ties.covariate_sds)
            state[np.unique(posterior.likelihood.coefficient_at[:, 0])] += shift
        pairs.append((posterior, state))
    return pairs


def assert_agree(pairs):
    (exact, one), (sparse, other) = pairs
    assert isinstance(sparse.ties.pairs, NearbyDyads)
    np.testing.assert_array_equal(sparse.ties.counts, exact.ties.counts)
    assert kernel_log_likelihood(sparse, other) == pytest.approx(
        kernel_log_likelihood(exact, one), abs=0.3
    )
    compared = np.delete(np.arange(len(one)), exact.beta_at)
    slopes = [evaluate(*pair).gradient[compared] for pair in pairs]
    np.testing.assert_allclose(*slopes, rtol=1e-3, atol=0.01)


@pytest.mark.parametrize("case", CASES)
def test_the_sparse_kernel_gives_the_exact_density_and_gradient(case):
    settings, data = CASES[case]
    simulated = hc.simulate_clsna(nodes=300, periods=4, parameters=WIDE, seed=2, **data)
    assert_agree(at_truth(hc.CLSNA(**settings), simulated))


@pytest.mark.parametrize("data", [{"turnover": 0.3}, {"items": 70, "unobserved": 0.02}])
def test_it_does_so_for_paths_and_bipartite_networks(data):
    simulated = hc.simulate_paths(nodes=200, periods=3, tau=8, seed=2, **data)
    assert_agree(at_truth(hc.LatentPath(sociality=True), simulated))


@pytest.mark.parametrize("data", [{"turnover": 0.5, "unobserved": 0.05}, {"directed": True}])
def test_a_nodes_own_moves_see_the_same_ties(data):
    simulated = hc.simulate_clsna(nodes=100, periods=3, parameters={"tau": 3}, seed=2, **data)
    pairs = at_truth(hc.CLSNA(sociality=True), simulated)
    before = pairs[0][1].copy()
    for posterior, state in pairs:
        jump_nodes(posterior.target, posterior.stars, np.arange(100), state, random_stream(0))
    assert np.mean(pairs[0][1] != before) > 0.02
    np.testing.assert_allclose(pairs[0][1], pairs[1][1], atol=1e-3)


def test_a_diverged_or_far_flung_map_does_no_harm():
    simulated = hc.simulate_clsna(nodes=100, periods=3, parameters=WIDE, seed=2)
    pairs = at_truth(hc.CLSNA(), simulated)
    sparse, state = pairs[1]
    isolate = np.flatnonzero(sparse.stars.weights == 0.01)[0]
    for _, each in pairs:
        each[isolate] = 1e7
    assert kernel_log_likelihood(sparse, state) == pytest.approx(
        kernel_log_likelihood(*pairs[0]), abs=0.3
    )
    for value in (np.nan, np.inf, 1e30):
        state[isolate] = value
        assert np.isnan(evaluate(sparse, state).log_likelihood)


@pytest.fixture(scope="module")
def large():
    return hc.simulate_clsna(nodes=1100, periods=3, parameters={"tau": 10.0}, seed=1)


def test_the_kernel_is_chosen_by_size_and_by_what_it_can_do(large):
    assert isinstance(hc.CLSNA().bind(large.network).ties.pairs, NearbyDyads)
    small = hc.simulate_clsna(nodes=60, periods=3, node_effect=0.5, seed=1).network
    assert not isinstance(hc.CLSNA().bind(small).ties.pairs, NearbyDyads)
    with pytest.raises(ModelError, match="neither covariates of nodes"):
        hc.CLSNA(kernel="sparse", covariates=["w"]).bind(small)


def test_the_sparse_kernel_has_a_limit_too(large, monkeypatch):
    monkeypatch.setattr(packing, "MAX_CELLS", 100_000)
    with pytest.raises(LimitError, match="1,100 nodes in each of 3 periods"):
        hc.CLSNA().bind(large.network)


@pytest.mark.parametrize("kernel", ["exact", "sparse"])
def test_threads_change_no_draw(kernel):
    network = hc.simulate_clsna(nodes=240, periods=4, parameters={"tau": 5}, seed=1).network
    posterior = hc.CLSNA(kernel=kernel).bind(network)
    first = begin(posterior, 20, random_stream(1))
    alone, helped = (advance(posterior, first, 6, threads=n)[0].state for n in (1, 3))
    assert not np.array_equal(alone, first.state)
    np.testing.assert_array_equal(alone, helped)


def test_a_large_fit_finds_the_map_and_the_forces_from_its_landmarks(large):
    fit = hc.CLSNA().fit(large.network, seed=1, chains=1, warmup=120, draws=60)
    assert_recovers(fit, large.truth)
    tied = np.diff(large.network.ties[1].indptr) > 2
    found = fit.latent["position"].values[0, -1, 1]
    assert procrustes(large.positions[1, tied], found[tied])[2] < 0.1


@pytest.mark.parametrize("directed", [False, True])
def test_a_network_simulated_in_blocks_has_the_same_law(monkeypatch, directed):
    monkeypatch.setattr(simulation, "_BLOCK", 7000)
    network, truth, z = hc.simulate_paths(
        nodes=300, periods=1, shape="constant", directed=directed, seed=1
    )
    chances = 1 / (1 + np.exp(np.linalg.norm(z[0, :, None] - z[0], axis=2) - truth["alpha"]))
    np.fill_diagonal(chances, 0)
    errors = (network.ties[0].toarray() - chances).sum(axis=1)
    assert np.std(errors / np.sqrt((chances * (1 - chances)).sum(axis=1))) == pytest.approx(
        1, abs=0.15
    )


def test_a_large_fit_is_assessed_on_a_sample_and_says_so(monkeypatch, tmp_path):
    whole = hc.simulate_clsna(nodes=300, periods=3, parameters={"tau": 5}, seed=1).network
    model, short = hc.CLSNA(kernel="sparse"), {"seed": 1, "chains": 1, "warmup": 60, "draws": 40}
    full = model.fit(whole, **short)
    auc, waic = full.auc()["auc"].iloc[-1], full.criteria()["value"][1]
    assert not full.notes()
    assert "left out untied pairs" in sampling_method(full)
    full.save(tmp_path / "fit.nc")

    monkeypatch.setattr(prediction, "_MOST_ASSESSED", 200)
    monkeypatch.setattr(prediction, "_SAMPLE", 150)
    fit = hc.load(tmp_path / "fit.nc")
    assert "sample of 150 nodes" in fit.notes()[0]
    assert len(fit.positions()) == 900
    assert fit.auc()["auc"].iloc[-1] == pytest.approx(auc, abs=0.01)
    assert fit.criteria()["value"][1] == pytest.approx(waic, rel=0.15)
    checks = fit.checks()
    assert checks["observed"].between(checks["lower"], checks["upper"]).mean() > 0.7
    assert len(fit.forecast()) == 150 * 149 // 2
    assert len(fit.forecast(whole.nodes[:4])) == 6
    hidden = hide_ties(whole, 0.1, random_stream(1))
    assert score_hidden(model.fit(hidden, **short), whole).auc > 0.9
