"""What every model promises. A new model joins by adding a line to `SUBJECTS`."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import FrozenInstanceError, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import hemicycle as hc
from hemicycle.errors import LimitError

SHORT = {"chains": 2, "warmup": 40, "draws": 20}
STORED = Path(__file__).parent / "stored"


class Subject(NamedTuple):
    model: object
    network: Callable
    options: dict
    read: Callable  # from a table of edges and a table of nodes


def read_ties(edges, nodes):
    return hc.read_edges(edges, nodes=nodes)


def read_follows(edges, nodes):
    accounts = nodes.loc[~nodes["is_item"], ["node", "group"]]
    return hc.read_follows(
        edges.rename(columns={"source": "node", "target": "follower"})[["follower", "node"]],
        nodes=accounts,
    )


SUBJECTS = {
    "clsna": Subject(
        hc.CLSNA(), lambda: hc.simulate_clsna(nodes=24, periods=5, seed=1).network, SHORT, read_ties
    ),
    "latent_path": Subject(
        hc.LatentPath(),
        lambda: hc.simulate_paths(nodes=24, periods=5, seed=1).network,
        SHORT,
        read_ties,
    ),
    "hmtm": Subject(
        hc.HMTM(),
        lambda: hc.simulate_regimes(nodes=24, periods=8, seed=1).network,
        SHORT,
        read_ties,
    ),
    "spectrum": Subject(
        hc.Spectrum(draws=50),
        lambda: hc.simulate_spectrum(12, followers=200, seed=1).follows,
        {},
        read_follows,
    ),
}
OVER_TIME = [kind for kind in SUBJECTS if kind != "spectrum"]


def fitted(kind, network, **options):
    subject = SUBJECTS[kind]
    return subject.model.fit(network, **{"seed": 5, **subject.options, **options})


@pytest.fixture(scope="module", params=SUBJECTS)
def case(request):
    network = SUBJECTS[request.param].network()
    return request.param, network, fitted(request.param, network)


def assert_same_tables(one, other):
    first, second = one.tables(), other.tables()
    assert list(first) == list(second)
    for name in first:
        pd.testing.assert_frame_equal(first[name], second[name], check_exact=True, obj=name)


def assert_whole(result, tmp_path):
    """It speaks, has finite estimates, and comes back from a file."""
    assert result.finding()
    estimates = result.summary().filter(["mean", "position"])
    assert np.isfinite(estimates.to_numpy(float)).all()
    result.save(tmp_path / "whole.nc")
    assert_same_tables(result, hc.load(tmp_path / "whole.nc"))


def with_ties(network, change, **fields):
    ties = [sparse.csr_array(change(t, layer.toarray())) for t, layer in enumerate(network.ties)]
    return replace(network, ties=tuple(ties), **fields)


def test_saving_loses_nothing(case, tmp_path):
    kind, _, result = case
    assert_whole(result, tmp_path)
    loaded = hc.load(tmp_path / "whole.nc")
    assert (loaded.kind, str(loaded), loaded.run) == (kind, str(result), result.run)
    assert {"version", "settings", "seed", "inputs"} <= set(loaded.run)


def test_a_refit_is_identical_on_any_number_of_workers(case):
    kind, network, result = case
    for workers in (1, 3):
        with ThreadPoolExecutor(workers) as executor:
            assert_same_tables(result, fitted(kind, network, executor=executor))


def test_a_seed_is_drawn_and_recorded_and_progress_is_counted(case):
    kind, network, result = case
    steps = []
    unseeded = fitted(kind, network, seed=None, progress=steps.append)
    # The time remaining is worked out from such counts.
    assert any(0 < step.done <= step.total for step in steps if step.total)
    assert_same_tables(unseeded, fitted(kind, network, seed=unseeded.run["seed"]))
    assert not unseeded.positions().equals(result.positions())


def test_row_order_changes_nothing(case):
    kind, network, _ = case
    tables, read = (network.edge_table(), network.node_table()), SUBJECTS[kind].read
    shuffled = [table.sample(frac=1, random_state=0) for table in tables]
    assert_same_tables(fitted(kind, read(*tables)), fitted(kind, read(*shuffled)))


def test_names_change_nothing(case):
    kind, network, result = case
    names = tuple(f"=ż{index:04}" for index in range(len(network.nodes)))
    renamed = fitted(kind, replace(network, nodes=names, labels=names))
    pd.testing.assert_frame_equal(*(r.summary().select_dtypes("number") for r in (result, renamed)))


def test_models_and_results_do_not_change(case):
    kind, _, result = case
    with pytest.raises(FrozenInstanceError):
        SUBJECTS[kind].model.anything = 1
    before = result.summary().copy()
    table = result.summary()
    table.iloc[0, -1] = 99.0
    pd.testing.assert_frame_equal(result.summary(), before)


def test_other_things_than_data_are_refused(case):
    with pytest.raises(hc.HemicycleError):
        fitted(case[0], pd.DataFrame({"source": ["a"], "target": ["b"]}))


@pytest.mark.parametrize("kind", OVER_TIME)
def test_isolates_components_an_empty_period_and_turnover_keep_their_places(kind, tmp_path):
    network = SUBJECTS[kind].network()
    present = network.present.copy()
    present[:2, 3] = present[2, 4] = present[3:, 5] = False
    present[4, network.membership[4] == 0] = False  # a whole group, where there are any
    side = np.arange(len(network.nodes)) % 3 == 1

    def thinned(period, ties):
        ties[0] = ties[:, 0] = 0
        ties *= side[:, None] == side
        return ties * np.outer(present[period], present[period]) * (period != 1)

    membership = np.where(present, network.membership, -1)
    result = fitted(kind, with_ties(network, thinned, present=present, membership=membership))
    assert_whole(result, tmp_path)
    assert result.network.periods == network.periods
    assert set(result.positions()["node"]) == set(network.nodes)
    hc.report(result, tmp_path / "report.html")


@pytest.mark.parametrize("kind", OVER_TIME)
def test_a_network_too_large_is_refused_with_the_estimate(kind):
    network, size = SUBJECTS[kind].network(), 20_000
    tie = sparse.csr_array(([1.0, 1.0], ([0, 1], [1, 0])), shape=(size, size))
    huge = hc.Network(
        nodes=tuple(map(str, range(size))),
        periods=network.periods,
        ties=(tie,) * len(network.periods),
        groups=("A", "B"),
        membership=np.arange(size) % 2,
    )
    with pytest.raises(LimitError, match=r"about [\d.]+ GB"):
        fitted(kind, huge)


@pytest.mark.parametrize("kind", OVER_TIME)
@pytest.mark.parametrize("density", [0.02, 0.3, 0.98])
def test_structureless_networks_finish(kind, density, tmp_path):
    def noise(period, ties):
        upper = np.triu(np.random.default_rng(period).random(ties.shape) < density, 1)
        return (upper | upper.T) * 1.0

    assert_whole(fitted(kind, with_ties(SUBJECTS[kind].network(), noise)), tmp_path)


@pytest.mark.parametrize("kind", SUBJECTS)
@pytest.mark.parametrize("size", [2, 3, 5])
def test_tiny_networks_finish_or_are_refused_in_words(kind, size, tmp_path):
    network = SUBJECTS[kind].network()
    busiest = np.argsort(-sum(network.ties).sum(axis=1) * network.is_actor)[:size]
    try:
        result, message = fitted(kind, network.keep_nodes([network.nodes[i] for i in busiest])), ""
    except hc.HemicycleError as error:
        result, message = None, str(error)
    if result is None:
        assert "least" in message or "no ties" in message
    else:
        assert_whole(result, tmp_path)


@pytest.mark.parametrize("kind", [*SUBJECTS, "key_figures"])
def test_files_of_the_first_format_still_open_whole(kind, tmp_path):
    result = hc.load(STORED / f"{kind}_format_1.nc")
    assert result.kind == kind
    assert all(isinstance(table, pd.DataFrame) for table in result.tables().values())
    expected = pd.read_json(STORED / f"{kind}_format_1.json", orient="split", dtype=False)
    numbers = result.summary().select_dtypes("number")
    np.testing.assert_allclose(
        numbers, expected[numbers.columns].astype(float), rtol=1e-6, atol=1e-8
    )
    hc.report(result, tmp_path / "report.html")


def test_records_of_the_first_format_still_open_whole():
    votes, articles = (hc.load(STORED / f"{kind}_format_1.nc") for kind in ("votes", "articles"))
    assert votes.choices.shape == (12, 40)
    assert len(list(articles.texts())) == len(articles) > 50
    assert "Amberwick" in " ".join(articles.texts())
