import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from hemicycle.models.key_figures.calibration import shuffle_within
from hemicycle.models.key_figures.centrality import betweenness
from hemicycle.models.key_figures.coverage import STRAY, cover, thin_periods


@pytest.mark.parametrize("density", [0, 0.06, 0.3])
def test_betweenness_agrees_with_networkx(density):
    graph = nx.gnp_random_graph(30, density, seed=1)
    ties = sparse.csr_array(3 * nx.to_numpy_array(graph))
    assert betweenness(ties) == pytest.approx(list(nx.betweenness_centrality(graph).values()))


def dates(*runs):
    return pd.Series(pd.to_datetime([day for day, count in runs for _ in range(count)]))


def test_weeks_run_from_monday_to_sunday_and_an_empty_one_keeps_its_place():
    coverage = cover(dates(("2018-01-07", 1), ("2018-01-08", 2), ("2018-01-22", 1)), "week")
    assert coverage.labels.tolist() == ["2018-W01", "2018-W02", "2018-W03", "2018-W04"]
    assert coverage.volume.tolist() == [1, 2, 0, 1]
    assert coverage.covered == 3


def test_strays_are_left_out_at_both_ends_unless_kept():
    days = dates(("2008-01-01", 1), ("2018-01-01", 30), ("2018-01-08", 30), ("2019-05-01", 2))
    coverage = cover(days, "week")
    assert coverage.period_of.tolist() == [STRAY] + [0] * 30 + [1] * 30 + [STRAY] * 2
    assert len(coverage.notes) == 2
    assert cover(days, "month", keep_strays=True).volume.sum() == 63


def test_a_second_wave_of_articles_is_no_stray():
    assert cover(dates(("2018-01-01", 30), ("2019-01-01", 10)), "month").volume.sum() == 40


def test_thin_periods_are_few_both_for_the_network_and_beside_the_rest():
    assert thin_periods(np.array([0, 5, 900, 800]), 50).tolist() == [True, True, False, False]
    assert not thin_periods(np.array([200, 200, 9000]), 50).any()
    assert not thin_periods(np.array([5, 6, 7]), 50).any()


def test_shuffling_keeps_each_outlets_volume_in_each_period():
    rng = np.random.default_rng(1)
    period_of, outlets = rng.integers(-1, 5, 300), pd.Series(rng.choice(["a", "b", "c"], 300))
    shuffled = shuffle_within(period_of, outlets, rng)
    assert (pd.crosstab(shuffled, outlets) == pd.crosstab(period_of, outlets)).all(axis=None)
    assert np.array_equal(shuffled < 0, period_of < 0)
    assert np.mean(shuffled != period_of) > 0.5
