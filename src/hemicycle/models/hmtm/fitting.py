"""What every stage of a fit starts from: the layers, their noise, and the search over them."""

from concurrent.futures import Executor
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from hemicycle.data.network import Network
from hemicycle.data.wording import counted
from hemicycle.errors import ModelError
from hemicycle.inference.checkpoints import Checkpoint
from hemicycle.models.hmtm.gibbs import Regime
from hemicycle.models.hmtm.layers import prepare
from hemicycle.models.hmtm.noise import layer_variances, measure_noise
from hemicycle.models.hmtm.partitions import Partitions
from hemicycle.models.hmtm.scoring import Segment
from hemicycle.models.hmtm.search import Search
from hemicycle.progress import Progress, Step

if TYPE_CHECKING:
    from hemicycle.models.hmtm.model import HMTM


class Fitting:
    """One model and one network. Periods with ties are layers, and layers with news are steps."""

    def __init__(self, model: "HMTM", network: Network, pool: Executor, progress: Progress) -> None:
        self.model, self.network, self.pool, self.progress = model, network, pool, progress
        self.labels = [period.label for period in network.periods]
        progress(Step("Preparing layers"))
        self.layers = prepare(network, model.correction)
        if len(self.layers.periods) < (2 if model.breaks else 1):
            raise ModelError(
                "Finding breaks needs at least two periods with ties that differ between pairs, "
                f"and the network has {len(self.layers.periods)}. Choose a shorter --period, or a "
                "lower --threshold. To describe a single period, give --breaks 0."
            )
        self.series = measure_noise(
            self.layers.stack,
            model.rank,
            persistent=model.persistence,
            dispersion=model.dispersion,
            jitter=model.jitter,
        )
        self.variance = layer_variances(self.layers.stack)
        self.period_of_step = self.layers.periods[self.series.layer_of]

    def search(self, checkpoint: Checkpoint | None = None) -> Partitions:
        """Weigh the partitions of the steps."""
        model, steps = self.model, len(self.period_of_step)
        asked = model.breaks if isinstance(model.breaks, int) else 0
        if asked >= steps:
            raise ModelError(
                f"There is room for at most {counted(steps - 1, 'break')}, not {asked}: only "
                f"{counted(steps, 'period')} have ties and differ from the one before."
            )
        search = Search(self.series, model.rank, model.stay, self.pool, self.progress, checkpoint)
        return search.run(asked)

    def starts(self, partitions: Partitions, count: int) -> list[int]:
        """The periods that begin a new regime, in the best partition with so many breaks."""
        return self.period_of_step[list(partitions.best[count])].tolist()

    def segments(self, starts: list[int]) -> list[Segment]:
        """The layers of each regime, given the periods that begin a new one."""
        bounds = np.searchsorted(self.layers.periods, [0, *starts, len(self.labels)]).tolist()
        for start, (first, stop) in zip([0, *starts], pairwise(bounds), strict=True):
            if first == stop:
                raise ModelError(
                    f"The regime that begins in {self.labels[start]} has no ties. Move or drop one "
                    "of the breaks around it."
                )
        return list(pairwise(bounds))

    def regime(self, segment: Segment, power: float) -> Regime:
        """These layers as the Gibbs sampler takes them, with the likelihood to this power."""
        freedom = self.model.freedom if self.model.errors == "student" else np.inf
        rows = self.layers.stack.rows(*segment)
        return Regime.of(rows, self.variance[slice(*segment)], power, freedom)
