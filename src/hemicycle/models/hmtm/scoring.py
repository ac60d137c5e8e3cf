"""The evidence that a run of steps is one regime, over the ways in which it may have begun."""

from collections.abc import Sequence

import numpy as np

from hemicycle.models.hmtm.evidence import Run, log_evidence
from hemicycle.models.hmtm.noise import Series

Segment = tuple[int, int]

AMPLITUDE_SD = 0.3
_LEAST_LOADING = 0.25  # in the amplitude's SD, since a loading near zero is itself uncertain


class Scorer:
    """Scores segments. `memories` has, by first step, the earlier steps that it may resume."""

    def __init__(self, series: Series, rank: int) -> None:
        self.series, self.rank = series, rank
        self.memories: dict[int, Segment] = {}
        self._known: dict[tuple[tuple[int, ...], bool], float] = {}

    def scores(self, segments: Sequence[Segment]) -> list[float]:
        """The log evidence of each, with every way to begin equally likely."""
        scores = []
        for first, stop in segments:
            ways = self._ways((), first, stop)
            if first in self.memories:
                ways += self._ways(_rows(self.series, *self.memories[first]), first, stop)
            scores.append(float(np.logaddexp.reduce(ways) - np.log(len(ways))))
        return scores

    def _ways(self, past: tuple[int, ...], first: int, stop: int) -> list[float]:
        """The evidence, given rows of the `past`, if the regime came by degrees and if at once."""
        ways = [self._evidence((*past, *range(first, stop))) - self._evidence(past)]
        if self.series.level_of[first] != first:
            # The first step is a free jump, and the rest stay near the structure that it left.
            # With no jump to see, that would let slow drift be written off anywhere at no cost.
            if (jump := self._evidence((first,), jump=True)) <= 0:
                return [*ways, -np.inf]
            rows = _rows(self.series, first, stop)
            later = self._evidence(past + rows) - self._evidence(past + rows[:1])
            ways.append(jump + later)
        return ways

    def _evidence(self, rows: tuple[int, ...], *, jump: bool = False) -> float:
        if not rows:
            return 0.0
        if (rows, jump) not in self._known:
            run = run_of(self.series, rows, np.ones(1) if jump else None)
            self._known[rows, jump] = log_evidence(self.series.stack, run, self.rank)
        return self._known[rows, jump]


def run_of(series: Series, rows: Sequence[int], loading: np.ndarray | None = None) -> Run:
    """These rows with their precisions and priors."""
    index = np.array(rows, np.int64)
    loading = series.loading[index] if loading is None else loading
    spread = AMPLITUDE_SD * np.maximum(loading, _LEAST_LOADING)
    return Run(index, 1 / series.variance[index], loading, spread)


def structure_evidence(series: Series, ranks: Sequence[int], layers: Segment) -> list[float]:
    """The log Bayes factor in these layers for each rank, against an intercept alone."""
    first, last = np.searchsorted(series.layer_of, [layers[0], layers[1] - 1], "right") - 1
    run = run_of(series, _rows(series, first, last + 1))
    return [log_evidence(series.stack, run, r) - log_evidence(series.stack, run, 0) for r in ranks]


def _rows(series: Series, first: int, stop: int) -> tuple[int, ...]:
    """All that these steps say of their structure: the first whole, and what is new in the rest."""
    return (int(series.level_of[first]), *range(first + 1, stop))
