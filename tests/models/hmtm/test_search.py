"""The parts of the search, each against a plain or independent calculation."""

import runpy
from itertools import combinations, pairwise
from pathlib import Path

import numpy as np
import pytest
from scipy import stats
from scipy.special import logsumexp

from hemicycle import HMTM, simulate_regimes
from hemicycle.models.hmtm.evidence import SCALE, log_evidence
from hemicycle.models.hmtm.fitting import Fitting
from hemicycle.models.hmtm.layers import corrected
from hemicycle.models.hmtm.matrices import leading_pairs
from hemicycle.models.hmtm.partitions import average_loss, duration_prior, sum_partitions
from hemicycle.models.hmtm.search import Search
from hemicycle.progress import silent
from hemicycle.tasks import workers

REFERENCE = runpy.run_path(Path(__file__).parents[3] / "benchmarks" / "regimes_evidence.py")


@pytest.fixture(scope="module")
def pool():
    with workers() as executor:
        yield executor


def search_of(pool, scenario, **settings):
    network = simulate_regimes(scenario, seed=1, **settings).network
    return Search(Fitting(HMTM(), network, pool, silent).series, 2, None, pool, silent)


def test_repeated_and_negative_eigenvalues_are_found():
    basis = np.linalg.qr(np.random.default_rng(0).normal(size=(40, 40)))[0]
    spectrum = np.append([-9, 5, 5], np.linspace(-1, 1, 37))
    values, vectors = leading_pairs(basis * spectrum @ basis.T, 3)
    assert values == pytest.approx([-9, 5, 5])
    assert vectors * values @ vectors.T == pytest.approx(
        basis[:, :3] * values @ basis[:, :3].T, abs=1e-6
    )


def test_corrections_follow_their_formulas():
    ties = simulate_regimes(periods=2, counts=True, seed=1).network.ties[0].toarray()
    pairs, degree, (values, vectors) = ~np.eye(30, dtype=bool), ties.sum(0), np.linalg.eigh(ties)
    expected = {
        "eigenvector": values[-1] * np.outer(vectors[:, -1], vectors[:, -1]),
        "modularity": np.outer(degree, degree) / degree.sum(),
        "none": 0,
    }
    for name, null in expected.items():
        assert corrected(ties, pairs, name, 0.0) == pytest.approx((ties - null) * pairs, abs=1e-8)


def test_the_prior_of_a_regime_is_that_of_the_markov_chain():
    prior, stay = duration_prior(6, (3.0, 2.0)), stats.beta(3, 2)
    assert np.exp(prior[1, 4]) == pytest.approx(stay.expect(lambda p: p**2 * (1 - p)))
    assert np.exp(prior[2, 6]) == pytest.approx(stay.expect(lambda p: p**3))


def test_dynamic_programming_matches_enumeration():
    steps, prior = 7, duration_prior(7, (3.0, 2.0))
    table = prior + np.random.default_rng(0).normal(0, 2, prior.shape)
    found = sum_partitions(table, np.arange(steps + 1), prior, steps - 1)
    for count in range(steps):
        options = list(combinations(range(1, steps), count))
        weight, alone = (
            np.array([sum(t[cut] for cut in pairwise((0, *o, steps))) for o in options])
            for t in (table, prior)
        )
        places = np.zeros((count, steps))
        for option, chance in zip(options, np.exp(weight - logsumexp(weight)), strict=True):
            places[range(count), option] += chance
        assert found.log_marginal[count] == pytest.approx(logsumexp(weight) - logsumexp(alone))
        assert found.best[count] == options[weight.argmax()]
        assert found.places[count] == pytest.approx(places)


def test_average_loss_is_the_spread_about_each_median():
    places = np.array([[0, 0.2, 0.8, 0], [0, 0, 0, 1]])
    assert average_loss(places, np.array([0, 1, 4, 5])) == pytest.approx(0.2 * 9 / 2)


@pytest.mark.parametrize("settings", [{}, {"turnover": 0.3, "unobserved": 0.2}])
def test_the_bound_lies_just_below_annealed_importance_sampling(settings):
    data = REFERENCE["segment"](12, 5, within=0.9, between=0.1, **settings)
    estimate, error = REFERENCE["annealed"](*data, 2, steps=500)
    # A mean-field bound sees one mode. The signs and order of two dimensions alone make eight.
    assert log_evidence(*data, 2) > log_evidence(*data, 0) + 3
    assert np.log(8) - 3 * error < estimate - log_evidence(*data, 2) < 10


def test_with_no_dimensions_the_bound_is_the_exact_evidence():
    stack, run = REFERENCE["segment"](10, 3)
    run = run._replace(spread=run.spread * 1e-3)
    data, variance = stack.values.ravel(), np.repeat(1 / run.precision, 45)
    exact = stats.multivariate_normal.logpdf(data, cov=np.diag(variance) + SCALE**2)
    exact -= stats.norm.logpdf(data, scale=variance**0.5).sum()
    assert log_evidence(stack, run, 0) == pytest.approx(exact, abs=1e-3)


def test_pruning_loses_nothing_that_matters(pool):
    settings = {"periods": 48, "breaks_at": [7, 8, 30], "within": 0.8}
    pruned, whole = (search_of(pool, "reshuffle", **settings) for _ in range(2))
    found, exact = pruned.run(), whole.run(exhaustive=True)
    assert pruned.scored < 0.8 * whole.scored
    assert found.best[:6] == exact.best[:6]
    assert found.count_probabilities() == pytest.approx(exact.count_probabilities(), abs=1e-6)
    assert found.places[3] == pytest.approx(exact.places[3], abs=1e-6)


def test_the_segments_scored_grow_far_slower_than_all_segments(pool):
    searches = [search_of(pool, "split", nodes=18, periods=periods) for periods in (50, 150)]
    for search in searches:
        search.run()
    assert searches[1].scored < 5 * searches[0].scored


@pytest.mark.parametrize("persistence", [0.0, 0.5, 0.85])
def test_persistence_is_recovered_and_not_confused_with_structure(pool, persistence):
    search = search_of(pool, "constant", nodes=60, periods=8, within=0.8, persistence=persistence)
    assert np.median(search.scorer.series.persistence) == pytest.approx(persistence, abs=0.04)
