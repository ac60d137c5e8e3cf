"""The mass matrix of the gradient sampler: banded for each node, dense for the globals.

A state vector is the local coordinates (positions first), then the global parameters. Each
local coordinate links to the one before it on the same node's path, and the bands follow
those links: `bands[b, i]` couples coordinate i with the one b links back.
"""

from typing import NamedTuple

import numpy as np

from hemicycle.engine.compilation import compiled, subroutine


class Metric(NamedTuple):
    """A mass matrix R Rᵀ, held as what solves with R need."""

    links: np.ndarray  # (band, local) uint32: the coordinate b links back, or i itself if none
    factor: np.ndarray  # (band, local): 1 / R's diagonal, then its lower bands
    dense: np.ndarray  # (global, free direction): R⁻ᵀ for the globals


def chained_links(previous: np.ndarray, bands: int) -> np.ndarray:
    """`Metric.links` from each coordinate's predecessor, which is −1 at the start of a path."""
    own = np.arange(len(previous))
    links = [own]
    for _ in range(bands - 1):
        links.append(np.where(links[-1] >= 0, previous[links[-1]], -1))
    return np.where(np.array(links) >= 0, links, own).astype(np.uint32)


@compiled
def banded_factor(links: np.ndarray, parts: np.ndarray, multipliers: np.ndarray) -> np.ndarray:
    """`Metric.factor` for Σ multipliers[p] · parts[p]. A coordinate with no mass never moves."""
    bands, size = links.shape
    factor = np.zeros((bands, size))
    for p in range(len(parts)):
        for b in range(bands):
            for i in range(size):
                factor[b, i] += multipliers[p] * parts[p, b, i]
    for i in range(size):
        for b in range(bands - 1, 0, -1):
            j = links[b, i]
            for further in range(b + 1, bands):
                factor[b, i] -= factor[further, i] * factor[further - b, j]
            factor[b, i] *= factor[0, j] if j != i else 0.0
            factor[0, i] -= factor[b, i] ** 2
        factor[0, i] = 1 / np.sqrt(factor[0, i]) if factor[0, i] > 0 else 0.0
    return factor


def dense_factor(curvature: np.ndarray, directions: np.ndarray) -> np.ndarray:
    """`Metric.dense` for motion along the columns of `directions` only."""
    projected = directions.T @ curvature @ directions
    unit = 1 / np.sqrt(np.abs(np.diag(projected)) + 1e-12)
    # Far from the posterior's bulk a measured curvature can be negative; its size still serves.
    values, vectors = np.linalg.eigh(projected * np.outer(unit, unit))
    return np.ascontiguousarray((directions * unit) @ vectors / np.sqrt(np.abs(values) + 1e-4))


@subroutine
def kick(metric: Metric, gradient: np.ndarray, step: float, momentum: np.ndarray) -> None:
    """momentum += step · R⁻¹ gradient, overwriting the gradient."""
    bands, size = metric.links.shape
    for i in range(size):
        solved = gradient[i]
        for b in range(1, bands):
            solved -= metric.factor[b, i] * gradient[metric.links[b, i]]
        gradient[i] = solved = solved * metric.factor[0, i]
        momentum[i] += step * solved
    for i in range(metric.dense.shape[0]):
        for j in range(metric.dense.shape[1]):
            momentum[size + j] += step * metric.dense[i, j] * gradient[size + i]


@subroutine
def drift(
    metric: Metric, momentum: np.ndarray, step: float, state: np.ndarray, scratch: np.ndarray
) -> None:
    """state += step · R⁻ᵀ momentum"""
    bands, size = metric.links.shape
    for i in range(size):
        scratch[i] = momentum[i]
    for i in range(size - 1, -1, -1):
        velocity = scratch[i] * metric.factor[0, i]
        state[i] += step * velocity
        for b in range(1, bands):
            scratch[metric.links[b, i]] -= metric.factor[b, i] * velocity
    for i in range(metric.dense.shape[0]):
        for j in range(metric.dense.shape[1]):
            state[size + i] += step * metric.dense[i, j] * momentum[size + j]
