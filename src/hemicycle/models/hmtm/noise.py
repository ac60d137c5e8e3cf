"""How much each layer says that is new: what carries over, and how large the noise really is."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hemicycle.models.hmtm.layers import Stack
from hemicycle.models.hmtm.matrices import centred, leading_pairs, pack, unpack
from hemicycle.models.hmtm.persistence import carried_over

_NEIGHBOURS = 3
_FLAT = 0.8  # about the ratio of those eigenvalues in plain noise among few nodes
_LEAST_NOISE_SHARE = 0.25


class Series(NamedTuple):
    """What the search sees. A step is a layer that does more than repeat the one before.

    Row s of `stack` is step s less what it carried over; row `level_of[s]` is the step whole.
    """

    stack: Stack
    layer_of: np.ndarray
    level_of: np.ndarray
    loading: np.ndarray  # the share of a regime's structure that each row should show
    variance: np.ndarray  # of each row's noise, as it bears on structure
    persistence: np.ndarray  # of every layer, repeats included
    dispersion: float


def measure_noise(
    stack: Stack, rank: int, *, persistent: bool, dispersion: float | None, jitter: float
) -> Series:
    """Remove what carries over, and measure the rest."""
    persistence, repeats = (
        carried_over(stack, rank) if persistent else np.zeros((2, len(stack.values)))
    )
    steps, values, masks = [], [], []
    for row in np.flatnonzero(np.logical_not(repeats)):
        layer, observed = stack.values[row], stack.observed(row)
        if persistence[row]:
            observed = observed & stack.observed(row - 1)
            layer = (layer - np.float32(persistence[row]) * stack.values[row - 1]) * observed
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
    variance, clumping = layer_variances(rows), np.zeros(len(rows.values))
    for step, rest in enumerate(_unshared(rows, len(steps))):
        variance[step], clumping[[step, level_of[step]]] = _step_noise(rows, step, rest, rank)
    # Where ties last, a clique that appears is a lasting change and not a passing event.
    clumping *= (1 - np.median(persistence)) ** 2
    if dispersion is None:
        dispersion = _dispersion(rows, variance[: len(steps)], rank)
    sizes = np.array([_structure_size(stack, row, rank) for row in layer_of])
    # With no noise at all, as in party rosters, every single switch would be a certain break.
    wander = jitter**2 * np.append(sizes, sizes[lagged])
    variance = np.max([dispersion * variance, clumping, wander], axis=0)
    return Series(rows, layer_of, level_of, loading, variance, persistence, dispersion)


def layer_variances(stack: Stack) -> np.ndarray:
    """The whole variance of each layer."""
    masks = map(stack.observed, range(len(stack.values)))
    pairs = zip(stack.values, masks, strict=True)
    return np.array([_node_variance(centred(v, mask), mask, stack.nodes) for v, mask in pairs])


def information_share(series: Series, first: int, stop: int) -> float:
    """What these layers are worth, as a share of so many with independent noise."""
    carried = series.persistence[first + 1 : stop]
    return float(1 + np.sum((1 - carried) / (1 + carried))) / (stop - first) / series.dispersion


def _unshared(rows: Stack, steps: int) -> Iterator[np.ndarray]:
    """Each step, centred, less what it has in common with the steps on either side."""
    units = [_unit(centred(rows.values[s], rows.observed(s))).astype("f4") for s in range(steps)]
    for step in range(steps):
        observed = rows.observed(step)
        rest = centred(rows.values[step], observed)
        for near in units[max(0, step - _NEIGHBOURS) : step], units[step + 1 :][:_NEIGHBOURS]:
            shared = _unit(sum(near, np.zeros_like(rest)) * observed)
            rest = rest - max(0.0, rest @ shared) * shared
        yield rest


def _step_noise(rows: Stack, step: int, unshared: np.ndarray, rank: int) -> tuple[float, float]:
    """A step's variance beyond its structure, and the variance that its clumps stand for.

    A few articles or bills make a few cliques, which look like blocks. What gives them away is
    that the spectrum goes on falling steeply after the model's rank, where plain noise is flat.
    """
    observed = rows.observed(step)
    own = centred(rows.values[step], observed)
    values, vectors = leading_pairs(unpack(own, rows.nodes), 2 * rank + 2)
    edge, tail = abs(values[rank]), abs(values[-1])
    rest = own - pack(vectors * (values - values.clip(-edge, edge)) @ vectors.T) * observed
    whole, *left = (_node_variance(part, observed, rows.nodes) for part in (own, unshared, rest))
    # Cliques also leave most nodes out, which structure does not.
    thinness = 1 - np.mean(own[observed] ** 2) / (whole or 1)
    variance = max(min(left), max(_LEAST_NOISE_SHARE, thinness) * whole) or 1.0
    clump = abs(leading_pairs(unpack(unshared, rows.nodes), 1)[0][0])
    if tail:
        clump = min(clump, _FLAT * edge**2 / tail)
    return variance, clump**2 / (4 * _partners(observed, rows.nodes))


def _node_variance(values: np.ndarray, observed: np.ndarray, nodes: int) -> float:
    """The mean of nodes' variances, weighted by themselves: a thin layer has few noisy nodes."""
    energy = unpack(values**2, nodes).sum(axis=0)
    pairs = unpack(observed, nodes).sum(axis=0)
    return float(energy**2 @ (1 / np.maximum(pairs, 1)) / (energy.sum() or 1))


def _structure_size(stack: Stack, row: int, rank: int) -> float:
    """The noise variance that would move the layer's positions by their own length."""
    observed = stack.observed(row)
    values, _ = leading_pairs(unpack(centred(stack.values[row], observed), stack.nodes), rank)
    return float(values @ values) / _partners(observed, stack.nodes)


def _partners(observed: np.ndarray, nodes: int) -> float:
    """How many pairs a node is seen in, on average over pairs."""
    counts = unpack(observed, nodes).sum(axis=0)
    return float(counts @ counts / counts.sum())


def _dispersion(rows: Stack, variance: np.ndarray, rank: int) -> float:
    """How much more the structure fluctuates from step to step than independent noise allows."""
    ratios = [_excess(rows, pair, variance, rank) for pair in pairwise(range(len(variance)))]
    weights = list(1 / np.maximum(variance[1:], variance[:-1]))
    # Breaks inflate some ratios, so only the lower half is used, to place the upper quartile.
    # The added 1 lets two periods differ, and thin periods count for little.
    lower, middle = np.quantile(
        [1.0, *ratios],
        [0.22, 0.45],
        weights=[np.mean(weights or [1.0]), *weights],
        method="inverted_cdf",
    )
    return float(max(1.0, middle * np.clip(middle / max(lower, 1.0), 1, 2)))


def _excess(rows: Stack, pair: tuple[int, int], variance: np.ndarray, rank: int) -> float:
    """How much more two successive rows differ in structure than independent noise would make."""
    both = rows.observed(pair[0]) & rows.observed(pair[1])
    if not both.any():
        return 1.0
    first, second = (
        unpack(centred(rows.values[row], both) / np.sqrt(variance[row]), rows.nodes) for row in pair
    )
    values, vectors = leading_pairs(first + second, rank)
    shares = _unit(np.array([((x @ vectors) * vectors).sum(0) @ values for x in (first, second)]))
    contrast = shares[1] * first - shares[0] * second
    size = _partners(both, rows.nodes)
    # Unit noise moves a unit vector by √n, and has no eigenvalue much beyond 2√n.
    along = np.sum((contrast @ vectors) ** 2) / (rank * size)
    return float(max(along, leading_pairs(contrast, 1)[0][0] ** 2 / (4 * size)))


def _unit(vector: np.ndarray) -> np.ndarray:
    return vector / (np.linalg.norm(vector) or 1)
