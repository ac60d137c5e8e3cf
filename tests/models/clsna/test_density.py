"""The compiled density against loops written straight from the paper's equations 1 to 7."""

import numpy as np
import pytest
from scipy import stats
from support.latent import (
    assert_gradient_matches_differences,
    kernel_log_likelihood,
    named_values,
    plain_log_likelihood,
    random_state,
)

import hemicycle as hc
from hemicycle.engine.posterior import evaluate

THREE = {"A": 0.45, "B": 0.3, "C": 0.25}
CALM = {"parameters": {"delta": 0.3}}
VARIANTS = {
    "default": ({}, {}),
    "as published": ({"as_published": True}, {}),
    "one dimension": ({"dimensions": 1}, {}),
    "three dimensions": ({"dimensions": 3}, {}),
    "random walk": ({"forces": "none", "persistence": False}, {}),
    "pairwise forces, switching": ({"forces": "pairwise"}, {"groups": THREE, "switching": 0.3}),
    "turnover, unobserved": ({}, {"turnover": 0.5, "unobserved": 0.15}),
    "known break": ({"breaks_at": ["3"]}, {}),
    "directed, sociality": (
        {"sociality": True, "covariates": ["x", "sender:w"]},
        {"directed": True, "dyad_effect": 0.5, "node_effect": 0.4},
    ),
    "poisson": (
        {"family": "poisson", "covariates": ["sum:w"]},
        {"family": "poisson", "node_effect": 0.3, **CALM},
    ),
    "negative binomial": (
        {"family": "negative_binomial", "sociality": True},
        {"family": "negative_binomial", **CALM},
    ),
    "normal": ({"family": "normal"}, {"family": "normal", **CALM}),
}


@pytest.fixture(params=VARIANTS, scope="module")
def case(request):
    settings, data = VARIANTS[request.param]
    posterior = hc.CLSNA(**settings).bind(
        hc.simulate_clsna(nodes=19, periods=4, seed=3, **data).network
    )
    return posterior, random_state(posterior, np.random.default_rng(1))


def parameter(posterior, values, t, variable, *labels):
    if posterior.model.breaks_at:
        labels = (*labels, "1 to 2" if t < 2 else "3 to 4")
    return values[f"{variable}[{', '.join(labels)}]" if labels else variable]


def plain_log_prior(posterior, state):
    network, model, values = posterior.network, posterior.model, named_values(posterior, state)
    z = posterior.positions(state).T[posterior.slots.of].astype(float)
    total = 0.0
    for t, i in zip(*np.nonzero(network.present), strict=True):
        if t == 0:
            total += stats.norm.logpdf(z[t, i], 0, values["tau"]).sum()
            continue
        groups = network.membership[t - 1]
        if not network.present[t - 1, i]:
            centre = z[t - 1, network.present[t - 1] & (groups == network.membership[t, i])].mean(0)
            total += stats.norm.logpdf(z[t, i], centre, values["tau_entry"]).sum()
            continue
        own, weights = network.groups[groups[i]], network.ties[t - 1].toarray()[i]
        if model.family == "normal":
            weights = np.maximum(weights - network.ties[t - 1].data.mean(), 0) * (weights != 0)
        pulls = {("gamma_within", own): groups == groups[i]}
        if model.forces == "shared":
            pulls[("gamma_between",)] = groups != groups[i]
        else:
            others = [(g, name) for g, name in enumerate(network.groups) if name != own]
            pulls |= {("gamma_between", own, name): groups == g for g, name in others}
        mean = z[t - 1, i].copy()
        for name, chosen in pulls.items():
            if model.forces != "none" and (weights * chosen).any():
                average = np.average(z[t - 1, chosen], axis=0, weights=weights[chosen])
                mean += parameter(posterior, values, t, *name) * (average - z[t - 1, i])
        total += stats.norm.logpdf(z[t, i], mean, values["sigma"]).sum()
    for name in {"tau", "sigma", "tau_entry"} & set(values):
        total += stats.t.logpdf(values[name], 4, scale=5 * posterior.unit) + np.log(values[name])
    return total


def test_likelihood_matches_a_plain_loop(case):
    posterior, state = case
    network, model, values = posterior.network, posterior.model, named_values(posterior, state)

    def own_terms(t, i, j):
        alpha = parameter(posterior, values, t, "alpha")
        if t == 0 or not model.persistence:
            return alpha
        if network.unobserved[t - 1][i, j]:
            return None
        before = network.ties[t - 1][i, j]
        is_count = model.family in ("poisson", "negative_binomial")
        return alpha + parameter(posterior, values, t, "delta") * (
            np.log1p(before) if is_count else before
        )

    expected = plain_log_likelihood(posterior, state, own_terms) * (2 if model.as_published else 1)
    assert kernel_log_likelihood(posterior, state) == pytest.approx(expected, rel=1e-5)


def test_prior_matches_a_plain_loop(case):
    posterior, state = case
    other = random_state(posterior, np.random.default_rng(2))
    # Hold still what the plain loop leaves out, so that it cancels with the constants.
    ours = ("gamma", "sigma") if posterior.model.as_published else ("gamma", "sigma", "tau")
    for at in range(posterior.position_count, len(state)):
        is_global = at >= posterior.parameters.first
        if not (is_global and posterior.parameters.quantity_at(at).name.startswith(ours)):
            other[at] = state[at]
    endings = [evaluate(posterior, point) for point in (state, other)]
    first, second = (ending.log_density - ending.log_likelihood for ending in endings)
    expected = plain_log_prior(posterior, state) - plain_log_prior(posterior, other)
    assert first - second == pytest.approx(expected, rel=1e-4, abs=1e-2)


def test_gradient_matches_finite_differences(case):
    assert_gradient_matches_differences(*case)
