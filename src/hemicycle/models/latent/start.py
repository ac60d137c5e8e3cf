"""Starting positions by generalised multidimensional scaling.

The method is that of Sarkar and Moore, "Dynamic Social Network Analysis using Latent Space
Models": scale each period's shortest-path distances, drawn toward the previous period's map.
In a large network only paths to some landmarks are measured, as in de Silva and Tenenbaum, "Sparse
multidimensional scaling using landmark points".
"""

from functools import reduce
from operator import add

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components, shortest_path

from hemicycle.data.network import Network
from hemicycle.engine.alignment import best_rotation
from hemicycle.models.latent.packing import Slots, structural_order

_SEARCH_BUDGET = 4_000_000  # ties that the searches of one period may visit
_LEAST_LANDMARKS = 48
_LARGE = 800  # nodes


def generalised_scaling(
    network: Network, slots: Slots, dimensions: int, memory: float = 0.5, backward: bool = False
) -> np.ndarray:
    """(dimension, slot) positions in units of one tie. `memory` is the last map's weight."""
    positions = np.zeros((len(slots.node), dimensions))
    latest = np.full((len(network.nodes), dimensions), np.nan)
    if len(latest) > _LARGE:
        # A node put on the wrong side of so wide a map would take long to find its way round. So
        # those with no ties at first begin where their ties in all periods would put them.
        order = structural_order(network)
        ever = reduce(add, map(_strong, network.ties))[order][:, order]
        latest[order] = _scale(ever, latest, memory)
    periods = range(len(network.periods))
    for period in reversed(periods) if backward else periods:
        nodes = slots.members(period)
        if len(nodes):
            ties = _strong(network.ties[period][nodes][:, nodes])
            points = _scale(ties, latest[nodes], memory)
            positions[slots.of[period, nodes]] = latest[nodes] = points
    return np.ascontiguousarray(positions.T)


def _strong(ties: sparse.csr_array) -> sparse.csr_array:
    """Where nearly every pair has some weight, only the heavier half tells near from far."""
    if (ties > 0).nnz > 0.5 * ties.shape[0] ** 2 and np.ptp(ties.data) > 0:
        return ties > max(np.median(ties.data), 0)
    return ties > 0


def _landmarks(ties: sparse.csr_array, components: np.ndarray) -> np.ndarray:
    """All nodes if that is cheap; else an even choice from the large components."""
    size = ties.shape[0]
    count = max(_SEARCH_BUDGET // max(ties.nnz, 15 * size), _LEAST_LANDMARKS)
    if count >= size:
        return np.arange(size)
    company = np.bincount(components)[components]
    connected = np.flatnonzero(company >= company.max() / 10)
    return np.unique(connected[np.linspace(0, len(connected) - 1, count).astype(int)])


def _scale(ties: sparse.csr_array, latest: np.ndarray, memory: float) -> np.ndarray:
    """One period's map. Nodes with no path between them are one step beyond the longest."""
    components = connected_components(ties, directed=False)[1]
    marks, dimensions = _landmarks(ties, components), latest.shape[1]
    steps = shortest_path(ties, directed=False, unweighted=True, indices=marks).T
    reachable = np.isfinite(steps)
    squares = np.where(reachable, steps, steps[reachable].max() + 1) ** 2
    squares -= squares[marks].mean(axis=0)
    gram = -0.5 * (squares - squares.mean(axis=1, keepdims=True))
    seen, lost = ~np.isnan(latest[:, 0]), ~reachable.any(axis=1)
    if seen[marks].any():
        latest = latest - latest[marks][seen[marks]].mean(axis=0)
        before = latest @ latest[marks].T
        gram = np.where(np.isnan(before), gram, (1 - memory) * gram + memory * before)
    count = min(dimensions, len(marks))
    # All of them: asked for a few, LAPACK can return none when they tie, as with no ties.
    values, vectors = (part[..., -count:] for part in np.linalg.eigh(gram[marks]))
    points = gram @ vectors * np.where(values > 1e-9, np.abs(values) + 1e-9, np.inf) ** -0.5
    points = np.pad(points, ((0, 0), (dimensions - count, 0)))
    if (seen & ~lost).any():
        points = points @ best_rotation(points[seen & ~lost], latest[seen & ~lost])
    # Equally far from every landmark, such nodes would land in the crowded middle.
    directions = np.cos(np.outer(1 + components[lost], np.sqrt(2 + np.arange(dimensions))))
    outward = np.where(seen[lost, None], latest[lost], directions)
    rim = np.quantile(np.linalg.norm(points[~lost], axis=1), 0.99)
    points[lost] = rim * outward / np.maximum(np.linalg.norm(outward, axis=1, keepdims=True), 1e-9)
    return points
