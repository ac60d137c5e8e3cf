"""Posterior predictive checks: do networks drawn from the fit look like the real one?

Each period is drawn given its fitted positions and the real period before it.
"""

from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numba.extending import intrinsic

from hemicycle.data.description import pair_kinds, pair_names
from hemicycle.engine.compilation import compiled
from hemicycle.engine.families import Family
from hemicycle.inference.diagnostics import interval
from hemicycle.models.latent.assessment import are_ties
from hemicycle.models.latent.prediction import Predictor

_REPLICATES = 100


def predictive_checks(
    predictor: Predictor, latent: xr.Dataset, rng: np.random.Generator
) -> pd.DataFrame:
    """Columns: time, statistic, observed, the replicates' interval, and a two-sided p_value."""
    statistics = _Statistics(predictor)
    observed = statistics.of(predictor.ties)
    draws = predictor.draws(latent, _REPLICATES)
    drawn = (predictor.family.draw(d.predictor[predictor.observed], d.spread, rng) for d in draws)
    replicates = np.array([statistics.of(ties) for ties in drawn])
    tails = np.minimum((replicates <= observed).mean(axis=0), (replicates >= observed).mean(axis=0))
    columns = {"observed": observed, **interval(replicates), "p_value": np.minimum(2 * tails, 1.0)}
    labels = [period.label for period in predictor.network.periods]
    index = pd.MultiIndex.from_product([labels, statistics.names], names=["time", "statistic"])
    table = pd.DataFrame({name: values.ravel() for name, values in columns.items()}, index)
    return table.drop(columns="sd").dropna().reset_index()


class _Statistics:
    def __init__(self, predictor: Predictor) -> None:
        self.predictor, network = predictor, predictor.network
        by_group = [] if network.bipartite else pair_names(network.groups)
        self.names = ["density", "degree SD", "transitivity", "persistence", "mean weight"]
        self.names += [f"density {pair}" for pair in by_group]
        one, other = (
            network.membership[predictor.period, end]
            for end in (predictor.source, predictor.target)
        )
        self.kind, self.kinds = pair_kinds(one, other, len(network.groups)), len(by_group)
        before = predictor.of((network.ties[0], *network.ties[:-1]))
        self.was_tied = are_ties(before, predictor.family, predictor.ties) & (predictor.period > 0)
        self.pair_counts = [
            np.bincount(self.kind[part], minlength=self.kinds + 1) for part in predictor.parts
        ]

    def of(self, values: np.ndarray) -> np.ndarray:
        """(period, statistic), with NaN where one is not defined."""
        tied = are_ties(values, self.predictor.family, self.predictor.ties)
        with np.errstate(invalid="ignore", divide="ignore"):
            return np.array(
                [self._in_period(t, values, tied) for t in range(len(self.predictor.parts))]
            )

    def _in_period(self, period: int, values: np.ndarray, tied: np.ndarray) -> list[float]:
        predictor, network, part = (
            self.predictor,
            self.predictor.network,
            self.predictor.parts[period],
        )
        ties, dyads = part.start + np.flatnonzero(tied[part]), np.float64(part.stop - part.start)
        if not dyads:
            return [np.nan] * len(self.names)
        present = predictor.among[period]
        rank = np.cumsum(present) - 1
        source, target = rank[predictor.source[ties]], rank[predictor.target[ties]]
        degrees = np.bincount(np.append(source, target), minlength=present.sum())
        by_kind = np.bincount(self.kind[ties], minlength=self.kinds + 1) / self.pair_counts[period]
        return [
            len(ties) / dyads,
            degrees.std(),
            np.nan if network.bipartite else _transitivity(source, target, len(degrees)),
            self.was_tied[ties].sum() / np.float64(np.count_nonzero(self.was_tied[part])),
            np.nan if predictor.family is Family.bernoulli else values[part].mean(),
            *by_kind[: self.kinds],
        ]


@compiled
def _transitivity(source: np.ndarray, target: np.ndarray, size: int) -> float:
    """The share of two-step paths that close, ignoring direction; zero if there are none."""
    bits = np.empty((size, (size + 63) // 64), np.int64)
    bits.fill(0)
    closed = paths = 0
    # Ties are added one by one, and each counts the paths and triangles that it completes.
    for tie in range(len(source)):
        i, j = source[tie], target[tie]
        if not bits[i, j // 64] >> (j % 64) & 1:
            for word in range(bits.shape[1]):
                closed += 3 * _ones(bits[i, word] & bits[j, word])
                paths += _ones(bits[i, word]) + _ones(bits[j, word])
            bits[i, j // 64] |= 1 << (j % 64)
            bits[j, i // 64] |= 1 << (i % 64)
    return closed / max(paths, 1)


@intrinsic
def _ones(_: Any, word: Any) -> Any:
    return word(word), lambda context, builder, _, values: builder.ctpop(values[0])
