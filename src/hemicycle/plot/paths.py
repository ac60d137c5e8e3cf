"""Figures of a latent path fit."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from hemicycle.errors import ModelError
from hemicycle.models.latent_path.coherence import OVERALL
from hemicycle.plot.colours import FAINT, INK, MUTED
from hemicycle.plot.extent import MOST_LINES, core_limits, spread_out, with_ties
from hemicycle.plot.key import Key
from hemicycle.plot.labels import legend_above, row_axis, shortened, time_axis, titled
from hemicycle.plot.latent import trajectories
from hemicycle.plot.lines import band_line
from hemicycle.plot.maps import draw_items, name_items
from hemicycle.plot.style import one_panel, panels, styled

if TYPE_CHECKING:
    from hemicycle.models.latent_path.result import LatentPathResult

_MOST_BOLD = 40
_SUBSET_STYLES = {"subset": ("#332288", "o"), "rest": (MUTED, "s")}


@styled
def paths(result: "LatentPathResult", *, core: bool = True) -> Figure:
    """Each actor's mean path through the first two dimensions, with an arrowhead at its end.

    Bold paths are those of the parties or other items, by name, or in a network of one mode those
    of the groups' centres. Of more than 1,500 actors, so many are drawn. A space of one dimension
    is drawn by `trajectories`.
    """
    network, key = result.network, Key(result.network)
    table = with_ties(result.positions(), network)
    if "x2" not in table:
        return trajectories(result, core=core)
    limits = core_limits(table, ["x1", "x2"], core=core)
    figure, axes = one_panel(6.2)
    actors, bold = table[~table["is_item"]], _bold_paths(table, key)
    opacity = float(np.clip(60 / actors["node"].nunique(), 0.25, 0.7))
    drawn = actors[actors["node"].isin(spread_out(actors["node"].unique(), MOST_LINES))]
    _draw_arrows(axes, drawn, key, np.ptp(limits[0]), width=0.7, opacity=opacity)
    starts = bold.drop_duplicates("node")
    _draw_arrows(axes, bold, key, np.ptp(limits[0]), width=2.0, opacity=1.0)
    draw_items(axes, starts, key)
    axes.set(xlim=limits[0], ylim=limits[1], xlabel="Dimension 1", ylabel="Dimension 2")
    axes.set_aspect("equal", adjustable="box")
    axes.spines[:].set(visible=True, color=FAINT)
    legend_above(figure, key.legend(actors["group"], lines=True))
    if network.bipartite:
        name_items(axes, starts, key, size=8)
    return figure


def _bold_paths(table: pd.DataFrame, key: Key) -> pd.DataFrame:
    """Rows in order of time within each path, and the paths with most ties first."""
    rows = table[table["is_item"]]
    if rows.empty:
        members = table[table["group"].isin(key.leading)]
        rows = members.groupby(["group", "time"], sort=False, as_index=False).agg(
            x1=("x1", "mean"), x2=("x2", "mean"), ties=("ties", "sum")
        )
        rows = rows.assign(node=rows["group"], label=rows["group"])
    largest = rows.groupby("node")["ties"].sum().nlargest(_MOST_BOLD)
    rows = rows.assign(group=rows["label"], ties=rows["node"].map(largest)).dropna(subset="ties")
    return rows.sort_values("ties", ascending=False, kind="stable")


def _draw_arrows(
    axes: Axes, rows: pd.DataFrame, key: Key, span: float, *, width: float, opacity: float
) -> None:
    """A line through each node's rows, in the colour of its last group. A still node is a dot."""
    if rows.empty:
        return
    points, groups = rows[["x1", "x2"]].to_numpy(), rows["group"].to_numpy()
    own = list(rows.groupby("node", sort=False).indices.values())
    colours = np.array([key.colour(groups[index[-1]]) for index in own])
    style: dict[str, Any] = {"alpha": opacity, "zorder": 1 + width}
    lines = LineCollection([points[index] for index in own], colors=colours, lw=width, **style)
    axes.add_collection(lines, autolim=False)
    ends = points[[index[-1] for index in own]]
    steps = ends - points[[index[-2:][0] for index in own]]
    lengths = np.linalg.norm(steps, axis=1, keepdims=True)
    reach = np.array([np.ptp(points[index], axis=0).max() for index in own])
    moves = (lengths[:, 0] > 0) & (reach > 0.002 * width * span)
    axes.scatter(ends[~moves, 0], ends[~moves, 1], 7, colours[~moves], linewidths=0, **style)
    if moves.any():
        heads = (steps[moves] / lengths[moves]).T
        style |= {"scale": 1 / (0.04 + 0.04 * width), "width": 0.011 + 0.009 * width}
        style |= {"headwidth": 3, "headlength": 3.6, "headaxislength": 3.2, "pivot": "middle"}
        axes.quiver(*ends[moves].T, *heads, color=colours[moves], units="inches", **style)


@styled
def coherence(result: "LatentPathResult", subset: Iterable[str] | None = None) -> Figure:
    """Coherence by period with 95% intervals: of all groups together, and of the largest.

    With `subset`, the ids of some nodes, it is that of those nodes and of the rest.
    """
    table, periods = result.coherence(subset), result.network.periods
    if table.empty:
        raise ModelError("Coherence needs two groups in one period, and there never are.")

    def draw(axes: Axes, group: str, colour: str, marker: str) -> Line2D:
        place = time_axis(axes, periods)
        rows = table[table["group"] == group].set_index("time").reindex(list(place))
        axes.grid(visible=True, axis="y")
        return band_line(axes, list(place.values()), rows, "mean", colour, marker=marker)

    if subset is not None:
        figure, axes = one_panel(3.0)
        drawn = {name: draw(axes, name, *style) for name, style in _SUBSET_STYLES.items()}
        legend_above(figure, drawn)
    else:
        key = Key(result.network)
        groups = [group for group in key.leading if group in set(table["group"])]
        figure, grid = panels(1 + len(groups), 3, 1.6 if len(groups) > 2 else 2.2, sharey=True)
        draw(grid[0], OVERALL, INK, "D")
        grid[0].set_title("All groups")
        for axes, group in zip(grid[1:], groups, strict=True):
            draw(axes, group, key.colour(group), key.marker(group))
            axes.set_title(titled("Group", key.name(group), 26))
    figure.supylabel("Coherence")
    return figure


@styled
def movement(result: "LatentPathResult", most: int = 15) -> Figure:
    """Who moved most from first position to last, with 95% intervals.

    A mean is hollow where its interval spans zero.
    """
    if result.model.shape == "constant":
        raise ModelError("Positions were held constant in this fit, so nobody moves.")
    network, table, key = result.network, result.movement().head(most), Key(result.network)
    is_item = ~network.is_actor[pd.Index(network.nodes).get_indexer(table["node"])]
    groups = table["group"].mask(is_item, table["label"])
    figure, axes = one_panel(0.22 * len(table) + 0.8)
    axes.axvline(0, color=MUTED, lw=0.8)
    for place, (row, group) in enumerate(zip(table.itertuples(), groups, strict=True)):
        colour = key.colour(group)
        axes.hlines(place, row.lower, row.upper, color=colour, lw=1.3)
        fill = colour if row.lower > 0 else "white"
        axes.plot(row.distance, place, key.marker(group), color=colour, mfc=fill, ms=5.5)
    names = [
        f"{shortened(key.name(label))} ({key.item_noun})" if item else shortened(label)
        for label, item in zip(table["label"], is_item, strict=True)
    ]
    row_axis(axes, names)
    axes.set_xlabel("Distance from first position to last, in the direction of the mean move")
    legend_above(figure, key.legend(groups))
    return figure
