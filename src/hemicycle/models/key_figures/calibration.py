"""How much noise to expect of co-occurrence counts, learnt by shuffling the articles' dates.

One article ties all its people at once, and volume and the mix of outlets vary, so counts can
fluctuate more than the model of regimes assumes. Shuffling dates within each outlet keeps all that
and leaves no change to find. The noise is raised until no shuffled corpus shows a break, so with 19
shuffles a corpus with no change shows one about one time in 20 at most. If k breaks remain, the
last of them is tested in the same way, by shuffling within the regimes of the best k − 1.
"""

from concurrent.futures import Executor
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from hemicycle.data.network import Network
from hemicycle.errors import ModelError
from hemicycle.models.hmtm.fitting import Fitting
from hemicycle.models.hmtm.model import HMTM
from hemicycle.models.key_figures.cooccurrence import layers
from hemicycle.progress import Progress, Step, silent
from hemicycle.tasks import random_stream

_STEP = 1.15
_SMALLEST_OUTLET = 10


@dataclass(frozen=True)
class Calibration:
    """A network, and the articles that made it. `period_of` is negative for those that did not."""

    model: HMTM
    network: Network
    named: sparse.csr_array
    period_of: np.ndarray
    outlets: pd.Series
    pool: Executor

    def dispersion(self, shuffles: int, progress: Progress) -> float:
        """The least, from the measured one up, at which shuffling adds no break."""
        dispersion = self._fitting(self.network, None).series.dispersion
        kept: list[int] = []
        tested = set()
        while (breaks := tuple(kept)) not in tested:
            tested.add(breaks)
            regime_of = np.searchsorted(kept, self.period_of, "right")
            for number in range(shuffles):
                done = (len(tested) - 1) * shuffles + number
                progress(Step("Shuffling dates", done, len(tested) * shuffles))
                null = self._shuffled(regime_of, number)
                while len(self._partitions(null, dispersion)) - 1 > len(kept):
                    dispersion *= _STEP
            kept = self._partitions(self.network, dispersion)[-2:][0]
        return float(dispersion)

    def _shuffled(self, regime_of: np.ndarray, number: int) -> Network:
        # A fixed stream, so that the breaks do not depend on the seed.
        rng = random_stream(0, number)
        period_of = shuffle_within(self.period_of, self.outlets, rng, regime_of)
        return replace(self.network, ties=layers(self.named, period_of, len(self.network.periods)))

    def _fitting(self, network: Network, dispersion: float | None) -> Fitting:
        free = replace(self.model, breaks="auto", breaks_at=(), dispersion=dispersion)
        return Fitting(free, network, self.pool, silent)

    def _partitions(self, network: Network, dispersion: float) -> list[list[int]]:
        """The periods that begin a regime, for no breaks, one, and so on to the likeliest."""
        try:
            fitting = self._fitting(network, dispersion)
        except ModelError:
            return [[]]  # the shuffle left fewer than two periods with ties
        partitions = fitting.search()
        return [fitting.starts(partitions, count) for count in range(partitions.likeliest + 1)]


def shuffle_within(
    period_of: np.ndarray,
    outlets: pd.Series,
    rng: np.random.Generator,
    regime_of: np.ndarray | None = None,
) -> np.ndarray:
    """Exchange periods among the articles of each outlet and regime. Small outlets count as one."""
    rows = np.flatnonzero(period_of >= 0)
    outlet = pd.factorize(outlets.to_numpy()[rows], sort=True)[0]
    outlet[np.bincount(outlet)[outlet] < _SMALLEST_OUTLET] = -1
    strata = [outlet] if regime_of is None else [outlet, regime_of[rows]]
    shuffled = period_of.copy()
    shuffled[rows[np.lexsort(strata)]] = period_of[
        rows[np.lexsort([rng.random(len(rows)), *strata])]
    ]
    return shuffled
