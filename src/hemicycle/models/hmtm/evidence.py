"""A lower bound on the marginal likelihood of a run of layers that share one structure.

    layer_t[i, j] ~ N(a_t · (β + Σ_r w_r u_ir u_jr), 1 / precision_t)
    u_ir ~ N(0, 1)      β, w_r ~ N(0, SCALE²)      a_t ~ N(loading_t, spread_t²)

The bound is the mean-field variational one, less the log likelihood of pure noise.
"""

import numpy as np

from hemicycle.engine.compilation import compiled
from hemicycle.models.hmtm.layers import Stack
from hemicycle.models.hmtm.matrices import add_products, add_scaled, leading_pair, unpack

SCALE = 0.5
_ROUNDS, _SWEEPS = 8, 20
_TOLERANCE = 0.02


@compiled
def log_evidence(
    stack: Stack,
    rows: np.ndarray,
    precision: np.ndarray,
    loading: np.ndarray,
    spread: np.ndarray,
    rank: int,
) -> float:
    """The bound for the given rows of the stack. The other arrays have an entry for each."""
    nodes, pairs = stack.nodes, stack.values.shape[1]
    mean, square = np.zeros((rank, nodes)), np.ones((rank, nodes))  # E u and E u²
    weight = np.zeros((rank, 2))  # E w and E w²
    amplitude, amplitude_square = loading.copy(), loading * loading + spread * spread
    fitted, intercept, bound = np.zeros(pairs), 0.0, -np.inf
    for turn in range(_ROUNDS):
        rest, mass = _pooled(stack, rows, precision * amplitude, precision * amplitude_square)
        masses, certainty = unpack(mass, nodes), mass.sum() + SCALE**-2
        add_scaled(fitted, -intercept, np.ones(pairs))
        intercept = (rest.sum() - np.dot(mass, fitted)) / certainty
        add_scaled(fitted, intercept, np.ones(pairs))
        cost = _divergence(intercept, intercept**2 + 1 / certainty, SCALE)
        second = np.full(pairs, 1 / certainty)  # of the fitted value: its variance, at first
        for r in range(rank):
            add_products(fitted, -weight[r, 0], mean[r])
            target = unpack(rest - mass * fitted, nodes)
            if turn < 2 and weight[r, 0] == 0:
                _start(target, masses, mean[r], square[r])
            cost += _fit_dimension(target, masses, mean[r], square[r], weight[r])
            add_products(fitted, weight[r, 0], mean[r])
            add_products(second, weight[r, 1], square[r])
            add_products(second, -(weight[r, 0] ** 2), mean[r] * mean[r])
        second += fitted * fitted
        before = bound
        bound = -cost + _fit_amplitudes(
            stack, rows, precision, loading, spread, fitted, second, amplitude, amplitude_square
        )
        if bound - before < 10 * _TOLERANCE:
            break
    return bound


@compiled
def _pooled(
    stack: Stack, rows: np.ndarray, of_values: np.ndarray, of_masks: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Weighted sums of the rows, and of their masks."""
    total, mass = np.zeros(stack.values.shape[1]), np.zeros(stack.values.shape[1])
    by_mask = np.zeros(len(stack.masks))
    for k in range(len(rows)):
        add_scaled(total, of_values[k], stack.values[rows[k]])
        by_mask[stack.mask_of[rows[k]]] += of_masks[k]
    for mask in range(len(by_mask)):
        if by_mask[mask]:
            add_scaled(mass, by_mask[mask], stack.masks[mask])
    return total, mass


@compiled
def _fit_amplitudes(
    stack: Stack,
    rows: np.ndarray,
    precision: np.ndarray,
    loading: np.ndarray,
    spread: np.ndarray,
    fitted: np.ndarray,
    second: np.ndarray,
    amplitude: np.ndarray,
    amplitude_square: np.ndarray,
) -> float:
    """Update each a_t, and return the expected log likelihood less their divergences."""
    narrow, narrow_second = fitted.astype(np.float32), second.astype(np.float32)
    sizes, total = np.full(len(stack.masks), -1.0), 0.0
    for k in range(len(rows)):
        mask, prior = stack.mask_of[rows[k]], spread[k] ** -2
        if sizes[mask] < 0:
            sizes[mask] = np.dot(stack.masks[mask], narrow_second)
        certainty = prior + precision[k] * sizes[mask]
        pull = prior * loading[k] + precision[k] * np.dot(stack.values[rows[k]], narrow)
        amplitude[k] = pull / certainty
        amplitude_square[k] = amplitude[k] ** 2 + 1 / certainty
        total += 0.5 * (pull * amplitude[k] - prior * loading[k] ** 2 - np.log(certainty / prior))
    return total


@compiled
def _start(target: np.ndarray, masses: np.ndarray, mean: np.ndarray, square: np.ndarray) -> None:
    """Begin at the leading eigenvector, allowing for how often each node was seen."""
    nodes = len(mean)
    seen, scaled = np.dot(masses, np.ones(nodes)), np.zeros((nodes, nodes))
    scale = 1 / np.sqrt(seen + 0.01 * seen.sum() / nodes + 1e-12)
    for i in range(nodes):
        for j in range(nodes):
            scaled[i, j] = target[i, j] * scale[i] * scale[j]
    vector = leading_pair(scaled)[1] * scale
    stretch = np.sqrt(nodes / (np.dot(vector, vector) + 1e-300))
    for i in range(nodes):
        mean[i] = stretch * vector[i]
        square[i] = mean[i] ** 2 + 1e-3


@compiled
def _fit_dimension(
    target: np.ndarray, masses: np.ndarray, mean: np.ndarray, square: np.ndarray, weight: np.ndarray
) -> float:
    """Climb in one dimension's u and w, or switch it off. Returns their divergence from the prior."""
    nodes = len(mean)
    seen = np.dot(masses, np.ones(nodes))
    gain = cost = -np.inf
    pull, mass = np.dot(target, mean), np.dot(masses, square)
    for sweep in range(_SWEEPS + 1):
        match, size = 0.5 * np.dot(mean, pull), 0.5 * np.dot(square, mass)
        weight[0] = match / (size + SCALE**-2)
        weight[1] = weight[0] ** 2 + 1 / (size + SCALE**-2)
        cost = _divergence(weight[0], weight[1], SCALE)
        for i in range(nodes):
            cost += _divergence(mean[i], square[i], 1.0)
        before, gain = gain, weight[0] * match - 0.5 * weight[1] * size - cost
        if gain - before < _TOLERANCE or sweep == _SWEEPS:
            break
        for i in range(nodes):
            variance = 1 / (1 + weight[1] * mass[i])
            moved = weight[0] * pull[i] * variance
            add_scaled(pull, moved - mean[i], target[i])
            add_scaled(mass, moved**2 + variance - square[i], masses[i])
            mean[i], square[i] = moved, moved**2 + variance
        # The data fix only w·u², so sweeps alone would creep along that ridge.
        count, total = 0, 0.0
        for i in range(nodes):
            if seen[i] > 0:
                count, total = count + 1, total + square[i]
        stretch = max(count - 2 + 2 * weight[1] / SCALE**2, 1.0) / max(total, 1e-12)
        stretch = min(max(stretch, 0.5), 2.0)
        for i in range(nodes):
            pull[i], mass[i] = pull[i] * np.sqrt(stretch), mass[i] * stretch
            if seen[i] > 0:
                mean[i], square[i] = mean[i] * np.sqrt(stretch), square[i] * stretch
    size = 0.5 * seen.sum()
    if gain > -0.5 * np.log1p(size * SCALE**2) + _TOLERANCE:
        return cost
    mean[:], square[:] = 0.0, 1.0
    weight[0], weight[1] = 0.0, 1 / (size + SCALE**-2)
    return _divergence(0.0, weight[1], SCALE)


@compiled
def _divergence(mean: float, square: float, scale: float) -> float:
    """Kullback-Leibler, from N(0, scale²), of a normal with these first two moments."""
    return 0.5 * (square / scale**2 - 1 - np.log((square - mean**2) / scale**2))
