import numba
import numpy as np
import pytest
from scipy.linalg import block_diag
from scipy.spatial.distance import pdist
from scipy.stats import ortho_group

from hemicycle.engine.alignment import align, sharpen
from hemicycle.engine.metric import Metric, banded_factor, chained_links, dense_factor, drift, kick


@numba.njit
def velocity(metric, gradient):
    momentum, state = np.zeros(len(gradient)), np.zeros(len(gradient))
    kick(metric, gradient, 1.0, momentum)
    drift(metric, momentum, 1.0, state, gradient)
    return state


@pytest.mark.parametrize("bands", [1, 2, 4])
def test_a_kick_then_a_drift_solves_with_the_mass_matrix(bands):
    rng = np.random.default_rng(bands)
    previous = np.array([-1, -1, 0, 1, 2, -1, 4, 3, 6])
    links = chained_links(previous, bands)
    parts = rng.uniform(-1, 1, (2, bands, len(previous)))
    parts[:, 0] += 2 * bands
    multipliers, mass = np.array([1.0, 0.3]), np.zeros((len(previous),) * 2)
    for band, i in np.ndindex(links.shape):
        if band == 0 or links[band, i] != i:
            mass[i, links[band, i]] = mass[links[band, i], i] = multipliers @ parts[:, band, i]
    curvature = np.array([[400.0, 30.0], [30.0, 3.0]])
    metric = Metric(
        links, banded_factor(links, parts, multipliers), dense_factor(curvature, np.eye(2))
    )
    gradient = rng.normal(size=len(previous) + 2)
    expected = np.linalg.solve(block_diag(mass, curvature), gradient)
    np.testing.assert_allclose(velocity(metric, gradient), expected, rtol=2e-3)


def test_globals_move_only_along_the_given_directions():
    factor = dense_factor(np.diag([1.0, 4.0, 9.0]), np.array([[1.0], [1.0], [0.0]]))
    np.testing.assert_allclose(np.abs(factor[:, 0]), [5**-0.5, 5**-0.5, 0], rtol=1e-3)


def test_alignment_undoes_shifts_turns_and_reflections():
    rng = np.random.default_rng(1)
    points = rng.normal(size=(30, 3))
    draws = points @ ortho_group.rvs(3, 20, random_state=rng) + rng.normal(size=(20, 1, 3))
    centres, rotations = align(draws, rng.random(30))
    assert ((draws - centres) @ rotations).std(axis=0).max() < 1e-10


def test_mirror_images_are_not_averaged_flat():
    points = np.random.default_rng(2).normal(size=(30, 2))
    draws = np.array([points, points, points * [1, -1]])
    np.testing.assert_allclose(pdist(sharpen(draws, np.ones(30)).mean(axis=0)), pdist(points))
