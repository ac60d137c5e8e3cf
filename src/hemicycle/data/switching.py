"""Party switching, described as in Morgan's paper on the latent path model.

Switches are counted from a network's spells, so they do not depend on its periods. A network
with no spells gives the changes of group from one period to the next.
"""

from itertools import pairwise

import numpy as np
import pandas as pd

from hemicycle.data.groups import NOT_GROUPS, UNKNOWN_LABEL, group_names
from hemicycle.data.network import Network
from hemicycle.data.spells import join_spells
from hemicycle.errors import InputError

# Spells taken from votes or rosters have gaps over recesses, which are not time out of office.
RECESS_DAYS = 90
_DAY = pd.Timedelta(days=1)


def switches(network: Network, *, max_gap: int | None = None) -> pd.DataFrame:
    """A row for each change of group: date, time, node, label, from, to.

    Moves to and from no affiliation count, as in the paper. A member who comes back in another
    group after more than `max_gap` days has returned, and not switched. By default that is 90
    days, or none for a wide table, whose blanks say that the member was not seated.
    """
    moves = _between_periods(network) if network.spells is None else _dated(network, max_gap)
    known = (moves["from"] != UNKNOWN_LABEL) & (moves["to"] != UNKNOWN_LABEL)
    moves = moves[known & (moves["from"] != moves["to"])]
    labels = dict(zip(network.nodes, network.labels, strict=True))
    moves = moves.assign(label=moves["node"].map(labels)).sort_values("date", kind="stable")
    return moves[["date", "time", "node", "label", "from", "to"]].reset_index(drop=True)


def _dated(network: Network, max_gap: int | None) -> pd.DataFrame:
    if max_gap is None:
        is_wide = any(step.get("wide") for step in network.provenance["steps"])
        max_gap = 0 if is_wide else RECESS_DAYS
    spells = _in_turn(network.spells)
    before = spells.groupby("node").shift()
    moves = spells.rename(columns={"start": "date", "group": "to"}).assign(
        **{"from": before["group"]}
    )
    moves = moves[spells["start"] - before["end"] <= (max_gap + 1) * _DAY]
    starts = np.array([period.start for period in network.periods], "datetime64[D]")
    order = np.argsort(starts, kind="stable")
    period = order[np.searchsorted(starts[order], moves["date"].to_numpy(), side="right") - 1]
    return moves.assign(time=[network.periods[index].label for index in period])


def _in_turn(spells: pd.DataFrame) -> pd.DataFrame:
    """Spells that do not overlap: the one begun last prevails, and the other resumes after it."""
    spells = join_spells(spells)
    overlapping = spells["start"] <= spells.groupby("node")["end"].shift()
    tangled = spells["node"].isin(spells.loc[overlapping, "node"])
    pieces = []
    for node, own in spells[tangled].groupby("node"):
        for start, stop in pairwise(sorted({*own["start"], *(own["end"] + _DAY)})):
            held = own.loc[(own["start"] <= start) & (own["end"] >= start), "group"]
            pieces += [(node, group, start, stop - _DAY) for group in held.tail(1)]
    untangled = pd.DataFrame(pieces, columns=spells.columns).astype(spells.dtypes)
    return join_spells(pd.concat([spells[~tangled], untangled]))


def _between_periods(network: Network) -> pd.DataFrame:
    names, membership = group_names(network.groups), network.membership
    changed = network.present[:-1] & network.present[1:] & (membership[:-1] != membership[1:])
    period, node = np.nonzero(changed)
    arrivals = [network.periods[index + 1] for index in period]
    return pd.DataFrame(
        {
            "date": np.array([arrival.start for arrival in arrivals], "datetime64[s]"),
            "time": [arrival.label for arrival in arrivals],
            "node": np.array(network.nodes, object)[node],
            "from": names[membership[period, node]],
            "to": names[membership[period + 1, node]],
        }
    )


def switches_by_day(network: Network, *, max_gap: int | None = None) -> pd.DataFrame:
    """Columns date and switches, for the days that have any (the paper's Figure 1)."""
    if network.spells is None:
        raise InputError("Switches by day need dated memberships, with a start and an end.")
    moves = switches(network, max_gap=max_gap)
    return moves.groupby("date").size().reset_index(name="switches")


def switching_by_period(network: Network, *, max_gap: int | None = None) -> pd.DataFrame:
    """The paper's Table 2. A switch belongs to the period of its first day in the new group.

    Columns: time, parties_at_start, parties, members, switches, switchers, share_switched,
    most_switches (by one member) and effective_parties.
    """
    moves = switches(network, max_gap=max_gap)
    rows = []
    for index, period in enumerate(network.periods):
        each = moves.loc[moves["time"] == period.label, "node"].value_counts()
        members = int((network.present[index] & network.is_actor).sum())
        at_start, ever = _party_counts(network, index)
        rows.append(
            {
                "time": period.label,
                "parties_at_start": at_start,
                "parties": ever,
                "members": members,
                "switches": int(each.sum()),
                "switchers": len(each),
                "share_switched": len(each) / members if members else np.nan,
                "most_switches": max(each, default=0),
            }
        )
    return pd.DataFrame(rows).merge(effective_parties(network))


def _party_counts(network: Network, index: int) -> tuple[int, int]:
    """Parties on the first day on which anyone sat in the period, and at any time in it."""
    period, spells = network.periods[index], network.spells
    if spells is None:
        count = np.count_nonzero(_seats(network, index))
        return int(count), int(count)
    first, last = pd.Timestamp(period.start), pd.Timestamp(period.end)
    inside = spells[(spells["start"] <= last) & (spells["end"] >= first)]
    opening = inside[inside["start"] <= max(first, inside["start"].min())]
    at_start, ever = (len(set(held["group"]) - set(NOT_GROUPS)) for held in (opening, inside))
    return at_start, ever


def _seats(network: Network, index: int) -> np.ndarray:
    held = network.membership[index, network.present[index] & network.is_actor]
    return np.bincount(held[held >= 0])


def effective_parties(network: Network) -> pd.DataFrame:
    """Laakso and Taagepera's 1 / Σ share², by period.

    Each member counts for the group held longest. Members of no group are left out.
    """
    seats = [_seats(network, index) for index in range(len(network.periods))]
    return pd.DataFrame(
        {
            "time": [period.label for period in network.periods],
            "effective_parties": [
                s.sum() ** 2 / (s**2).sum() if s.any() else np.nan for s in seats
            ],
        }
    )


def flows(network: Network) -> pd.DataFrame:
    """Members by their group in one period and in the next, stayers included: an alluvial plot.

    Columns: time, next_time, from, to, members. Newcomers and leavers are `(absent)`.
    """
    held = np.where(network.present, group_names(network.groups)[network.membership], "(absent)")
    rows = []
    for index, (period, following) in enumerate(pairwise(network.periods)):
        seen = network.present[index : index + 2].any(axis=0) & network.is_actor
        counts = pd.DataFrame(held[index : index + 2, seen].T).value_counts().sort_index()
        rows += [(period.label, following.label, *pair, count) for pair, count in counts.items()]
    return pd.DataFrame(rows, columns=["time", "next_time", "from", "to", "members"])


def long_serving(network: Network, min_periods: int = 3) -> tuple[str, ...]:
    """The ids of the actors present in at least so many periods: the paper's core."""
    is_core = network.is_actor & (network.present.sum(axis=0) >= min_periods)
    return tuple(network.nodes[node] for node in np.flatnonzero(is_core))
