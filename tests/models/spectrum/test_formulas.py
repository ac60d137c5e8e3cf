"""Each formula against a plain version written from its definition."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy import sparse, stats
from scipy.spatial.distance import cdist
from scipy.special import expit

import hemicycle as hc
from hemicycle.errors import ModelError
from hemicycle.models.spectrum import partisanship, scaling, structure
from hemicycle.models.spectrum.acceleration import fixed_point
from hemicycle.models.spectrum.agreement import kendall_tau
from hemicycle.models.spectrum.follower_scaling import scale_followers
from hemicycle.models.spectrum.ideal_points import fit_ideal_points, prior_precision
from hemicycle.models.spectrum.logistic_normal import expect


def random_sets(rows, columns, seed=0):
    rng = np.random.default_rng(seed)
    near = np.abs(rng.normal(size=(rows, 1)) - np.linspace(-2, 2, columns))
    held = rng.random(near.shape) < 0.7 * np.exp(-near)
    held[np.arange(rows), near.argmin(axis=1)] = True
    return held


def kulczynski(first, second):
    shared = np.sum(first * second)
    return 1 - (shared / first.sum() + shared / second.sum()) / 2


def dense_scaling(apart, dimensions):
    centring = np.eye(len(apart)) - 1 / len(apart)
    values, vectors = np.linalg.eigh(-0.5 * centring @ apart**2 @ centring)
    leading = slice(-1, -dimensions - 1, -1)
    shares = values[leading] / values[values > 0].sum()
    return vectors[:, leading] * np.sqrt(values[leading]), shares


def same_but_for_signs(found, expected, tolerance):
    signs = np.sign((found * expected).sum(axis=0))
    np.testing.assert_allclose(found * signs, expected, atol=tolerance)


@pytest.mark.parametrize(
    ("measure", "metric"), [("kulczynski", kulczynski), ("jaccard", "jaccard")]
)
@pytest.mark.parametrize("members", [12, 130])
def test_scaling_matches_the_textbook(measure, metric, members):
    held = random_sets(400, members)
    sets = scaling.Sets.open_to_all(sparse.csr_array(held, dtype=float))
    positions, shares = scaling.scale(sets.counts(), sets, measure, 2)
    expected, expected_shares = dense_scaling(cdist(held.T, held.T, metric), 2)
    same_but_for_signs(positions, expected, 1e-7)
    np.testing.assert_allclose(shares, expected_shares)


def test_pairs_are_compared_on_the_votes_that_both_sat_for():
    nays = np.array([[1, 1, 0, 1], [1, 0, 0, 0], [0, 0, 1, 1]])
    seated = np.array([[1, 1, 1, 1], [1, 1, 0, 0]])
    sets = scaling.Sets(sparse.csr_array(nays.T), seated.T, np.array([0, 1, 0]), np.ones(3, bool))
    apart = scaling.dissimilarities(sets.counts(), sets.term, "kulczynski")
    assert apart[0, 1] == apart[1, 0] == pytest.approx(1 - (1 / 2 + 1 / 1) / 2)
    assert apart[0, 2] == pytest.approx(1 - (1 / 3 + 1 / 2) / 2)


def test_a_projected_twin_lands_on_its_original_and_moves_nobody():
    held = random_sets(300, 10)
    alone = scaling.Sets.open_to_all(sparse.csr_array(held, dtype=float))
    twinned = scaling.Sets.open_to_all(sparse.csr_array(held[:, [*range(10), 3]], dtype=float))
    twinned = twinned._replace(core=np.arange(11) < 10)
    before, after = (scaling.scale(s.counts(), s, "kulczynski", 1)[0] for s in (alone, twinned))
    same_but_for_signs(after, before[[*range(10), 3]], 1e-9)


@pytest.mark.parametrize("followers", [40, 200])
def test_follower_scaling_matches_the_dense_answer(followers):
    held = random_sets(followers, 15)
    shared, sizes = held.astype(float) @ held.T, held.sum(axis=1)
    expected, _ = dense_scaling(1 - (shared / sizes + shared / sizes[:, None]) / 2, 2)
    same_but_for_signs(scale_followers(sparse.csr_array(held), 2), expected, 1e-7)


@pytest.mark.parametrize("sizes", [(3, 4), (1, 2, 4), (2, 1, 1, 3), (3, 3)])
@pytest.mark.parametrize("null", ["hypergeometric", "multinomial"])
def test_moments_match_enumeration(sizes, null):
    parties, sizes = np.repeat(range(len(sizes)), sizes), np.array(sizes)
    for degree in range(1, 5 if null == "multinomial" else len(parties) + 1):
        picks = combinations(parties, degree)
        if null == "multinomial":
            picks = product(parties, repeat=degree)
        counts = np.array([np.bincount(pick, minlength=len(sizes)) for pick in picks])
        values = stats.entropy(counts, sizes, axis=1)
        np.testing.assert_allclose(partisanship.divergences(counts, sizes), values, atol=1e-14)
        moments = partisanship.null_moments(degree, sizes, null)
        np.testing.assert_allclose(moments, (values.mean(), values.std()), atol=1e-12)


def test_moments_stay_exact_at_high_degrees():
    count = np.arange(400, 701)
    chances = stats.hypergeom.pmf(count, 1000, 700, 700)
    values = stats.entropy(np.column_stack([count, 700 - count]), [0.7, 0.3], axis=1)
    mean = chances @ values
    expected = mean, np.sqrt(chances @ (values - mean) ** 2)
    found = partisanship.null_moments(700, np.array([700, 300]), "hypergeometric")
    np.testing.assert_allclose(found, expected, rtol=1e-8)


def test_tau_and_its_jackknife_match_scipy_with_ties():
    first, second = np.random.default_rng(0).integers(0, 8, (2, 30)).cumsum(axis=0)
    left_out = [stats.kendalltau(np.delete(first, n), np.delete(second, n))[0] for n in range(30)]
    expected = stats.kendalltau(first, second)[0], np.sqrt(29 * np.var(left_out))
    np.testing.assert_allclose(kendall_tau(first, second), expected)


def test_agreement_matches_by_id_and_says_when_it_reversed():
    first = pd.Series([1, 2, 3, 4, 5, 9], ["1", "2", "3", "4", "5", "only here"])
    second = {5: -5.0, 4.0: -1.0, 3: -4.0, 2: -3.0, 1: -2.0, 7: np.nan}
    found = hc.agreement(first, second)
    assert found.tau == pytest.approx(0.4)
    assert found.table.loc[0, ["members", "reversed"]].tolist() == [5, True]
    assert found.differences.loc[0, ["node", "difference"]].tolist() == ["4", -3]


@pytest.mark.parametrize(
    ("second", "message"),
    [
        ({"x": 1, "y": 2, "z": 3}, "0 members in common"),
        ({"a": "left", "b": "right"}, "must be a number"),
        (pd.Series([1, 2, 3], ["a", "a", "b"]), "more than one value for 'a'"),
    ],
)
def test_agreement_refuses(second, message):
    with pytest.raises(ModelError, match=message):
        hc.agreement({"a": 1, "b": 2, "c": 3}, second)


def test_ideal_points_maximise_the_bound_written_plainly():
    rng = np.random.default_rng(0)
    chances = expit(rng.normal(size=40) + np.outer(rng.normal(size=25), rng.normal(0, 2, 40)))
    yeas = np.where(rng.random(chances.shape) < 0.1, np.nan, rng.random(chances.shape) < chances)
    fit = fit_ideal_points(yeas.astype(np.float32), 1)
    nodes, weights = np.polynomial.hermite_e.hermegauss(40)

    def bound(members, votes):
        """The terms of the variational bound that involve the means."""
        mean = members.mean @ votes.mean.T
        variance = np.einsum("iab,jab->ij", members.moments(), votes.moments()) - mean**2
        predictor = mean[..., None] + np.sqrt(variance)[..., None] * nodes
        expected = np.logaddexp(0, predictor) @ weights / weights.sum()
        prior = np.sum(votes.mean @ prior_precision(fit.votes) * votes.mean)
        return np.nansum(yeas * mean - expected) - (np.sum(members.mean[:, 1] ** 2) + prior) / 2

    def moved(size, directions):
        sides = zip(fit[:2], directions, strict=True)
        return bound(*(side._replace(mean=side.mean + size * way) for side, way in sides))

    for _ in range(10):
        directions = rng.normal(size=(25, 2)) * [0, 1], rng.normal(size=(40, 2))
        back, here, on = (moved(size, directions) for size in (-0.01, 0, 0.01))
        assert abs((on - back) / 2) / np.sqrt(2 * here - on - back) < 0.03  # in standard deviations


def test_the_averaged_logistic_matches_quadrature():
    mean, sd = (grid.ravel() for grid in np.meshgrid(np.linspace(-30, 30, 33), [0, 1, 3, 12] * 4))
    yeas = np.resize([1, 0, np.nan], len(mean))
    noise = np.linspace(-8, 8, 4001)
    weights = stats.norm.pdf(noise) / stats.norm.pdf(noise).sum()
    chances = expit(mean[:, None] + sd[:, None] * noise)
    found = np.array([yeas, mean, sd**2], np.float32)
    expect(*found)
    expected = yeas - chances @ weights, 0 * yeas + (chances * (1 - chances)) @ weights
    np.testing.assert_allclose(found[1:], np.nan_to_num(expected), atol=2e-4)


def test_an_iteration_that_cycles_is_damped_until_it_settles():
    def cycling(state):
        return -10 * np.tanh(state), np.full(1, 0.01)

    state, _, converged = fixed_point(cycling, np.ones(1), 1e-6, 600)
    assert converged
    assert abs(state[0]) < 1e-6


def test_shuffles_keep_their_margins():
    rng, held = np.random.default_rng(0), sparse.csr_array(random_sets(100, 12))
    starts, followed = held.indptr.astype(np.int64), held.indices.astype(np.int64)
    owners = np.repeat(np.arange(100), np.diff(starts))
    structure._swap(starts, followed, owners, rng.integers(held.nnz, size=held.nnz))
    shuffled = sparse.csr_array((np.ones(held.nnz), followed, starts)).toarray()
    assert shuffled.max() == 1
    assert (shuffled != held.toarray()).mean() > 0.1
    np.testing.assert_array_equal(shuffled.sum(axis=0), held.sum(axis=0))

    cast = held.toarray()
    counts = cast.sum(axis=0) // 3
    sides = structure._dealt(cast, cast.sum(axis=0), counts, rng.random(cast.shape, np.float32))
    np.testing.assert_array_equal(sides.sum(axis=0), counts)
    assert not sides[~cast].any()
