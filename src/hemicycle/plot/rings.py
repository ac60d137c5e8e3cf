"""The ties among key figures, drawn around a circle."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from hemicycle.errors import InputError
from hemicycle.plot.colours import BLUE, FAINT, MUTED
from hemicycle.plot.labels import shortened
from hemicycle.plot.style import panels, styled
from hemicycle.text.names import surname_of

if TYPE_CHECKING:
    from hemicycle.models.key_figures.result import KeyFiguresResult


@styled
def figure_networks(
    result: "KeyFiguresResult", by: str = "period", count: int = 16, most: int = 9
) -> Figure:
    """The ties among the `count` leading figures, a panel for each "period" or "regime".

    Of more than `most`, those with most articles are shown. Everyone keeps one place throughout.
    """
    if by not in ("period", "regime"):
        raise InputError(f"by must be 'period' or 'regime', not {by!r}.")
    network, periods = result.network, result.periods()
    names = result.summary()["name"].head(count).tolist()
    chosen = [network.nodes.index(name) for name in names]
    ties = np.array([layer[chosen][:, chosen].toarray() for layer in network.ties])
    named = result.centrality().pivot(index="time", columns="name", values="articles")
    named = named.loc[periods["time"], names].to_numpy()
    groups = periods.groupby("regime" if by == "regime" else periods.index)
    volumes = groups["articles"].sum()
    volumes = volumes[volumes > 0].nlargest(most).sort_index()
    if volumes.empty:
        raise InputError(result.run["obstacle"])
    order, labels = _around_circle(ties.sum(axis=0)), _short_names(names)
    columns = 3 if len(volumes) > 4 else 2
    figure, grid = panels(len(volumes), columns, 7.2 / columns if len(volumes) > 1 else 4.5)
    figure.set_figheight(figure.get_figheight() - 0.3)
    for axes, (key, volume) in zip(grid, volumes.items(), strict=True):
        rows = groups.get_group(key)
        pooled = ties[rows.index].sum(axis=0)[np.ix_(order, order)]
        shares = named[rows.index].sum(axis=0)[order] / volume
        _ring(axes, pooled, shares, labels[order], 6.5 if columns == 3 else 7.5)
        first, last = rows["start"].iloc[0], rows["end"].iloc[-1]
        title = f"Regime {key}: {first} to {last}" if by == "regime" else _title(result, rows)
        axes.set_title(f"{title}\n{volume:,} articles", loc="center", size=8)
    return figure


def _around_circle(ties: np.ndarray) -> np.ndarray:
    """An order that puts people who appear together side by side, by spectral layout."""
    scale = 1 / np.sqrt(ties.sum(axis=0) + 1)
    vectors = np.linalg.eigh(ties * np.outer(scale, scale))[1][:, ::-1]
    if len(ties) < 4:
        return np.arange(len(ties))
    return np.argsort(np.arctan2(vectors[:, 2], vectors[:, 1]), kind="stable")


def _title(result: "KeyFiguresResult", period: pd.DataFrame) -> str:
    is_week = result.run["settings"]["period"] == "week"
    return f"Week of {period['start'].iloc[0]}" if is_week else period["time"].iloc[0]


def _short_names(names: Sequence[str]) -> np.ndarray:
    """Surnames, but for people who share one."""
    short = pd.Series(map(surname_of, names))
    return np.array(
        [shortened(x, 15) for x in short.mask(short.duplicated(False), pd.Series(names))]
    )


def _ring(
    axes: Axes, ties: np.ndarray, shares: np.ndarray, labels: np.ndarray, size: float
) -> None:
    angles = 2 * np.pi * (np.arange(len(labels)) + 0.5) / len(labels)
    places = np.column_stack([np.cos(angles), np.sin(angles)])
    pairs = np.argwhere(np.triu(ties))
    strength = ties[tuple(pairs.T)] / (ties.max() or 1)
    if len(pairs):
        lines = LineCollection(
            list(places[pairs]), linewidths=0.25 + 2.5 * strength, color=BLUE, zorder=1
        )
        lines.set_alpha(0.2 + 0.6 * strength)
        axes.add_collection(lines)
    is_named = shares > 0
    axes.scatter(
        places[:, 0],
        places[:, 1],
        s=5 + 110 * shares,
        c=np.where(is_named, BLUE, FAINT),
        ec="white",
        lw=0.4,
    )
    for angle, place, label, present in zip(
        np.degrees(angles), places, labels, is_named, strict=True
    ):
        is_left = place[0] < 0
        axes.text(
            1.14 * place[0],
            1.14 * place[1],
            label,
            size=size,
            color=None if present else MUTED,
            rotation=angle - 180 * is_left,
            rotation_mode="anchor",
            ha="right" if is_left else "left",
            va="center",
            in_layout=False,
        )
    reach = 1.3 + 0.11 * max(map(len, labels))
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    axes.set_axis_off()
