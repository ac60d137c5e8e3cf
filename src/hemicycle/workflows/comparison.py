"""Which of several models describes the same network best."""

from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import fields
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from hemicycle.data.network import Network
from hemicycle.errors import ModelError
from hemicycle.models.latent.holdout import HeldOut, hide_ties, score_hidden
from hemicycle.models.latent.result import LatentResult
from hemicycle.models.latent.specification import LatentModel
from hemicycle.progress import Progress, silent
from hemicycle.tasks import HIDING, random_stream, resolve_seed
from hemicycle.workflows.many import fit_alone, run_many


def fit_all(
    models: Iterable[LatentModel],
    network: Network,
    *,
    seed: int | None = None,
    executor: Executor | None = None,
    progress: Progress = silent,
    **sampling: Any,
) -> list[LatentResult]:
    """Fit each model to the network, side by side. `sampling` is passed on to `fit`."""
    fit = partial(fit_alone, network=network, seed=resolve_seed(seed), **sampling)
    return run_many(fit, list(models), "Fitting models", executor, progress)


def compare(
    *fits: LatentResult | Sequence[LatentResult] | Mapping[str, LatentResult],
    holdout: float | None = None,
    seed: int | None = None,
    executor: Executor | None = None,
    progress: Progress = silent,
) -> pd.DataFrame:
    """Rank fits of the same data, best first: by held-out ties if asked, else by WAIC.

    Criteria are deviances, so lower is better. `waic_gap` and `holdout_gap` are differences from
    the best model, with standard errors over dyads; a gap within two of them settles nothing.
    `dic_error` is Monte Carlo error, and `holdout_converged` says whether the refit converged.

    Parameters
    ----------
    fits
        Results, a list of them, or a mapping from names to them.
    holdout
        A share of dyads, such as 0.1, to hide from a refit of each model and then predict.
    seed
        Chooses the hidden dyads. By default it is that of the first fit.
    """
    named = _named(fits)
    _check_comparable(named)
    results = list(named.values())
    table = pd.DataFrame({"model": list(named), "converged": [fit.converged for fit in results]})
    dic = [fit.criteria().set_index("criterion").loc["DIC"] for fit in results]
    table = table.assign(dic=[row["value"] for row in dic], dic_error=[row["error"] for row in dic])
    table = table.assign(**_deviances("waic", [fit.pointwise_waic() for fit in results]))
    if holdout is not None:
        seed = resolve_seed(results[0].run["seed"] if seed is None else seed)
        tasks = [(fit.model, fit.network, fit.run["sampling"]) for fit in results]
        refits = run_many(partial(_held_out, holdout, seed), tasks, "Refitting", executor, progress)
        scores, converged = zip(*refits, strict=True)
        table = table.assign(
            **_deviances("holdout", [-2 * score.log_score for score in scores]),
            holdout_auc=[score.auc for score in scores],
            holdout_auc_error=[score.auc_error for score in scores],
            holdout_converged=converged,
        )
    return table.sort_values("waic" if holdout is None else "holdout", ignore_index=True)


def _held_out(
    share: float, seed: int, task: tuple[LatentModel, Network, dict]
) -> tuple[HeldOut, bool]:
    model, whole, sampling = task
    network = hide_ties(whole, share, random_stream(seed, *HIDING))
    refit = fit_alone(model, network, seed=seed, **sampling)
    return score_hidden(refit, whole), refit.converged


def _deviances(name: str, by_dyad: list[np.ndarray]) -> dict[str, np.ndarray]:
    terms = np.array(by_dyad, float)
    gaps, root = terms - terms[terms.sum(axis=1).argmin()], np.sqrt(terms.shape[1])
    return {
        name: terms.sum(axis=1),
        f"{name}_error": root * terms.std(axis=1),
        f"{name}_gap": gaps.sum(axis=1),
        f"{name}_gap_error": root * gaps.std(axis=1),
    }


def _named(given: tuple) -> dict[str, LatentResult]:
    fits = given[0] if len(given) == 1 and isinstance(given[0], Sequence | Mapping) else given
    results = list(fits.values() if isinstance(fits, Mapping) else fits)
    if len(results) < 2 or not all(isinstance(fit, LatentResult) for fit in results):
        raise ModelError("compare needs two or more fits of CLSNA or LatentPath.")
    if isinstance(fits, Mapping):
        return {str(name): fit for name, fit in fits.items()}
    names = [_described(fit.model) for fit in results]
    numbered = [
        f"{name} #{i + 1}" if names.count(name) > 1 else name for i, name in enumerate(names)
    ]
    return dict(zip(numbered, results, strict=True))


def _described(model: LatentModel) -> str:
    """As it would be typed, with only the settings that are not defaults."""
    changed = {
        f.name: getattr(model, f.name) for f in fields(model) if getattr(model, f.name) != f.default
    }
    return f"{type(model).__name__}({', '.join(f'{k}={v!r}' for k, v in changed.items())})"


def _check_comparable(named: Mapping[str, LatentResult]) -> None:
    (first_name, first), *others = named.items()
    for name, fit in others:
        reason = None
        if fit.network.fingerprint(covariates=False) != first.network.fingerprint(covariates=False):
            reason = "were fitted to different data"
        elif fit.model.pair_weight(fit.network) != first.model.pair_weight(first.network):
            reason = "follow different conventions: one counts each pair twice"
        elif (fit.model.family == "normal") != (first.model.family == "normal"):
            reason = "have a density and a probability for a likelihood"
        elif not np.array_equal(fit.dyads_used(), first.dyads_used()):
            reason = (
                "use different dyads, because a covariate or an earlier tie is missing for some"
            )
        if reason:
            raise ModelError(f"{first_name} and {name} cannot be compared: they {reason}.")
