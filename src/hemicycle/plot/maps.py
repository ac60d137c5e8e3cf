"""What maps with a panel for each period share: the periods, the grid, and the parties' marks."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hemicycle.data.network import Network
from hemicycle.data.wording import listed
from hemicycle.errors import InputError
from hemicycle.plot.colours import INK
from hemicycle.plot.extent import spread_out
from hemicycle.plot.key import Key
from hemicycle.plot.labels import label_points
from hemicycle.plot.style import WIDTH, panels


def chosen_periods(network: Network, wanted: Sequence[object] | None, most: int = 12) -> list[str]:
    """The labels of the periods asked for, or of up to `most` that are evenly spaced."""
    labels = [period.label for period in network.periods]
    if wanted is None:
        return spread_out(np.array(labels), most).tolist()
    chosen = [str(label) for label in ([wanted] if np.isscalar(wanted) else wanted)]
    if not chosen or not set(chosen) <= set(labels):
        raise InputError(f"Choose periods among {listed(labels, 12)}, and not {listed(chosen)}.")
    return chosen


def square_panels(count: int, *, share: bool = True) -> tuple[Figure, list[Axes], int]:
    """A figure with a square panel for each of `count` maps, and its number of columns."""
    columns = count if count <= 4 else 3 if count in (5, 6, 9) else 4
    return *panels(count, columns, min(WIDTH / columns, 5), sharex=share, sharey=share), columns


def draw_items(axes: Axes, items: pd.DataFrame, key: Key) -> None:
    """Mark parties or other items, at `x1` and `x2`, as rings that actors never have."""
    if items.empty:
        return
    size = np.clip(1200 / len(items), 5, 45)
    fill = [key.colour(label) if label in key.leading else "white" for label in items["label"]]
    axes.scatter(items["x1"], items["x2"], size, fill, edgecolors=INK, lw=size / 50, zorder=4)


def name_items(axes: Axes, items: pd.DataFrame, key: Key, size: float = 7) -> None:
    """Write each `label` beside its point, in order, while there is room."""
    if len(items):
        names = items["label"].map(key.name)
        label_points(axes, zip(items["x1"], items["x2"], names, strict=True), size, (5.5,), 36)
