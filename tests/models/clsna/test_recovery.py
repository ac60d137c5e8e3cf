"""Known parameters come back. They are asymmetric, so that a swap would show."""

import numpy as np
import pytest
from support.latent import assert_recovers, assert_works_throughout

import hemicycle as hc
from hemicycle.errors import ModelError

SHORT = {"seed": 1, "chains": 2, "warmup": 250, "draws": 250}
COUNTS = {"parameters": {"alpha": 1.5, "delta": 0.3}}
PAIRWISE = {
    "gamma_between[A, B]": -0.5,
    "gamma_between[B, A]": 0.3,
    "gamma_between[A, C]": 0.2,
    "gamma_between[C, A]": -0.2,
    "gamma_between[B, C]": -0.4,
    "gamma_between[C, B]": 0.1,
}
VARIANTS = {
    "default": ({}, {"groups": {"A": 0.65, "B": 0.35}, "parameters": {"sigma": 0.6}}),
    "one dimension": ({"dimensions": 1}, {"dimensions": 1, "setting": "flocking"}),
    "pairwise, switching": (
        {"forces": "pairwise"},
        {
            "forces": "pairwise",
            "groups": dict.fromkeys("ABC", 1),
            "switching": 0.1,
            "parameters": PAIRWISE,
        },
    ),
    "turnover, unobserved": ({}, {"turnover": 0.5, "unobserved": 0.05}),
    "poisson": ({"family": "poisson"}, {"family": "poisson", **COUNTS}),
    "negative binomial": (
        {"family": "negative_binomial"},
        {"family": "negative_binomial", **COUNTS},
    ),
    "normal": ({"family": "normal"}, {"family": "normal", "spread": 0.8, **COUNTS}),
    "directed, covariates, sociality": (
        {"covariates": ["x", "sender:w"], "sociality": True},
        {"directed": True, "dyad_effect": -0.6, "node_effect": 0.8, "sociality_sd": 0.7},
    ),
    "random walk": ({"forces": "none"}, {"forces": "none", "parameters": {"sigma": 0.4}}),
}


@pytest.mark.parametrize("variant", VARIANTS)
def test_each_variant_recovers_its_truth_and_works_throughout(variant, tmp_path):
    settings, data = VARIANTS[variant]
    network, truth, _ = hc.simulate_clsna(nodes=60, periods=7, seed=11, **data)
    fit = hc.CLSNA(**settings).fit(network, **SHORT)
    assert_recovers(fit, truth)
    assert_works_throughout(fit, tmp_path)


@pytest.fixture(scope="module")
def changed():
    after = {"gamma_within[B]": 0.7, "gamma_between": 0.1, "delta": 2.0}
    return hc.simulate_clsna(nodes=60, periods=8, seed=2, changes={5: after}).network


@pytest.mark.parametrize("settings", [{"breaks": "auto"}, {"breaks": 1}, {"breaks_at": [5]}])
def test_a_change_is_found_and_measured(changed, settings):
    fit = hc.CLSNA(**settings).fit(changed, **SHORT)
    assert list(fit.breaks().query("selected")["time"]) == ["5"]
    changes = fit.changes().set_index("parameter")
    truth = {
        "alpha": 0,
        "delta": -1,
        "gamma_within[A]": 0,
        "gamma_within[B]": 0.5,
        "gamma_between": 0.6,
    }
    for name, change in truth.items():
        assert abs(changes["mean"][name] - change) < 3.5 * changes["sd"][name]
    assert changes["probability_rose"][["delta", "gamma_between"]].round().tolist() == [0, 1]
    assert list(fit.contrasts()["stretch"].unique()) == ["1 to 4", "5 to 8"]


def test_no_change_is_found_where_there_is_none():
    fit = hc.CLSNA(breaks="auto").fit(
        hc.simulate_clsna(nodes=50, periods=7, seed=3).network, **SHORT
    )
    assert not fit.breaks()["selected"].any()
    assert fit.break_counts()["probability"][0] > 0.8


def test_a_forecast_is_calibrated_and_beats_copying_the_last_period():
    whole = hc.simulate_clsna(nodes=60, periods=7, seed=5).network
    forecast = hc.CLSNA().fit(whole.between("1", "6"), **SHORT).forecast()
    ends = [[whole.nodes.index(node) for node in forecast[end]] for end in ("source", "target")]
    before, after = (whole.ties[period][*ends] for period in (5, 6))
    assert np.mean((forecast["mean"] - after) ** 2) < 0.8 * np.mean((before - after) ** 2)
    assert forecast["mean"].mean() == pytest.approx(after.mean(), abs=0.04)


def test_the_published_conventions_give_the_papers_table(real_data):
    fit = hc.CLSNA(as_published=True).fit(
        hc.example("congress-hashtags"), seed=1, chains=2, draws=200
    )
    means = fit.summary().set_index("parameter")["mean"]
    paper = {
        "alpha": (2.809, 3 * 0.022),
        "delta": (1.500, 3 * 0.018),
        "gamma_within[D]": (0.493, 4 * 0.026),
        "gamma_within[R]": (0.105, 3 * 0.025),
        "gamma_between": (-0.155, 3 * 0.014),
    }
    for name, (value, tolerance) in paper.items():
        assert means[name] == pytest.approx(value, abs=tolerance), name
    assert np.mean(fit.draws()["tau"] ** 2) == pytest.approx(125.763, abs=3 * 9.268)
    assert fit.auc()["auc"].iloc[-1] == pytest.approx(0.988, abs=0.004)


@pytest.mark.parametrize("family", ["poisson", "negative_binomial", "normal"])
def test_simulated_ties_stay_bounded_by_default(family):
    network = hc.simulate_clsna(nodes=30, family=family, seed=1).network
    assert max(abs(ties).max() for ties in network.ties) < 100


def test_counts_that_explode_are_refused():
    with pytest.raises(ModelError, match="explode in period"):
        hc.simulate_clsna(nodes=30, family="poisson", parameters={"delta": 3}, seed=1)
