from functools import partial

import numpy as np
import pytest

import hemicycle as hc
from hemicycle.models.latent.holdout import hide_ties

SHORT = {"seed": 1, "chains": 2, "warmup": 150, "draws": 100}
QUICK = {"seed": 1, "chains": 1, "warmup": 20, "draws": 10}


@pytest.fixture(scope="module")
def network():
    return hc.simulate_paths(nodes=50, periods=8, path_sd=0.8, seed=1).network


def test_the_true_shape_and_dimension_win_by_every_criterion(network):
    models = [hc.LatentPath(shape="constant"), hc.LatentPath(dimensions=1), hc.LatentPath()]
    table = hc.compare(hc.fit_all(models, network, **SHORT), holdout=0.2)
    assert table["model"][0] == "LatentPath()"
    assert "LatentPath(dimensions=1)" in set(table["model"])
    assert table["dic"].idxmin() == table["holdout_auc"].idxmax() == 0
    for criterion in ("waic", "holdout"):
        assert (table[f"{criterion}_gap"][1:] > 2 * table[f"{criterion}_gap_error"][1:]).all()


def test_hidden_ties_leave_no_trace(network):
    hidden = hide_ties(network, 0.25, np.random.default_rng(0))
    for ties, mask, whole in zip(hidden.ties, hidden.unobserved, network.ties, strict=True):
        np.testing.assert_array_equal(ties.toarray(), whole.toarray() * ~mask.toarray())
    assert np.mean([mask.nnz / (50 * 49) for mask in hidden.unobserved]) == pytest.approx(
        0.25, abs=0.03
    )


def test_fits_of_other_data_or_conventions_are_not_compared(network):
    plain = hc.CLSNA().fit(network, **QUICK)
    with pytest.raises(hc.HemicycleError, match="different data"):
        hc.compare(plain, hc.CLSNA().fit(network.between("1", "5"), **QUICK))
    with pytest.raises(hc.HemicycleError, match="twice"):
        hc.compare(plain, hc.CLSNA(as_published=True).fit(network, **QUICK))
    with pytest.raises(hc.HemicycleError, match="two or more"):
        hc.compare(plain)


def test_robustness_has_a_verdict_for_each_threshold():
    settings = {"family": "poisson", "parameters": {"alpha": 2.5, "delta": 0.2}}
    counts = hc.simulate_clsna(nodes=40, periods=6, seed=1, **settings).network
    table = hc.robustness(hc.CLSNA(), counts, ["mean", 0], **SHORT)
    alone = hc.CLSNA().fit(counts.threshold(0), **SHORT).contrasts()
    assert list(table["threshold"].unique()) == ["mean", "0"]
    np.testing.assert_array_equal(table.query("threshold == '0'")["mean"], alone["mean"])
    signs = (table["lower"] > 0) * 1 - (table["upper"] < 0)
    assert list(table["verdict"]) == list(signs.map({1: "holds", 0: "open", -1: "reversed"}))
    assert {"holds", "open"} <= set(table["verdict"])
    with pytest.raises(hc.HemicycleError, match="already binary"):
        hc.robustness(hc.CLSNA(), counts.threshold(0))


def test_the_scan_tries_every_choice_and_finds_a_large_change():
    network = hc.simulate_clsna(nodes=30, periods=6, seed=1, changes={4: {"delta": -1.0}}).network
    table = hc.scan_breaks(hc.CLSNA(), network, **SHORT)
    assert table["breaks"].value_counts().to_dict() == {0: 1, 1: 3, 2: 3}
    assert table["dic"].is_monotonic_increasing
    # With chains this short, DIC's Monte Carlo error is as large as its gaps. WAIC's is not.
    assert table.query("breaks < 2").set_index("breaks_at")["waic"].idxmin() == "4"
    assert (table["dic_error"] > 0).all()


def test_a_study_reports_bias_coverage_and_power():
    design = partial(hc.simulate_clsna, nodes=30, periods=5, parameters={"gamma_within[B]": 0.0})
    rows = hc.recovery_study(design, hc.CLSNA(), 4, **SHORT)
    summary = hc.recovery_summary(rows).set_index("parameter")
    assert rows["seed"].nunique() == 4
    assert summary["bias"]["delta"] == pytest.approx(
        rows.query("parameter == 'delta'")["mean"].mean() - 3
    )
    assert summary["power"]["delta"] == 1
    assert summary["power"][["sigma", "gamma_within[B]"]].isna().all()
    assert summary["coverage"].mean() > 0.75
