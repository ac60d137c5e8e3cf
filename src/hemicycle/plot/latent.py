"""Figures of any latent space model."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure

from hemicycle.data.wording import listed
from hemicycle.errors import InputError
from hemicycle.plot.colours import FAINT, INK, MUTED
from hemicycle.plot.extent import core_limits, with_ties
from hemicycle.plot.key import Key
from hemicycle.plot.labels import label_points, legend_above, shortened, time_axis
from hemicycle.plot.network import pair_lines
from hemicycle.plot.style import WIDTH, one_panel, panels, styled

if TYPE_CHECKING:
    from hemicycle.models.latent.result import LatentResult

_MOST_PANELS = 12
_MOST_NAMED_IN_A_PANEL = 8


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
    shown = chosen_periods([period.label for period in network.periods], periods)
    figure, grid, columns = square_panels(len(shown))
    key, limits = Key(network), core_limits(table, ["x1", "x2"], core=core)
    for axes, label in zip(grid, shown, strict=True):
        rows = table[table["time"] == label]
        size = np.clip(5000 / columns / max(len(rows), 1), 4, 24)
        # The largest group goes underneath, where it hides the others least.
        actors = rows[~rows["is_item"]]
        for group in actors["group"].value_counts().index:
            members, colour = actors[actors["group"] == group], key.colour(group)
            axes.scatter(
                members["x1"],
                members["x2"],
                s=size,
                c=[to_rgba(colour, 0.75 if ties else 0.22) for ties in members["ties"]],
                marker=key.marker(group),
                linewidths=0,
            )
        draw_items(axes, rows[rows["is_item"]], key)
        axes.set(xlim=limits[0], ylim=limits[1], aspect="equal", title=shortened(label, 14))
        axes.locator_params(nbins=4)
        axes.spines[:].set(visible=True, color=FAINT)
        inside = rows["x1"].between(*limits[0]) & rows["x2"].between(*limits[1])
        if not inside.all():
            axes.set_title(f"{(~inside).sum()} outside", loc="right", size=7, color=MUTED)
    figure.supxlabel("Dimension 1")
    figure.supylabel("Dimension 2")
    legend = key.legend(table.loc[~table["is_item"], "group"])
    legend_above(figure, legend | (key.item_legend() if network.bipartite else {}))
    for axes, label in zip(grid, shown, strict=True):
        items = table[table["is_item"] & (table["time"] == label)]
        name_items(axes, items.nlargest(_MOST_NAMED_IN_A_PANEL, "ties"), key)
    return figure


def square_panels(count: int) -> tuple[Figure, list[Axes], int]:
    """A figure with a square panel for each of `count` maps, and its number of columns."""
    columns = count if count <= 4 else 3 if count in (5, 6, 9) else 4
    return *panels(count, columns, min(WIDTH / columns, 5), sharex=True, sharey=True), columns


def draw_items(axes: Axes, items: pd.DataFrame, key: Key) -> None:
    """Mark parties or other items, at `x1` and `x2`, as rings that actors never have."""
    size = np.clip(1200 / max(len(items), 1), 5, 45)
    fill = [key.colour(label) if label in key.leading else "white" for label in items["label"]]
    axes.scatter(items["x1"], items["x2"], size, fill, edgecolors=INK, lw=size / 50, zorder=4)


def name_items(axes: Axes, items: pd.DataFrame, key: Key, size: float = 7) -> None:
    """Write each `label` beside its point, in order, while there is room."""
    if len(items):
        names = items["label"].map(key.name)
        label_points(axes, zip(items["x1"], items["x2"], names, strict=True), size, (5.5,), 36)


def chosen_periods(labels: list[str], wanted: Sequence[object] | None) -> list[str]:
    """The periods asked for, or up to twelve that are evenly spaced."""
    if wanted is None:
        spaced = np.linspace(0, len(labels) - 1, min(len(labels), _MOST_PANELS))
        return [labels[round(index)] for index in spaced]
    chosen = [str(label) for label in ([wanted] if np.isscalar(wanted) else wanted)]
    if not chosen or not set(chosen) <= set(labels):
        raise InputError(f"Choose periods among {listed(labels, 12)}, and not {listed(chosen)}.")
    return chosen


@styled
def trajectories(result: "LatentResult", dimension: int = 1, *, core: bool = True) -> Figure:
    """Each actor's position along one dimension over time.

    Bold lines are each group's median, among the members who have ties in the period.
    """
    network = result.network
    table, column = with_ties(result.positions(), network), f"x{dimension}"
    if column not in table:
        raise InputError(f"This fit has no dimension {dimension}. They are numbered from 1.")
    figure, axes = one_panel(3.6)
    place, key = time_axis(axes, network.periods), Key(network)
    times, actors = np.array(list(place.values())), table[~table["is_item"]]
    opacity = float(np.clip(25 / len(network.nodes), 0.1, 0.6))
    for group, members in actors.groupby("group"):
        # A period away, or in another group, leaves a gap in the line.
        paths = members.pivot(index="node", columns="time", values=column).reindex(columns=place)
        lines, colour = (
            [np.column_stack([times, path]) for path in paths.to_numpy()],
            key.colour(group),
        )
        axes.add_collection(LineCollection(lines, color=colour, alpha=opacity, lw=0.7))
        if len(once := members.drop_duplicates("node", keep=False)):
            axes.scatter(
                once["time"].map(place), once[column], 80, colour, marker="_", alpha=opacity
            )
        if group in key.leading:
            medians = members[members["ties"] > 0].groupby("time")[column].median().reindex(place)
            axes.plot(times, medians, ".-", color=colour, lw=2.4, ms=7, zorder=3)
    axes.set(ylim=core_limits(table, [column], core=core)[0], ylabel=f"Dimension {dimension}")
    legend_above(figure, key.legend(actors["group"], lines=True))
    return figure


@styled
def distances(result: "LatentResult") -> Figure:
    """Mean latent distance within each group and between groups, with 95% intervals."""
    figure, axes = one_panel()
    pair_lines(figure, axes, result.network, result.distances(), "mean")
    axes.set_ylabel("Mean latent distance")
    return figure
