"""What spreadsheets and web pages add to a table is not taken for data."""

from io import StringIO

import pandas as pd
import pytest

import hemicycle as hc
from hemicycle.errors import InputError


def table(text):
    return pd.read_csv(StringIO(text.replace(" ", "\n")), dtype=str, keep_default_na=False)


EDGES = table("time,source,target 2010,a,b 2011,a,b")


@pytest.mark.parametrize(
    "nodes",
    [
        "node,seats a,1.5 b,2 Total,3.5",
        "node,group a,D b,R TOTAL:,2",
        "node,group a,D b,R , Razem,",
        'group,node,seats D,a,"1,5" R,b,2 ,Sum,"3,5"',
    ],
)
def test_a_row_of_totals_is_no_node(nodes):
    network = hc.read_edges(EDGES, nodes=table(nodes))
    assert network.nodes == ("a", "b")
    assert "is not a record" in network.notes[0]


@pytest.mark.parametrize(
    "nodes", ["node,group a,D b,R Total,R", "node,staff a,1 b,2 Total,90", "node a b Total"]
)
def test_a_company_called_total_is_a_node(nodes):
    assert hc.read_edges(EDGES, nodes=table(nodes)).nodes == ("a", "b", "Total")


@pytest.mark.parametrize(
    "edges",
    ["time,source,target all,1,2 all,1,3 all,2,3", "source,target a,1 Total,2 Total,3"],
)
def test_a_record_that_adds_up_by_chance_stays(edges):
    assert len(hc.read_edges(table(edges)).edge_table()) == 3


def test_totals_of_edges_and_of_wide_votes():
    edges = hc.read_edges(table("time,source,target,weight 1,a,b,2 1,b,c,3 Total,,,5"))
    assert edges.edge_table()["weight"].tolist() == [2, 3]
    votes = hc.read_votes(table("node,v1,v2,Total a,1,0,1 b,0,1,1 Total,1,1,2"), wide=True)
    assert (votes.nodes, votes.choices.tolist()) == (("a", "b"), [[1, 2], [2, 1]])


def test_a_fault_among_wide_votes_is_placed_in_the_users_file():
    with pytest.raises(InputError, match=r"row 2 \(under 'v2'\).*'maybe'"):
        hc.read_votes(table("node,v1,v2 a,yea,nay b,nay,maybe"), wide=True)


WIDE = table("date,a,b,c 2010-01-01,D,D,R 2010-02-01,D,R,R 2010-03-01,D,R,R")


@pytest.mark.parametrize(
    "extra",
    [
        {"Remarks": ["", "D", ""]},
        {"Editor's note": "checked"},
        {"year": 2010},
        {"What happened": ["opening", "b left", "recess"]},
        {"": ["", "b left", ""]},
    ],
)
def test_a_column_of_remarks_is_no_member(extra):
    network = hc.read_memberships(WIDE.assign(**extra), wide=True)
    assert network.nodes == ("a", "b", "c", "D", "R")
    assert f"not read as members: {next(iter(extra))!r}" in network.notes[0]


def test_a_party_of_one_is_kept_and_pointed_out():
    network = hc.read_memberships(WIDE.assign(d="Green"), wide=True)
    assert (network.nodes[3], network.groups) == ("d", ("D", "Green", "R"))
    assert "in no one's group: 'd'" in network.notes[0]


def test_serial_dates_may_stand_among_others_and_date_a_nodes_table():
    mixed = hc.read_edges(table("time,source,target 40251,a,b 2010-03-15,a,b 27395,a,b"))
    assert [p.label for p in mixed.periods] == ["1975-01-01", "2010-03-14", "2010-03-15"]
    nodes = table("node,start a,40251 b,40251 c,40568")
    assert hc.read_edges(EDGES, nodes=nodes).present[:, 2].tolist() == [False, True]


@pytest.mark.parametrize("times", [["18262", "21915"], ["20101", "20114"], ["10000", "40000"]])
def test_other_numbers_are_not_taken_for_serial_dates(times):
    edges = EDGES.assign(time=times)
    assert [period.label for period in hc.read_edges(edges).periods] == times
    with pytest.raises(InputError, match="not a date"):
        hc.read_edges(edges, period="year")


def test_what_cannot_be_seen_makes_no_second_node():
    forms = ["Ann Lee", "Ann\xa0Lee\xa0", "\u200eAnn Le\xade", "\u200dAnn\u200b L\u200cee \u2060"]
    persian = "علی\u200cرضا"  # whose joiner is part of its spelling
    network = hc.read_edges(pd.DataFrame({"source": forms, "target": persian}))
    assert network.nodes == ("Ann Lee", persian)


@pytest.mark.parametrize("names", [["b", "B"], ["O'Neil", "O’Neil"], ["12", "１２"]])
def test_ids_that_look_alike_are_kept_apart_and_pointed_out(names):
    network = hc.read_edges(pd.DataFrame({"source": names, "target": "x"}))
    assert len(network.nodes) == 3
    assert all(repr(name) in network.notes[0] for name in names)


def test_whole_numbers_from_a_workbook_lose_their_point():
    network = hc.read_edges(table("time,source,target 2010.0,7.0,12.0"), nodes=table("node 7 12"))
    assert network.edge_table().to_numpy().tolist() == [["2010", "7", "12", 1]]


def test_two_people_with_one_name_stay_two():
    network = hc.read_edges(EDGES, nodes=table("node,name a,Kim b,Kim"))
    assert (network.nodes, network.labels) == (("a", "b"), ("Kim", "Kim"))
