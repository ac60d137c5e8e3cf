"""Posterior draws of every dyad's predictor, from labelled draws and the one kernel."""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from hemicycle.data.network import Network
from hemicycle.data.pairs import observed_pair_count
from hemicycle.engine.dyads import Point, scratch_size, set_pointwise
from hemicycle.engine.families import Family
from hemicycle.engine.lanes import aligned_zeros
from hemicycle.models.latent.packing import (
    assign_slots,
    cell_slots,
    pack_pairs,
    structural_order,
    tie_matrix,
)
from hemicycle.models.latent.specification import LatentModel

_MOST_ASSESSED, _SAMPLE = 1500, 1000  # nodes in one period
_FEW_ITEMS = 200


def assessed(network: Network) -> np.ndarray:
    """(period, node): whose pairs a fit is assessed on. In a large network, an even sample."""
    most = network.present.sum(axis=1).max()
    if most <= _MOST_ASSESSED:
        return network.present
    order = structural_order(network)
    chosen = ~network.is_actor & (np.sum(~network.is_actor) <= _FEW_ITEMS)
    chosen[order[np.linspace(0, len(order) - 1, len(order) * _SAMPLE // most).astype(int)]] = True
    return network.present & chosen


def observed_pairs(network: Network, among: np.ndarray) -> tuple[int, int]:
    """How many there are among these (period, node) cells, and in all."""
    total = sum(observed_pair_count(network, period) for period in range(len(among)))
    if np.array_equal(among, network.present):
        return total, total
    ties = (tie_matrix(network, period, np.flatnonzero(row)) for period, row in enumerate(among))
    return sum(int(np.isfinite(matrix).sum()) for matrix in ties) // (2 - network.directed), total


class Prediction(NamedTuple):
    """One draw, with a value for each cell. The arrays are overwritten by the next draw."""

    predictor: np.ndarray
    log_mass: np.ndarray
    spread: float


class Predictor:
    """The observed dyads among some nodes, by period, and what the draws say of them."""

    def __init__(
        self, model: LatentModel, network: Network, among: np.ndarray | None = None
    ) -> None:
        self.network, self.family = network, Family[model.family]
        self.among = assessed(network) if among is None else among
        self._slots = assign_slots(network, self.among)
        self._dyads = pack_pairs(network, self._slots, model.terms(network), self.family)
        self.cell_count = self._dyads.cells.shape[1]
        self.observed = np.flatnonzero(~np.isnan(self._dyads.cells[0]))  # each dyad's cell
        senders, receivers = (ends[self.observed] for ends in cell_slots(self._dyads))
        self.ties = self._dyads.cells[0, self.observed]
        self.period = self._slots.period[senders].astype(np.int32)
        self.source = self._slots.node[senders].astype(np.int32)
        self.target = self._slots.node[receivers].astype(np.int32)
        bounds = np.searchsorted(self.period, np.arange(len(network.periods) + 1))
        self.parts = [slice(*ends) for ends in pairwise(bounds)]

    def of(self, matrices: tuple) -> np.ndarray:
        """Each dyad's entry in its period's sparse matrix."""
        pieces = [
            matrix[self.source[part], self.target[part]]
            for matrix, part in zip(matrices, self.parts, strict=True)
            if part.stop > part.start
        ]
        return np.concatenate(pieces)

    def draws(self, latent: xr.Dataset, most: int | None = None) -> Iterator[Prediction]:
        """A prediction for each of the draws, or for `most` of them evenly spaced."""
        arrays = {name: spaced(array.values, most) for name, array in latent.items()}
        period, node = self._slots.period, self._slots.node
        predictors, masses = aligned_zeros(2, self.cell_count)
        scratch = np.empty(scratch_size(len(node)), np.float32)
        for i, positions in enumerate(arrays["position"]):
            effects = arrays["effect"][i][:, node].ravel() if "effect" in arrays else []
            spread = float(arrays["spread"][i]) if "spread" in arrays else 1.0
            parts = positions[period, node].T, effects, arrays["coefficient"][i]
            scratch[:2] = spread, np.log(spread)
            terms = [np.nan_to_num(np.array(part, np.float32, order="C")) for part in parts]
            point = Point._make([*terms, scratch])
            set_pointwise(self._dyads, point, predictors, masses)
            if self.family is not Family.bernoulli:
                value_of, values = self._distinct_ties
                terms_by_value = self.family.normaliser(values.astype(float), spread)
                masses += terms_by_value.astype(np.float32)[value_of]
            yield Prediction(predictors, masses, spread)

    @cached_property
    def _distinct_ties(self) -> tuple[np.ndarray, np.ndarray]:
        """Each cell's index among the distinct values of ties, and those values."""
        return pd.factorize(np.nan_to_num(self._dyads.cells[0]))


def spaced(draws: np.ndarray, most: int | None = None) -> np.ndarray:
    """(chain, draw, ...) values as (draw, ...), evenly thinned to at most `most`."""
    pooled = draws.reshape(-1, *draws.shape[2:])
    return pooled[:: -(-len(pooled) // most)] if most else pooled
