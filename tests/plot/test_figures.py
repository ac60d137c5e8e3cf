import numpy as np
import pytest
from matplotlib.colors import to_hex
from reporting.fits import AWKWARD_GROUPS, awkward_network, short_fit

import hemicycle as hc
from hemicycle.plot.colours import group_colours
from hemicycle.plot.extent import with_ties

FIRST = AWKWARD_GROUPS[0]
COLOUR = group_colours(AWKWARD_GROUPS)[FIRST]


@pytest.fixture(scope="module")
def fit():
    return short_fit(breaks="auto")


def line_of_first_group(figure):
    return next(line for line in figure.axes[0].lines if to_hex(line.get_color()) == COLOUR)


def test_densities_are_the_networks_own():
    table = awkward_network().density()
    line = line_of_first_group(hc.plot.densities(awkward_network()))
    np.testing.assert_allclose(
        line.get_ydata(), table["density"][table["pair"] == f"within {FIRST}"]
    )
    np.testing.assert_allclose(line.get_xdata(), np.arange(2010.5, 2015))


def test_distances_are_the_fits_own(fit):
    table, line = fit.distances(), line_of_first_group(hc.plot.distances(fit))
    np.testing.assert_allclose(line.get_ydata(), table["mean"][table["pair"] == f"within {FIRST}"])


def test_positions_show_the_period_asked_for_and_name_every_group(fit):
    figure = hc.plot.positions(fit, [2012], core=False)
    (axes,) = figure.axes
    points = np.vstack([dots.get_offsets() for dots in axes.collections])
    expected = fit.positions().query("time == '2012'")
    np.testing.assert_allclose(np.sort(points[:, 1]), np.sort(expected["x2"]))
    assert [text.get_text() for text in figure.legends[0].get_texts()] == list(AWKWARD_GROUPS)


def test_trajectories_follow_the_dimension_asked_for(fit):
    members = with_ties(fit.positions(), fit.network).query("group == @FIRST and ties > 0")
    line = line_of_first_group(hc.plot.trajectories(fit, 2))
    np.testing.assert_allclose(line.get_ydata(), members.groupby("time")["x2"].median())


def test_tie_probabilities_are_those_of_the_draws(fit):
    shown = hc.plot.tie_probabilities(fit, [2012]).axes[0].images[0].get_array()
    rows = fit.positions().query("time == '2012'").sort_values(["group", "x1"])
    first, last = (fit.network.nodes.index(node) for node in rows["node"].iloc[[0, -1]])
    points = fit.latent["position"].values[:, :, 2]
    distances = np.linalg.norm(points[:, :, first] - points[:, :, last], axis=-1)
    alpha = fit.by_period().query("time == '2012' and parameter == 'alpha'")["mean"].item()
    assert shown[0, -1] == pytest.approx(np.mean(1 / (1 + np.exp(distances - alpha))), rel=1e-4)
    assert shown.mask.diagonal().all()


def test_a_fixed_parameter_has_no_trace():
    figure = hc.plot.traces(short_fit(as_published=True, breaks_at=("2013",)))
    titles = [axes.get_title("left") for axes in figure.axes]
    assert "tau" in titles
    assert "sigma" not in titles


def test_a_force_is_hollow_exactly_when_its_interval_spans_zero():
    fit = short_fit(as_published=True, breaks_at=("2013",))
    summary = fit.summary().query("parameter.str.startswith('gamma')")
    marks = [line for axes in hc.plot.forces(fit).axes for line in axes.lines[1:]]
    hollow = {round(m.get_xdata()[0], 6): m.get_markerfacecolor() == "white" for m in marks}
    assert hollow == {round(r.mean, 6): r.lower <= 0 <= r.upper for r in summary.itertuples()}


def test_forces_and_persistence_over_time_are_the_fits_own(fit):
    means = fit.by_period().set_index("parameter")["mean"]
    force = line_of_first_group(hc.plot.forces_over_time(fit))
    np.testing.assert_allclose(force.get_ydata(), means[f"gamma_within[{FIRST}]"].iloc[1:])
    delta = hc.plot.persistence(fit).axes[0].lines[0]
    np.testing.assert_allclose(delta.get_ydata(), means["delta"].iloc[1:])


def test_break_probabilities_stand_over_their_periods(fit):
    bars = sorted(
        (bar.get_center()[0], bar.get_height()) for bar in hc.plot.breaks(fit).axes[0].patches
    )
    table = fit.breaks()
    np.testing.assert_allclose(bars, np.c_[table["time"].astype(int) + 0.5, table["probability"]])


def test_traces_have_a_line_for_each_chain(fit):
    (axes,) = hc.plot.traces(fit, ["sigma"]).axes
    np.testing.assert_allclose([line.get_ydata() for line in axes.lines], fit.draws()["sigma"])


def test_checks_cross_out_what_the_fit_misses(fit):
    table = fit.checks()
    crosses = sum(len(axes.lines[1].get_xdata()) for axes in hc.plot.checks(fit).axes)
    assert crosses == (~table["observed"].between(table["lower"], table["upper"])).sum()


@pytest.mark.parametrize(
    ("name", "argument", "message"),
    [
        ("positions", ["1999"], "Choose periods among"),
        ("trajectories", 3, "no dimension 3"),
        ("traces", ["sigam"], "did you mean 'sigma'"),
    ],
)
def test_a_wrong_choice_names_the_right_ones(fit, name, argument, message):
    with pytest.raises(hc.HemicycleError, match=message):
        getattr(hc.plot, name)(fit, argument)
