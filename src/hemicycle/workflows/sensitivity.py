"""Refitting CLSNA under other choices: thresholds, and places of change points."""

from collections.abc import Iterable
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from itertools import combinations
from typing import Any

import pandas as pd

from hemicycle.data.network import Network
from hemicycle.errors import ModelError
from hemicycle.models.clsna.model import CLSNA
from hemicycle.progress import Progress, silent
from hemicycle.tasks import resolve_seed
from hemicycle.workflows.many import fit_alone, run_many

_MOST_SCANNED = 500


def robustness(
    model: CLSNA,
    counts: Network,
    thresholds: Iterable[float | str] = ("mean", 0, 10),
    *,
    seed: int | None = None,
    executor: Executor | None = None,
    progress: Progress = silent,
    **sampling: Any,
) -> pd.DataFrame:
    """Which conclusions hold under which threshold.

    The result is each fit's table of contrasts, with its `threshold`, whether it `converged`, and
    a `verdict`: the statement "holds" or is "reversed" if its 95% interval leaves out zero, and is
    otherwise "open".
    """
    if not counts.weighted:
        raise ModelError("These ties are already binary. Give the weights, with no threshold.")
    tasks = [(str(cut), counts.threshold(cut)) for cut in thresholds]
    for _, network in tasks:
        model.family_for(network)  # an empty network fails here, before any fit
    fit = partial(_contrasts, model, {**sampling, "seed": resolve_seed(seed)})
    return pd.concat(
        run_many(fit, tasks, "Fitting thresholds", executor, progress), ignore_index=True
    )


def _contrasts(model: CLSNA, sampling: dict[str, Any], task: tuple[str, Network]) -> pd.DataFrame:
    fit: Any = fit_alone(model, task[1], **sampling)
    table = fit.contrasts().assign(verdict="open", converged=fit.converged)
    table.loc[table["lower"] > 0, "verdict"] = "holds"
    table.loc[table["upper"] < 0, "verdict"] = "reversed"
    table.insert(0, "threshold", task[0])
    return table


def scan_breaks(
    model: CLSNA,
    network: Network,
    most: int = 2,
    *,
    seed: int | None = None,
    executor: Executor | None = None,
    progress: Progress = silent,
    **sampling: Any,
) -> pd.DataFrame:
    """The paper's search: fit every choice of up to `most` change points, and rank them by DIC.

    As in the paper, the first and the last stretch have at least two periods. `dic_error` is Monte
    Carlo error, and is often larger than the gaps. `CLSNA(breaks="auto")` does this job in one fit.
    """
    candidates = [period.label for period in network.periods[2:-1]]
    if not candidates or not 1 <= most <= 2:
        raise ModelError(
            "The scan is over one or two change points, and needs four periods or more."
        )
    choices = [places for count in range(most + 1) for places in combinations(candidates, count)]
    if len(choices) > _MOST_SCANNED:
        raise ModelError(f"The scan would take {len(choices):,} fits. Use --breaks auto instead.")
    models = [replace(model, breaks=0, breaks_at=places) for places in choices]
    fit = partial(_criteria, network, {**sampling, "seed": resolve_seed(seed)})
    rows = run_many(fit, models, "Scanning change points", executor, progress)
    return pd.DataFrame(rows).sort_values("dic", ignore_index=True)


def _criteria(network: Network, sampling: dict[str, Any], model: CLSNA) -> dict[str, Any]:
    fit = fit_alone(model, network, **sampling)
    dic, waic = fit.criteria().itertuples()
    return {
        "breaks": len(model.breaks_at),
        "breaks_at": ", ".join(map(str, model.breaks_at)),
        "dic": dic.value,
        "dic_error": dic.error,
        "waic": waic.value,
        "converged": fit.converged,
    }
