"""Figures of a spectrum: the members, their order, and how two orders agree."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from hemicycle.errors import ModelError
from hemicycle.models.spectrum.finding import basis_name
from hemicycle.plot.colours import FAINT, INK, MUTED
from hemicycle.plot.key import Key
from hemicycle.plot.labels import label_points, legend_above, name_rows, shortened, time_axis
from hemicycle.plot.style import one_panel, panels, styled

if TYPE_CHECKING:
    from hemicycle.models.spectrum.result import SpectrumResult

_STACKS = 80
_MOST_NAMED = 130  # members; beyond that the names would not fit a page
_ROWS_A_COLUMN = 45
_MOST_LABELS = 5


def _key(result: "SpectrumResult") -> Key:
    """One key for all the figures of a result."""
    tables = [name for name in result.table_names if name.startswith("spectrum")]
    return Key(pd.concat([result.table(name)["group"] for name in tables]))


def _scatter(
    axes: Axes, key: Key, groups: pd.Series, x: pd.Series, y: pd.Series, size: float = 16
) -> None:
    entries = key.pooled(groups)
    for entry in entries.value_counts().index:
        inside, colour = (entries == entry).to_numpy(), key.colour(entry)
        axes.scatter(x[inside], y[inside], size, colour, marker=key.marker(entry), lw=0, zorder=3)


def _short_names(labels: pd.Series) -> pd.Series:
    """`McCAIN` for `McCAIN, John Sidney, III`, unless another member has that surname."""
    surnames = labels.str.replace(r", .*", "", regex=True)
    return surnames.mask(surnames.duplicated(keep=False), labels)


@styled
def spectrum(result: "SpectrumResult") -> Figure:
    """The paper's Figure 2: a mark for each member, and the audience's distribution as a line."""
    figure, grid = panels(len(result.bases), 1, 2.1)
    key, audience = _key(result), {}
    for axes, basis in zip(grid, result.bases[::-1], strict=True):
        members = result.positions(basis)
        position = members["position"]
        width = (np.ptp(position) or 1) / _STACKS
        stack = (position / width).round()
        height = members.sort_values("group").groupby(stack).cumcount().sort_index() + 1
        top = max(height.max(), 8)
        _scatter(axes, key, members["group"], stack * width, height, np.clip(300 / top, 5, 20))
        axes.set(ylim=(0, 1.08 * top), ylabel="Members" if basis == "votes" else "Accounts")
        axes.set_xlabel(f"Position by {basis_name(basis)}")
        axes.yaxis.set_major_locator(MaxNLocator(4, integer=True))
        if basis == "follows":
            audience = _draw_audience(axes, result)
    held = {group for basis in result.bases for group in result.positions(basis)["group"]}
    legend_above(figure, key.legend(held) | audience)
    return figure


def _draw_audience(axes: Axes, result: "SpectrumResult") -> dict[str, Artist]:
    bins = result.table("audience_distribution")
    statistics = result.table("audience").set_index("statistic")["estimate"]
    shares = 100 * bins["followers"] / bins["followers"].sum()
    twin = axes.twinx()
    twin.spines["right"].set_visible(True)
    twin.set(ylim=(0, 1.08 * shares.max()), ylabel="Followers (%)")
    return {
        "followers": twin.plot((bins["from"] + bins["to"]) / 2, shares, color=INK, lw=1.2)[0],
        "their mean": twin.axvline(statistics["mean"], color=MUTED, lw=1, ls="--"),
        "their median": twin.axvline(statistics["median"], color=MUTED, lw=1, ls=":"),
    }


@styled
def ranking(result: "SpectrumResult", basis: str | None = None) -> Figure:
    """Every member's position with its 95% interval, in order, and by name where names fit."""
    basis = basis or result.bases[0]
    members, key = result.positions(basis), _key(result)
    members["label"] = _short_names(members["label"])
    named = len(members) <= _MOST_NAMED
    columns = 2 if named and len(members) > _ROWS_A_COLUMN else 1
    rows = -(-len(members) // columns)
    figure, grid = panels(columns, columns, 0.118 * rows + 0.3 if named else 4.0, sharex=True)
    for column, axes in enumerate(grid):
        part = members.iloc[column * rows : (column + 1) * rows]
        row = pd.Series(part.index + 1)
        colours = list(map(key.colour, part["group"]))
        axes.hlines(row, part["lower"], part["upper"], colours, lw=1 if named else 0.6, alpha=0.6)
        _scatter(axes, key, part["group"], part["position"], row, 13 if named else 6)
        if named:
            name_rows(axes, row, [shortened(label, 20) for label in part["label"]], 6.5)
            across = axes.get_yaxis_transform()
            axes.hlines(row, 0, 1, color=FAINT, lw=0.6, transform=across, zorder=0)
            axes.set_ylim(column * rows + rows + 0.8, column * rows + 0.2)
        else:
            axes.set(ylabel="Rank from the left", ylim=(1.02 * rows, -0.02 * rows))
        axes.grid(axis="x")
        axes.set_xlabel(f"Position by {basis_name(basis)}")
    legend_above(figure, key.legend(members["group"]))
    return figure


@styled
def spectrum_map(result: "SpectrumResult", basis: str | None = None) -> Figure:
    """The first two axes, with the members furthest out named."""
    members, key = result.positions(basis or result.bases[0]), _key(result)
    if "position_2" not in members:
        raise ModelError("A map needs two axes. Fit with dimensions=2.")
    figure, axes = one_panel(4.6)
    x, y = members["position"], members["position_2"]
    _scatter(axes, key, members["group"], x, y)
    axes.set(xlabel="First axis", ylabel="Second axis")
    axes.set_aspect("equal", "datalim")
    legend_above(figure, key.legend(members["group"]))
    outermost = np.hypot(x / x.std(), y / y.std()).nlargest(2 * _MOST_LABELS).index
    names = _short_names(members["label"])
    label_points(axes, [(x[row], y[row], names[row]) for row in outermost])
    return figure


@styled
def spectrum_over_time(result: "SpectrumResult", basis: str | None = None) -> Figure:
    """Each group's median position by period, inside the middle half of its members."""
    basis = basis or result.bases[0]
    members, key = result.positions(basis, by_period=True), _key(result)
    periods = result.periods(basis)
    figure, axes = one_panel(3.4)
    times = pd.Series(time_axis(axes, periods))
    if key.leading:
        members = members[members["group"].isin(key.leading)]
    for group, own in members.groupby("group"):
        quartiles = own.groupby("time")["position"].quantile(np.array([0.25, 0.5, 0.75])).unstack()
        lower, median, upper = quartiles.reindex(times.index).to_numpy().T
        colour = key.colour(group)
        axes.fill_between(times, lower, upper, color=colour, alpha=0.15, lw=0)
        axes.plot(times, median, color=colour, marker=key.marker(group))
    axes.set_ylabel(f"Position by {basis_name(basis)}")
    axes.grid(axis="y")
    legend_above(figure, key.legend(members["group"]))
    return figure


@styled
def rank_agreement(result: "SpectrumResult") -> Figure:
    """Each member's rank in one order against the other, with those who differ most named."""
    pairs = list(result.table("differences").groupby(["first", "second"], sort=False))
    taus = result.table("agreement").groupby(["first", "second"])["tau"].first()
    figure, grid = panels(len(pairs), 2, 3.6 if len(pairs) == 1 else 3.1)
    key = _key(result)
    for axes, (pair, members) in zip(grid, pairs, strict=True):
        _scatter(axes, key, members["group"], members["rank_first"], members["rank_second"], 14)
        axes.axline((1, 1), slope=1, color=MUTED, lw=0.7)
        first, second = (shortened(basis_name(name)) for name in pair)
        axes.set(xlabel=f"Rank by {first}", ylabel=f"Rank by {second}")
        axes.set_title(f"τ = {taus[pair]:z.2f}")
    legend_above(figure, key.legend(result.table("differences")["group"]))
    for axes, (_, members) in zip(grid, pairs, strict=True):
        named = members.assign(label=_short_names(members["label"]))
        most = named[named["difference"] != 0].head(_MOST_LABELS)
        label_points(axes, most[["rank_first", "rank_second", "label"]].itertuples(index=False), 7)
    return figure
