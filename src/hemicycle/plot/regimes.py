"""Figures of regimes: when they ran, what each looked like, and how many the data support."""

from itertools import cycle
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import PowerNorm
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator, PercentFormatter

from hemicycle.data.groups import NOT_GROUPS
from hemicycle.models.hmtm.finding import span
from hemicycle.plot.colours import FAINT, INK, MARKERS, MUTED, NO_GROUP, PALETTE
from hemicycle.plot.key import Key
from hemicycle.plot.labels import (
    label_points,
    legend_above,
    name_rows,
    shortened,
    time_axis,
    titled,
)
from hemicycle.plot.style import WIDTH, new_figure, one_panel, panels, styled

if TYPE_CHECKING:
    from hemicycle.models.hmtm.result import HMTMResult

MOST_PANELS = 12
# Not the groups' colours, since neither a regime nor a block is a group.
_COLOURS = (*PALETTE[6:], *PALETTE[2:6])
_BANDS = ("#c9d6e8", "#f0dfb8")
_MOST_LINES, _NAMED_POINTS = 300, 3
_MOST_NAMED_ROWS = {1: 44, 2: 32, 4: 32}  # by the number of panels


@styled
def regimes(result: "HMTMResult") -> Figure:
    """The timeline: the probability of each regime in each period, above that of a break."""
    figure = new_figure(3.1)
    above, below = figure.subplots(2, sharex=True, height_ratios=[1, 1.4])
    place = time_axis(below, result.network.periods)
    times, edges = np.array(list(place.values())), _edges(below, place)
    chances = result.regime_probabilities().pivot(index="regime", columns="time")["probability"]
    floor = np.zeros(len(times))
    for (regime, row), colour in zip(chances[list(place)].iterrows(), cycle(_BANDS)):
        top = floor + row.to_numpy()
        above.stairs(top, edges, baseline=floor, fill=True, color=colour)
        middle = np.average(times, weights=row)
        if row @ np.diff(edges) > 0.012 * len(str(regime)) * np.ptp(edges):
            above.text(middle, 0.5, str(regime), ha="center", va="center")
        floor = top
    breaks = result.breaks()
    below.bar(
        times[1:],
        breaks["probability"],
        0.7 * np.diff(edges).min(),
        color=np.where(breaks["selected"], INK, NO_GROUP),
    )
    if not breaks["probability"].gt(0.01).any():
        below.text(np.mean(edges), 0.62, "Below 1% in every period", ha="center", color=MUTED)
    for axes, title in (above, "Regime"), (below, "A new regime begins"):
        axes.set(ylim=(0, 1), yticks=[0, 0.5, 1], title=title, ylabel="Probability")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    below.grid(axis="y")
    return figure


@styled
def regime_maps(result: "HMTMResult") -> Figure:
    """Each regime's latent map with its strongest ties. Shapes are blocks, and colours groups."""
    nodes, shown = result.blocks(), _longest(result)
    if "x2" not in nodes:  # a line of points would hide one another
        nodes["x2"] = nodes.groupby("regime")["x1"].rank(pct=True) - 0.5
    numbers = sorted(nodes.loc[nodes["regime"].isin(shown["regime"]), "block"].unique())
    shapes, tints = dict(zip(numbers, cycle(MARKERS))), dict(zip(numbers, cycle(_COLOURS)))
    by_group = not nodes["group"].isin(NOT_GROUPS).all()
    key = Key(result.network)
    nodes["colour"] = nodes["group"].map(key.colour) if by_group else nodes["block"].map(tints)
    figure, grid = _regime_panels(shown, 0.85)
    for axes, regime in zip(grid, shown["regime"], strict=True):
        own = nodes[nodes["regime"] == regime]
        _draw_ties(axes, own, result)
        size = np.clip(1500 / len(own) / len(grid) ** 0.3, 7, 30)
        for (block, colour), rows in own.groupby(["block", "colour"]):
            points = rows["x1"], rows["x2"], size, colour
            axes.scatter(*points, marker=shapes[block], ec="white", lw=0.3, zorder=2)
        axes.margins(0.12)
        axes.set_aspect("equal" if result.model.rank > 1 else "auto", adjustable="datalim")
        axes.locator_params(nbins=4)
    figure.supxlabel("Dimension 1")
    figure.supylabel("Dimension 2" if result.model.rank > 1 else "Order on dimension 1")
    held = set(key.pooled(nodes["group"])) if by_group else set()
    groups = {
        titled("group", key.name(entry)): _key(key.colour(entry), "o")
        for entry in key.entries
        if entry in held
    }
    blocks = {f"block {b}": _key(MUTED if by_group else tints[b], shapes[b]) for b in numbers}
    legend_above(figure, groups | (blocks if len(blocks) > 1 else {}))
    for axes, regime in zip(grid, shown["regime"], strict=True):
        own = nodes[nodes["regime"] == regime]
        own = own.assign(reach=np.hypot(own["x1"], own["x2"])).sort_values("reach", ascending=False)
        # The outermost of each block first, so that every block gets a name.
        own = own.iloc[np.argsort(own.groupby("block").cumcount().to_numpy(), kind="stable")]
        named = own.head(_NAMED_POINTS * {1: 4, 2: 2, 4: 2}.get(len(grid), 1))
        label_points(axes, zip(named["x1"], named["x2"], named["label"], strict=True), size=7)
    return figure


@styled
def regime_networks(result: "HMTMResult") -> Figure:
    """Each regime's mean ties as a matrix. Nodes keep one order, by their blocks, throughout."""
    network, shown, nodes = result.network, _longest(result), result.blocks()
    blocks = nodes.pivot(index="node", columns="regime", values="block").bfill(axis=1).ffill(axis=1)
    blocks[0] = nodes.groupby("node")["x1"].first()
    order = pd.Index(network.nodes).get_indexer(blocks.sort_values(list(blocks.columns)).index)
    figure, grid = _regime_panels(shown, 0.9)
    shades = colormaps["Blues"].with_extremes(bad=FAINT)
    for index, (axes, regime) in enumerate(zip(grid, shown["regime"], strict=True)):
        ties = result.mean_ties(regime)[np.ix_(order, order)]
        # A few heavy ties would leave all the others white.
        top = np.quantile(np.abs(ties[np.nan_to_num(ties) != 0]), 0.99)
        scale = PowerNorm(0.6 if top > 1 else 1, min(0, np.nanmin(ties)), top)
        image = axes.imshow(ties, cmap=shades, norm=scale, interpolation="nearest")
        bar = figure.colorbar(image, cax=axes.inset_axes((1.03, 0, 0.04, 1)), ticks=MaxNLocator(3))
        bar.ax.tick_params(labelsize=7)
        bar.ax.set_frame_on(False)
        axes.set(xticks=[], yticks=[], frame_on=False)
        if len(order) <= _MOST_NAMED_ROWS.get(len(grid), 0) and index % 2 == 0:
            names = [shortened(network.labels[node], 18) for node in order]
            name_rows(
                axes, range(len(order)), names, min(7, (176 if len(grid) > 1 else 240) / len(order))
            )
    return figure


@styled
def dimension_weights(result: "HMTMResult") -> Figure:
    """The weight of each dimension in each period, with 95% intervals. Lines end at breaks."""
    figure, axes = one_panel(2.8)
    place, lines = time_axis(axes, result.network.periods), {}
    styles = list(zip(range(result.model.rank), cycle((INK, *_COLOURS[3:])), cycle(MARKERS)))
    for (dimension, _), rows in result.weights().groupby(["dimension", "regime"]):
        _, colour, marker = styles[dimension - 1]
        times = rows["time"].map(place)
        width = np.clip(100 / len(place), 0.5, 3.5)
        axes.vlines(times, rows["lower"], rows["upper"], color=colour, alpha=0.3, lw=width)
        (lines[f"dimension {dimension}"],) = axes.plot(
            times, rows["mean"], color=colour, marker=marker, ms=width + 0.5, lw=1
        )
    axes.axhline(0, color=MUTED, lw=0.6)
    for edge in _edges(axes, place)[1:-1][result.breaks()["selected"]]:
        lines["break"] = axes.axvline(edge, color=MUTED, lw=0.8, ls="--")
    axes.set_ylabel("Weight")
    legend_above(figure, lines)
    return figure


@styled
def break_diagnostics(result: "HMTMResult") -> Figure:
    """The paper's four diagnostics by number of breaks, with the number in use ringed."""
    titles = {
        "log_marginal_likelihood": "Log marginal likelihood (higher is better)",
        "log_likelihood": "Log likelihood",
        "waic": "WAIC (lower is better)",
        "average_loss": "Average loss, in periods squared",
    }
    table = result.break_counts()
    table[["log_likelihood", "waic"]] -= table.loc[0, ["log_likelihood", "waic"]].astype(float)
    used = table[table["breaks"] == result.breaks()["selected"].sum()]
    figure, grid = panels(len(titles), 2, 1.7, sharex=True)
    for axes, (column, title) in zip(grid, titles.items(), strict=True):
        axes.plot(table["breaks"], table[column], "o-", color=INK, ms=3, lw=1)
        axes.plot(used["breaks"], used[column], "o", ms=9, mfc="none", color=PALETTE[1])
        axes.set_title(title, size=8.5)
        axes.margins(y=0.12)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
        axes.locator_params(axis="y", nbins=4)
        axes.yaxis.set_major_formatter(lambda value, _: f"{value:z,.10g}".replace("-", "−"))
        axes.grid(axis="y")
    figure.supxlabel("Number of breaks")
    return figure


def _edges(axes: Axes, place: dict[str, float]) -> np.ndarray:
    """Where each period begins on a time axis, and where the last ends."""
    times, (left, right) = np.array(list(place.values())), axes.get_xlim()
    return np.array([left, *(times[1:] + times[:-1]) / 2, right])


def _longest(result: "HMTMResult") -> pd.DataFrame:
    return result.regimes().nlargest(MOST_PANELS, "periods").sort_index()


def _regime_panels(shown: pd.DataFrame, shape: float) -> tuple[Figure, list[Axes]]:
    columns = 2 if len(shown) in (2, 4) else 3
    figure, grid = panels(len(shown), columns, shape * WIDTH / columns if len(shown) > 1 else 3.8)
    for axes, row in zip(grid, shown.to_dict("records"), strict=True):
        dates = span(shortened(row["first"], 12), shortened(row["last"], 12))
        remark = "" if row["structure"] else ": no structure"
        axes.set_title(f"Regime {row['regime']}{remark}\n{dates}", size=8.5)
    return figure, grid


def _draw_ties(axes: Axes, nodes: pd.DataFrame, result: "HMTMResult") -> None:
    index = pd.Index(result.network.nodes).get_indexer(nodes["node"])
    ties = result.mean_ties(nodes["regime"].iloc[0])[np.ix_(index, index)]
    ties = np.triu(np.nan_to_num(ties))
    pairs = np.argwhere(ties > 0)
    # Equal ties are thinned evenly, or the first few nodes would get all the lines.
    pairs = np.random.default_rng(0).permutation(pairs)
    strongest = np.argsort(-ties[tuple(pairs.T)], kind="stable")[: min(2 * len(index), _MOST_LINES)]
    ends = nodes[["x1", "x2"]].to_numpy()[pairs[strongest]]
    axes.add_collection(LineCollection(list(ends), color=NO_GROUP, lw=0.4, alpha=0.5, zorder=1))


def _key(colour: str, marker: str) -> Artist:
    return Line2D([], [], color=colour, marker=marker, ls="", ms=5)
