"""Readers and transforms against plain loops, on generated records."""

from datetime import date, timedelta
from itertools import combinations

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import hemicycle as hc
from hemicycle.data.votes import CHOICES

SEEDED = settings(derandomize=True, deadline=None, max_examples=15)
NODES = ("a", "b", "c", "d")
FIRST = date(2011, 12, 20)


@st.composite
def networks(draw):
    """A directed network, and its cells with NaN where a pair is unobserved or impossible."""
    cells = draw(
        arrays(float, (3, 4, 4), elements=st.sampled_from([0, 1, 2, 7, np.nan]), fill=st.nothing())
    )
    present = draw(arrays(bool, (3, 4), fill=st.nothing()))
    present[:, :2] = True
    possible = present[:, :, None] & present[:, None] & ~np.eye(4, dtype=bool)
    network = hc.Network(
        nodes=NODES,
        periods=("1", "2", "3"),
        ties=tuple(np.nan_to_num(cells) * possible),
        unobserved=tuple(np.isnan(cells) & possible),
        present=present,
        directed=True,
    )
    return network, np.where(possible, cells, np.nan)


def assert_holds(network, cells):
    np.testing.assert_equal([layer.toarray() for layer in network.ties], np.nan_to_num(cells))
    present = network.present
    possible = present[:, :, None] & present[:, None] & ~np.eye(len(network.nodes), dtype=bool)
    unobserved = [layer.toarray() for layer in network.unobserved]
    np.testing.assert_equal(unobserved, np.isnan(cells) & possible)


@SEEDED
@given(networks())
def test_a_threshold_is_strict_and_leaves_gaps_as_they_are(case):
    network, cells = case
    means = np.ma.masked_invalid(cells).mean(axis=(1, 2)).filled(0)[:, None, None]
    for rule, cut in (("mean", means), (1, 1), (-1, -1)):
        assert_holds(network.threshold(rule), np.where(np.isnan(cells), np.nan, cells > cut))


@SEEDED
@given(networks())
def test_symmetrizing_combines_both_directions(case):
    network, cells = case
    for rule in ("max", "min", "sum", "mean"):
        assert_holds(network.symmetrize(rule), getattr(np, rule)([cells, cells.mT], axis=0))


@SEEDED
@given(networks())
def test_selection_takes_a_slice(case):
    network, cells = case
    kept = network.present.all(axis=0)
    assert_holds(network.keep_nodes(min_periods="all"), cells[:, kept][:, :, kept])
    kept = network.present[1:].any(axis=0)
    assert_holds(network.between(2), cells[1:, kept][:, :, kept])
    assert hc.Network.from_datatree(network.to_datatree()).fingerprint() == network.fingerprint()


SPELL = st.tuples(st.sampled_from(NODES), st.sampled_from("XYZ"), *[st.integers(0, 50)] * 2)


@SEEDED
@given(st.lists(SPELL, min_size=1, max_size=6))
def test_members_are_tied_to_every_group_held_on_any_day(spells):
    days = [(n, g, [FIRST + timedelta(s + d) for d in range(k + 1)]) for n, g, s, k in spells]
    rows = [(node, group, held[0], held[-1]) for node, group, held in days]
    table = pd.DataFrame(rows, columns=["node", "group", "start", "end"])
    network = hc.read_memberships(table, period="month")
    expected = {(f"{day:%Y-%m}", node, group, 1) for node, group, held in days for day in held}
    assert set(network.edge_table().itertuples(index=False)) == expected
    assert hc.read_memberships(table[::-1], period="month").fingerprint() == network.fingerprint()


BALLOT = st.tuples(st.sampled_from(NODES), st.sampled_from(["2", "10", "x"]))


@SEEDED
@given(st.dictionaries(BALLOT, st.sampled_from(CHOICES[1:]), min_size=1))
def test_long_and_wide_votes_hold_each_choice(cast):
    long = pd.DataFrame([(*key, v) for key, v in cast.items()], columns=["node", "item", "vote"])
    wide = long.pivot(index="node", columns="item", values="vote")
    for votes in (hc.read_votes(long), hc.read_votes(wide, wide=True)):
        found = {
            (votes.nodes[row], votes.items[column]): CHOICES[votes.choices[row, column]]
            for row, column in np.argwhere(votes.choices)
        }
        assert found == cast


@SEEDED
@given(st.lists(st.tuples(st.sampled_from("ab12"), st.sampled_from(NODES)), min_size=1))
def test_accounts_share_their_common_followers(follows):
    network = hc.read_follows(pd.DataFrame(follows, columns=["follower", "node"])).project()
    fans = [{fan for fan, node in follows if node == name} for name in network.nodes]
    assert network.nodes == tuple(sorted({node for _, node in follows}))
    for i, j in combinations(range(len(fans)), 2):
        assert network.ties[0][i, j] == len(fans[i] & fans[j])


@SEEDED
@given(
    st.dates(date(1970, 1, 1), date(2060, 1, 1)),
    st.sampled_from(
        ["%Y%m%d", "%d-%b-%y", "%B %d, %Y", "%Y.%m.%d 23:59", "%a, %d %b %Y 01:00 GMT"]
    ),
)
def test_a_date_is_the_day_written(day, form):
    edges = pd.DataFrame({"time": [day.strftime(form)], "source": "a", "target": "b"})
    assert hc.read_edges(edges, period="day").periods[0].start == day
