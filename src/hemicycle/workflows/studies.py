"""Recovery studies: how well would a planned design find a known truth?"""

from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from hemicycle.errors import ModelError
from hemicycle.models.latent.simulation import Simulation
from hemicycle.models.latent.specification import LatentModel
from hemicycle.progress import Progress, silent
from hemicycle.tasks import random_stream, resolve_seed
from hemicycle.workflows.many import fit_alone, run_many


def recovery_study(
    simulate: Callable[..., Simulation],
    model: LatentModel,
    replicates: int = 40,
    *,
    seed: int | None = None,
    executor: Executor | None = None,
    progress: Progress = silent,
    **sampling: Any,
) -> pd.DataFrame:
    """Fit the model to networks from `simulate(seed=...)`: a row for each fit and parameter.

    `recovery_summary` turns the rows into bias, coverage and power.
    """
    if replicates < 2:
        raise ModelError("A recovery study needs at least two networks.")
    seeds = random_stream(resolve_seed(seed)).integers(2**31, size=replicates).tolist()
    replicate = partial(_replicate, simulate, model, sampling)
    return pd.concat(
        run_many(replicate, seeds, "Fitting networks", executor, progress), ignore_index=True
    )


def _replicate(
    simulate: Callable[..., Simulation], model: LatentModel, sampling: dict[str, Any], seed: int
) -> pd.DataFrame:
    simulation = simulate(seed=seed)
    fit = fit_alone(model, simulation.network, seed=seed + 1, **sampling)
    table = fit.summary().assign(seed=seed, converged=fit.converged)
    return table.assign(truth=table["parameter"].map(simulation.truth)).dropna(subset="truth")


def recovery_summary(rows: pd.DataFrame) -> pd.DataFrame:
    """For each parameter: mean error with its standard error, mean posterior SD, the share of 95%
    intervals that cover the truth, and the share that leave out zero on the truth's side (power).
    """
    detected = np.where(rows["truth"] > 0, rows["lower"] > 0, rows["upper"] < 0)
    is_scale = rows["parameter"].str.fullmatch(r"tau.*|sigma|size|\w+_sd")
    rows = rows.assign(
        error=rows["mean"] - rows["truth"],
        covered=rows["truth"].between(rows["lower"], rows["upper"]),
        detected=np.where(is_scale | (rows["truth"] == 0), np.nan, detected),
    )
    return rows.groupby("parameter", sort=False, as_index=False).agg(
        truth=("truth", "mean"),
        bias=("error", "mean"),
        bias_error=("error", "sem"),
        posterior_sd=("sd", "mean"),
        coverage=("covered", "mean"),
        power=("detected", "mean"),
        converged=("converged", "mean"),
    )
