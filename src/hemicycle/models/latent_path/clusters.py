"""A proposal that moves whole parties, with their members, in a bipartite network.

A party cannot pass another while its members hold it in place, nor they without it.
"""

from functools import reduce
from operator import add

import numpy as np

from hemicycle.data.network import Network


class Clusters:
    """Each item, with the actors who are tied to it more than to any other."""

    def __init__(self, network: Network, order: np.ndarray) -> None:
        self.items = np.flatnonzero(~network.is_actor[order])
        held = reduce(add, map(abs, network.ties))[order][:, order[self.items]]
        self.cluster_of = np.where(held.sum(axis=1) > 0, held.argmax(axis=1), -1)
        self.cluster_of[self.items] = np.arange(len(self.items))
        # Items that share actors are likely neighbours, and so good pivots for each other.
        shared = (held.T @ held).toarray()
        np.fill_diagonal(shared, 0)
        affinity = np.sqrt(shared) + 1 / len(self.items) * (1 - np.eye(len(self.items)))
        self.partners = np.cumsum(affinity / affinity.sum(axis=1, keepdims=True), axis=1)

    def reflect(self, paths: np.ndarray, rng: np.random.Generator) -> None:
        """Reflect some clusters' (term, dimension, node) paths in place, in a mirror that the
        reflection leaves as it is. So the proposal is its own inverse, and keeps volume."""
        one = rng.integers(len(self.items))
        other = np.searchsorted(self.partners[one, :-1], rng.random())
        here, there = paths[0][:, self.items[[one, other]]].T
        kind, normal = rng.integers(4), rng.standard_normal(len(here))
        moved = (self.cluster_of == one) | ((self.cluster_of == other) & (kind < 2))
        if kind == 0:  # the two change places
            point, normal = (here + there) / 2, here - there
        else:  # about the origin, both or one; or about the other
            point = there * (kind == 3)
        normal /= np.linalg.norm(normal)
        along = normal @ paths[:, :, moved]
        along[0] -= normal @ point
        paths[:, :, moved] -= 2 * normal[:, None] * along[:, None]
