"""From the network of key figures to its regimes."""

from concurrent.futures import Executor
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from hemicycle.data.network import Network
from hemicycle.data.wording import counted, listed
from hemicycle.engine.compilation import announcing_compilation
from hemicycle.models.hmtm.layers import prepare
from hemicycle.models.hmtm.model import HMTM
from hemicycle.models.hmtm.result import HMTMResult
from hemicycle.models.key_figures.calibration import calibrated_dispersion
from hemicycle.models.key_figures.cooccurrence import hiding
from hemicycle.models.key_figures.coverage import thin_periods
from hemicycle.progress import Progress
from hemicycle.tasks import workers


class Regimes(NamedTuple):
    """The fit, and each period's regime from 1, or 0 for one that was too thin to use."""

    fit: HMTMResult | None
    regime_of: np.ndarray
    notes: list[str]
    shuffled: bool = False


def find_regimes(
    model: HMTM,
    network: Network,
    counts: sparse.csr_array,
    period_of: np.ndarray,
    outlets: pd.Series,
    *,
    shuffles: int,
    seed: int,
    executor: Executor | None,
    progress: Progress,
) -> Regimes:
    """Fit the model to the periods that have enough news, with noise as large as shuffling shows."""
    labels = np.array([period.label for period in network.periods], object)
    thin = thin_periods(np.array([ties.sum() / 2 for ties in network.ties]), len(network.nodes))
    regime_of = np.zeros(len(labels), int)
    observed = hiding(network, thin)
    if obstacle := _obstacle(model, observed):
        return Regimes(None, regime_of, [obstacle])
    first, last = (0, len(labels) - 1) if model.breaks_at else np.flatnonzero(~thin)[[0, -1]]
    observed = observed.between(labels[first], labels[last])
    shuffled = shuffles > 0 and model.dispersion is None and model.breaks != 0
    if shuffled:
        used = np.where((period_of >= 0) & ~thin[period_of], period_of - first, -1)
        with announcing_compilation(progress), workers(executor) as pool:
            dispersion = calibrated_dispersion(
                model, observed, counts, used, outlets, shuffles, pool, progress
            )
        model = replace(model, dispersion=dispersion)
    fit = model.fit(observed, seed=seed, executor=executor, progress=progress)
    regime_of[first : last + 1] = fit.periods()["regime"]
    note = (
        f"Regimes were sought without {counted(int(thin.sum()), 'period')} in which key figures "
        f"appear together too seldom to show a structure: {listed(labels[thin], 12)}."
    )
    return Regimes(fit, regime_of * ~thin, [note] * bool(thin.any()), shuffled)


def _obstacle(model: HMTM, network: Network) -> str | None:
    if len(network.nodes) < model.rank + 2:
        return (
            f"Regimes were not sought: that takes at least {model.rank + 2} key figures. Lower "
            "--min-mentions or --min-share."
        )
    if len(prepare(network, model.correction).periods) < (2 if model.breaks else 1):
        return (
            "Regimes were not sought: that takes at least two periods in which some key figures "
            "appear together more than others. Choose a shorter --period, or add articles."
        )
    return None
