"""Figures of any sampled model: traces, predictive checks and change points."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from hemicycle.data.wording import listed, with_near_matches
from hemicycle.errors import InputError
from hemicycle.plot.colours import INK, NO_GROUP
from hemicycle.plot.labels import legend_above, shortened, time_axis
from hemicycle.plot.style import one_panel, panels, styled

# Not the groups' colours, since a chain is no group.
_CHAIN_COLOURS = ("#332288", "#44aa99", "#e69f00", "#aa4499")
_PREDICTED = "#44aa99"
_MOST_PANELS = 12
_MOST_TRACED_DRAWS = 500


@styled
def traces(result: Any, parameters: Sequence[str] | None = None) -> Figure:
    """Each chain's draws. By default of what was estimated, or the twelve with worst R-hat."""
    draws, r_hat = result.draws(), result.summary().set_index("parameter")["r_hat"]
    if parameters is None:
        moving = [name for name in draws if np.ptp(draws[name])] or list(draws)
        worst = r_hat[moving].fillna(0).nlargest(_MOST_PANELS).index
        parameters = [name for name in draws if name in worst]
    if unknown := [name for name in parameters if name not in draws]:
        raise InputError(
            f"There is no parameter {with_near_matches(unknown, draws)}. There are {listed(draws)}."
        )
    figure, grid = panels(len(parameters), 2, 1.15, sharex=True)
    for axes, name in zip(grid, parameters, strict=True):
        count = draws[name].shape[1]
        kept = np.arange(0, count, -(-count // _MOST_TRACED_DRAWS))
        axes.set_prop_cycle(color=_CHAIN_COLOURS)
        axes.plot(kept + 1, draws[name][:, kept].T, lw=0.5, alpha=0.75)
        axes.set_title(shortened(name, 30), size=8.5)
        if np.isfinite(r_hat.get(name, np.nan)):
            axes.set_title(f"R-hat {r_hat[name]:.3f}", loc="right", size=7.5)
        axes.margins(x=0)
        axes.locator_params(nbins=4)
    figure.supxlabel("Draw")
    return figure


@styled
def checks(result: Any) -> Figure:
    """Statistics of the observed network beside those of networks drawn from the fit."""
    table = result.checks().dropna(subset="observed")
    statistics = list(table["statistic"].unique())[:_MOST_PANELS]
    figure, grid = panels(len(statistics), 2, 1.45)
    for axes, statistic in zip(grid, statistics, strict=True):
        rows = table[table["statistic"] == statistic]
        times = rows["time"].map(time_axis(axes, result.network.periods))
        band = axes.vlines(times, rows["lower"], rows["upper"], color=_PREDICTED, lw=5, alpha=0.6)
        axes.scatter(times, rows["mean"], 50, _PREDICTED, marker="_", lw=1)  # if a band is too thin
        inside = rows["observed"].between(rows["lower"], rows["upper"])
        (hits,) = axes.plot(times[inside], rows["observed"][inside], "o", color=INK, ms=2.5)
        (misses,) = axes.plot(times[~inside], rows["observed"][~inside], "x", color=INK, ms=4.5)
        axes.set_title(shortened(statistic[:1].upper() + statistic[1:], 44), size=8.5)
        axes.locator_params(axis="y", nbins=4)
    legend_above(figure, {"predicted (95%)": band, "observed": hits, "observed, outside": misses})
    return figure


@styled
def breaks(result: Any) -> Figure:
    """The probability that a new regime starts in each period."""
    table = result.breaks()
    figure, axes = one_panel(2.6)
    place = time_axis(axes, result.network.periods)
    width = 0.7 * np.diff(list(place.values())).min()
    bars = {}
    for name, selected, colour in [("selected", True, INK), ("not selected", False, NO_GROUP)]:
        rows = table[table["selected"] == selected]
        if len(rows):
            bars[name] = axes.bar(
                rows["time"].map(place), rows["probability"], width, color=colour
            )[0]
    axes.set(ylim=(0, 1), ylabel="Probability of a break", xlabel="First period after the break")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y")
    legend_above(figure, bars)
    return figure
