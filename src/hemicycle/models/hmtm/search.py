"""Scoring the segments that matter, and weighing the partitions made of them."""

from collections.abc import Iterable
from concurrent.futures import Executor
from functools import partial
from itertools import pairwise

import numpy as np

from hemicycle.models.hmtm.evidence import log_evidence
from hemicycle.models.hmtm.noise import Series
from hemicycle.models.hmtm.partitions import (
    Partitions,
    best_partitions,
    duration_prior,
    sum_partitions,
)
from hemicycle.progress import Progress, Step
from hemicycle.tasks import core_count

Segment = tuple[int, int]

SHOWN_BREAKS = 10
EXHAUSTIVE_STEPS = 32
AMPLITUDE_SD = 0.3
_SHORT = 4
_PAIRS_A_BATCH = 5_000_000


def segment_score(series: Series, rank: int, segment: Segment) -> float:
    """The log evidence of one regime, which is as likely to have come at once as by degrees."""
    first, stop = segment
    steps = np.arange(first, stop)
    gradual = _evidence(series, rank, steps, series.loading[steps])
    level = series.level_of[first]
    if level == first:
        return gradual
    # At once: the first step is a free jump, and the rest stay near the structure that it left.
    abrupt = _evidence(series, rank, steps[:1], np.ones(1))
    if stop > first + 1:
        rows = np.append(level, steps[1:])
        abrupt += _evidence(series, rank, rows, series.loading[rows])
        abrupt -= _evidence(series, rank, rows[:1], np.ones(1))
    return float(np.logaddexp(gradual, abrupt) - np.log(2))


def _evidence(series: Series, rank: int, rows: np.ndarray, loading: np.ndarray) -> float:
    precision = 1 / (series.dispersion * series.variance[rows])
    spread = AMPLITUDE_SD * np.maximum(loading, 0.25)
    return log_evidence(series.stack, rows, precision, loading, spread, rank)


def _scores(series: Series, rank: int, segments: list[Segment]) -> list[float]:
    return [segment_score(series, rank, segment) for segment in segments]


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
        self.series, self.rank, self.pool, self.progress = series, rank, pool, progress
        self.steps = len(series.layer_of)
        self.prior = duration_prior(self.steps, stay or (self.steps, 1.0))
        self.scores = np.full_like(self.prior, -np.inf)
        self.scored = 0

    def run(self, least: int = 0, *, exhaustive: bool = False) -> Partitions:
        """Weigh from no breaks up to `least`, to ten, and to well past the likeliest number."""
        steps = self.steps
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
            min(_PAIRS_A_BATCH // self.series.stack.values.shape[1], len(new) // core_count()) + 1
        )
        batches = [new[start : start + size] for start in range(0, len(new), size)]
        total = self.scored + len(new)
        outcomes = self.pool.map(partial(_scores, self.series, self.rank), batches)
        for batch, scores in zip(batches, outcomes, strict=True):
            self.scores[tuple(np.transpose(batch))] = scores
            self.scored += len(batch)
            self.progress(Step("Scoring segments", self.scored, total))
        return len(new)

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


def structure_evidence(series: Series, rank: int, layers: Segment) -> float:
    """The log Bayes factor for any structure in these layers, against an intercept alone."""
    first, last = np.searchsorted(series.layer_of, [layers[0], layers[1] - 1], "right") - 1
    rows = np.append(series.level_of[first], np.arange(first + 1, last + 1))
    with_structure, without = (_evidence(series, r, rows, series.loading[rows]) for r in (rank, 0))
    return with_structure - without
