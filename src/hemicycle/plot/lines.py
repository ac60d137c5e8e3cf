"""Lines over time, with their intervals."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from hemicycle.data.description import pair_names
from hemicycle.data.network import Network
from hemicycle.plot.colours import BETWEEN, NO_GROUP
from hemicycle.plot.key import Key
from hemicycle.plot.labels import legend_above, time_axis

_MOST_MARKED_PERIODS = 40


def band_line(
    axes: Axes, times: Sequence[float], rows: pd.DataFrame, y: str, colour: str, **style: Any
) -> Line2D:
    """Draw column `y`, a row a time, with a band if there are `lower` and `upper`."""
    size = 4 if len(times) <= _MOST_MARKED_PERIODS else 1.5
    if "lower" in rows:
        axes.fill_between(times, rows["lower"], rows["upper"], color=colour, alpha=0.16, lw=0)
        # A band has no width at a value with no neighbour.
        alone = (rows[y].shift().isna() & rows[y].shift(-1).isna()).to_numpy()
        bounds = rows["lower"].where(alone), rows["upper"].where(alone)
        axes.vlines(times, *bounds, color=colour, alpha=0.4, lw=3)
    return axes.plot(times, rows[y], color=colour, markersize=size, **style)[0]


def pair_lines(figure: Figure, axes: Axes, network: Network, table: pd.DataFrame, y: str) -> None:
    """Draw column `y` over time for each `pair`. Of many groups, only the largest are drawn."""
    place = time_axis(axes, network.periods)
    key, times = Key(network), list(place.values())
    groups = tuple(key.leading)
    looks = [
        *((key.colour(group), key.marker(group), "-") for group in groups),
        (BETWEEN, ".", "--"),
    ]
    names = zip(pair_names(groups), pair_names(tuple(map(key.name, groups))), looks, strict=False)
    styles = {pair: (name, *look) for pair, name, look in names}
    styles["overall"] = "overall", NO_GROUP, ".", ":"
    lines = {}
    for pair, (name, colour, marker, dashes) in styles.items():
        rows = table[table["pair"] == pair].set_index("time").reindex(list(place))
        if rows[y].notna().any():
            lines[name] = band_line(axes, times, rows, y, colour, marker=marker, linestyle=dashes)
    axes.grid(axis="y")
    axes.set_ylim(0, 1.03 * axes.get_ylim()[1])
    legend_above(figure, lines)
