"""Time axes, legends and labels that do not collide."""

from collections.abc import Iterable, Mapping, Sequence
from math import ceil
from unicodedata import east_asian_width

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox, ScaledTranslation

from hemicycle.data.groups import UNKNOWN_LABEL
from hemicycle.data.periods import Period, period_times
from hemicycle.plot.colours import MUTED
from hemicycle.plot.layout import lay_out

_INCHES_PER_CHARACTER = 0.085
_MARK_PIXELS = 2.5
_LEADER = {"arrowstyle": "-", "color": MUTED, "lw": 0.4, "shrinkA": 0, "shrinkB": 2}
_BACKING = {"boxstyle": "square,pad=0.1", "facecolor": "white", "alpha": 0.65, "linewidth": 0}


def shortened(label: str, most: int = 32) -> str:
    """A label on one line, cut to fit. The blank group is given a name."""
    label = "(no group)" if label == UNKNOWN_LABEL else " ".join(label.split())
    tail = most // 4  # labels that begin alike often differ at the end
    return (
        label if len(label) <= most else f"{label[: most - tail - 1]}…{label[len(label) - tail :]}"
    )


def titled(noun: str, label: str, most: int = 32) -> str:
    """A title for a panel. A bare number, unless it could be a year, is told what it counts."""
    return f"{noun} {label}" if label.isdecimal() and len(label) < 4 else shortened(label, most)


def _inches(label: str) -> float:
    """About how long a label is. Korean letters take the room of two."""
    return _INCHES_PER_CHARACTER * sum(1 + (east_asian_width(letter) == "W") for letter in label)


def time_axis(
    axes: Axes, periods: Sequence[Period], inches: float | None = None
) -> dict[str, float]:
    """Lay out the x axis in real time, and return the place of each period's label on it.

    `inches` is the length that the axis will have, if that is far from its present one.
    """
    times = period_times(periods)
    labels = [shortened(period.label, 16) for period in periods]
    margin = np.diff(times).min() / 2 if len(times) > 1 else 0.5
    axes.set_xlim(times[0] - margin, times[-1] + margin)
    inches = inches or axes.bbox.width / axes.figure.dpi
    room = (max(map(_inches, labels)) + 0.13) / inches * np.ptp(axes.get_xlim())
    shown = [0]
    for index, time in enumerate(times):
        if time - times[shown[-1]] >= room:
            shown.append(index)
    axes.set_xticks(times[shown], [labels[index] for index in shown])
    if len(axes.figure.axes) == 1 and titled("Period", labels[0]) != labels[0]:
        axes.set_xlabel("Period")
    return {period.label: float(time) for period, time in zip(periods, times, strict=True)}


def row_axis(axes: Axes, names: Sequence[str]) -> None:
    """Name the rows 0, 1, 2... of a plot of intervals, from the top down."""
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(left=False)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")


def name_rows(axes: Axes, rows: Iterable[float], names: Sequence[str], size: float) -> float:
    """Write names left of many rows, and say how many inches they take. Ticks are far slower."""
    figure = axes.get_figure(root=True)
    assert figure is not None
    place = axes.get_yaxis_transform() + ScaledTranslation(-0.04, 0, figure.dpi_scale_trans)
    texts = [
        axes.text(
            0,
            row,
            name,
            transform=place,
            size=size,
            ha="right",
            va="center_baseline",
            in_layout=False,
        )
        for row, name in zip(rows, names, strict=True)
    ]
    axes.set_yticks([])
    widths = [text.get_window_extent().width / figure.dpi for text in texts]
    if texts:
        texts[np.argmax(widths)].set_in_layout(True)
    return max(widths, default=0)


def legend_above(figure: Figure, entries: Mapping[str, Artist]) -> None:
    """One legend for the figure, above the data, in as many rows as its labels need."""
    if not entries:
        return
    labels = [shortened(label) for label in entries]
    widths, columns = np.array([_inches(label) + 0.5 for label in labels]), len(labels)
    while columns > 1 and sum(map(max, np.array_split(widths, columns))) > figure.get_figwidth():
        columns -= 1
    rows = ceil(len(labels) / columns)
    figure.set_figheight(figure.get_figheight() + 0.2 * rows)
    legend = figure.legend(
        list(entries.values()),
        [" "] * len(labels),  # matplotlib would drop a label that starts with an underscore
        loc="outside upper left",
        ncols=columns,
        columnspacing=1.4,
        handletextpad=0.5,
    )
    for text, label in zip(legend.get_texts(), labels, strict=True):
        text.set_text(label)


def label_points(
    axes: Axes,
    points: Iterable[tuple[float, float, str]],
    size: float = 7.5,
    reaches: Sequence[float] = (4, 12, 22),
    longest: int = 24,
) -> None:
    """Name (x, y, label) points, most important first, leaving out any that finds no room.

    `reaches` are the distances to try, in points. Call it last, once limits and legend are set.
    """
    figure = axes.get_figure(root=True)
    assert figure is not None
    lay_out(figure)
    points = list(points)
    # A name must not cover another named point.
    pixels = axes.transData.transform(np.reshape([point[:2] for point in points], (-1, 2)))
    marks = [Bbox([pixel - _MARK_PIXELS, pixel + _MARK_PIXELS]) for pixel in pixels]
    taken: list[Bbox] = []
    offsets = [(x * reach, y * reach) for reach in reaches for y in (0, 1, -1) for x in (1, -1)]
    for index, (x, y, label) in enumerate(points):
        others = [
            *taken,
            *(marks[at] for at in range(len(marks)) if not marks[at].overlaps(marks[index])),
        ]
        note = axes.annotate(
            shortened(label, longest),
            (x, y),
            (0, 0),
            textcoords="offset points",
            size=size,
            va="center",
        )
        note.set(in_layout=False, zorder=6, bbox=_BACKING)
        for offset in offsets:
            note.set(position=offset, horizontalalignment="left" if offset[0] > 0 else "right")
            box = note.get_window_extent().padded(1)
            if axes.bbox.count_contains(box.corners()) == 4 and not box.count_overlaps(others):
                taken.append(box)
                if max(map(abs, offset)) > reaches[0]:
                    axes.annotate(
                        "", (x, y), offset, textcoords="offset points", arrowprops=_LEADER
                    )
                break
        else:
            note.remove()
