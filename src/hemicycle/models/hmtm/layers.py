"""From a network to degree-corrected layers on one scale."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from hemicycle.data.network import Network
from hemicycle.data.pairs import possible_pairs
from hemicycle.models.hmtm.matrices import leading_pairs, pack, unpack

CORRECTIONS = ("eigenvector", "modularity", "none")
_IMPUTATIONS = 8


class Stack(NamedTuple):
    """Layers as rows of packed pairs, zero where unobserved. Equal masks are stored once."""

    values: np.ndarray
    masks: np.ndarray
    mask_of: np.ndarray
    nodes: int

    @classmethod
    def of(cls, values: Iterable[np.ndarray], masks: Iterable[np.ndarray], nodes: int) -> Stack:
        distinct: dict[bytes, int] = {}
        mask_of = [distinct.setdefault(mask.tobytes(), len(distinct)) for mask in masks]
        kept = np.array([np.frombuffer(mask, bool) for mask in distinct], np.float32)
        return cls(np.array(list(values), np.float32), kept, np.array(mask_of, np.int64), nodes)

    def observed(self, row: int) -> np.ndarray:
        return self.masks[self.mask_of[row]] > 0

    def rows(self, first: int, stop: int) -> Stack:
        used, mask_of = np.unique(self.mask_of[first:stop], return_inverse=True)
        return Stack(self.values[first:stop], self.masks[used], mask_of, self.nodes)


class Layers(NamedTuple):
    """A layer for each period that has something to show, with nodes in the order `order`."""

    stack: Stack
    periods: np.ndarray
    order: np.ndarray


def prepare(network: Network, correction: str) -> Layers:
    """Correct each layer for degree, and divide out the volume of each period and each node."""
    order = _order_by_ties(network)
    nodes, periods, values, masks = len(order), [], [], []
    rivalries = [_rivalry(ties[order][:, order].toarray()) for ties in network.ties if ties.nnz]
    lean = max(0.0, 2 * float(np.quantile(rivalries or [0], 0.75)) - 1)
    for period, ties in enumerate(network.ties):
        observed = possible_pairs(network, period) & ~network.unobserved[period].toarray()
        observed, square = observed[np.ix_(order, order)], ties[order][:, order].toarray()
        if not square.any():
            continue
        here = np.ix_(*[observed.any(axis=0)] * 2)
        square /= np.abs(square[observed]).mean()
        square[here] = corrected(square[here], observed[here], correction, lean)
        if np.ptp(square[observed]) > 1e-6:
            periods.append(period)
            values.append(pack(square).astype(np.float32))
            masks.append(pack(observed))
    stack = Stack.of(values, masks, nodes)
    if periods:
        _even_out(stack)
    return Layers(stack, np.array(periods, int), order)


def corrected(ties: np.ndarray, observed: np.ndarray, correction: str, lean: float) -> np.ndarray:
    """Observed ties less what degree alone predicts. Unobserved ones are imputed meanwhile."""
    if correction == "none":
        return ties
    hidden = ~observed & ~np.eye(len(ties), dtype=bool)
    expected = np.full_like(ties, ties[observed].mean())
    for _ in range(_IMPUTATIONS if hidden.any() else 1):
        filled = np.where(hidden, expected, ties)
        expected = _principal(filled, lean) if correction == "eigenvector" else _by_degree(filled)
    return (ties - expected) * observed


def _by_degree(ties: np.ndarray) -> np.ndarray:
    degree = ties.sum(axis=0)
    return np.outer(degree, degree) / np.abs(ties).sum()


def _principal(ties: np.ndarray, lean: float) -> np.ndarray:
    """The principal eigenmatrix, with its vector drawn towards the degrees by `lean`.

    Between two separate blocks of about one size, a single tie decides which of them the plain
    eigenvector picks, and each swap would read as a break.
    """
    vector = leading_pairs(ties + lean * _by_degree(ties) if lean else ties, 1)[1][:, 0]
    return (vector @ ties @ vector) * np.outer(vector, vector)


def _rivalry(ties: np.ndarray) -> float:
    """The second eigenvalue, less what noise would give, over the first."""
    values, _ = leading_pairs(ties, 2)
    noise = 4 * (np.sum(ties**2) - values @ values) / ties.any(axis=0).sum()
    return float(np.sqrt(max(0.0, values[1] ** 2 - noise)) / abs(values[0]))


def _even_out(stack: Stack) -> None:
    """Scale each node, alike in all periods, so that the busiest do not supply all the noise."""
    energy, count = np.zeros((2, stack.values.shape[1]))
    for row, layer in enumerate(stack.values):
        observed = stack.observed(row)
        energy += layer**2 / np.mean(layer[observed] ** 2, dtype=float)
        count += observed
    seen = unpack(count, stack.nodes).sum(axis=0)
    variance = unpack(energy, stack.nodes).sum(axis=0) / np.maximum(seen, 1)
    # The mean variance is 1. The added share keeps a lone tie of a quiet node from looming large.
    scale = (variance + 0.25) ** -0.5
    stack.values[:] *= pack(np.outer(scale, scale))
    sizes = [np.mean(layer[stack.observed(row)] ** 2) for row, layer in enumerate(stack.values)]
    stack.values[:] /= np.sqrt(np.median(sizes))


def _order_by_ties(network: Network) -> np.ndarray:
    """An order of the nodes that follows from the data, so that names change no number."""
    keys = []
    for ties in network.ties:
        sizes = abs(ties) / (abs(ties).max() or 1)
        strength = sizes.sum(axis=0)
        keys += [(sizes @ strength).astype(np.float32), strength.astype(np.float32)]
    return np.lexsort([*network.present, *keys])
