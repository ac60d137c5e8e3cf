"""How much each layer says that is new: what carries over, and how large the noise really is."""

from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

import numpy as np

from hemicycle.models.hmtm.layers import Stack
from hemicycle.models.hmtm.matrices import leading_pair, leading_pairs, pack, unpack

_NEIGHBOURS = 3
_LEAST_NOISE_SHARE = 0.25


class Series(NamedTuple):
    """What the search sees. A step is a layer that does more than repeat the one before.

    Row s of `stack` is step s less what it carried over; row `level_of[s]` is the step whole.
    """

    stack: Stack
    layer_of: np.ndarray
    level_of: np.ndarray
    loading: np.ndarray  # the share of a regime's structure that each row should show
    variance: np.ndarray  # of each row's noise, before `dispersion`
    persistence: np.ndarray  # of every layer, repeats included
    dispersion: float


def measure_noise(
    stack: Stack, rank: int, *, persistent: bool = True, dispersion: float | None = None
) -> Series:
    """Remove what carries over, and measure the rest."""
    persistence = np.zeros(len(stack.values))
    steps, values, masks = [], [], []
    for row, layer in enumerate(stack.values):
        observed = stack.observed(row)
        if row and persistent:
            both, before = observed & stack.observed(row - 1), stack.values[row - 1]
            repeats = both.any() and np.abs(layer - before)[both].max() < 1e-5
            persistence[row] = 1.0 if repeats else _carried_over(stack, row, both, rank)
            if repeats:
                continue
            if persistence[row]:
                layer, observed = (layer - np.float32(persistence[row]) * before) * both, both
        steps.append(row)
        values.append(layer)
        masks.append(observed)
    layer_of = np.array(steps, int)
    lagged = np.flatnonzero(persistence[layer_of])
    level_of = np.arange(len(steps))
    level_of[lagged] = len(steps) + np.arange(len(lagged))
    values += [stack.values[row] for row in layer_of[lagged]]
    masks += [stack.observed(row) for row in layer_of[lagged]]
    rows = Stack.of(values, masks, stack.nodes)
    loading = np.append(1 - persistence[layer_of], np.ones(len(lagged)))
    variance = _variances(rows, len(steps))
    if dispersion is None:
        ratios = [_excess(rows, pair, variance, rank) for pair in pairwise(range(len(steps)))]
        # A break inflates one ratio, so take the middle one. The 1 decides for two periods.
        dispersion = max(1.0, median_low([1.0, *ratios]))
    return Series(rows, layer_of, level_of, loading, variance, persistence, dispersion)


def layer_variances(stack: Stack) -> np.ndarray:
    """The whole variance of each layer."""
    masks = map(stack.observed, range(len(stack.values)))
    pairs = zip(stack.values, masks, strict=True)
    return np.array([_node_variance(_centred(v, mask), mask, stack.nodes) for v, mask in pairs])


def information_share(series: Series, first: int, stop: int) -> float:
    """What these layers are worth, as a share of so many with independent noise."""
    carried = series.persistence[first + 1 : stop]
    return float(1 + np.sum((1 - carried) / (1 + carried))) / (stop - first) / series.dispersion


def _carried_over(stack: Stack, row: int, both: np.ndarray, rank: int) -> float:
    """The slope of a layer on the one before, judged by the part of that which is not structure."""
    if both.sum() < 3:
        return 0.0
    before, now = (_centred(stack.values[r], both) for r in (row - 1, row))
    square = unpack(before, stack.nodes)
    values, vectors = leading_pairs(square, rank)
    rest = _centred(pack(square - (vectors * values) @ vectors.T), both)
    scale = rest @ before
    if scale <= 1e-9 * (before @ before):
        return 0.0
    slope = rest @ now / scale
    error = np.linalg.norm(rest * (now - slope * before)) / scale
    return float(min(slope, 1.0)) if slope > 2 * error else 0.0


def _variances(rows: Stack, steps: int) -> np.ndarray:
    """Each row's variance beyond what its neighbours share, at the nodes where it is found."""
    units = [_unit(_centred(rows.values[s], rows.observed(s))) for s in range(steps)]
    variances = []
    for row, layer in enumerate(rows.values):
        observed = rows.observed(row)
        rest = own = _centred(layer, observed)
        if row < steps:
            for near in units[max(0, row - _NEIGHBOURS) : row], units[row + 1 :][:_NEIGHBOURS]:
                shared = _unit(sum(near, np.zeros_like(own)) * observed)
                rest = rest - max(0.0, rest @ shared) * shared
        whole, left = (_node_variance(part, observed, rows.nodes) for part in (own, rest))
        variances.append(max(left, _LEAST_NOISE_SHARE * whole) or 1.0)
    return np.array(variances)


def _node_variance(values: np.ndarray, observed: np.ndarray, nodes: int) -> float:
    """The mean of nodes' variances, weighted by themselves: a thin layer has few noisy nodes."""
    energy = unpack(values**2, nodes).sum(axis=0)
    pairs = unpack(observed.astype(float), nodes).sum(axis=0)
    return float(energy**2 @ (1 / np.maximum(pairs, 1)) / (energy.sum() or 1))


def _excess(rows: Stack, pair: tuple[int, int], variance: np.ndarray, rank: int) -> float:
    """How much more two successive rows differ in structure than independent noise would make."""
    both = rows.observed(pair[0]) & rows.observed(pair[1])
    if not both.any():
        return 1.0
    first, second = (
        unpack(_centred(rows.values[row], both) / np.sqrt(variance[row]), rows.nodes)
        for row in pair
    )
    values, vectors = leading_pairs(first + second, rank)
    shares = _unit(np.array([((x @ vectors) * vectors).sum(0) @ values for x in (first, second)]))
    contrast = shares[1] * first - shares[0] * second
    partners = unpack(both.astype(float), rows.nodes).sum(axis=0)
    size = partners @ partners / partners.sum()
    # Unit noise moves a unit vector by √n, and has no eigenvalue much beyond 2√n.
    along = np.sum((contrast @ vectors) ** 2) / (rank * size)
    return float(max(along, leading_pair(contrast)[0] ** 2 / (4 * size)))


def _centred(values: np.ndarray, observed: np.ndarray) -> np.ndarray:
    return (values - values[observed].mean(dtype=float)) * observed


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / (np.linalg.norm(vector) or 1)
