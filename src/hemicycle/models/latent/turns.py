"""The proposal that carries a node around the others: a turn or reflection about their centre.

A node with few ties is held at some distance from a dense core, and trajectories cannot take it
through the core to the other side. The centre leaves out the node itself, so that the same
proposal can bring it back.
"""

from typing import NamedTuple

import numpy as np

from hemicycle.data.network import Network
from hemicycle.engine.compilation import subroutine
from hemicycle.engine.dyads import Dyads
from hemicycle.engine.nearby import ShiftedStars
from hemicycle.models.latent.packing import Slots

_MOST_TURNED = 400
_MARGIN = 5.0


class Stars(NamedTuple):
    """Each slot's own dyads, and each node's slots."""

    dyads: Dyads | ShiftedStars
    slots: np.ndarray  # (node, period): the slot or −1, for nodes that have any
    weights: np.ndarray  # (slot,): its say in where the centre is


def stars_of(network: Network, slots: Slots, dyads: Dyads | ShiftedStars) -> Stars:
    weights = np.where(slots.node >= 0, centrality(network)[slots.period, slots.node], 0.0)
    by_node = slots.of.T[(slots.of >= 0).any(axis=0)]
    # In order of slots, which does not depend on the nodes' names.
    return Stars(dyads, by_node[np.argsort(by_node.max(axis=1))].copy(), weights)


def looseness(stars: Stars) -> np.ndarray:
    """How often each node is worth turning: less if it has many ties in every period."""
    fewest = np.where(stars.slots >= 0, stars.weights[stars.slots], np.inf).min(axis=1)
    chances = np.clip(4 / fewest, 0.2, 1.0)
    # A turn visits all of a node's pairs, so a fixed number of them keeps the cost linear.
    return chances * min(_MOST_TURNED / chances.sum(), 1.0)


def centrality(network: Network) -> np.ndarray:
    """(period, node) degrees, and a little more so that an empty period has a centre too."""
    return np.array([np.diff((abs(ties) + abs(ties.T)).indptr) for ties in network.ties]) + 0.01


@subroutine
def early_share(change: float) -> float:
    """For delayed acceptance: the part of the ties' verdict that is tested before the prior's.

    The prior touches every neighbour, so it pays first to see whether the ties rule a move out.
    """
    return np.sign(change) * max(abs(change) - _MARGIN, 0.0)


@subroutine
def tally(stars: Stars, positions: np.ndarray, node: int, sign: float, sums: np.ndarray) -> None:
    """Add a node to, or take it from, (period, dimension + 1) weighted sums; the weight is last."""
    for t in range(len(sums)):
        slot = stars.slots[node, t]
        if slot >= 0:
            sums[t, -1] += sign * stars.weights[slot]
            for k in range(len(positions)):
                sums[t, k] += sign * stars.weights[slot] * positions[k, slot]


@subroutine
def draw_mirrors(mirrors: np.ndarray, count: int, rng: np.random.Generator) -> None:
    """Random unit normals. One mirror reflects, and two rotate."""
    for m in range(count):
        length = 0.0
        for k in range(mirrors.shape[1]):
            mirrors[m, k] = rng.standard_normal()
            length += mirrors[m, k] * mirrors[m, k]
        for k in range(mirrors.shape[1]):
            mirrors[m, k] /= np.sqrt(length)


@subroutine
def reflect(vector: np.ndarray, mirrors: np.ndarray, count: int) -> None:
    for m in range(count):
        along = 0.0
        for k in range(len(vector)):
            along += vector[k] * mirrors[m, k]
        for k in range(len(vector)):
            vector[k] -= 2 * along * mirrors[m, k]
