"""The ties that a latent map implies, as matrices."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.figure import Figure

from hemicycle.engine.families import Family
from hemicycle.plot.colours import FAINT
from hemicycle.plot.extent import spread_out
from hemicycle.plot.key import Key
from hemicycle.plot.labels import legend_above, titled
from hemicycle.plot.maps import chosen_periods, square_panels
from hemicycle.plot.style import styled

if TYPE_CHECKING:
    from hemicycle.models.latent.result import LatentResult

MOST_ROWS = 200  # about a row a pixel
_MOST_PANELS, _MOST_DRAWS = 4, 40


@styled
def tie_probabilities(result: "LatentResult", periods: Sequence[object] | None = None) -> Figure:
    """Each pair's chance of a tie (or its expected value) by the intercept and distance alone.

    Last period's tie, covariates and sociality are left out. Rows and columns are the nodes that
    are present, at most 200, by group and then by position. By default up to four periods.
    """
    network, table, key = result.network, result.positions(), Key(result.network)
    shown = chosen_periods(network, periods, _MOST_PANELS)
    figure, grid, _ = square_panels(len(shown), share=False)
    matrices, drawn = [], set()
    for axes, label in zip(grid, shown, strict=True):
        rows = table[table["time"] == label].sort_values(["group", "x1"])
        rows = rows.iloc[spread_out(np.arange(len(rows)), MOST_ROWS)]
        matrices.append(_expected(result, label, rows["node"]))
        places = np.arange(len(rows))
        colours, strip = list(map(key.colour, rows["group"])), -0.5 - 0.03 * len(rows)
        if network.groups:
            ends = places - 0.5, places + 0.5
            axes.vlines(np.full(len(rows), strip), *ends, colours, lw=3, antialiased=False)
        axes.set(xticks=[], yticks=[], frame_on=False, title=titled("Period", label, 14))
        axes.set(xlim=(2 * strip, len(rows) - 0.5), ylim=(len(rows) - 0.5, -0.5))
        drawn |= set(rows["group"])
    values = np.concatenate([matrix[np.isfinite(matrix)] for matrix in matrices])
    scale: dict[str, Any] = {"vmin": values.min(initial=0), "vmax": values.max(initial=0) or 1}
    shades = colormaps["Greys"].with_extremes(bad=FAINT)
    for axes, matrix in zip(grid, matrices, strict=True):
        image = axes.imshow(matrix, shades, interpolation="nearest", **scale)
    name = "Chance of a tie" if result.model.family == "bernoulli" else "Expected tie"
    figure.colorbar(image, ax=grid, label=name, shrink=0.7)
    legend_above(figure, key.legend(drawn))
    return figure


def _expected(result: Any, label: str, nodes: pd.Series) -> np.ndarray:
    """The mean over draws of the positions, with the intercept at its mean. NaN for no pair."""
    network, draws = result.network, result.latent["position"].values
    index = pd.Index(network.nodes).get_indexer(nodes)
    period = [period.label for period in network.periods].index(label)
    points = draws[:, :, period][:, :, index].reshape(-1, len(index), draws.shape[-1])
    means = result.by_period() if hasattr(result, "by_period") else result.summary()
    means = means[means["time"] == label] if "time" in means else means
    alpha = float(means.set_index("parameter")["mean"]["alpha"])
    family = Family[result.model.family]
    expected = np.mean(
        [
            family.mean(alpha - np.sqrt(sum((x[:, None] - x) ** 2 for x in draw.T)))
            for draw in spread_out(points, _MOST_DRAWS)
        ],
        axis=0,
    )
    kind = network.is_actor[index] if network.bipartite else index
    return np.where(kind[:, None] == kind, np.nan, expected)
