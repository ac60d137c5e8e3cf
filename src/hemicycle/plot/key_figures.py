"""Figures of the news: its volume, and its key figures over time."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hemicycle.data.periods import Period
from hemicycle.errors import InputError
from hemicycle.plot.colours import BLUE, FAINT, NO_GROUP, PALETTE, RED
from hemicycle.plot.labels import legend_above, name_rows, shortened, time_axis
from hemicycle.plot.style import WIDTH, one_panel, styled

if TYPE_CHECKING:
    from hemicycle.models.key_figures.result import KeyFiguresResult

_MEASURES = {
    "articles": "Articles",
    "degree": "Degree: others named alongside",
    "weighted_degree": "Co-occurrences",
    "betweenness": "Betweenness: share of shortest paths",
}
_MOST_OUTLETS = 10
_ROW = 0.16  # inches for a name


def _dated_axis(axes: Axes, result: "KeyFiguresResult", inches: float | None = None) -> np.ndarray:
    """Lay out the periods, named by their first days, and give their edges."""
    table = result.periods()
    labels = table["start"] if result.run["settings"]["period"] == "week" else table["time"]
    time_axis(axes, [Period(label) for label in labels], inches)
    if result.run["settings"]["period"] == "week":
        axes.set_xlabel("Week beginning")
    return np.linspace(*axes.get_xlim(), len(table) + 1)


@styled
def coverage(result: "KeyFiguresResult") -> Figure:
    """The number of articles in each period, by outlet."""
    table = result.coverage().pivot(index="time", columns="outlet", values="articles")
    table = table.reindex(result.periods()["time"]).fillna(0)
    table = table[table.sum().sort_values(ascending=False, kind="stable").index]
    series = [(name or "(no outlet)", table[name]) for name in table]
    colours = list(PALETTE)
    if len(series) > _MOST_OUTLETS:
        rest = table.iloc[:, _MOST_OUTLETS - 1 :]
        series[_MOST_OUTLETS - 1 :] = [(f"{rest.shape[1]} others", rest.sum(axis=1))]
        colours[_MOST_OUTLETS - 1] = NO_GROUP
    figure, axes = one_panel(2.8)
    edges, bottom, bars = _dated_axis(axes, result), np.zeros(len(table)), {}
    for (name, counts), colour in zip(series, colours, strict=False):
        top = bottom + counts.to_numpy()
        bars[name] = axes.stairs(top, edges, baseline=bottom, fill=True, color=colour, lw=0)
        bottom = top
    if len(table) <= 60:
        axes.vlines(edges, 0, 1, transform=axes.get_xaxis_transform(), color="white", lw=1.5)
    axes.set(ylabel="Articles", ylim=(0, None), xlim=edges[[0, -1]])
    if list(table) != [""]:
        legend_above(figure, bars)
    return figure


@styled
def top_figures(result: "KeyFiguresResult", count: int = 25) -> Figure:
    """The people who are named in most articles. Those who are not in the network are grey."""
    people = result.people().head(count)
    figure, axes = one_panel(0.7 + 1.15 * _ROW * len(people))
    rows = np.arange(len(people))
    bars = axes.barh(
        rows, people["articles"], 0.72, color=np.where(people["selected"], BLUE, NO_GROUP)
    )
    axes.bar_label(bars, [f"{n:,}" for n in people["articles"]], padding=3, size=7.5)
    name_rows(axes, rows, list(map(shortened, people["name"])), 8)
    axes.set(xlabel="Articles that name the person", ylim=(len(people) - 0.4, -0.6))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    return figure


@styled
def centrality(result: "KeyFiguresResult", measure: str = "degree", count: int = 30) -> Figure:
    """A heat map of the leading figures by period, with a line at each break.

    `measure` is "degree", "weighted_degree", "betweenness" or "articles".
    """
    if measure not in _MEASURES:
        raise InputError(f"measure must be one of {', '.join(_MEASURES)}, not {measure!r}.")
    periods, names = result.periods(), result.summary()["name"].head(count)
    table = result.centrality().pivot(index="name", columns="time", values=measure)
    values = table.loc[names, periods["time"]].to_numpy(float)
    values = np.where(periods["articles"] > 0, values, np.nan)
    figure, axes = one_panel(1.3 + _ROW * len(names))
    taken = name_rows(axes, np.arange(len(names)) + 0.5, list(map(shortened, names)), 8)
    edges = _dated_axis(axes, result, WIDTH - taken - 0.2)
    mesh = axes.pcolormesh(
        edges,
        np.arange(len(names) + 1),
        values,
        cmap=colormaps["Blues"].with_extremes(bad=FAINT),
        norm=PowerNorm(0.5, 0, np.nanmax(values) or 1),
        rasterized=values.size > 300,
    )
    breaks = result.breaks()
    for at in np.flatnonzero(periods["time"].isin(breaks["time"][breaks["selected"]])):
        axes.axvline(edges[at], color=RED, lw=1.2)
    axes.set_ylim(len(names), 0)
    axes.spines[:].set_visible(False)
    bar = figure.colorbar(mesh, location="top", shrink=0.6, aspect=35, label=_MEASURES[measure])
    bar.ax.spines[:].set_visible(False)
    bar.set_ticks(MaxNLocator(4, integer=measure != "betweenness"))
    return figure
