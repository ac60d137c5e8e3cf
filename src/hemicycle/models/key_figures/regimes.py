"""From the network of key figures to its regimes."""

from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from hemicycle.data.network import Network
from hemicycle.data.wording import counted
from hemicycle.engine.compilation import announcing_compilation
from hemicycle.errors import InputError
from hemicycle.inference.sentences import in_series
from hemicycle.models.hmtm.finding import span
from hemicycle.models.hmtm.layers import prepare
from hemicycle.models.hmtm.model import HMTM
from hemicycle.models.hmtm.result import HMTMResult
from hemicycle.models.key_figures.calibration import Calibration
from hemicycle.models.key_figures.cooccurrence import hiding, layers, presence
from hemicycle.models.key_figures.coverage import thin_periods
from hemicycle.progress import Progress
from hemicycle.tasks import workers


class Regimes(NamedTuple):
    """The fit, and each period's regime from 1, or 0 for one that was too thin to use."""

    fit: HMTMResult | None
    regime_of: np.ndarray
    notes: list[str]
    shuffled: bool = False


@dataclass(frozen=True, kw_only=True)
class RegimeSearch:
    """How regimes are sought.

    Rarely named people, and round-ups that name everyone, bring more noise than structure. So the
    model sees only the `core` figures, and with `fractional` ties.
    """

    model: HMTM
    core: int
    fractional: bool
    shuffles: int

    def __post_init__(self) -> None:
        if self.shuffles < 0:
            raise InputError(f"--shuffles must be 0 or more, and not {self.shuffles}.")
        if self.core < self.model.rank + 2:
            raise InputError(f"--core must be {self.model.rank + 2} or more, and not {self.core}.")

    def run(
        self,
        network: Network,
        counts: sparse.csr_array,
        period_of: np.ndarray,
        outlets: pd.Series,
        *,
        seed: int,
        executor: Executor | None,
        progress: Progress,
    ) -> Regimes:
        """Fit the model to the periods with enough news, at the noise that shuffling shows."""
        model, labels = self.model, [period.label for period in network.periods]
        pairs = np.array([ties.sum() / 2 for ties in network.ties])
        thin, regime_of = thin_periods(pairs, len(network.nodes)), np.zeros(len(labels), int)
        core = np.sort(np.argsort(-(counts > 0).sum(axis=0), kind="stable")[: self.core])
        named = presence(counts[:, core], fractional=self.fractional)
        observed = Network(
            nodes=tuple(network.nodes[at] for at in core),
            periods=network.periods,
            ties=layers(named, period_of, len(labels)),
            provenance=network.provenance,
        )
        observed = hiding(observed, thin)
        if obstacle := _obstacle(model, observed):
            return Regimes(None, regime_of, [obstacle])
        first, last = (0, len(labels) - 1) if model.breaks_at else np.flatnonzero(~thin)[[0, -1]]
        observed = observed.between(labels[first], labels[last])
        shuffled = self.shuffles > 0 and model.dispersion is None and model.breaks != 0
        if shuffled:
            used = np.where((period_of >= 0) & ~thin[period_of], period_of - first, -1)
            with announcing_compilation(progress), workers(executor) as pool:
                calibration = Calibration(model, observed, named, used, outlets, pool)
                dispersion = calibration.dispersion(self.shuffles, progress)
            model = replace(model, dispersion=dispersion)
        fit = model.fit(observed, seed=seed, executor=executor, progress=progress)
        regime_of[first : last + 1] = fit.periods()["regime"]
        return Regimes(fit, regime_of * ~thin, _thin_notes(thin, labels), shuffled)


def _thin_notes(thin: np.ndarray, labels: list[str]) -> list[str]:
    if not thin.any():
        return []
    bounds = np.flatnonzero(np.diff(thin, prepend=False, append=False)).reshape(-1, 2)
    runs = [span(labels[first], labels[stop - 1]) for first, stop in bounds]
    return [
        f"Regimes were sought without {counted(int(thin.sum()), 'period')} in which key figures "
        "appear together too seldom to show a structure: "
        f"{in_series(runs[:6] + ['others'] * (len(runs) > 6))}."
    ]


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
