"""The evidence that a run of steps is one regime, over the ways in which it may have begun."""

from collections.abc import Sequence

import numpy as np

from hemicycle.models.hmtm.evidence import Run, log_evidence
from hemicycle.models.hmtm.noise import Series

Segment = tuple[int, int]

LEAST_EVIDENCE = 3.0  # the log Bayes factor from which a regime is said to have structure
AMPLITUDE_SD = 0.3
_SLOWEST_TURNOVER = 0.1
_LEAST_LOADING = 0.01  # in the amplitude's SD, which must not vanish


class Scorer:
    """Scores segments, and remembers the evidence of rows that several of them need."""

    def __init__(self, series: Series, rank: int) -> None:
        self.series, self.rank = series, rank
        self._known: dict[tuple[tuple[int, ...], bool], float] = {}

    def score(self, first: int, stop: int, resumed: Segment | None = None) -> float:
        """The log evidence of a regime, which may take up the structure of the steps `resumed`.

        Where ties carry over, it is as likely to have come by degrees as at once, unless so few
        are renewed that the first would never show.
        """
        past = _rows(self.series, *resumed) if resumed else ()
        gradual = self._evidence((*past, *range(first, stop))) - self._evidence(past)
        if self.series.level_of[first] == first:
            return gradual
        # At once: the first step is a free jump, and the rest stay near the structure that it left.
        rows = _rows(self.series, first, stop)
        later = self._evidence(past + rows) - self._evidence(past + rows[:1])
        abrupt = self._evidence((first,), jump=True) + later
        odds = np.clip(self.series.loading[first] / _SLOWEST_TURNOVER, 1e-9, 1.0)
        return float(np.logaddexp(gradual + np.log(odds), abrupt) - np.log1p(odds))

    def scores(self, tasks: Sequence[tuple[int, int, Segment | None]]) -> list[float]:
        return [self.score(*task) for task in tasks]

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
