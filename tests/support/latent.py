"""Checks that any latent space posterior must pass."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import hemicycle as hc
from hemicycle.engine.posterior import evaluate


def named_values(posterior, state):
    names = [quantity.name for quantity in posterior.quantities]
    return dict(zip(names, posterior.observe(state, ()), strict=True))


def tie_log_mass(family, tie, predictor, values):
    if family == "bernoulli":
        return tie * predictor - np.logaddexp(0, predictor)
    if family == "poisson":
        return stats.poisson.logpmf(tie, np.exp(predictor))
    if family == "normal":
        return stats.norm.logpdf(tie, predictor, values["tie_sd"])
    size = values["size"]
    return stats.nbinom.logpmf(tie, size, size / (size + np.exp(predictor)))


def plain_log_likelihood(posterior, state, own_terms):
    """A loop over pairs. `own_terms(t, i, j)` is the model's part, or None to skip the pair."""
    network, model, values = posterior.network, posterior.model, named_values(posterior, state)
    z = posterior.positions(state).T[posterior.slots.of].astype(float)
    total = 0.0
    for t, i, j in np.ndindex(len(network.periods), len(network.nodes), len(network.nodes)):
        counted = i != j if network.directed else i < j
        same_side = network.bipartite and network.is_item[i] == network.is_item[j]
        if not counted or same_side or not network.present[t, [i, j]].all():
            continue
        if network.unobserved[t][i, j] or (predictor := own_terms(t, i, j)) is None:
            continue
        predictor -= np.linalg.norm(z[t, i] - z[t, j])
        if "beta[x]" in values:
            predictor += values["beta[x]"] * network.dyad_covariates["x"][t][i, j]
        if w := [name for name in model.covariates if name.endswith(":w")]:
            ends = [i] if w == ["sender:w"] else [i, j]
            predictor += values[f"beta[{w[0]}]"] * network.node_covariates["w"][t, ends].sum()
        if model.sociality:
            predictor += state[posterior.effect_of[0, i]] + state[posterior.effect_of[1, j]]
        total += tie_log_mass(model.family, network.ties[t][i, j], predictor, values)
    return total


def kernel_log_likelihood(posterior, state):
    at = posterior.likelihood.spread_at
    return evaluate(posterior, state).log_likelihood + posterior.normaliser(
        state[at] if at >= 0 else 0
    )


def random_state(posterior, rng):
    state, _ = posterior.start(rng)
    movable = np.ones(len(state), bool)
    movable[: posterior.position_count] = state[: posterior.position_count] != 0
    return state + movable * rng.normal(0, 0.3, len(state))


def assert_gradient_matches_differences(posterior, state, zoom=0.1):
    extended = np.append(state, zoom)

    def height(point):
        count = posterior.layout.zoomed_count
        return evaluate(posterior, point[:-1], point[-1]).log_density + count * point[-1]

    steps = 3e-3 * np.eye(len(extended))
    differences = np.array([height(extended + h) - height(extended - h) for h in steps]) / 6e-3
    gradient = evaluate(posterior, state, zoom).gradient
    moving = np.ones(len(extended), bool)
    if posterior.likelihood.spread_at >= 0:
        moving[posterior.likelihood.spread_at] = False  # it has a move of its own
    np.testing.assert_allclose(gradient[moving], differences[moving], rtol=5e-3, atol=0.05)


def drift_under(move, cases):
    """The largest z-score, over test functions, of the mean change that a move makes.

    Each case is data with the parameters that generated them, which are then an exact draw from
    the posterior. A valid move leaves the joint distribution, and so every mean, as it was.
    """
    rng, changes = np.random.default_rng(0), []
    for posterior, state, structure, curvature in cases:
        moved, new_structure = move(posterior, state.copy(), structure, curvature, rng)
        changes.append(
            _test_functions(posterior, moved, new_structure)
            - _test_functions(posterior, state, structure)
        )
    changes = np.array(changes)
    spread = changes.std(axis=0)
    assert spread.max() > 0.05, "the move changed nothing"
    active = spread > 1e-3
    return np.abs(changes.mean(axis=0)[active] / spread[active]).max() * np.sqrt(len(cases))


def _test_functions(posterior, state, structure):
    ending, positions = evaluate(posterior, state), state[: posterior.position_count]
    globals_ = state[posterior.parameters.first :]
    prior = ending.log_density - ending.log_likelihood
    sizes = np.log1p([np.mean(positions**2), np.sum(state[len(positions) : -len(globals_)] ** 2)])
    likelihood = kernel_log_likelihood(posterior, state)
    return np.array([likelihood, prior, len(structure), *sizes, *globals_, *np.abs(globals_)])


def assert_recovers(fit, truth):
    """Every true value is within 3.5 posterior SDs, and those SDs are small enough to matter."""
    summary = fit.summary().set_index("parameter")
    assert set(truth) <= set(summary.index)
    errors = (summary["mean"] - pd.Series(truth)).dropna() / summary["sd"]
    assert errors.abs().max() < 3.5, errors.to_string()
    assert (summary["sd"] < 0.3 * np.maximum(summary["mean"].abs(), 1)).all(), summary.to_string()


def assert_works_throughout(fit, folder):
    """From the fit on through checks, forecast, a saved file and its report."""
    fit.save(folder / "fit.nc")
    loaded = hc.load(folder / "fit.nc")
    checks = loaded.checks()
    assert checks["observed"].between(checks["lower"], checks["upper"]).mean() > 0.8
    assert np.isfinite(loaded.forecast()["mean"]).all()
    # Labelled draws must give the likelihood that the sampler saw.
    waic, dic = loaded.criteria().set_index("criterion").loc[["WAIC", "DIC"]].itertuples()
    assert waic.value - waic.effective_parameters == pytest.approx(
        dic.value - dic.effective_parameters, rel=0.02
    )
    hc.report(loaded, folder / "report.html")
    assert "alpha" in (folder / "report.html").read_text(encoding="utf-8")
