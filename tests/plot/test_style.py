import subprocess
import sys
import warnings
from datetime import date
from io import BytesIO
from itertools import combinations
from pathlib import Path

import matplotlib as mpl
import numpy as np
import pandas as pd
import pytest

import hemicycle as hc
from hemicycle.data.periods import Period, calendar_periods
from hemicycle.plot.colours import BLUE, NO_GROUP, RED, group_colours
from hemicycle.plot.extent import core_limits
from hemicycle.plot.labels import label_points, time_axis
from hemicycle.plot.layout import final_svg
from hemicycle.plot.style import one_panel, styled


def overlapping(texts):
    return any(a.overlaps(b) for a, b in combinations([t.get_window_extent() for t in texts], 2))


def test_democrats_are_blue_and_republicans_red_whoever_else_is_there():
    colours = group_colours(["A", "Democratic Party", "I", "R"])
    assert (colours["Democratic Party"], colours["R"], colours[""]) == (BLUE, RED, NO_GROUP)
    assert len({colours[group] for group in ["A", "Democratic Party", "I", "R"]}) == 4


@pytest.mark.parametrize("suffix", ["png", "pdf", "svg"])
def test_polish_korean_and_dollar_signs_render_without_changing_matplotlib(suffix):
    @styled
    def draw():
        figure, axes = one_panel()
        axes.set_xticks([0, 1, 2], ["Żółć", "더불어민주당", r"$\nonsense{$"])
        return figure

    before = dict(mpl.rcParams.copy())
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # a missing glyph is a warning
        draw().savefig(BytesIO(), format=suffix)
    assert mpl.rcParams["font.family"] == before["font.family"]
    assert mpl.rcParams["text.parse_math"]


def test_time_axes_space_periods_by_their_dates():
    years = [(1991, 1992), (1993, 1996), (2001, 2004)]
    terms = [Period(f"term {a}", date(a, 1, 1), date(b, 12, 31)) for a, b in years]
    assert list(time_axis(one_panel()[1], terms).values()) == [1992, 1995, 2003]


def test_labels_of_many_periods_do_not_collide():
    figure, axes = one_panel()
    time_axis(axes, calendar_periods(date(2016, 1, 1), date(2018, 1, 1), "week"))
    figure.draw_without_rendering()
    assert len(axes.get_xticklabels()) > 3
    assert not overlapping(axes.get_xticklabels())


def test_labels_of_crowded_points_do_not_collide():
    _, axes = one_panel()
    axes.set(xlim=(-9, 9), ylim=(-9, 9))
    points = np.random.default_rng(0).normal(size=(60, 2))
    label_points(axes, [(x, y, f"member_{index}") for index, (x, y) in enumerate(points)])
    assert axes.texts[0].get_text() == "member_0"
    assert len(axes.texts) > 5
    assert not overlapping([text for text in axes.texts if text.get_text()])


def test_limits_close_in_on_the_core_unless_everyone_is_near():
    core = pd.DataFrame({"x1": np.linspace(-1, 1, 41), "ties": 3, "time": "1"})
    scattered = pd.concat([core, pd.DataFrame({"x1": np.linspace(-90, 90, 200), "ties": 0})])
    assert np.abs(core_limits(scattered, ["x1"])).max() < 1.2
    assert np.abs(core_limits(scattered, ["x1"], core=False)).min() > 90
    assert np.abs(core_limits(core, ["x1"])).min() > 1


def test_only_dense_marks_become_an_image():
    @styled
    def draw(count):
        figure, axes = one_panel()
        axes.scatter(np.arange(count), np.arange(count))
        return figure

    assert b"<image" in final_svg(draw(20_000))
    assert b"<image" not in final_svg(draw(200))


def test_the_manual_lists_every_figure():
    page = (Path(__file__).parents[2] / "docs/index.md").read_text("utf-8")
    assert [name for name in dir(hc.plot) if f"`{name}`" not in page] == ["gaps"]


def test_figures_are_found_by_name_without_pyplot():
    code = (
        "import sys, hemicycle as hc; assert 'matplotlib' not in sys.modules and hc.plot; "
        "assert {'densities', 'forces', 'positions'} <= set(dir(hc.plot)); "
        "assert 'matplotlib.pyplot' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
    assert not hasattr(hc.plot, "pair_lines")
