"""What a fit says, and the contract that every result keeps."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import hemicycle as hc
from hemicycle import HMTM, simulate_regimes
from hemicycle.errors import ModelError

SHORT = {"seed": 1, "chains": 2, "warmup": 20, "draws": 20}


@pytest.fixture(scope="module")
def truth():
    return simulate_regimes("split", periods=14, breaks_at=[6], within=0.8, seed=4)


@pytest.fixture(scope="module")
def fit(truth):
    return HMTM().fit(truth.network, seed=1)


@pytest.fixture(scope="module")
def short(truth):
    return HMTM().fit(truth.network, **SHORT)


def assert_same_tables(first, second):
    for name, table in first.tables().items():
        pd.testing.assert_frame_equal(table, second.tables()[name], check_exact=True)


def test_the_finding_and_the_regimes_state_the_truth(fit):
    assert fit.converged
    assert fit.finding()[0].startswith("The structure broke once (probability above 0.99)")
    assert fit.regimes()[["first", "last", "blocks"]].to_numpy().tolist() == [
        ["1", "5", 2],
        ["6", "14", 3],
    ]
    assert fit.underfitted() == []


def test_probabilities_add_up(fit):
    counts = fit.break_counts()
    assert counts["breaks"].tolist() == list(range(11))
    assert counts["probability"].sum() == pytest.approx(1)
    assert fit.breaks()["probability"].sum() == pytest.approx(
        counts["breaks"] @ counts["probability"]
    )
    assert fit.regime_probabilities().groupby("time")[
        "probability"
    ].sum().tolist() == pytest.approx([1] * 14)
    assert counts["waic"][1] < counts["waic"][0]


def test_blocks_and_those_who_moved_are_recovered(fit, truth):
    for regime, true in (1, truth.blocks[0]), (2, truth.blocks[-1]):
        found = fit.blocks().query(f"regime == {regime}")["block"].to_numpy()
        assert np.array_equal(found[:, None] == found, true[:, None] == true)
    moved = truth.blocks[-1][pd.Index(truth.network.nodes).get_indexer(fit.block_changes()["node"])]
    assert moved.tolist() in ([1] * 10, [2] * 10)


def test_the_second_dimension_gains_weight_at_the_split(fit):
    second = fit.weights().query("dimension == 2")
    assert (second.query("regime == 2")["lower"] > 0).all()
    assert (
        second.query("regime == 1")["mean"].abs().max() < second.query("regime == 2")["mean"].min()
    )


def test_the_ties_that_set_the_first_regime_apart_are_those_that_the_split_cut(fit, truth):
    ties, index = fit.distinctive_ties().query("regime == 1"), pd.Index(truth.network.nodes)
    source, target = (index.get_indexer(ties[end]) for end in ("source", "target"))
    assert np.mean(truth.blocks[-1][source] + truth.blocks[-1][target] == 3) >= 0.7
    assert ties["mean_tie"].tolist() == pytest.approx(fit.mean_ties(1)[source, target])


def test_too_low_a_rank_is_noticed(truth):
    assert HMTM(rank=1, breaks_at=[6]).fit(truth.network, **SHORT).underfitted() == [2]


def test_given_breaks_are_kept_and_judged(truth):
    given = HMTM(breaks_at=[10]).fit(truth.network, **SHORT)
    assert given.regimes()["first"].tolist() == ["1", "10"]
    assert "10 (probability below 0.01). Left free, it favours 1 break" in given.finding()[0]
    for count in 0, 3:
        breaks = HMTM(breaks=count).fit(truth.network, **SHORT).breaks()
        assert breaks["selected"].sum() == count
        assert breaks["probability"].sum() == pytest.approx(count)


def test_an_unconverged_fit_says_nothing_of_blocks(short):
    assert not short.converged
    assert len(short.finding()) == 2
    assert "have not converged" in short.finding()[1]


def test_saving_loses_nothing(short, tmp_path):
    short.save(tmp_path / "result.nc")
    loaded = hc.load(tmp_path / "result.nc")
    assert_same_tables(short, loaded)
    assert (loaded.model, loaded.finding()) == (HMTM(), short.finding())
    assert loaded.run["sampling_cpu_seconds"] > 0


def test_workers_change_nothing_and_a_seed_changes_no_break(short, truth):
    with ThreadPoolExecutor(3) as pool:
        assert_same_tables(short, HMTM().fit(truth.network, executor=pool, **SHORT))
    other = HMTM().fit(truth.network, **SHORT | {"seed": 2})
    assert other.breaks().equals(short.breaks())
    assert not other.summary().equals(short.summary())


def test_names_order_and_units_change_nothing(short, truth):
    order = np.random.default_rng(0).permutation(30)
    ties = tuple(layer[order][:, order] * 100 for layer in truth.network.ties)
    nodes = tuple(f"<{node}>" for node in order)
    other = HMTM().fit(replace(truth.network, nodes=nodes, labels=(), ties=ties), **SHORT)
    pd.testing.assert_frame_equal(other.break_counts(), short.break_counts())
    pd.testing.assert_frame_equal(other.summary(), short.summary())
    assert other.blocks()["x1"][:30].tolist() == pytest.approx(short.blocks()["x1"][order].tolist())


def test_isolates_turnover_and_an_empty_period_are_kept_and_reported():
    network = simulate_regimes("merge", periods=12, within=0.8, turnover=0.3, seed=1).network
    keep = sparse.diags_array((np.arange(30) > 0).astype(float))
    ties = tuple(keep @ layer @ keep * (t != 2) for t, layer in enumerate(network.ties))
    fit = HMTM().fit(replace(network, ties=ties), **SHORT)
    assert len(fit.positions()) == network.present.sum()
    assert np.isfinite(fit.positions()[["x1", "x2", "x1_sd"]]).all(axis=None)
    assert fit.regimes()["first"].tolist() == ["1", "7"]
    assert fit.notes()[0].startswith("1 period had no ties")


@pytest.mark.parametrize("nodes", [4, 30])
def test_no_structure_is_said_plainly(nodes):
    network = simulate_regimes("constant", nodes=nodes, periods=6, within=0.4, between=0.4, seed=1)
    finding = HMTM().fit(network.network, **SHORT).finding()
    assert finding[0].startswith("No break was found")
    assert finding[1].startswith("No block structure was found")


def test_a_network_that_never_changes_is_one_regime(truth):
    fit = HMTM().fit(replace(truth.network, ties=truth.network.ties[:1] * 14), **SHORT)
    assert len(fit.regimes()) == 1
    assert fit.notes()[0].startswith("13 periods had the same ties as the period before")


@pytest.mark.parametrize(
    ("settings", "change", "message"),
    [
        ({}, lambda n: n.between("1", "1"), "at least two periods"),
        ({}, lambda n: n.threshold(5), "the network has 0"),
        ({}, lambda n: replace(n, directed=True), "--symmetrize"),
        ({}, lambda n: n.keep_nodes(n.nodes[:3]), "at least 4 nodes"),
        ({}, lambda n: n.edge_table(), "needs a Network"),
        ({"breaks": 14}, None, "at most 13 breaks"),
        ({"breaks_at": ["1"]}, None, "first period"),
        ({"breaks_at": ["99"]}, None, "no period '99'"),
        ({"breaks": 2, "breaks_at": [3]}, None, "not both"),
        ({"breaks": -1}, None, "whole number"),
        ({"rank": 0}, None, "whole number"),
        ({"correction": "degree"}, None, "must be one of"),
        ({"dispersion": 0}, None, "above zero"),
    ],
)
def test_what_cannot_be_fitted_is_refused_with_the_reason(truth, settings, change, message):
    with pytest.raises(ModelError, match=message):
        HMTM(**settings).fit(change(truth.network) if change else truth.network, **SHORT)
