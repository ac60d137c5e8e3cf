"""The figure that ranks several fits."""

from collections.abc import Sequence

import numpy as np
from matplotlib.figure import Figure

from hemicycle.plot.colours import INK, MUTED
from hemicycle.plot.labels import row_axis, shortened
from hemicycle.plot.style import one_panel, styled


@styled
def gaps(
    names: Sequence[str],
    gap: Sequence[float],
    error: Sequence[float],
    converged: Sequence[bool],
    label: str = "Gap from the best",
) -> Figure:
    """Each fit's gap from the best, with two errors on either side. Unconverged fits are hollow."""
    figure, axes = one_panel(0.28 * len(names) + 0.8)
    rows, reach = np.arange(len(names)), 2 * np.asarray(error)
    axes.axvline(0, color=MUTED, lw=0.8)
    axes.hlines(rows, gap - reach, gap + reach, color=INK, lw=1.3)
    axes.scatter(gap, rows, 32, np.where(converged, INK, "white"), edgecolors=INK, zorder=3)
    row_axis(axes, [shortened(name, 44) for name in names])
    axes.set_xlabel(label)
    return figure
