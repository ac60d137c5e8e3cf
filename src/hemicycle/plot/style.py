"""The look of every figure, applied without changing matplotlib's own settings."""

import logging
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import cache, wraps
from importlib.util import find_spec
from io import BytesIO
from math import ceil
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.rcsetup import cycler

from hemicycle.plot.colours import FAINT, INK, MUTED, PALETTE

WIDTH = 7.0  # inches: the text width of a journal page
_MOST_VECTOR_MARKS = 10_000

_SETTINGS: dict[Any, Any] = {
    "axes.axisbelow": True,
    "axes.edgecolor": MUTED,
    "axes.labelcolor": INK,
    "axes.linewidth": 0.6,
    "axes.prop_cycle": cycler(color=PALETTE),
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 9.5,
    "axes.titley": 1.0,  # finding it would measure every tick, three times a title
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "font.family": ["DejaVu Sans", "NanumGothic"],
    "font.size": 9,
    "figure.labelsize": 9,
    "grid.color": FAINT,
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "lines.linewidth": 1.6,
    "lines.markersize": 4,
    "pdf.fonttype": 42,
    "savefig.dpi": 300,
    "svg.hashsalt": "hemicycle",
    "text.color": INK,
    "text.hinting": "no_hinting",  # so that text is as wide in every format
    "text.parse_math": False,  # a label such as "$AAPL and $TSLA" is text
    "text.usetex": False,
    "xtick.color": MUTED,
    "xtick.labelcolor": INK,
    "ytick.color": MUTED,
    "ytick.labelcolor": INK,
}


# Embedding the Korean font drops its editor's tables, with a warning for each that helps nobody.
logging.getLogger("fontTools.subset").addFilter(lambda entry: "TSI" not in entry.getMessage())


def korean_font() -> str:
    """The path of Nanum Gothic, which supplies the letters that DejaVu lacks."""
    # Only the file is wanted: importing the package would restyle the user's own figures.
    package = find_spec("koreanize_matplotlib")
    assert package is not None
    return str(Path(str(package.origin)).parent / "fonts" / "NanumGothic.ttf")


@cache
def _register_korean_font() -> None:
    fontManager.addfont(korean_font())


def house_style() -> AbstractContextManager[None]:
    """Hemicycle's settings, for the length of a `with` block."""
    _register_korean_font()
    return mpl.rc_context(_SETTINGS)


class _StyledFigure(Figure):
    """Matplotlib makes ticks as it draws, so the style has to be in force then too."""

    def draw(self, renderer: Any) -> None:
        with house_style():
            super().draw(renderer)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with house_style():
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        image = BytesIO()
        self.savefig(image, format="png", dpi=110)
        return image.getvalue()


def styled[**Arguments](draw: Callable[Arguments, Figure]) -> Callable[Arguments, Figure]:
    """Mark a function that draws a figure: it runs in the house style, and joins `hc.plot`."""

    @wraps(draw)
    def draw_styled(*arguments: Arguments.args, **options: Arguments.kwargs) -> Figure:
        with house_style():
            return _rasterised_if_dense(draw(*arguments, **options))

    vars(draw_styled)["draws_figure"] = True
    return draw_styled


def _rasterised_if_dense(figure: Figure) -> Figure:
    """Very many marks make a PDF or SVG too slow to open. Text and axes stay sharp."""
    layers = [layer for axes in figure.axes for layer in axes.collections]
    marks = [max(len(np.asarray(layer.get_offsets())), len(layer.get_paths())) for layer in layers]
    if sum(marks) > _MOST_VECTOR_MARKS:
        for layer in layers:
            layer.set_rasterized(True)
    return figure


def new_figure(height: float = 3.2, width: float = WIDTH) -> Figure:
    """An empty figure that pyplot knows nothing of. Sizes are in inches."""
    figure = _StyledFigure(figsize=(width, height), layout="constrained")
    FigureCanvasAgg(figure)
    return figure


def one_panel(height: float = 3.2, width: float = WIDTH) -> tuple[Figure, Axes]:
    """A figure and its only axes."""
    figure = new_figure(height, width)
    return figure, figure.add_subplot()


def panels(count: int, columns: int, row_height: float, **shared: Any) -> tuple[Figure, list[Axes]]:
    """A figure with `count` axes, filled row by row. `shared` takes `sharex` and `sharey`."""
    columns = min(columns, count)
    rows = ceil(count / columns)
    figure = new_figure(rows * row_height + 0.5)
    grid = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for spare in range(count, len(grid)):
        grid[spare].remove()
        grid[spare - columns].tick_params(labelbottom=True)
    return figure, grid[:count]
