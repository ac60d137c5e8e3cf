from dataclasses import replace
from datetime import date
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import given, settings
from hypothesis import strategies as st

from hemicycle import Network, read_events, read_memberships, storage
from hemicycle.data.periods import Period
from hemicycle.errors import InputError

TIES = np.array([[0, 4, 1, 0], [4, 0, 0, 0], [1, 0, 0, 0], [0, 0, 0, 0]])
HIDDEN = np.array([[0, 0, 0, 0], [0, 0, 1, 0], [0, 1, 0, 0], [0, 0, 0, 0]], bool)


@pytest.fixture
def small():
    return Network(
        nodes=tuple("abcd"),
        periods=(Period("2010"), Period("2013")),
        ties=(TIES, TIES),
        unobserved=(HIDDEN, HIDDEN & False),
        present=np.array([[1, 1, 1, 0], [1, 1, 1, 1]]),
        groups=("D", "R"),
        membership=np.array([0, 0, 1, -2]),
    )


def test_density_counts_only_present_observed_pairs(small):
    table = small.density().set_index(["time", "pair"])[["ties", "dyads"]]
    assert table.loc["2010"].to_numpy().tolist() == [[2, 2], [1, 1], [0, 0], [1, 1]]
    assert table.loc["2013"].to_numpy().tolist() == [[2, 6], [1, 1], [0, 0], [1, 2]]


def test_thresholds_are_strict_and_the_mean_includes_zeros(small):
    cut = small.threshold("mean")
    assert cut.provenance["steps"][-1]["thresholds"] == [5 / 2, 5 / 6]
    for network, counts in (
        (cut, [1, 2]),
        (small.threshold(1), [1, 1]),
        (small.threshold(-1), [2, 6]),
    ):
        assert [layer.nnz // 2 for layer in network.ties] == counts


def test_selection(small):
    assert small.keep_nodes(min_periods="all").nodes == tuple("abc")
    assert small.between(None, 2011).nodes == tuple("abc")
    assert small.with_presence("active").nodes == tuple("abc")
    assert small.merge_groups({"R": "D"}).membership[1].tolist() == [0, 0, 0, -2]
    assert small.with_period_labels("2013,2010").present[0].all()


def test_times_are_real_and_arrays_are_read_only(small):
    assert small.times.tolist() == [2010, 2013]
    years = tuple(Period(str(y), date(y, 1, 1), date(y, 12, 31)) for y in (2010, 2012))
    assert replace(small, periods=years).times.tolist() == [2010.5, 2012.5]
    with pytest.raises(ValueError, match="read-only"):
        small.ties[0].data[0] = 9


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"ties": (np.triu(TIES), TIES)}, "differs by direction"),
        ({"ties": (TIES, TIES + np.eye(4))}, "itself"),
        ({"ties": (TIES + HIDDEN, TIES)}, "both tied and unobserved"),
        ({"present": np.array([0, 1, 1, 1])}, "absent"),
        ({"nodes": tuple("aabc")}, "Repeated: 'a'"),
        ({"is_item": np.array([0, 0, 1, 1])}, "one mode"),
    ],
)
def test_contradictions_are_refused(small, change, message):
    with pytest.raises(InputError, match=message):
        replace(small, **change)


def test_a_covariate_keeps_its_direction_and_its_gaps(small):
    other = Network(nodes=("b", "a"), periods=("x",), ties=([[0, 7], [2, 0]],), directed=True)
    network = replace(small, directed=True).with_covariate("aid", other)
    aid = network.dyad_covariates["aid"][1]
    assert (aid[0, 1], aid[1, 0]) == (2, 7)
    assert np.isnan(aid[0, 2])
    merged = network.symmetrize("sum")
    assert (merged.ties[0][0, 1], merged.dyad_covariates["aid"][0][0, 1]) == (8, 9)


@settings(derandomize=True, deadline=None, max_examples=20)
@given(st.lists(st.tuples(st.sampled_from("abcd"), st.sampled_from("abxy")), min_size=1))
def test_projection_counts_shared_distinct_items(events):
    network = read_events(pd.DataFrame(events, columns=["node", "item"])).project()
    used = [{item for node, item in events if node == name} for name in network.nodes]
    assert network.nodes == tuple(sorted({node for node, _ in events}))
    for i, j in combinations(range(len(used)), 2):
        assert network.ties[0][i, j] == len(used[i] & used[j])


def rich_network():
    spells = pd.DataFrame(
        {"node": ["김", "007"], "group": ["A", "B"], "start": "2010-05-01", "end": "2011-02-01"}
    )
    nodes = pd.DataFrame({"node": ["김", "007"], "age": [np.nan, 40], "home/town": ["Łódź", ""]})
    network = read_memberships(spells, nodes=nodes, covariates=["age", "home/town"])
    return network.with_covariate("self", network)


def test_a_network_survives_as_a_child_of_another_tree(small, tmp_path):
    for network in (small, replace(small, directed=True), rich_network()):
        parent = xr.Dataset(coords={"node": [1], "time": [2]}, attrs={"kind": "test"})
        tree = xr.DataTree.from_dict({"/": parent, "network": network.to_datatree()})
        storage.write(tree, tmp_path / "x.nc", overwrite=True)
        loaded = Network.from_datatree(storage.read(tmp_path / "x.nc")["network"])
        assert loaded.fingerprint() == network.fingerprint()
        assert loaded.provenance == network.provenance


def test_format_1_still_opens():
    loaded = Network.from_datatree(
        storage.read(Path(__file__).parents[1] / "stored" / "network_format_1.nc")
    )
    assert loaded.fingerprint() == rich_network().fingerprint()
    pd.testing.assert_frame_equal(loaded.spells, rich_network().spells)
