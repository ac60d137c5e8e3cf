"""Figures of any latent space model."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from hemicycle.errors import InputError
from hemicycle.plot.colours import FAINT, MUTED
from hemicycle.plot.extent import MOST_LINES, core_limits, spread_out, with_ties
from hemicycle.plot.key import Key
from hemicycle.plot.labels import legend_above, time_axis, titled
from hemicycle.plot.lines import pair_lines
from hemicycle.plot.maps import chosen_periods, draw_items, name_items, square_panels
from hemicycle.plot.style import one_panel, styled

if TYPE_CHECKING:
    from hemicycle.models.latent.result import LatentResult

_MOST_NAMED_IN_A_PANEL = 8
_CROWD = 2000  # nodes in a panel, beyond which the top group would hide the others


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
    shown = chosen_periods(network, periods)
    figure, grid, columns = square_panels(len(shown))
    key, limits = Key(network), core_limits(table, ["x1", "x2"], core=core)
    for axes, label in zip(grid, shown, strict=True):
        rows = table[table["time"] == label]
        _draw_actors(axes, rows[~rows["is_item"]], key, columns)
        draw_items(axes, rows[rows["is_item"]], key)
        axes.set(xlim=limits[0], ylim=limits[1], aspect="equal", title=titled("Period", label, 14))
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


def _draw_actors(axes: Axes, actors: pd.DataFrame, key: Key, columns: int) -> None:
    """The largest group goes underneath, where it hides the others least."""
    smallest, strength = (1, 1 / 3) if len(actors) > _CROWD else (4, 1)
    size = np.clip(5000 / columns / max(len(actors), 1), smallest, 24)
    x, y, ties = actors[["x1", "x2", "ties"]].to_numpy().T
    entries = key.pooled(actors["group"])
    for entry in entries.value_counts().index:
        inside = (entries == entry).to_numpy()
        look: dict[str, Any] = {"color": key.colour(entry), "marker": key.marker(entry), "lw": 0}
        # Marks of one colour are drawn many times faster than marks of a colour each.
        for chosen, opacity in ((inside & (ties == 0), 0.22), (inside & (ties > 0), 0.75)):
            if chosen.any():
                axes.scatter(x[chosen], y[chosen], size, alpha=strength * opacity, **look)


@styled
def trajectories(result: "LatentResult", dimension: int = 1, *, core: bool = True) -> Figure:
    """Each actor's position along one dimension over time.

    Bold lines are each group's median, among the members who have ties in the period. Of more
    than 1,500 actors, so many are drawn, and the medians are still those of all.
    """
    network = result.network
    table, column = with_ties(result.positions(), network), f"x{dimension}"
    if column not in table:
        raise InputError(f"This fit has no dimension {dimension}. They are numbered from 1.")
    figure, axes = one_panel(3.6)
    place, key = time_axis(axes, network.periods), Key(network)
    times, actors = np.array(list(place.values())), table[~table["is_item"]]
    opacity = float(np.clip(25 / len(network.nodes), 0.1, 0.6))
    drawn = spread_out(actors["node"].unique(), MOST_LINES)
    for group, members in actors.groupby(key.pooled(actors["group"])):
        # A period away, or in another group, leaves a gap in the line.
        own = members[members["node"].isin(drawn)]
        paths = own.pivot(index="node", columns="time", values=column).reindex(columns=place)
        lines, colour = np.stack(np.broadcast_arrays(times, paths), axis=2), key.colour(group)
        layer = LineCollection(list(lines), color=colour, alpha=opacity, lw=0.7)
        axes.add_collection(layer, autolim=False)
        if len(once := own.drop_duplicates("node", keep=False)):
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
