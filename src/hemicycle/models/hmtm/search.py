"""Scoring the segments that matter, and weighing the partitions made of them."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Executor
from itertools import chain, combinations, pairwise

import numpy as np

from hemicycle.inference.checkpoints import Checkpoint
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

Cut = tuple[int, int, int]

SHOWN_BREAKS = 10
EXHAUSTIVE_STEPS = 32
_SHORT = 4
_INTERLUDE, _MEMORY = 3, 8
_PAIRS_A_BATCH = 5_000_000


class Search:
    """The scores of a series' segments, filled in as far as they are needed.

    `scores[0]` is for regimes that begin afresh. `scores[1]` is for those that follow one of the
    `interludes`, and resume the structure from before it.
    """

    def __init__(
        self,
        series: Series,
        rank: int,
        stay: tuple[float, float] | None,
        pool: Executor,
        progress: Progress,
        checkpoint: Checkpoint | None = None,
    ) -> None:
        self.checkpoint = checkpoint
        self.scorer, self.pool, self.progress = Scorer(series, rank), pool, progress
        self.steps = len(series.layer_of)
        self.prior = duration_prior(self.steps, stay or (self.steps, 1.0))
        self.scores = np.full((2, *self.prior.shape), -np.inf)
        self.interludes: dict[int, Segment] = {}  # by the step after each: the steps before it
        self.scored = 0

    def run(self, least: int = 0, *, exhaustive: bool = False) -> Partitions:
        """Weigh from no breaks up to `least`, to ten, and to well past the likeliest number."""
        steps = self.steps
        self._find_interludes()
        longest = steps if exhaustive or steps <= EXHAUSTIVE_STEPS else _SHORT
        self._score(
            (first, stop)
            for first, stop in combinations(range(steps + 1), 2)
            if stop - first <= longest or first == 0 or stop == steps
        )
        most = min(max(least, SHOWN_BREAKS), steps - 1)
        while True:
            while self._score(self._near(best_partitions(*self._table(), most))):
                pass
            partitions = sum_partitions(*self._table(), self.prior, most)
            if most == steps - 1 or partitions.count_probabilities()[-2:].sum() < 1e-3:
                return partitions
            most = min(2 * most, steps - 1)

    def _score(self, segments: Iterable[Segment]) -> int:
        """Score those that are new, and say how many they were."""
        new = [
            (first, stop, resumed)
            for first, stop in sorted(set(segments))
            for resumed in dict.fromkeys([None, self.interludes.get(first)])
            if self.scores[int(bool(resumed)), first, stop] == -np.inf
        ]
        kept, total = self.checkpoint, self.scored + len(new)
        scores = kept.map("score", self._computed, new) if kept else self._computed(new)
        for (first, stop, resumed), score in zip(new, scores, strict=True):
            self.scores[int(bool(resumed)), first, stop] = score
            self.scored += 1
            self.progress(Step("Scoring segments", self.scored, total))
        return len(new)

    def _computed(self, tasks: list[tuple[int, int, Segment | None]]) -> Iterator[float]:
        pairs = self.scorer.series.stack.values.shape[1]
        size = 1 + min(_PAIRS_A_BATCH // pairs, len(tasks) // core_count())
        batches = [tasks[start : start + size] for start in range(0, len(tasks), size)]
        return chain.from_iterable(self.pool.map(self.scorer.scores, batches))

    def _find_interludes(self) -> None:
        """Note each short run of steps that stands out from those on either side."""
        cuts = [
            (max(0, middle - _MEMORY), middle, stop)
            for stop in range(2, self.steps)
            for middle in range(max(1, stop - _INTERLUDE), stop)
        ]
        standing_out = [cut for cut, gain in self._gains(cuts).items() if gain > 0]
        # The steps before must be one regime, or a needless break would buy access to an older one.
        inner = self._gains([(a, c, b) for a, b, _ in standing_out for c in range(a + 1, b)])
        since = {
            (a, b): c for a, c, b in sorted(inner, key=inner.__getitem__) if inner[a, c, b] > 0
        }
        gains = self._gains([(since.get((a, b), a), b, stop) for a, b, stop in standing_out])
        for first, middle, stop in sorted(gains, key=gains.__getitem__):
            if gains[first, middle, stop] > 0 and self._returns(first, middle, stop):
                self.interludes[stop] = first, middle

    def _returns(self, first: int, middle: int, stop: int) -> bool:
        """Whether the step after a run is more like the steps before it than like the run."""
        going_on = self.scorer.score(middle, stop + 1) - self.scores[0, middle, stop]
        return self.scorer.score(stop, stop + 1, (first, middle)) > going_on

    def _gains(self, cuts: list[Cut]) -> dict[Cut, float]:
        """What is gained by a break at the middle one of each three steps."""
        self._score(segment for cut in cuts for segment in combinations(cut, 2))
        scores = self.scores[0]
        return {(a, b, c): scores[a, b] + scores[b, c] - scores[a, c] for a, b, c in cuts}

    def _table(self) -> tuple[np.ndarray, np.ndarray]:
        """Posterior weights between cuts, and each cut's step.

        The end of an interlude is a second cut at its step. Only the interlude leads there, which
        it does half the time.
        """
        step_of = np.array([*range(self.steps), *self.interludes, self.steps])
        resumes = (np.arange(len(step_of)) >= self.steps) & (step_of < self.steps)
        table = (self.scores + self.prior)[resumes.astype(int), step_of][:, step_of]
        for cut, (stop, (_, middle)) in enumerate(self.interludes.items(), self.steps):
            table[step_of != middle, cut] = -np.inf
            table[np.ix_(step_of == middle, [stop, cut])] -= np.log(2)
        return table, step_of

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
