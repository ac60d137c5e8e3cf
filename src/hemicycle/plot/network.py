"""Figures of the data alone, and lines over time for each pair of groups."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hemicycle.data.network import Network
from hemicycle.plot.colours import group_markers, pair_colours
from hemicycle.plot.labels import legend_above, time_axis
from hemicycle.plot.style import one_panel, styled

_MOST_MARKED_PERIODS = 40


def pair_lines(figure: Figure, axes: Axes, network: Network, table: pd.DataFrame, y: str) -> None:
    """Draw column `y` over time for each `pair`, with a band if the table has `lower`, `upper`."""
    place = time_axis(axes, network.periods)
    colours = pair_colours(network.groups)
    markers = {f"within {group}": mark for group, mark in group_markers(network.groups).items()}
    lines = {}
    for pair, rows in table.dropna(subset=y).groupby("pair", sort=False):
        rows = rows.set_index("time").reindex(list(place))
        times, colour = list(place.values()), colours[pair]
        (lines[pair],) = axes.plot(
            times,
            rows[y],
            color=colour,
            marker=markers.get(pair, "."),
            markersize=4 if len(place) <= _MOST_MARKED_PERIODS else 1.5,
            linestyle={"between groups": "--", "overall": ":"}.get(pair, "-"),
        )
        if "lower" in rows:
            axes.fill_between(times, rows["lower"], rows["upper"], color=colour, alpha=0.16, lw=0)
    axes.grid(axis="y")
    axes.set_ylim(bottom=0)
    legend_above(figure, {pair: lines[pair] for pair in colours if pair in lines})


@styled
def densities(source: Network | Any) -> Figure:
    """The share of pairs that are tied, overall, within each group and between groups.

    Takes a network, or a result that was fitted to one.
    """
    network = source if isinstance(source, Network) else source.network
    figure, axes = one_panel()
    pair_lines(figure, axes, network, network.density(), "density")
    axes.set_ylabel("Share of pairs tied")
    return figure
