"""How much noise to expect of co-occurrence counts, learnt by shuffling the articles' dates.

One article ties all its people at once, and volume and the mix of outlets vary, so counts fluctuate
more than the model of regimes assumes. Shuffling dates within each outlet keeps all that and leaves
no change to find. The noise is raised until no shuffled corpus shows a break, so with 19 shuffles a
corpus with no change shows one at most one time in 20.
"""

from concurrent.futures import Executor
from dataclasses import replace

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


def calibrated_dispersion(
    model: HMTM,
    network: Network,
    named: sparse.csr_array,
    period_of: np.ndarray,
    outlets: pd.Series,
    shuffles: int,
    pool: Executor,
    progress: Progress,
) -> float:
    """The least dispersion, from the measured one up, at which no shuffled corpus breaks.

    `period_of` is negative for articles outside the network's observed periods.
    """
    free = replace(model, breaks="auto", breaks_at=())
    dispersion = Fitting(free, network, pool, silent).series.dispersion
    for number in range(shuffles):
        progress(Step("Shuffling dates", number, shuffles))
        # A fixed stream, so that the breaks do not depend on the seed.
        shuffled = shuffle_within(period_of, outlets, random_stream(0, number))
        null = replace(network, ties=layers(named, shuffled, len(network.periods)))
        while _breaks(replace(free, dispersion=dispersion), null, pool):
            dispersion *= _STEP
    return float(dispersion)


def shuffle_within(
    period_of: np.ndarray, outlets: pd.Series, rng: np.random.Generator
) -> np.ndarray:
    """Exchange periods among the articles of each outlet. Small outlets are taken as one."""
    rows = np.flatnonzero(period_of >= 0)
    _, outlet, sizes = np.unique(
        outlets.to_numpy(str)[rows], return_inverse=True, return_counts=True
    )
    outlet = np.where(sizes[outlet] < _SMALLEST_OUTLET, -1, outlet)
    shuffled = period_of.copy()
    drawn = np.lexsort([rng.random(len(rows)), outlet])
    shuffled[rows[np.argsort(outlet, kind="stable")]] = period_of[rows[drawn]]
    return shuffled


def _breaks(model: HMTM, network: Network, pool: Executor) -> bool:
    try:
        fitting = Fitting(model, network, pool, silent)
    except ModelError:
        return False  # the shuffle left fewer than two periods with ties
    return bool(fitting.search().count_probabilities().argmax())
