from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.spatial import procrustes
from support.latent import assert_recovers, assert_works_throughout

import hemicycle as hc
from hemicycle.data.periods import Period
from hemicycle.models.latent_path.coherence import coherence

SHORT = {"seed": 1, "chains": 2, "warmup": 250, "draws": 200}
VARIANTS = {
    "binary": ({}, {}),
    "directed counts": (
        {"family": "negative_binomial", "covariates": ["x", "sender:w"]},
        {"family": "negative_binomial", "directed": True, "dyad_effect": -0.4, "node_effect": 0.3},
    ),
    "bipartite, real": (
        {"family": "normal", "sociality": True, "shape": "polynomial"},
        {
            "family": "normal",
            "items": 20,
            "spread": 0.7,
            "sociality_sd": 0.5,
            "shape": "polynomial",
        },
    ),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_paths_and_parameters_are_recovered_under_turnover(variant, tmp_path):
    settings, data = VARIANTS[variant]
    network, truth, positions = hc.simulate_paths(
        nodes=60, periods=8, turnover=1 / 3, seed=6, **data
    )
    fit = hc.LatentPath(**settings).fit(network, **SHORT)
    assert_recovers(fit, truth)
    disparity = procrustes(positions[network.present], fit.positions()[["x1", "x2"]])[2]
    assert np.sqrt(1 - disparity) > 0.95
    assert fit.probability_of_movement() > 0.99
    assert_works_throughout(fit, tmp_path)


@pytest.fixture(scope="module")
def gathering():
    simulation = hc.simulate_paths(nodes=60, periods=6, path_sd=0.1, gathering=0.7, seed=1)
    return simulation, hc.LatentPath().fit(simulation.network, seed=1, warmup=250)


def test_growing_coherence_is_found(gathering):
    _, fit = gathering
    assert fit.finding()[0].startswith("The groups' coherence grew")
    assert (fit.coherence_growth()["probability_grew"] > 0.99).all()


def test_who_moved_most_did_move(gathering):
    (network, _, positions), fit = gathering
    true = pd.Series(np.linalg.norm(positions[-1] - positions[0], axis=1), network.nodes)
    assert true[fit.movement()["node"][:5]].mean() > 1.5 * true.mean()


def test_positions_between_periods_follow_the_velocity(gathering):
    _, fit = gathering
    second, later = (fit.positions_at(time)[["x1", "x2"]] for time in ("2", 2.5))
    np.testing.assert_allclose(
        second, fit.positions().query("time == '2'")[["x1", "x2"]], atol=1e-4
    )
    np.testing.assert_allclose(later - second, fit.velocities()[["v1", "v2"]] / 2, atol=1e-4)


def test_a_subset_is_set_against_the_rest(gathering):
    (network, _, _), fit = gathering
    everyone = fit.coherence(network.nodes).query("group == 'subset'")["mean"]
    np.testing.assert_allclose(everyone, fit.coherence()["mean"][:6])
    assert list(fit.coherence_growth(network.nodes[:9])["group"]) == [
        "subset",
        "rest",
        "subset - rest",
    ]
    with pytest.raises(hc.HemicycleError, match="no node"):
        fit.coherence(["nobody"])


def test_where_nobody_moves_it_says_so():
    network = hc.simulate_paths(nodes=30, periods=6, path_sd=0, seed=3).network
    assert "Nobody moves" in str(hc.LatentPath().fit(network, seed=1, warmup=200))


def test_coherence_by_hand():
    positions = np.array([[[[0.0], [2.0], [10.0], [16.0], [99.0]]]])
    party = np.array([[0, 0, 1, 1, -1]])
    measured = coherence(positions, party, party, 2)
    np.testing.assert_allclose(measured.separation, [[[12, 12]]])
    np.testing.assert_allclose(measured.spread, [[[2**0.5, 18**0.5]]])


def test_paths_run_in_real_time_and_a_node_seen_once_stays_put():
    network = hc.simulate_paths(nodes=12, periods=4, turnover=1, seed=1).network
    uneven = replace(network, periods=tuple(Period(label) for label in ("1", "2", "3", "10")))
    basis = hc.LatentPath().basis(uneven).at(uneven.times)[:, :, 1]
    np.testing.assert_allclose(np.diff(basis[:, 0]) / np.diff(basis[:, 0])[0], [1, 1, 7])
    once = uneven.present & (uneven.present.sum(axis=0) == 1)
    assert once.any()
    np.testing.assert_allclose(basis[once], 0, atol=1e-12)


def test_one_period_is_enough_only_for_a_static_map():
    network = hc.simulate_paths(nodes=30, periods=1, shape="constant", seed=1).network
    with pytest.raises(hc.HemicycleError, match="at least 2 periods"):
        hc.LatentPath().fit(network)
    assert "static map" in str(hc.LatentPath(shape="constant").fit(network, seed=1, warmup=200))


def test_alpha_is_fixed_for_memberships_alone():
    rows = [
        (f"m{i}", "XYZ"[(i + (i < 2) * term) % 3], term) for i in range(15) for term in (1, 2, 3)
    ]
    network = hc.read_memberships(pd.DataFrame(rows, columns=["node", "group", "term"]))
    assert np.all(hc.LatentPath().fit(network, **SHORT).draws()["alpha"] == 3)
    assert hc.LatentPath().alpha_for(network.project().threshold(0)) is None
    assert hc.LatentPath().alpha_for(hc.simulate_paths(items=4, seed=1).network) is None
