"""A lower bound on the marginal likelihood of a run of layers that share one structure.

    layer_t[i, j] ~ N(a_t · (β + Σ_r w_r u_ir u_jr), 1 / precision_t)
    u_ir ~ N(0, 1)      β, w_r ~ N(0, SCALE²)      a_t ~ N(loading_t, spread_t²)

The bound is the mean-field variational one, less the log likelihood of pure noise.
"""

from typing import NamedTuple

import numpy as np

from hemicycle.engine.compilation import compiled
from hemicycle.models.hmtm.layers import Stack
from hemicycle.models.hmtm.matrices import add_products, add_scaled, leading_pair, unpack_into

SCALE = 0.5
_ROUNDS, _SWEEPS, _LANCZOS_STEPS = 8, 20, 14
_TOLERANCE = 0.005  # in the bound, for each node


class Run(NamedTuple):
    """Rows of a stack, with the precision of each and the prior of its amplitude."""

    rows: np.ndarray
    precision: np.ndarray
    loading: np.ndarray
    spread: np.ndarray


@compiled
def log_evidence(stack: Stack, run: Run, rank: int) -> float:
    """Climb from the eigenvectors of the run's sum, and return the bound."""
    nodes, pairs = stack.nodes, stack.values.shape[1]
    # First and second moments: of each dimension's u and w, and of each row's a.
    positions, weights = np.zeros((rank, 2, nodes), np.float32), np.zeros((rank, 2))
    amplitudes = np.empty((2, len(run.rows)))
    for k in range(len(run.rows)):
        amplitudes[0, k], amplitudes[1, k] = (
            run.loading[k],
            run.loading[k] ** 2 + run.spread[k] ** 2,
        )
    packed, squares = np.zeros((4, pairs), np.float32), np.zeros((2, nodes, nodes), np.float32)
    total, mass, fitted, spare = packed[0], packed[1], packed[2], packed[3]
    intercept, bound, active = 0.0, -np.inf, rank
    for turn in range(_ROUNDS):
        _pool(stack, run, amplitudes, total, mass)
        unpack_into(squares[1], mass)
        spare[:] = 1.0
        size = np.dot(mass, spare)
        certainty = size + SCALE**-2
        moved = (np.dot(total, spare) - np.dot(mass, fitted) + intercept * size) / certainty
        add_scaled(fitted, moved - intercept, spare)
        intercept = moved
        cost = _divergence(intercept, intercept**2 + 1 / certainty, SCALE)
        for r in range(active):
            add_products(fitted, -weights[r, 0], positions[r, 0])
            for pair in range(pairs):
                spare[pair] = total[pair] - mass[pair] * fitted[pair]
            unpack_into(squares[0], spare)
            if turn == 0:
                _start(squares[0], squares[1], positions[r])
            gain, divergence = _climb(squares[0], squares[1], positions[r], weights[r])
            # A dimension that fits too little is left at its prior, and so are all weaker ones.
            if turn == 0 and gain < -0.5 * np.log(certainty * SCALE**2):
                active = r
                break
            cost += divergence
            add_products(fitted, weights[r, 0], positions[r, 0])
        cost += (rank - active) * _divergence(0.0, 1 / certainty, SCALE)
        for pair in range(pairs):
            spare[pair] = fitted[pair] ** 2 + np.float32((1 + rank - active) / certainty)
        for r in range(active):
            add_products(spare, weights[r, 1], positions[r, 1])
            add_products(spare, -(weights[r, 0] ** 2), positions[r, 0] * positions[r, 0])
        before, bound = bound, _fit_amplitudes(stack, run, fitted, spare, amplitudes) - cost
        if bound - before < _TOLERANCE * nodes or active == 0:
            break
    return bound


@compiled
def _pool(
    stack: Stack, run: Run, amplitudes: np.ndarray, total: np.ndarray, mass: np.ndarray
) -> None:
    """Fill in the weighted sums of the rows, and of their masks."""
    total[:] = 0.0
    mass[:] = 0.0
    by_mask = np.zeros(len(stack.masks))
    for k in range(len(run.rows)):
        add_scaled(total, run.precision[k] * amplitudes[0, k], stack.values[run.rows[k]])
        by_mask[stack.mask_of[run.rows[k]]] += run.precision[k] * amplitudes[1, k]
    for mask in range(len(by_mask)):
        if by_mask[mask]:
            add_scaled(mass, by_mask[mask], stack.masks[mask])


@compiled
def _fit_amplitudes(
    stack: Stack, run: Run, fitted: np.ndarray, square: np.ndarray, amplitudes: np.ndarray
) -> float:
    """Update each a_t given the structure's two moments, and return the terms that hold them."""
    sizes, total = np.full(len(stack.masks), -1.0), 0.0
    for k in range(len(run.rows)):
        mask, prior, loading = stack.mask_of[run.rows[k]], run.spread[k] ** -2, run.loading[k]
        if sizes[mask] < 0:
            sizes[mask] = np.dot(stack.masks[mask], square)
        certainty = prior + run.precision[k] * sizes[mask]
        pull = prior * loading + run.precision[k] * np.dot(stack.values[run.rows[k]], fitted)
        amplitudes[0, k] = pull / certainty
        amplitudes[1, k] = (pull / certainty) ** 2 + 1 / certainty
        total += 0.5 * (pull**2 / certainty - prior * loading**2 - np.log(certainty / prior))
    return total


@compiled
def _start(target: np.ndarray, masses: np.ndarray, position: np.ndarray) -> None:
    """Begin at the leading eigenvector, allowing for how often each node was seen."""
    nodes = len(target)
    scale = np.dot(masses, np.ones(nodes, np.float32))
    least, scaled = 0.01 * scale.sum() / nodes + 1e-12, np.zeros((nodes, nodes), np.float32)
    for i in range(nodes):
        scale[i] = (scale[i] + least) ** -0.5
    for i in range(nodes):
        for j in range(nodes):
            scaled[i, j] = target[i, j] * scale[i] * scale[j]
    vector = leading_pair(scaled, _LANCZOS_STEPS)[1] * scale
    stretch = np.sqrt(nodes / (np.dot(vector, vector) + 1e-30))
    for i in range(nodes):
        position[0, i] = stretch * vector[i]
        position[1, i] = position[0, i] ** 2 * 1.001 + 0.001


@compiled
def _climb(
    target: np.ndarray, masses: np.ndarray, position: np.ndarray, weight: np.ndarray
) -> tuple[float, float]:
    """Update one dimension's u and w. Returns its part of the bound, and their divergence."""
    nodes, mean, square = len(target), position[0], position[1]
    gain = cost = -np.inf
    pull, mass = np.dot(target, mean), np.dot(masses, square)
    for sweep in range(_SWEEPS + 1):
        match, size = 0.5 * np.dot(mean, pull), 0.5 * np.dot(square, mass)
        weight[0] = match / (size + SCALE**-2)
        weight[1] = weight[0] ** 2 + 1 / (size + SCALE**-2)
        cost = _divergence(weight[0], weight[1], SCALE)
        for i in range(nodes):
            cost += _divergence(1.0 * mean[i], 1.0 * square[i], 1.0)
        before, gain = gain, weight[0] * match - 0.5 * weight[1] * size - cost
        if gain - before < 0.2 * _TOLERANCE * nodes or sweep == _SWEEPS:
            break
        count, total = 0, 1e-12
        for i in range(nodes):
            variance = 1 / (1 + weight[1] * max(mass[i], 0.0))
            moved = weight[0] * pull[i] * variance
            # Single precision must still be able to tell the second moment from the mean squared.
            second = moved**2 + max(variance, 1e-6 * moved**2)
            add_scaled(pull, moved - mean[i], target[i])
            add_scaled(mass, second - square[i], masses[i])
            mean[i], square[i] = moved, second
            if mass[i] > 0:
                count, total = count + 1, total + second
        # The data fix only w·u², so sweeps alone would creep along that ridge.
        stretch = min(max((count - 2 + 2 * weight[1] / SCALE**2) / total, 0.5), 2.0)
        for i in range(nodes):
            pull[i], mass[i] = pull[i] * np.sqrt(stretch), mass[i] * stretch
            if mass[i] > 0:
                mean[i], square[i] = mean[i] * np.sqrt(stretch), square[i] * stretch
    return gain, cost


@compiled
def _divergence(mean: float, square: float, scale: float) -> float:
    """Kullback-Leibler, from N(0, scale²), of a normal with these first two moments."""
    return 0.5 * (square / scale**2 - 1 - np.log((square - mean**2) / scale**2))
