"""What is new in each layer, and how large a change in it noise alone could make."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from hemicycle.models.hmtm.dispersion import estimate_dispersion
from hemicycle.models.hmtm.layers import Stack
from hemicycle.models.hmtm.matrices import centred, leading_pairs, pack, partners, unit, unpack
from hemicycle.models.hmtm.persistence import carried_over

_NEIGHBOURS = 3
_LEAST_NOISE_SHARE = 0.25
_FLAT = 0.65  # the spectrum of plain noise seldom falls further than this, even among few nodes
_FEW_NODES = 8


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


class _StepNoise(NamedTuple):
    """Readings of one step's noise, each as a variance."""

    unshared: float  # of what its neighbours do not share
    beyond_own: float  # of what lies beyond its own leading eigenvectors
    spike: float  # at which plain noise would reach its largest unshared eigenvalue
    cliques: float  # so much of that as a few cliques could account for
    hubs: float  # so much of that as rests on a few nodes


def measure_noise(
    stack: Stack, rank: int, *, persistent: bool, dispersion: float | None, jitter: float
) -> Series:
    """Remove what carries over from each layer to the next, and measure the noise in the rest."""
    nothing = np.zeros((2, len(stack.values)))
    persistence, repeats = carried_over(stack, rank) if persistent else nothing
    layer_of = np.flatnonzero(repeats == 0)
    steps, lagged = len(layer_of), np.flatnonzero(persistence[layer_of])
    level_of, shares = np.arange(steps), persistence[layer_of]
    level_of[lagged] = steps + np.arange(len(lagged))
    rows = _less_carried(stack, [*layer_of, *layer_of[lagged]], [*shares, *0 * lagged])
    unshared, beyond_own, spike, cliques, hubs = np.transpose(
        [_step_noise(rows, step, rest, rank) for step, rest in enumerate(_unshared(rows, steps))]
    )
    # With no noise at all, as in party rosters, every single switch would be a certain break.
    wander = jitter**2 * np.array([_structure_size(stack, int(row), rank) for row in layer_of])
    if dispersion is None:
        plain = np.maximum(unshared, wander)
        dispersion = estimate_dispersion(rows, plain, spike, rank, int(repeats.sum()))
    # What one layer alone shows is taken for structure only so far as the noise is plain.
    plainness = 1 / max(dispersion, 1) ** 4
    narrowing = np.minimum(beyond_own / unshared, 1) ** plainness
    # Otherwise any of it may be cliques: one round-up article stands well clear of the spectrum.
    cliques = cliques**plainness * spike ** (1 - plainness)
    # Where ties last, a clique that appears is a lasting change and not a passing event.
    cliques = cliques * min(dispersion, 2) * (1 - np.median(persistence)) ** 2
    variance, least = dispersion * unshared * narrowing, np.max([cliques, hubs, wander], axis=0)
    # A whole layer holds this step's noise, and the fading noise of the steps before.
    whole = np.minimum(
        variance[lagged] / np.maximum(1 - shares[lagged] ** 2, 1e-6),
        dispersion * layer_variances(rows.rows(steps, len(rows.values))),
    )
    variance = np.maximum(np.append(variance, whole), np.append(least, least[lagged]))
    loading = np.append(1 - shares, np.ones(len(lagged)))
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


def _less_carried(stack: Stack, layers: list[int], shares: list[float]) -> Stack:
    """Each layer less its share of the one before, for which a pair must be seen in both."""
    values, masks = [], []
    for row, share in zip(layers, shares, strict=True):
        masks.append(stack.observed(row) & stack.observed(row - 1 if share else row))
        values.append((stack.values[row] - np.float32(share) * stack.values[row - 1]) * masks[-1])
    return Stack.of(values, masks, stack.nodes)


def _unshared(rows: Stack, steps: int) -> Iterator[np.ndarray]:
    """Each step, centred, less what it has in common with the steps on either side."""
    units = [unit(centred(rows.values[s], rows.observed(s))).astype("f4") for s in range(steps)]
    for step in range(steps):
        observed = rows.observed(step)
        rest = centred(rows.values[step], observed)
        for near in units[max(0, step - _NEIGHBOURS) : step], units[step + 1 :][:_NEIGHBOURS]:
            shared = unit(sum(near, np.zeros_like(rest)) * observed)
            rest = rest - max(0.0, rest @ shared) * shared
        yield rest


def _step_noise(rows: Stack, step: int, unshared: np.ndarray, rank: int) -> _StepNoise:
    observed, nodes = rows.observed(step), rows.nodes
    own, size = centred(rows.values[step], observed), partners(observed, nodes)
    values, vectors = leading_pairs(unpack(own, nodes), 2 * rank + 2)
    edge, tail = abs(values[rank]), abs(values[-1])
    rest = own - pack(vectors * (values - values.clip(-edge, edge)) @ vectors.T) * observed
    whole, *left = (_node_variance(part, observed, nodes) for part in (own, unshared, rest))
    thinness = 1 - np.mean(own[observed] ** 2) / (whole or 1)
    least = max(_LEAST_NOISE_SHARE, thinness) * whole or 1.0
    (largest,), vector = leading_pairs(unpack(unshared, nodes), 1)
    # A few articles or bills make a few cliques, which look like blocks. What gives them away is
    # that the spectrum goes on falling steeply after the model's rank, where plain noise is flat.
    cliques = min(abs(largest), _FLAT * edge**2 / tail if tail else np.inf)
    # The sum of a unit vector's fourth powers is one over the number of nodes that carry it.
    narrowness = min(1.0, min(_FEW_NODES, size / 4) * np.sum(vector**4)) ** 3
    spikes = np.array([largest**2, cliques**2, narrowness * largest**2]) / (4 * size)
    return _StepNoise(*np.maximum(left, least), *spikes)


def _node_variance(values: np.ndarray, observed: np.ndarray, nodes: int) -> float:
    """The mean of nodes' variances, weighted by themselves: a thin layer has few noisy nodes."""
    energy = unpack(values**2, nodes).sum(axis=0)
    pairs = unpack(observed, nodes).sum(axis=0)
    return float(energy**2 @ (1 / np.maximum(pairs, 1)) / (energy.sum() or 1))


def _structure_size(stack: Stack, row: int, rank: int) -> float:
    """The noise variance that would move the layer's positions by their own length."""
    observed = stack.observed(row)
    values, _ = leading_pairs(unpack(centred(stack.values[row], observed), stack.nodes), rank)
    return float(values @ values) / partners(observed, stack.nodes)
