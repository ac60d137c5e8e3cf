from pathlib import Path

import pandas as pd
import pytest

from hemicycle import read_memberships
from hemicycle.data import switching

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
SPELLS = pd.DataFrame(
    [
        ("ann", "A", "2010-01-01", "2010-03-31"),
        ("ann", "none", "2010-04-01", "2010-04-30"),
        ("ann", "B", "2010-05-01", ""),
        ("bob", "A", "2010-01-01", "2011-12-31"),
        ("bob", "C", "2011-02-01", "2011-02-28"),
        ("cy", "A", "2010-01-01", "2010-01-31"),
        ("cy", "B", "2011-06-01", "2011-12-31"),
    ],
    columns=["actor", "party", "start", "end"],
)


@pytest.mark.parametrize("period", ["month", "year", "all"])
def test_switches_come_from_spells_and_a_return_is_not_one(period):
    moves = switching.switches(read_memberships(SPELLS, period=period, unaffiliated="none"))
    assert moves["to"].tolist() == ["(unaffiliated)", "B", "C", "A"]
    assert moves["date"].dt.strftime("%y%m%d").tolist() == ["100401", "100501", "110201", "110301"]


def test_the_table_by_period_and_the_flows():
    network = read_memberships(SPELLS, unaffiliated="none")
    first = switching.switching_by_period(network).iloc[0].tolist()
    assert first == ["2010", 1, 2, 3, 2, 1, pytest.approx(1 / 3), 2, pytest.approx(9 / 5)]
    flows = switching.flows(network)[["from", "to", "members"]].to_numpy().tolist()
    assert flows == [["A", "A", 1], ["A", "B", 1], ["B", "B", 1]]


def test_an_actor_is_tied_to_every_party_held_and_merging_joins_the_parties():
    network = read_memberships(SPELLS, unaffiliated="none")
    assert network.nodes == ("ann", "bob", "cy", "A", "B", "C")
    assert network.ties[0][[0]].indices.tolist() == [3, 4]
    merged = read_memberships(SPELLS, unaffiliated="none", merge_groups={"C": "A"})
    assert network.merge_groups({"C": "A"}).fingerprint() == merged.fingerprint()
    assert len(switching.switches(merged)) == 2


def test_a_wide_table_is_its_spells():
    wide = pd.DataFrame({"day": ["2010-01-02", "2010-01-01", "2010-01-05"], "1": [1, 1, 2]})
    network = read_memberships(wide.assign(b=[2, None, None]), wide=True)
    assert network.nodes == ("1", "b", "group:1", "group:2")
    assert network.spells["end"].dt.day.tolist() == [4, 5, 4]


def test_a_row_a_term_needs_no_dates():
    network = read_memberships(pd.DataFrame({"node": "a", "group": ["Y", "X"], "term": [10, 9]}))
    assert switching.switches(network)[["time", "to"]].to_numpy().tolist() == [["10", "Y"]]


def test_korea17(real_data):
    network = read_memberships(real_data / "korea17" / "17th_Party.csv", wide=True)
    days = switching.switches_by_day(network).astype({"date": str})
    assert days["switches"].sum() == 520
    largest = days.nlargest(3, "switches").to_numpy().tolist()
    assert largest == [["2008-02-18", 134], ["2007-08-08", 84], ["2007-08-21", 58]]


@pytest.mark.parametrize(
    ("file", "aliases", "options", "members", "core"),
    [
        ("memberships_by_term", "terms_1_to_5", {"where": {"term": "1..5"}}, 1611, 208),
        ("memberships_term7", "term_7", {"period": "all"}, 513, 0),
    ],
)
def test_sejm_aliases_remove_renamings(real_data, file, aliases, options, members, core):
    path = real_data / "sejm" / f"{file}.csv"
    raw = read_memberships(path, **options)
    joined = read_memberships(path, aliases=EXAMPLES / f"sejm_{aliases}_aliases.csv", **options)
    assert (joined.is_actor.sum(), len(switching.long_serving(joined))) == (members, core)
    assert len(switching.switches(joined)) < 0.8 * len(switching.switches(raw))


def test_labels_that_look_alike_are_pointed_out():
    groups = ["Unia Pracy[z]", "Unii Pracy", "Party 1", "Party 2", "PSL", "PiS"]
    notes = read_memberships(pd.DataFrame({"node": range(6), "group": groups, "term": 1})).notes
    assert "look alike: 'Unia Pracy[z]' and 'Unii Pracy'. Join" in notes[0]
