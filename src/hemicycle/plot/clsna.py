"""Figures of the forces in a CLSNA fit."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from hemicycle.errors import ModelError
from hemicycle.inference.diagnostics import interval
from hemicycle.inference.draws import Quantity, quantity
from hemicycle.plot.colours import BETWEEN, INK, MUTED
from hemicycle.plot.key import Key
from hemicycle.plot.labels import legend_above, row_axis, shortened, time_axis
from hemicycle.plot.style import one_panel, panels, styled

if TYPE_CHECKING:
    from hemicycle.models.clsna.result import CLSNAResult

_FORCE_AXIS = "Force (below zero: repulsion; above: attraction)"


def _forces(result: "CLSNAResult") -> list[Quantity]:
    stretch = next(iter(result.stretches().values()))
    found = [name for name in stretch if name.variable.startswith("gamma")]
    if not found:
        raise ModelError("This fit has no forces to draw.")
    return found


def _title(force: Quantity) -> str:
    groups = [shortened(label, 24) for _, label in force.labels]
    if force.variable == "gamma_within":
        return f"within {groups[0]}"
    return " toward ".join(groups) or "between groups"


def _colour(force: Quantity, key: Key) -> str:
    return key.colour(force.labels[0][1]) if force.labels else BETWEEN


@styled
def forces(result: "CLSNAResult", truth: Mapping[str, float] | None = None) -> Figure:
    """Each force's mean, with its 50% and 95% intervals, in a panel for each stretch of time.

    The mean is hollow where the 95% interval spans zero. `truth` marks known values, by their
    names in the summary.
    """
    stretches, names, key = result.stretches(), _forces(result), Key(result.network)
    figure, grid = panels(len(stretches), 3, 0.36 * len(names) + 0.5, sharex=True, sharey=True)
    for axes, (label, stretch) in zip(grid, stretches.items(), strict=True):
        axes.axvline(0, color=MUTED, lw=0.8)
        for row, force in enumerate(names):
            _draw_interval(axes, row, stretch[force], _colour(force, key))
        row_axis(axes, list(map(_title, names)))
        axes.set_title(label if len(stretches) > 1 else "")
        axes.locator_params(axis="x", nbins=max(8 // len(stretches), 4))
    if truth:
        values = [truth.get(force.name, np.nan) for force in names]
        (marks,) = grid[0].plot(values, np.arange(len(names)) - 0.25, "v", color=INK, mfc="none")
        legend_above(figure, {"true value": marks})
    figure.supxlabel(_FORCE_AXIS)
    return figure


def _draw_interval(axes: Axes, row: int, draws: np.ndarray, colour: str) -> None:
    bounds = interval(draws)
    is_clear = bounds["lower"] > 0 or bounds["upper"] < 0
    axes.hlines(row, bounds["lower"], bounds["upper"], color=colour, lw=1.3)
    axes.hlines(row, *np.quantile(draws, [0.25, 0.75]), color=colour, lw=3.5)
    axes.plot(bounds["mean"], row, "o", color=colour, ms=6.5, mfc=colour if is_clear else "white")


def _over_time(result: "CLSNAResult", names: list[Quantity]) -> tuple[Figure, Axes, list[Any]]:
    """Means and intervals side by side, from the second period: the first has no past."""
    figure, axes = one_panel(3.0)
    table, key = result.by_period(), Key(result.network)
    times = np.array(list(time_axis(axes, result.network.periods).values()))
    step = min(0.14, 0.7 / len(names)) * np.diff(times).min()
    lines = []
    for index, name in enumerate(names):
        rows = table[table["parameter"] == name.name].iloc[1:]
        places = times[1:] + step * (index - (len(names) - 1) / 2)
        colour = _colour(name, key)
        axes.vlines(places, rows["lower"], rows["upper"], color=colour, lw=1.4)
        marker = key.marker(name.labels[-1][1]) if name.labels else "D"
        lines += axes.plot(places, rows["mean"], color=colour, lw=0.6, marker=marker, ms=4.5)
    axes.grid(axis="y")
    return figure, axes, lines


@styled
def forces_over_time(result: "CLSNAResult") -> Figure:
    """Each force by period, with 95% intervals, averaged over where the breaks may lie."""
    names = _forces(result)
    figure, axes, lines = _over_time(result, names)
    axes.axhline(0, color=MUTED, lw=0.8)
    axes.set_ylabel("Force (below zero: repulsion)")
    legend_above(figure, dict(zip(map(_title, names), lines, strict=True)))
    return figure


@styled
def persistence(result: "CLSNAResult") -> Figure:
    """The effect of last period's tie (delta) by period, with its 95% interval."""
    if not result.model.persistence:
        raise ModelError("This fit has no persistence to draw.")
    figure, axes, _ = _over_time(result, [quantity("delta")])
    axes.set_ylabel("Persistence of ties (delta)")
    return figure
