"""Sums and maxima over all ways to cut a series into regimes, by dynamic programming.

A table has at [a, b] the log weight of a regime from cut a to cut b, or −∞ if there is none. The
first cut is the series' start and the last its end; `step_of` says before which step each falls.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import betaln

BREAK_ODDS = 0.5  # the prior of each number of breaks, over that of one fewer


class Partitions(NamedTuple):
    """The posterior given each number of breaks k, which indexes every field."""

    log_marginal: np.ndarray
    best: list[tuple[int, ...]]  # the steps that begin a new regime
    places: list[np.ndarray]  # (k, step): where the first, second... break falls

    @property
    def likeliest(self) -> int:
        """The most probable number of breaks."""
        return int(self.count_probabilities().argmax())

    def count_probabilities(self) -> np.ndarray:
        weights = self.log_marginal + np.log(BREAK_ODDS) * np.arange(len(self.best))
        return np.exp(weights - np.logaddexp.reduce(weights))


def duration_prior(steps: int, stay: tuple[float, float]) -> np.ndarray:
    """The table for a left-to-right chain whose Beta stay probabilities are integrated out."""
    first, stop = np.ogrid[: steps + 1, : steps + 1]
    stays, leaves = np.maximum(stop - first - 1, 0), stop < steps
    table = betaln(stay[0] + stays, stay[1] + leaves) - betaln(*stay)
    return np.where(stop > first, table, -np.inf)


def best_partitions(table: np.ndarray, step_of: np.ndarray, most: int) -> list[tuple[int, ...]]:
    """The heaviest partition with each number of breaks from 0 to `most`."""
    value, pointers = table[0], []
    best: list[tuple[int, ...]] = [()]
    for _ in range(most):
        options = value[:, None] + table
        pointers.append(options.argmax(axis=0))
        value, cuts = options.max(axis=0), [len(table) - 1]
        for pointer in reversed(pointers):
            cuts.append(pointer[cuts[-1]])
        best.append(tuple(step_of[cuts[:0:-1]].tolist()))
    return best


def sum_partitions(
    table: np.ndarray, step_of: np.ndarray, prior: np.ndarray, most: int
) -> Partitions:
    """Everything about partitions with up to `most` breaks. The table includes the `prior`."""
    forward, backward = _forward(table, most), _forward(table[::-1, ::-1].T, most)[:, ::-1]
    at_step = step_of[:, None] == np.arange(step_of[-1])
    places = [
        np.exp(forward[:k] + backward[:k][::-1] - forward[k, -1]) @ at_step for k in range(most + 1)
    ]
    # Given k, the chain is known to reach its last regime, so its prior is normalised again.
    log_marginal = forward[:, -1] - _forward(prior, most)[:, -1]
    return Partitions(log_marginal, best_partitions(table, step_of, most), places)


def average_loss(places: np.ndarray, times: np.ndarray) -> float:
    """The mean, over breaks, of a break's expected squared distance from its median."""
    if not len(places):
        return np.nan
    medians = times[np.argmax(places.cumsum(axis=1) >= 0.5, axis=1)]
    return float(np.mean(np.sum(places * (times - medians[:, None]) ** 2, axis=1)))


def _forward(table: np.ndarray, most: int) -> np.ndarray:
    """At [k, b], the log of the total weight of cutting steps before b into k + 1 regimes."""
    sums = [table[0]]
    for _ in range(most):
        sums.append(np.logaddexp.reduce(sums[-1][:, None] + table, axis=0))
    return np.array(sums)
