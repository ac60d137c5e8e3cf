"""The network of members and parties, period by period, in one fixed layout."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from hemicycle.data.groups import NOT_GROUPS
from hemicycle.data.network import Network
from hemicycle.data.spells import overlaps
from hemicycle.errors import InputError
from hemicycle.plot.colours import FAINT, INK, NO_GROUP
from hemicycle.plot.key import Key
from hemicycle.plot.labels import titled
from hemicycle.plot.maps import chosen_periods, draw_items, name_items, square_panels
from hemicycle.plot.network import network_of
from hemicycle.plot.style import styled

_MOST_NAMED = 8
_LARGEST_CLOUD = 0.2  # the radius of the largest set of members with the same parties
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


@styled
def affiliations(source: Network | Any, periods: Sequence[object] | None = None) -> Figure:
    """Members and the parties they belonged to, a panel a period and one for all together.

    Nodes keep their places from panel to panel. The layout is for reading, not for inference.
    """
    network = network_of(source)
    held, key = _holdings(network), Key(network)
    parties, members = _layout(held)
    points = np.vstack([parties[["x1", "x2"]], members])
    middle, reach = (
        points.min(axis=0) + np.ptp(points, axis=0) / 2,
        np.ptp(points, axis=0).max() / 2,
    )
    limits = middle[:, None] + 1.1 * reach * np.array([-1, 1])
    labels = chosen_periods(network, periods)
    shown = [(titled("Period", label, 20), held[held["time"] == label]) for label in labels]
    if len(shown) > 1:
        shown.append(("All periods", held.drop_duplicates(["node", "group"])))
    figure, grid, _ = square_panels(len(shown))
    present = [parties.loc[ties["group"].value_counts().index] for _, ties in shown]
    for axes, (title, ties), items in zip(grid, shown, present, strict=True):
        ends = members.loc[ties["node"]], parties.loc[ties["group"], ["x1", "x2"]]
        lines, switched = np.stack(ends, axis=1), ties["node"].duplicated(keep=False).to_numpy()
        for chosen, colour, opacity in ((~switched, NO_GROUP, 0.25), (switched, INK, 0.3)):
            layer = LineCollection(list(lines[chosen]), color=colour, alpha=opacity, lw=0.3)
            axes.add_collection(layer, autolim=False)
        for entry, rows in ties.groupby(key.pooled(ties["group"]).to_numpy()).indices.items():
            axes.scatter(
                lines[rows, 0, 0], lines[rows, 0, 1], 1.5, color=key.colour(entry), lw=0, zorder=3
            )
        draw_items(axes, items, key)
        axes.set(xlim=limits[0], ylim=limits[1], xticks=[], yticks=[], aspect=1, title=title)
        axes.spines[:].set(visible=True, color=FAINT)
    for axes, items in zip(grid, present, strict=True):
        name_items(axes, items.head(_MOST_NAMED), key, size=6.5)
    return figure


def _holdings(network: Network) -> pd.DataFrame:
    """Columns time, node and group: every party held at any time in a period."""
    if network.spells is None:
        raise InputError("The affiliation network needs dated memberships.")
    spells = network.spells[~network.spells["group"].isin(NOT_GROUPS)]
    periods = sorted(network.periods, key=lambda period: str(period.start))
    days = spells["start"], spells["end"], [p.start for p in periods], [p.end for p in periods]
    met = overlaps(*(np.array(column, "datetime64[D]").astype(int) for column in days))
    held = spells.iloc[met.spell].assign(time=[periods[index].label for index in met.period])
    return held[["time", "node", "group"]].drop_duplicates()


def _layout(held: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Parties are placed by Fruchterman and Reingold's springs, which their shared members pull.

    Members with the same parties form a cloud midway between those parties.
    """
    import networkx as nx

    belongs = pd.crosstab(held["node"], held["group"]).clip(upper=1)
    shared = belongs.T.to_numpy() @ belongs.to_numpy()
    np.fill_diagonal(shared, 0)
    # A slack spring between all parties keeps those with no switchers from drifting off.
    springs = nx.from_numpy_array(np.log1p(shared) / 4 + 0.05 * (1 - np.eye(len(shared))))
    places = np.array(list(nx.spring_layout(springs, iterations=200, seed=0).values()))
    parties = pd.DataFrame(places, belongs.columns, ["x1", "x2"]).assign(label=belongs.columns)
    rank = belongs.groupby(list(belongs.columns)).cumcount().to_numpy() + 1
    radius, angle = (
        _LARGEST_CLOUD * np.sqrt((rank + 4) / max(rank.max(), 100)),
        _GOLDEN_ANGLE * rank,
    )
    centres = belongs.to_numpy() @ places / belongs.to_numpy().sum(axis=1, keepdims=True)
    offsets = radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    return parties, pd.DataFrame(centres + offsets, belongs.index)
