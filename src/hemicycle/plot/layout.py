"""Laying a figure out once, and drawing it once. Matplotlib would do each several times."""

from io import BytesIO
from weakref import WeakSet

from matplotlib.figure import Figure

from hemicycle.plot.style import house_style

_LAID_OUT: WeakSet[Figure] = WeakSet()


def lay_out(figure: Figure) -> None:
    """Give every panel its final place, unless that has been done."""
    engine = figure.get_layout_engine()
    if engine is None or figure in _LAID_OUT:
        return
    for axes in figure.axes:
        # The tick labels reach further than the spines, which are slow to measure.
        axes.spines[:].set_in_layout(False)
    # Measured on a panel that has shrunk to a square, margins come out too small.
    squares = {axes: axes.get_aspect() for axes in figure.axes if axes.get_adjustable() == "box"}
    for axes in squares:
        axes.set_aspect("auto")
    engine.execute(figure)
    for axes in figure.axes:
        axes.set_aspect(squares.get(axes, axes.get_aspect()))
        axes.apply_aspect()
    _LAID_OUT.add(figure)


def final_svg(figure: Figure) -> bytes:
    """The figure as an image for a page. It can be saved again afterwards, but not edited."""
    with house_style():
        for axes in figure.axes:
            for axis in (axes.xaxis, axes.yaxis):
                if not axis.get_label_text():
                    axis.set_label_coords(0.5, 0.5)  # or ticks are measured to place it
        lay_out(figure)
        figure.set_layout_engine(None)
        drawing = BytesIO()
        figure.savefig(drawing, format="svg", dpi=200, metadata={"Date": None, "Creator": None})
    return drawing.getvalue()
