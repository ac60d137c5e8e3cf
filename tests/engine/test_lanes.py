from itertools import product

import numba
import numpy as np
from scipy import sparse
from scipy.special import expit

from hemicycle.engine.blocks import add_columns, multiply_transposed, to_blocks
from hemicycle.engine.lanes import WIDTH, exp, load, logistic, softplus, store


@numba.njit
def elementary(x):
    out = np.empty((3, len(x)), np.float32)
    for i in range(0, len(x), WIDTH):
        lanes = load(x, i)
        store(out, i, exp(lanes))
        store(out, len(x) + i, logistic(lanes))
        store(out, 2 * len(x) + i, softplus(lanes, logistic(lanes)))
    return out


@numba.njit
def both_products(matrix, right, left):
    forward, backward = np.zeros_like(left), np.empty_like(right)
    add_columns(matrix, right, 0, right.shape[1], forward)
    multiply_transposed(matrix, left, backward)
    return forward, backward


def test_polynomials_are_as_exact_as_float32():
    x = np.linspace(-40, 40, 1000 * WIDTH, dtype=np.float32)
    exact = x.astype(float)
    expected = [np.exp(exact), expit(exact), np.logaddexp(0, exact)]
    np.testing.assert_allclose(elementary(x), expected, rtol=5e-6)


def test_extreme_predictors_stay_finite():
    x = np.repeat(np.float32([-1e6, 1e6]), WIDTH)
    _, probability, soft = elementary(x)
    np.testing.assert_allclose(probability, x > 0, atol=1e-15)
    np.testing.assert_allclose(soft, np.maximum(x, 0), atol=1e-15)


def test_block_products_match_scipy_for_odd_and_even_counts():
    rng = np.random.default_rng(0)
    for count, (density, width) in product((1, 2, 3), [(0.05, 1), (0.4, WIDTH)]):
        matrix = sparse.random_array((3 * WIDTH, 21), density=density, rng=rng)
        assert to_blocks(matrix).weights.shape[1] == width
        right, left = (rng.normal(size=(count, n)).astype("f") for n in matrix.shape[::-1])
        forward, backward = both_products(to_blocks(matrix), right, left)
        np.testing.assert_allclose(forward, (matrix @ right.T).T, atol=1e-5)
        np.testing.assert_allclose(backward, (matrix.T @ left.T).T, atol=1e-5)
