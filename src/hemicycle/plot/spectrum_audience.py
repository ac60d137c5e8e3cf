"""Figures of an audience. They show counts of followers, and never one follower."""

from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, StrMethodFormatter

from hemicycle.errors import ModelError
from hemicycle.plot.colours import BLUE, FAINT, INK, MUTED
from hemicycle.plot.labels import legend_above
from hemicycle.plot.style import one_panel, panels, styled

if TYPE_CHECKING:
    from hemicycle.models.spectrum.result import SpectrumResult


@styled
def partisanship(result: "SpectrumResult") -> Figure:
    """The paper's Figure 3: Z by degree. A disc's radius grows with the log of its followers."""
    table = result.table("partisanship").dropna(subset="z")
    if table.empty:
        raise ModelError("Partisanship needs followers of accounts in two or more parties.")

    def area(followers: np.ndarray | int) -> np.ndarray:
        return (3 + 11 * np.log(followers) / np.log(max(table["followers"].max(), 100))) ** 2

    figure, axes = one_panel(3.2)
    band = axes.axhspan(-1, 1, color=FAINT, lw=0, zorder=0)
    axes.axhline(0, color=MUTED, lw=0.7)
    style: dict[str, Any] = {"color": BLUE, "alpha": 0.55, "linewidths": 0}
    axes.scatter(table["degree"], table["z"], area(table["followers"].to_numpy()), **style)
    axes.set(xlabel="Accounts followed that have a party (k)", ylabel="Partisanship, Z(k)")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    most = 10 ** int(np.log10(table["followers"].max()))
    sizes = {
        f"{count:,} follower{'s' * (count > 1)}": axes.scatter([], [], area(count), **style)
        for count in sorted({1, most})
    }
    legend_above(figure, sizes | {"within 1 SD of chance": band})
    return figure


@styled
def degree_distributions(result: "SpectrumResult") -> Figure:
    """The paper's Figure 4: followers of each account, and accounts of each follower."""
    figure, grid = panels(2, 2, 2.3)
    sides = [
        (result.table("drivers")["followers"], "Followers of an account", "accounts"),
        (result.table("followers")["degree"], "Accounts followed", "followers"),
    ]
    for axes, (degrees, name, whose) in zip(grid, sides, strict=True):
        values, counts = np.unique(degrees[degrees > 0], return_counts=True)
        at_least = counts[::-1].cumsum()[::-1] / counts.sum()
        axes.loglog(values, at_least, "o", color=INK, markersize=2.5)
        axes.set(xlabel=name, ylabel=f"Share of {whose}\nwith at least as many")
        narrow = values[-1] < 300 * values[0]
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if narrow else (1,)))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_minor_formatter(NullFormatter())
        axes.grid()
    return figure


@styled
def follower_scalings(result: "SpectrumResult") -> Figure:
    """The followers' direct scaling against the mean of whom they follow, as counts."""
    followers = result.table("followers")
    if "direct_position" not in followers:
        raise ModelError("The followers were not scaled. Fit with scale_followers=True.")
    figure, axes = one_panel(3.0)
    cells = axes.hexbin(
        followers["position"],
        followers["direct_position"],
        gridsize=(50, 14),
        mincnt=1,
        cmap=LinearSegmentedColormap.from_list("followers", ["#cfe3f1", BLUE, INK]),
        linewidths=0.1,
        rasterized=True,
    )
    figure.colorbar(cells, label="Followers", ticks=MaxNLocator(5, integer=True))
    axes.set(xlabel="Mean position of the accounts followed", ylabel="Position by direct scaling")
    return figure
