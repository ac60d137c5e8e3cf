from io import StringIO

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hemicycle import read_edges, read_events
from hemicycle.errors import InputError
from hemicycle.io.export import export_network
from hemicycle.io.graphs import from_networkx, to_networkx


def table(text):
    return pd.read_csv(StringIO(text.replace(" ", "\n")), dtype=str, keep_default_na=False)


EDGES = table("time,source,target 2010,a,b 2010,b,a 2010,a,a 2011,a,b 2013,b,c")
NODES = table(
    "node,group,start,end,age,phone a,D,,2011-02-01,30,1 a,R,2011-02-02,2011-12-31,31,1 "
    "b,R,,,,2 c,,2013-01-01,,50,3 loner,D,,,60,4"
)


def test_edges_with_a_dated_nodes_table():
    network = read_edges(EDGES, nodes=NODES, covariates=["age"])
    assert [layer.nnz // 2 for layer in network.ties] == [1, 1, 0, 1]
    assert network.present.sum(axis=0).tolist() == [2, 4, 1, 4]
    assert network.membership[:2, 0].tolist() == [0, 1]
    assert list(network.node_covariates) == ["age"]
    np.testing.assert_equal(network.node_covariates["age"][3], [np.nan, np.nan, 50, 60])
    for words in ("1 self-tie", "Merged 1 row", "1 empty period", "group of 1 node is unknown"):
        assert words in repr(network)


@pytest.mark.parametrize(
    ("edges", "options", "message"),
    [
        ("time,source,target 2010,a,B", {}, r"row 1.*'B' \(did you mean 'b'"),
        ("time,source,target 2010,a,b 2010,b,c", {}, "row 2.*'c' is absent in 2010"),
        ("wave,source,target 2010,a,b", {}, "--columns time="),
        ("time,source,target 2010,a,b", {"columns": {"weight": "n"}}, "applies to no table"),
        ("time,source,target 2010,a,b", {"where": {"x": 1}}, "no table here has"),
        ("time,source,target 2010,a,b", {"merge_groups": {"I": "D"}}, "names no group"),
    ],
)
def test_mismatches_are_errors(edges, options, message):
    with pytest.raises(InputError, match=message):
        read_edges(table(edges), nodes=NODES, **options)


def test_aliases_join_ids_and_add_their_weights():
    edges = table("source,target,weight old,b,2 new,b,3 old,new,1")
    nodes, aliases = table("node,group old,R new,D b,R"), table("kind,from,to node,old,new")
    network = read_edges(edges, nodes=nodes, aliases=aliases)
    assert network.edge_table().to_numpy().tolist() == [["all", "b", "new", 5]]
    assert network.node_table()["group"].tolist() == ["R", "D"]


def test_where_on_the_nodes_table_drops_their_records():
    nodes = table("node,chamber a,S b,S c,H")
    assert "--where chamber=H" in repr(read_edges(EDGES, nodes=nodes))
    assert read_edges(EDGES, nodes=nodes, where={"chamber": "S"}).nodes == ("a", "b")


def test_an_edge_covariate_is_missing_where_there_is_no_row():
    edges = table("source,target,weight,km a,b,1,5 b,a,0,7 b,c,1,0")
    km = read_edges(edges, directed=True, covariates=["km"]).dyad_covariates["km"][0]
    np.testing.assert_equal(km.toarray(), [[0, 5, np.nan], [7, 0, 0], [np.nan, np.nan, 0]])


def test_item_numbers_of_two_chambers_never_collide():
    events = table("time,node,item,chamber 1,a,7,H 1,b,7,S")
    with pytest.raises(InputError, match=r"item=chamber\+item"):
        read_events(events)
    assert read_events(events, columns={"item": "chamber+item"}).nodes == ("a", "b", "H+7", "S+7")


PAIRS = st.tuples(st.integers(1, 4), *[st.sampled_from(["007", "7", "=x", "NA", "n10"])] * 2)


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.dictionaries(PAIRS, st.sampled_from([1, -2.5, 0, np.nan]), min_size=1), st.booleans())
def test_row_order_export_and_networkx_change_nothing(tmp_path_factory, weights, directed):
    rows = [(*key, weight) for key, weight in weights.items()]
    edges = pd.DataFrame(rows, columns=["time", "source", "target", "weight"])
    network = read_edges(edges, directed=directed, repeats="sum")
    files = export_network(network, tmp_path_factory.mktemp("out") / "edges.csv")
    for again in (
        read_edges(edges[::-1], directed=directed, repeats="sum"),
        read_edges(files[0], nodes=files[1], directed=directed),
        from_networkx(to_networkx(network)),
    ):
        assert again.fingerprint() == network.fingerprint()


def test_a_bipartite_network_survives_export(tmp_path):
    network = read_events(table("time,node,item,group 1,a,x,D 2,b,x,R"))
    edges, nodes = export_network(network, tmp_path / "x.csv")
    assert read_edges(edges, nodes=nodes).fingerprint() == network.fingerprint()


@pytest.mark.parametrize(
    ("name", "read"), [("x.graphml", nx.read_graphml), ("x.gexf", nx.read_gexf)]
)
def test_graph_files_keep_isolates_and_periods(tmp_path, name, read):
    export_network(read_edges(EDGES, nodes=NODES), tmp_path / name)
    graph = read(tmp_path / name)
    assert graph.nodes["loner"]["group"] == "D"
    assert sorted(time for *_, time in graph.edges(data="time")) == ["2010", "2011", "2013"]


def test_senate108(real_data):
    columns = {"node": "bioguide", "item": "bill", "time": "introduced", "label": "senator"}
    path = real_data / "senate108" / "cosponsorships.csv.gz"
    network = read_events(path, columns=columns, period="quarter")
    assert (network.is_actor.sum(), len(network.periods), network.groups) == (100, 8, tuple("DIR"))
    assert sum(layer.nnz for layer in network.ties) == 2 * 19_060
