"""Starting positions by generalised multidimensional scaling.

The method is that of Sarkar and Moore, "Dynamic Social Network Analysis using Latent Space
Models": scale each period's shortest-path distances, drawn toward the previous period's map.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import shortest_path

from hemicycle.data.network import Network
from hemicycle.engine.alignment import best_rotation
from hemicycle.models.latent.packing import Slots


def generalised_scaling(
    network: Network, slots: Slots, dimensions: int, memory: float = 0.5, backward: bool = False
) -> np.ndarray:
    """(dimension, slot) positions in units of one tie. `memory` is the last map's weight."""
    positions = np.zeros((len(slots.node), dimensions))
    latest = np.full((len(network.nodes), dimensions), np.nan)
    periods = range(len(network.periods))
    for period in reversed(periods) if backward else periods:
        nodes = slots.members(period)
        if not len(nodes):
            continue
        gram = _gram_of_paths(network.ties[period][nodes][:, nodes])
        seen = np.flatnonzero(~np.isnan(latest[nodes, 0]))
        before = latest[nodes[seen]]
        if len(seen):
            before = before - before.mean(axis=0)
            shared = np.ix_(seen, seen)
            gram[shared] = (1 - memory) * gram[shared] + memory * before @ before.T
        count = min(dimensions, len(nodes))
        # All of them: asked for a few, LAPACK can return none when they tie, as with no ties.
        values, vectors = (part[..., -count:] for part in np.linalg.eigh(gram))
        points = np.pad(vectors * np.sqrt(np.maximum(values, 0)), ((0, 0), (dimensions - count, 0)))
        points = points @ best_rotation(points[seen], before) if len(seen) else points
        positions[slots.of[period, nodes]] = latest[nodes] = points
    return np.ascontiguousarray(positions.T)


def _gram_of_paths(ties: sparse.csr_array) -> np.ndarray:
    """Double-centred squared path lengths. Nodes with no path are one step beyond the longest."""
    strong = ties > 0
    # Where nearly every pair has some weight, only the heavier half tells near from far.
    if strong.nnz > 0.5 * ties.shape[0] ** 2 and np.ptp(ties.data) > 0:
        strong = ties > max(np.median(ties.data), 0)
    steps = shortest_path(strong, directed=False, unweighted=True)
    reachable = np.isfinite(steps)
    squares = np.where(reachable, steps, steps[reachable].max() + 1) ** 2
    squares -= squares.mean(axis=0)
    return -0.5 * (squares - squares.mean(axis=1, keepdims=True))
