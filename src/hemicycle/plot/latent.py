"""Figures of any latent space model."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from hemicycle.data.wording import listed
from hemicycle.errors import InputError
from hemicycle.plot.colours import FAINT, MUTED, group_colours, group_markers
from hemicycle.plot.extent import core_limits, with_ties
from hemicycle.plot.labels import legend_above, shortened, time_axis
from hemicycle.plot.network import pair_lines
from hemicycle.plot.style import WIDTH, one_panel, panels, styled

if TYPE_CHECKING:
    from hemicycle.models.latent.result import LatentResult

_MOST_PANELS = 12


@styled
def positions(
    result: "LatentResult", periods: Sequence[object] | None = None, *, core: bool = True
) -> Figure:
    """Posterior mean positions in the first two dimensions, a panel a period.

    By default up to twelve evenly spaced periods. With `core`, the axes close in on the nodes
    that have ties. A space of one dimension is drawn by `trajectories`.
    """
    network = result.network
    table = with_ties(result.positions(), network)
    if "x2" not in table:
        return trajectories(result, core=core)
    shown = _chosen_periods([period.label for period in network.periods], periods)
    columns = len(shown) if len(shown) <= 4 else 3 if len(shown) in (5, 6, 9) else 4
    figure, grid = panels(len(shown), columns, min(WIDTH / columns, 5), sharex=True, sharey=True)
    colours, markers = group_colours(network.groups), group_markers(network.groups)
    limits = core_limits(table, ["x1", "x2"], core=core)
    for axes, label in zip(grid, shown, strict=True):
        rows = table[table["time"] == label]
        size = np.clip(5000 / columns / max(len(rows), 1), 4, 24)
        # The largest group goes underneath, where it hides the others least.
        for group in rows["group"].value_counts().index:
            members = rows[rows["group"] == group]
            axes.scatter(
                members["x1"],
                members["x2"],
                s=size,
                c=[to_rgba(colours[group], 0.75 if ties else 0.22) for ties in members["ties"]],
                marker=markers[group],
                linewidths=0,
            )
        axes.set(xlim=limits[0], ylim=limits[1], aspect="equal", title=shortened(label, 14))
        axes.locator_params(nbins=4)
        axes.spines[:].set(visible=True, color=FAINT)
        inside = rows["x1"].between(*limits[0]) & rows["x2"].between(*limits[1])
        if not inside.all():
            axes.set_title(f"{(~inside).sum()} outside", loc="right", size=7, color=MUTED)
    figure.supxlabel("Dimension 1")
    figure.supylabel("Dimension 2")
    legend_above(figure, _group_keys(table, network.groups, lines=False))
    return figure


def _chosen_periods(labels: list[str], wanted: Sequence[object] | None) -> list[str]:
    if wanted is None:
        spaced = np.linspace(0, len(labels) - 1, min(len(labels), _MOST_PANELS))
        return [labels[round(index)] for index in spaced]
    chosen = [str(label) for label in ([wanted] if np.isscalar(wanted) else wanted)]
    if not chosen or not set(chosen) <= set(labels):
        raise InputError(f"Choose periods among {listed(labels, 12)}, and not {listed(chosen)}.")
    return chosen


def _group_keys(table: pd.DataFrame, groups: Sequence[str], *, lines: bool) -> dict[str, Artist]:
    markers, seen = group_markers(groups), set(table["group"])
    return {
        group: Line2D([], [], color=colour)
        if lines
        else Line2D([], [], color=colour, marker=markers[group], linestyle="")
        for group, colour in group_colours(groups).items()
        if groups and group in seen
    }


@styled
def trajectories(result: "LatentResult", dimension: int = 1, *, core: bool = True) -> Figure:
    """Each node's position along one dimension over time.

    Bold lines are each group's median, among the members who have ties in the period.
    """
    network = result.network
    table, column = with_ties(result.positions(), network), f"x{dimension}"
    if column not in table:
        raise InputError(f"This fit has no dimension {dimension}. They are numbered from 1.")
    figure, axes = one_panel(3.6)
    place, colours = time_axis(axes, network.periods), group_colours(network.groups)
    times = np.array(list(place.values()))
    opacity = float(np.clip(25 / len(network.nodes), 0.1, 0.6))
    for group, members in table.groupby("group"):
        # A period away, or in another group, leaves a gap in the line.
        paths = members.pivot(index="node", columns="time", values=column).reindex(columns=place)
        lines = [np.column_stack([times, path]) for path in paths.to_numpy()]
        axes.add_collection(LineCollection(lines, color=colours[group], alpha=opacity, lw=0.7))
        if group in network.groups:
            medians = members[members["ties"] > 0].groupby("time")[column].median().reindex(place)
            axes.plot(times, medians, color=colours[group], lw=2.4, zorder=3)
    axes.set(ylim=core_limits(table, [column], core=core)[0], ylabel=f"Dimension {dimension}")
    legend_above(figure, _group_keys(table, network.groups, lines=True))
    return figure


@styled
def distances(result: "LatentResult") -> Figure:
    """Mean latent distance within each group and between groups, with 95% intervals."""
    figure, axes = one_panel()
    pair_lines(figure, axes, result.network, result.distances(), "mean")
    axes.set_ylabel("Mean latent distance")
    return figure
