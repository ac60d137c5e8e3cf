import numpy as np
import pandas as pd
import pytest
from matplotlib.dates import date2num
from reporting.fits import AWKWARD_GROUPS, membership_fit

import hemicycle as hc
from hemicycle.plot.key import OTHERS, Key, short_names


def test_a_members_path_runs_through_the_mean_positions():
    fit = membership_fit()
    lines = hc.plot.paths(fit).axes[0].collections[0].get_segments()
    np.testing.assert_allclose(lines[0], fit.positions().query("node == 'm0'")[["x1", "x2"]])
    assert len(lines) == 12


def test_the_first_panel_of_coherence_is_that_of_all_groups():
    fit = membership_fit()
    expected = fit.coherence().query("group == '(all groups)'")["mean"]
    np.testing.assert_allclose(hc.plot.coherence(fit).axes[0].lines[0].get_ydata(), expected)


def test_a_move_is_hollow_exactly_when_its_interval_spans_zero():
    fit = membership_fit()
    marks = hc.plot.movement(fit).axes[0].lines[1:]
    hollow = [mark.get_markerfacecolor() == "white" for mark in marks]
    assert hollow == list(fit.movement()["lower"] <= 0)


def test_switches_and_events_stand_on_their_days():
    axes = hc.plot.switches(membership_fit(), {"2012-05-01": "$x$ vote"}).axes[0]
    (spike,) = axes.collections[0].get_segments()
    assert spike[1].tolist() == [date2num(pd.Timestamp("2011-03-01")), 1]
    assert axes.lines[0].get_xdata()[0] == date2num(pd.Timestamp("2012-05-01"))
    assert [text.get_text() for text in axes.texts] == ["$x$ vote"]


def test_the_bars_of_flows_hold_every_member_and_the_ribbons_every_stayer():
    axes = hc.plot.flows(membership_fit()).axes[0]
    assert sum(bar.get_height() for bar in axes.patches) == 12 + 11 + 11
    assert len(axes.collections) == 4 + 3  # three parties twice, and one switch


def test_parties_keep_their_places_from_panel_to_panel():
    grid = hc.plot.affiliations(membership_fit()).axes
    places = [sorted(axes.collections[-1].get_offsets().tolist()) for axes in grid]
    assert places == [places[0]] * 4
    assert set(AWKWARD_GROUPS) & {text.get_text() for text in grid[0].texts}


def test_of_forty_parties_the_largest_have_colours_of_their_own():
    groups = [f"party {n}" for n in range(40) for _ in range(1 + (n >= 30))]
    table = pd.DataFrame({"node": range(len(groups)), "group": groups, "term": 1})
    key = Key(hc.read_memberships(table))
    assert key.leading == [f"party {n}" for n in range(30, 40)]
    assert len({key.colour(group) for group in groups}) == 11
    assert list(key.legend(groups)) == [*key.leading, OTHERS]


@pytest.mark.parametrize(("rival", "short"), [("PSL", "Unii 0"), ("Unii 0", None)])
def test_common_words_go_from_long_names_unless_that_confuses_two(rival, short):
    names = [f"Klub Parlamentarny Unii {n}".replace("Unii", "Unii" + "x" * n) for n in range(5)]
    assert short_names([*names, rival])[names[0]] == (short or names[0])
