from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rdata
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from hemicycle import read_edges, read_events, read_matrices
from hemicycle.errors import InputError

FROM_R = Path(__file__).parent / "from_r"


def rows(network):
    return network.edge_table().fillna(-1).to_numpy().tolist()


@pytest.fixture
def read(tmp_path):
    def read(*texts, **options):
        for number, text in enumerate(texts, 1):
            (tmp_path / f"{number}.csv").write_text(text.replace("|", "\n"), "utf-8")
        return read_matrices(tmp_path, **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        ",007,Ann Lee|007,0,2|Ann Lee,2,0",
        ",X007,Ann.Lee|007,0,2|Ann Lee,2,0",
        "ID,007,ANN LEE|007,0,2|Ann Lee,2,0",
        ",007,Ann Lee,Total|007,0,2,2|Ann Lee,2,0,2|Total,2,2,4",
        ",007,Ann Lee,Sum|007,,2,2|Ann Lee,2,,2|Sum,2,2,",
    ],
)
def test_headers_and_totals_as_programs_write_them(read, text):
    network = read(text)
    assert (network.nodes, rows(network)) == (("007", "Ann Lee"), [["1", "007", "Ann Lee", 2]])


def test_a_column_of_attributes_is_set_aside(read):
    network = read("party,id,a,b,c,d|D,a,0,2,0,0|R,b,2,0,0,0|R,c,0,0,0,0|,d,0,0,0,0")
    assert (network.nodes, rows(network)) == (tuple("abcd"), [["1", "a", "b", 2]])
    assert "not read: 'party'" in network.notes[0]


def test_row_numbers_beside_the_ids_are_set_aside(read):
    assert rows(read('"",id,a,b|1,a,0,2|2,b,2,0')) == [["1", "a", "b", 2]]


def test_an_edge_list_is_not_taken_for_a_rectangle(read):
    with pytest.raises(InputError, match="no column for '1'"):
        read("source,target,weight|1,2,3|2,3,4|3,4,5")


def test_a_node_called_total_stays_if_it_is_no_sum(read):
    assert read(",a,b,Total|a,0,2,1|b,2,0,0|Total,1,0,0").nodes == ("a", "b", "Total")


def test_a_rectangle_ties_actors_to_items(read):
    nodes = pd.DataFrame({"node": list("abc"), "group": list("DRR")})
    network = read(",x,y,z|b,1,,0|a,2,1,0", ",w,x|a,0,1|c,0,1", nodes=nodes)
    assert (network.nodes, network.is_item.sum()) == (tuple("abcwxyz"), 4)
    assert network.present.astype(int).tolist() == [[1, 1, 0, 0, 1, 1, 1], [1, 0, 1, 1, 1, 0, 0]]
    assert [row[1:] for row in rows(network)] == [
        *(["a", "x", 2], ["a", "y", 1], ["b", "x", 1], ["b", "y", -1]),
        *(["a", "x", 1], ["c", "x", 1]),
    ]
    assert rows(network.project()) == [["1", "a", "b", -1], ["2", "a", "c", 1]]


def test_a_crosstab_with_its_margins_is_the_events():
    events = pd.DataFrame({"time": 1, "node": list("aabb"), "item": list("xyyz")})
    counts = pd.crosstab(events["node"], events["item"], margins=True)
    assert read_matrices(counts).fingerprint() == read_events(events).fingerprint()


@pytest.mark.parametrize(
    ("text", "items"),
    [
        (",V1,V2|1,0,1|2,1,0", ("V1", "V2")),
        (",1,2,3|1,0,1,1|2,1,0,0", ("item:1", "item:2", "item:3")),
    ],
)
def test_what_may_be_a_damaged_square_needs_the_option(read, text, items):
    with pytest.raises(InputError, match="--bipartite"):
        read(text)
    assert read(text, bipartite=True).nodes == ("1", "2", *items)
    with pytest.raises(InputError, match="no direction"):
        read(text, bipartite=True, directed=True)


def test_matrix_files_sort_naturally_and_a_row_is_presence(tmp_path):
    (tmp_path / "year_10.csv").write_text(",c,a,b\na,,0,2\nb,1,2,0\nc,0,,1\n")
    (tmp_path / "year_2.csv").write_text("a\tb\na\t0\t\nb\t3\t0\n")
    network = read_matrices(tmp_path)
    assert network.present.tolist() == [[True, True, False], [True, True, True]]
    assert rows(network) == [
        ["2", "a", "b", 3],
        ["10", "a", "b", 2],
        ["10", "a", "c", -1],
        ["10", "b", "c", 1],
    ]


CELLS = np.array([[0, 1, 0], [2, 0, 0], [0, 3, 0.0]])


@pytest.mark.parametrize(
    "source",
    [
        [CELLS, CELLS],
        np.stack([CELLS, CELLS]),
        np.dstack([CELLS, CELLS]),
        {1: sparse.csr_matrix(CELLS), 2: pd.DataFrame(CELLS, list("cba"), list("cba"))},
    ],
)
def test_arrays_keep_their_direction(source):
    network = read_matrices(source, ids=list("cba"), directed=True)
    assert [layer.toarray().tolist() for layer in network.ties] == [CELLS[::-1, ::-1].tolist()] * 2
    with pytest.raises(InputError, match=r"not symmetric.*--directed"):
        read_matrices(source, ids=list("cba"))


def test_an_r_list_holds_a_matrix_a_period(tmp_path):
    cells = pd.DataFrame([[0.0, 1], [1, 0]], pd.Index(["a", "b"], object), ["a", "b"])
    rdata.write_rds(tmp_path / "x.rds", {"2010": cells, "2011": 2 * cells})
    assert rows(read_matrices(tmp_path / "x.rds")) == [["2010", "a", "b", 1], ["2011", "a", "b", 2]]


def test_r_arrays_have_time_last():
    cube = read_matrices(f"{FROM_R}/arrays.rda::cube", directed=True)
    assert [row[::3] for row in rows(cube)] == [["2010", 1], ["2010", 2], ["2011", 3], ["2011", -1]]
    bills = read_matrices(f"{FROM_R}/arrays.rda::bills")
    assert [row[3] for row in rows(bills)] == [2, 4, -1, 1, 3, 5, 8, 10, 12, 7, 9, 11]
    frame = read_matrices(f"{FROM_R}/arrays.rda::frame", periods=["2010"])
    assert rows(frame) == rows(bills)[:6]


@pytest.mark.parametrize("time", ["time", "sent"])
def test_r_dates_times_and_long_integers(time):
    assert rows(read_events(FROM_R / "events.rds", columns={"time": time})) == [
        ["2009-03-31", "007", str(2**60 + 1), 1],
        ["2017-02-07", "Núñez", str(2**60 + 2), 1],
    ]


@settings(derandomize=True, deadline=None, max_examples=15)
@given(
    st.lists(st.sampled_from([0, 0, 1, -2.5, np.nan]), min_size=9, max_size=9),
    st.permutations("abc"),
    st.permutations("abc"),
)
def test_a_matrix_in_any_order_is_its_edge_list(cells, down, across):
    frame = pd.DataFrame(np.reshape(cells, (3, 3)), list("abc"), list("abc"))
    edges = frame.rename_axis("source").melt(None, None, "target", "weight", ignore_index=False)
    expected = read_edges(edges.assign(time=1), directed=True).fingerprint()
    assert read_matrices(frame.loc[down, across], directed=True).fingerprint() == expected
    matrix = sparse.coo_array(frame.loc[down, down].to_numpy(float))
    assert read_matrices(matrix, ids=down, directed=True).fingerprint() == expected
