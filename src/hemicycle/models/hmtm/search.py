"""Scoring the segments that matter, and weighing the partitions made of them."""

from collections.abc import Iterable
from concurrent.futures import Executor
from itertools import combinations, pairwise

import numpy as np

from hemicycle.models.hmtm.noise import Series
from hemicycle.models.hmtm.partitions import (
    Partitions,
    best_partitions,
    duration_prior,
    sum_partitions,
)
from hemicycle.models.hmtm.scoring import Scorer, Segment
from hemicycle.progress import Progress, Step
from hemicycle.tasks import core_count

SHOWN_BREAKS = 10
EXHAUSTIVE_STEPS = 32
_SHORT = 4
_INTERLUDE, _MEMORY = 3, 8
_PAIRS_A_BATCH = 5_000_000


class Search:
    """The table of segment scores for one series, filled as far as it is needed."""

    def __init__(
        self,
        series: Series,
        rank: int,
        stay: tuple[float, float] | None,
        pool: Executor,
        progress: Progress,
    ) -> None:
        self.scorer, self.pool, self.progress = Scorer(series, rank), pool, progress
        self.steps = len(series.layer_of)
        self.prior = duration_prior(self.steps, stay or (self.steps, 1.0))
        self.scores = np.full_like(self.prior, -np.inf)
        self.scored = 0

    def run(self, least: int = 0, *, exhaustive: bool = False) -> Partitions:
        """Weigh from no breaks up to `least`, to ten, and to well past the likeliest number."""
        steps = self.steps
        self._recall_interludes()
        longest = steps if exhaustive or steps <= EXHAUSTIVE_STEPS else _SHORT
        self.score(
            (first, stop)
            for first in range(steps)
            for stop in range(first + 1, steps + 1)
            if stop - first <= longest or first == 0 or stop == steps
        )
        most = min(max(least, SHOWN_BREAKS), steps - 1)
        while True:
            while self.score(self._near(best_partitions(self.scores + self.prior, most))):
                pass
            partitions = sum_partitions(self.scores, self.prior, most)
            if most == steps - 1 or partitions.count_probabilities()[-2:].sum() < 1e-3:
                return partitions
            most = min(2 * most, steps - 1)

    def score(self, segments: Iterable[Segment]) -> int:
        """Score those that are new, and say how many they were."""
        new = sorted({segment for segment in segments if self.scores[segment] == -np.inf})
        size = (
            min(
                _PAIRS_A_BATCH // self.scorer.series.stack.values.shape[1], len(new) // core_count()
            )
            + 1
        )
        batches = [new[start : start + size] for start in range(0, len(new), size)]
        total = self.scored + len(new)
        outcomes = self.pool.map(self.scorer.scores, batches)
        for batch, scores in zip(batches, outcomes, strict=True):
            self.scores[tuple(np.transpose(batch))] = scores
            self.scored += len(batch)
            self.progress(Step("Scoring segments", self.scored, total))
        return len(new)

    def _recall_interludes(self) -> None:
        """Where a few steps stand out from those before, let the next regime resume the latter."""
        cuts = [
            (max(0, middle - _MEMORY), middle, stop)
            for stop in range(2, self.steps)
            for middle in range(max(1, stop - _INTERLUDE), stop)
        ]
        self.score(segment for cut in cuts for segment in combinations(cut, 2))
        scores, best = self.scores, np.zeros(self.steps)
        for first, middle, stop in cuts:
            gain = scores[first, middle] + scores[middle, stop] - scores[first, stop]
            if gain > best[stop]:
                best[stop], self.scorer.memories[stop] = gain, (first, middle)
        scores[list(self.scorer.memories)] = -np.inf

    def _near(self, partitions: list[tuple[int, ...]]) -> Iterable[Segment]:
        """What it takes to move, drop or add any one break of these partitions."""
        spans = set()
        for breaks in partitions:
            bounds = (0, *breaks, self.steps)
            spans |= {*pairwise(bounds), *zip(bounds, bounds[2:], strict=False)}
        for first, stop in spans:
            yield first, stop
            for cut in range(first + 1, stop):
                yield from ((first, cut), (cut, stop))
