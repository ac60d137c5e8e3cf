from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import cdist, pdist
from scipy.special import expit
from scipy.stats import mannwhitneyu

import hemicycle as hc

QUICK = {"seed": 1, "chains": 2, "warmup": 40, "draws": 20}


@pytest.fixture(scope="module")
def network():
    return hc.simulate_clsna(nodes=40, periods=6, seed=8).network


@pytest.fixture(scope="module")
def fit(network):
    return hc.CLSNA().fit(network, seed=1, warmup=300)


def test_the_finding_says_what_was_simulated(fit):
    text = " ".join(fit.finding())
    assert fit.finding()[0].startswith("There is clear evidence that the groups repel each other")
    assert "clear evidence that A attracts its own more than B does" in text


def test_an_interval_that_spans_zero_is_no_effect():
    still = dict.fromkeys(["gamma_within[A]", "gamma_within[B]", "gamma_between"], 0.0)
    network = hc.simulate_clsna(nodes=30, periods=4, seed=2, parameters=still).network
    fit = hc.CLSNA().fit(network, seed=1, warmup=300)
    assert fit.finding()[0] == "No clear force was found, within groups or between them."
    assert "do not settle whether the groups repel" in fit.finding()[1]


def test_contrasts_follow_from_the_draws(fit):
    draws, table = fit.draws(), fit.contrasts().set_index("contrast")
    gap = np.abs(draws["gamma_within[B]"]) - np.abs(draws["gamma_between"])
    row = table.loc["|gamma_within[B]| - |gamma_between|"]
    assert (row["mean"], row["probability"]) == pytest.approx((gap.mean(), np.mean(gap > 0)))
    assert table["probability"]["-gamma_between"] == np.mean(draws["gamma_between"] < 0)


def test_contrasts_show_which_answers_depend_on_the_chain(fit):
    tree = fit.to_datatree()
    force = tree["posterior"]["gamma_between"]
    force[:] = -np.abs(force)
    force[0] = -force[0]
    table = type(fit)(tree).contrasts().set_index("contrast")
    ranges = table[["probability_lowest", "probability_highest"]]
    assert list(ranges.loc["-gamma_between"]) == [0, 1]
    assert list(ranges.loc["delta"]) == [1, 1]


def test_distances_and_auc_are_taken_draw_by_draw(fit, network):
    z, in_a = fit.latent["position"].values.reshape(-1, 6, 40, 2)[:, 3], network.membership[3] == 0
    means = fit.distances().query("time == '4'").set_index("pair")["mean"]
    assert means["within A"] == pytest.approx(np.mean([pdist(p[in_a]) for p in z]), rel=1e-5)
    between = np.mean([cdist(p[in_a], p[~in_a]) for p in z])
    assert means["between groups"] == pytest.approx(between, rel=1e-5)

    pairs, kept = np.triu_indices(40, 1), fit.latent["draw"].values
    alpha, delta = (fit.draws()[name][:, kept].reshape(-1, 1) for name in ("alpha", "delta"))
    chance = expit(alpha + delta * network.ties[2][*pairs] - [pdist(p) for p in z]).mean(axis=0)
    tied = network.ties[3][*pairs] > 0
    auc = mannwhitneyu(chance[tied], chance[~tied]).statistic / tied.sum() / (~tied).sum()
    assert fit.auc()["auc"][3] == pytest.approx(auc, abs=1e-4)


def test_the_map_is_turned_by_the_stated_rule(fit, network):
    other = hc.CLSNA(left="B").fit(network, **QUICK)
    for result, left in ((fit, "A"), (other, "B")):
        assert result.positions().groupby("group")["x1"].mean().idxmin() == left
        assert f"from {left}, on the left" in result.orientation()


def test_the_order_of_nodes_does_not_matter(network):
    order = np.random.default_rng(0).permutation(40)
    ties = tuple(layer[order][:, order] for layer in network.ties)
    shuffled = replace(network, ties=ties, membership=network.membership[:, order])
    one, other = (hc.CLSNA().fit(data, **QUICK).summary() for data in (network, shuffled))
    np.testing.assert_allclose(one["mean"], other["mean"], rtol=1e-6)


def test_independents_and_a_group_of_one_are_placed_and_noted(network):
    membership = network.membership.copy()
    membership[:, 0], membership[:, 1], membership[:, 2] = -1, -2, 2
    fit = hc.CLSNA().fit(replace(network, groups=("A", "B", "I"), membership=membership), **QUICK)
    assert "gamma_within[I]" not in fit.draws()
    assert "2 nodes had no group" in fit.notes()[0]
    assert "gamma_within[I]" in fit.notes()[1]
    assert len(fit.positions().dropna()) == 240
    assert np.isfinite(fit.forecast()["mean"]).all()


def test_a_period_with_nobody_in_it_keeps_its_place(network):
    present, ties = network.present.copy(), list(network.ties)
    present[2], ties[2] = False, sparse.csr_array((40, 40))
    membership = np.where(present, network.membership, -1)
    fit = hc.CLSNA().fit(
        replace(network, present=present, ties=tuple(ties), membership=membership), **QUICK
    )
    assert list(fit.positions()["time"].unique()) == ["1", "2", "4", "5", "6"]
    assert np.isnan(fit.auc()["auc"][2])
    assert "3" not in set(fit.checks()["time"])


def test_a_missing_covariate_hides_its_dyads_and_is_never_zero(network):
    age = np.tile(np.linspace(30, 70, 40), (6, 1))
    age[:, 0] = np.nan
    fit = hc.CLSNA(covariates="difference:age").fit(
        replace(network, node_covariates={"age": age}), **QUICK
    )
    assert fit.notes()[0].startswith(f"{6 * 39} observed pairs did not enter")


@pytest.mark.parametrize(
    ("settings", "change", "message"),
    [
        ({}, lambda n: n.between("1", "1"), "at least two periods"),
        ({}, lambda n: replace(n, ties=tuple(2 * t for t in n.ties)), "--threshold mean"),
        ({"family": "poisson"}, lambda n: replace(n, ties=tuple(t / 2 for t in n.ties)), "counts"),
        ({}, lambda n: n.threshold(5), "no ties"),
        ({}, lambda n: replace(n, groups=(), membership=np.full((6, 40), -1)), "no groups"),
        ({"breaks_at": ["9"]}, None, "no period '9'"),
        ({"breaks_at": ["2"]}, None, "too early"),
        ({"breaks": 5}, None, "at least 7 periods"),
        ({"breaks": 1, "breaks_at": ["3"]}, None, "not both"),
        ({"covariates": ["age"]}, None, "no covariate 'age'"),
        ({"covariates": ["sum:group"]}, None, "is text"),
        ({"left": "a"}, None, "did you mean 'A'"),
        ({"dimensions": 0}, None, "1 or more"),
        ({"sigma": 0}, None, "above zero"),
    ],
)
def test_what_cannot_be_fitted_is_refused_with_the_reason(network, settings, change, message):
    with pytest.raises(hc.HemicycleError, match=message):
        hc.CLSNA(**settings).fit(change(network) if change else network, **QUICK)


def test_a_network_too_large_is_refused_at_once_with_the_estimate(network):
    size = 20_000
    tie = sparse.csr_array(([1.0, 1.0], ([0, 1], [1, 0])), shape=(size, size))
    huge = hc.Network(nodes=tuple(map(str, range(size))), periods=network.periods, ties=(tie,) * 6)
    with pytest.raises(hc.HemicycleError, match=r"about \d+ GB"):
        hc.CLSNA(forces="none").fit(huge)


def test_a_first_period_with_no_ties_gives_a_start_at_any_size():
    for size in range(200, 210):
        network = hc.simulate_clsna(nodes=size, periods=2, seed=1).network
        network = replace(network, ties=(sparse.csr_array((size, size)), network.ties[1]))
        state, _ = hc.CLSNA(as_published=True).bind(network).start(np.random.default_rng(0))
        assert np.isfinite(state).all()
