import numpy as np
import pytest

from hemicycle import simulate_regimes
from hemicycle.errors import ModelError


def ties_of(simulation):
    return np.array([layer.toarray() for layer in simulation.network.ties])


def test_ties_follow_the_blocks_of_their_period():
    simulation = simulate_regimes("merge-split", nodes=60, periods=9, breaks_at=[3, 4], seed=1)
    together = simulation.blocks[:, :, None] == simulation.blocks[:, None]
    assert simulation.tables()["truth"].to_numpy().tolist() == [
        [1, 1, 2, 3],
        [2, 3, 3, 2],
        [3, 4, 9, 3],
    ]
    within = ties_of(simulation)[together & ~np.eye(60, dtype=bool)]
    assert within.mean() == pytest.approx(0.6, abs=0.02)
    assert ties_of(simulation)[~together].mean() == pytest.approx(0.1, abs=0.01)


def test_persistence_and_growth_are_as_asked():
    ties = ties_of(simulate_regimes("constant", within=0.3, between=0.3, persistence=0.85, seed=1))
    assert np.corrcoef(ties[1:].ravel(), ties[:-1].ravel())[0, 1] == pytest.approx(0.85, abs=0.02)
    ties = ties_of(simulate_regimes("constant", counts=True, within=60, growth=10, seed=1))
    assert ties[-1].sum() / ties[0].sum() == pytest.approx(10, rel=0.1)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"scenario": "fusion"}, "no scenario"),
        ({"breaks_at": [3, 9]}, "is 1, not 2"),
        ({"breaks_at": [31]}, "periods 2 to 30"),
        ({"within": 2}, "between 0 and 1"),
    ],
)
def test_impossible_settings_are_refused(settings, message):
    with pytest.raises(ModelError, match=message):
        simulate_regimes(**settings)
