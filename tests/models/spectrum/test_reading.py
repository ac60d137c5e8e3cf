"""Every form of a file of votes or follows gives the clean file's answer."""

import gzip

import numpy as np
import pandas as pd
import pytest
import rdata

import hemicycle as hc
from hemicycle.data.votes import ABSENT, ABSTAIN, NAY, UNSEATED, YEA
from hemicycle.errors import InputError
from hemicycle.workflows.spectrum import read_chamber

LONG = pd.DataFrame(
    [
        ("007", "2", "yea", "A"),
        ("007", "10", "nay", "A"),
        ("NA", "2", "nay", "B"),
        ("NA", "10", "abstain", "B"),
        ("Żak, J.", "10", "absent", "B"),
    ],
    columns=["node", "item", "vote", "party"],
)
CHOICES = [[YEA, NAY], [NAY, ABSTAIN], [UNSEATED, ABSENT]]
WIDE = LONG.pivot(index=["node", "party"], columns="item", values="vote").reset_index()

VOTEVIEW = """congress,chamber,rollnumber,icpsr,cast_code,prob
111,Senate,1,99911,1,100.0
111,Senate,1,1366,2,100.0
111,Senate,2,1366,6,99.1
111,Senate,1,49700,4,100.0
111,Senate,2,49700,7,
111,Senate,2,94910,9,
"""
MEMBERS = """congress,chamber,icpsr,party_code,bioname,nominate_dim1
111,President,99911,100,"FIRST, One",-0.4
111,Senate,1366,100,"BLUE, Two",-0.3
111,Senate,49700,200,"REDSTONE, Three",0.5
111,Senate,94910,328,"NEITHER, Four",
"""
ORD = """\
1119991199 0USA     10000FIRST      19
111 136656 0WEST VI 10001BLUE       26
1114970041 0ALABAMA 20001REDSTONE   47
1119491014 0PENNSYL 32801NEITHER    09
"""


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        text = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write


def recoded(*values):
    return LONG.assign(vote=LONG["vote"].map(dict(zip(LONG["vote"].unique(), values, strict=True))))


@pytest.mark.parametrize(
    ("table", "options"),
    [
        (LONG, {}),
        (LONG[::-1], {}),
        (pd.concat([LONG, LONG[:1]]), {}),
        (recoded("Aye", " NO", "Present", "Not Voting"), {}),
        (recoded(1, 6, 7, 9), {}),
        (recoded("1E+00", "6,00", "07", "9"), {}),
        (recoded(2.0, 5.0, 8.0, 9.0), {"codes": "voteview"}),
        (recoded(1, 2, 3, 5), {"codes": {"yea": 1, "nay": 2, "abstain": 3, "absent": "4..5"}}),
        (
            recoded("Za", "przeciw", "Wstrzymał się", "absent"),
            {"codes": {"yea": "Za", "nay": ["Przeciw"], "abstain": "Wstrzymał się"}},
        ),
        (LONG.rename(columns={"node": "mp"}), {"columns": {"node": "mp"}}),
        (WIDE, {"wide": True}),
        (WIDE.rename(columns={"node": "who"}).assign(town="Łódź"), {"wide": True}),
    ],
)
def test_forms_of_one_table(write, table, options):
    for source in (table, write("votes.csv", table)):
        votes = hc.read_votes(source, **options)
        assert (votes.nodes, votes.items) == (("007", "NA", "Żak, J."), ("2", "10"))
        assert votes.choices.tolist() == CHOICES
        assert votes.members.node_table()["group"].tolist() == ["A", "B", "B"]


def test_wide_frames_by_their_index_and_either_way_round():
    grid = LONG.pivot(index="node", columns="item", values="vote")
    for frame in (grid.rename_axis(None), grid.T):
        assert hc.read_votes(frame, wide=True).choices.tolist() == CHOICES


def test_voteview_needs_no_options_and_ord_agrees(write):
    votes = hc.read_votes(write("v.csv", VOTEVIEW), nodes=write("m.csv", MEMBERS))
    fixed = hc.read_votes(write("s.ord.gz", gzip.compress(ORD.replace("\n", "\r\n").encode())))
    for each in (votes, fixed):
        assert each.nodes == ("1366", "49700", "94910")
        assert each.choices.tolist() == CHOICES
        assert each.members.node_table()["group"].tolist() == ["D", "R", "I"]
        assert each.notes == ["Left out the stated positions of 1 President."]
    assert (votes.members.labels[0], fixed.members.labels[0]) == ("BLUE, Two", "BLUE")
    scores = votes.members.node_covariates["nominate_dim1"]
    np.testing.assert_array_equal(scores, [[-0.3, 0.5, np.nan]])


def test_long_r_files_read_as_their_frame_does(tmp_path, monkeypatch):
    monkeypatch.setattr("hemicycle.io.r_records._LONG", 4)
    frame = LONG.assign(party=["A", "A", "B", "B", None]).astype(object)
    frame["vote"] = frame["vote"].astype("category")
    rdata.write_rda(tmp_path / "votes.rda", {"votes": frame})
    rdata.write_rds(tmp_path / "votes.rds", frame, compression=None)
    for name in ("votes.rda", "votes.rds"):
        votes = hc.read_votes(tmp_path / name)
        assert votes.choices.tolist() == CHOICES
        assert votes.members.fingerprint() == hc.read_votes(frame).members.fingerprint()
    (tmp_path / "cut.rds").write_bytes((tmp_path / "votes.rds").read_bytes()[:70])
    with pytest.raises(InputError, match="damaged"):
        hc.read_votes(tmp_path / "cut.rds")


def test_a_cut_ord_line_is_named(write):
    with pytest.raises(InputError, match="line 3"):
        hc.read_votes(write("s.ord", ORD.replace("47\n", "4\n")))


def test_ones_and_zeros_are_read_aloud():
    votes = hc.read_votes(recoded(1, 0, None, None))
    assert votes.choices.tolist() == [[YEA, NAY], [NAY, UNSEATED]]
    assert "Read 0 as nay, 1 as yea" in votes.notes[0]


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        (recoded("Za", "Przeciw", "absent", "absent"), {}, "'Przeciw', 'Za' means with --codes"),
        (recoded(1, 2, 3, 6), {}, "not a known vote"),
        (LONG, {"codes": {"yes": "Za"}}, "--codes takes"),
        (LONG, {"codes": {"yea": "x", "nay": "X"}}, "two meanings"),
        (WIDE, {}, "give --wide"),
        (WIDE.drop(columns="node"), {"wide": True}, "'party' repeats"),
        (LONG[:0], {}, "no rows"),
        (LONG.assign(item="1", day=range(5)), {}, "'007' votes in two ways.*differ in 'day'"),
    ],
)
def test_what_cannot_be_read_is_refused(table, options, message):
    with pytest.raises(InputError, match=message):
        hc.read_votes(table, **options)


def test_terms_are_never_pooled_silently():
    both = pd.concat([LONG.assign(congress=110), LONG.assign(congress=111)])
    with pytest.raises(InputError, match="--where congress=110"):
        hc.read_votes(both)
    assert hc.read_votes(both, where={"congress": 111}).choices.tolist() == CHOICES
    apart = hc.read_votes(both, period="congress")
    assert apart.items == ("110+2", "110+10", "111+2", "111+10")
    assert apart.item_periods.tolist() == [0, 0, 1, 1]
    numbered = both.assign(item=both["item"] + both["congress"].astype(str))
    notes = hc.read_votes(numbered.rename(columns={"congress": "term_of_office"})).notes
    assert "which were read together" in notes[0]


def test_periods_groups_and_aliases(tmp_path):
    table = pd.DataFrame(
        [
            ("old", "a", "yea", "R", "2009-03-01"),
            ("new", "b", "nay", "D", "2010-03-01"),
            ("other", "b", "yea", "I", "2010-03-01"),
        ],
        columns=["node", "item", "vote", "party", "date"],
    )
    aliases = pd.DataFrame({"kind": ["node"], "from": ["old"], "to": ["new"]})
    read = hc.read_votes(table, period="year", aliases=aliases)
    read.merge_groups({"I": "D"}).save(tmp_path / "votes.nc")
    votes = hc.load(tmp_path / "votes.nc")
    assert votes.choices.tolist() == [[YEA, NAY], [UNSEATED, YEA]]
    assert votes.members.node_table()[["time", "node", "group"]].to_numpy().tolist() == [
        ["2009", "new", "R"],
        ["2010", "new", "D"],
        ["2010", "other", "D"],
    ]
    assert votes.between(None, 2009).choices.tolist() == [[YEA]]
    assert read_chamber([tmp_path / "votes.nc"], [])[0].items == ("a", "b")


def test_a_follower_is_never_taken_for_an_account():
    table = pd.DataFrame({"user": ["1", "1", "2", "1"], "account": ["1", "x", "x", "x"]})
    network = hc.read_follows(table)
    assert network.edge_table()[["source", "target"]].to_numpy().tolist() == [
        ["1", "follower:1"],
        ["x", "follower:1"],
        ["x", "follower:2"],
    ]
    assert network.notes == ["Merged 1 repeated follow."]


def test_each_nodes_table_and_option_finds_its_own_file(write):
    paths = [write("v.csv", VOTEVIEW)], [write("f.csv", "fan,node\nu,Byrd\nu,News\n")]
    accounts = write("accounts.csv", "node,group,score\nByrd,D,1\nNews,,2\n")
    options = {
        "aliases": write("aliases.csv", "kind,from,to\nnode,Byrd,1366\n"),
        "columns": {"follower": "fan"},
        "where": {"chamber": "Senate"},
        "covariates": ["score"],
    }
    both = [accounts, write("m.csv", MEMBERS)]
    votes, follows = read_chamber(*paths, nodes=both, merge_groups={"I": "D"}, **options)
    assert votes.members.groups == ("D", "R")
    assert follows.nodes[:2] == ("1366", "News")
    assert follows.node_covariates["score"][0, :2].tolist() == [1, 2]
    votes, follows = read_chamber(*paths, nodes=[accounts], **options)
    assert (votes.members.groups, follows.groups) == ((), ("D",))
    with pytest.raises(InputError, match="did you mean 'score'"):
        read_chamber(*paths, nodes=both, **options | {"covariates": ["scores"]})
