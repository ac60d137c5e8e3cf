"""Metropolis moves that reflect whole parties, with their members, in a bipartite network.

A party cannot pass another while its members hold it in place, nor they without it. Each
reflection leaves its own mirror and its own choice of parties as they are, so it is its own
inverse, and keeps volume.
"""

from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np

from hemicycle.data.network import Network
from hemicycle.engine.compilation import compiled, subroutine
from hemicycle.engine.dyads import Point
from hemicycle.engine.kernel import part_mass
from hemicycle.models.latent.likelihood import empty_point, fill_point
from hemicycle.models.latent.turns import draw_mirrors
from hemicycle.models.latent_path.density import Target, fill_positions

_SWAP, _ALONE, _ABOUT_ANOTHER, _WEDGE = range(4)
_KINDS = (_SWAP, _SWAP, _ALONE, _ABOUT_ANOTHER, _WEDGE, _WEDGE, _WEDGE, _WEDGE)


class Clusters(NamedTuple):
    """Nodes are numbered as among the path coefficients."""

    items: np.ndarray
    urn: np.ndarray  # indices into `items`, the larger ones more often
    starts: np.ndarray  # (node + 1,), into `held`
    held: np.ndarray  # a node's items, once for each period; an item holds itself


def clusters_of(network: Network, order: np.ndarray) -> Clusters:
    items = np.flatnonzero(~network.is_actor[order])
    periods = reduce(add, ((ties != 0) * 1 for ties in network.ties))[order][
        :, order[items]
    ].tocoo()
    nodes = np.append(periods.row.repeat(periods.data), items)
    held = np.append(periods.col.repeat(periods.data), np.arange(len(items)))
    ranks, sizes = np.lexsort((held, nodes)), np.bincount(held)
    urn = np.arange(len(items)).repeat(np.sqrt(sizes).astype(int))
    return Clusters(
        items, urn, np.searchsorted(nodes[ranks], np.arange(len(order) + 1)), held[ranks]
    )


@subroutine
def _dot(one: np.ndarray, other: np.ndarray) -> float:
    product = 0.0
    for k in range(len(one)):
        product += one[k] * other[k]
    return product


@subroutine
def _choose(
    places: np.ndarray,
    urn: np.ndarray,
    mirrors: np.ndarray,
    moved: np.ndarray,
    rng: np.random.Generator,
) -> float:
    """Mark the items to move, leave the normal in `mirrors[0]`, and return the mirror's offset."""
    one, other = urn[int(rng.random() * len(urn))], urn[int(rng.random() * len(urn))]
    kind, normal, axis = _KINDS[int(rng.random() * len(_KINDS))], mirrors[0], mirrors[1]
    draw_mirrors(mirrors, 2, rng)
    moved[:] = False
    moved[one] = True
    if kind == _SWAP and one != other:
        moved[other] = True
        for k in range(len(normal)):
            axis[k] = places[one, k] - places[other, k]
        for k in range(len(normal)):
            normal[k] = axis[k] / np.sqrt(_dot(axis, axis))
        return (_dot(normal, places[one]) + _dot(normal, places[other])) / 2
    if kind == _WEDGE and len(normal) > 1:
        # All beyond some radius and within some angle of an axis that lies in the mirror. Parties
        # tend to stand in a ring, and this reverses a stretch of it.
        along = _dot(axis, normal)
        for k in range(len(normal)):
            axis[k] -= along * normal[k]
        cosine = np.cos(rng.uniform(0, np.pi)) * np.sqrt(_dot(axis, axis))
        least = _dot(places[one], places[one]) * rng.random()
        for item in range(len(places)):
            squared = _dot(places[item], places[item])
            moved[item] = squared > least and _dot(places[item], axis) > cosine * np.sqrt(squared)
    return _dot(normal, places[other]) if kind == _ABOUT_ANOTHER else 0.0


@subroutine
def _log_density(target: Target, point: Point, state: np.ndarray) -> float:
    """Of what a reflection can change: the ties, and the prior of mean positions."""
    likelihood, design = target
    fill_positions(design, state, point.positions)
    mass, means = 0.0, state[: likelihood.dimensions * design.nodes]
    for period in range(len(point.coefficients)):
        mass += part_mass(likelihood.dyads, point, period)
    precision = np.exp(-2 * state[likelihood.shrunk[0, 2]])
    return likelihood.weight * mass - 0.5 * precision * _dot(means, means)


@compiled
def reflect_clusters(
    target: Target, clusters: Clusters, tries: int, state: np.ndarray, rng: np.random.Generator
) -> None:
    """Try so many reflections, in place. A member goes with one of their own items, at random."""
    likelihood, design = target
    point, dimensions, nodes = empty_point(likelihood, 1), likelihood.dimensions, design.nodes
    fill_point(likelihood, state, point)
    places, mirrors = np.empty((len(clusters.items), dimensions)), np.empty((2, dimensions))
    moved, proposal = np.empty(len(places), np.bool_), state.copy()
    current, size = _log_density(target, point, state), len(design.basis) * dimensions * nodes
    for _ in range(tries):
        for item in range(len(places)):
            for k in range(dimensions):
                places[item, k] = state[k * nodes + clusters.items[item]]
        offset, count = _choose(places, clusters.urn, mirrors, moved, rng), 0
        share = rng.random()
        for node in range(nodes):
            first, stop = clusters.starts[node], clusters.starts[node + 1]
            if first < stop and moved[clusters.held[first + int(share * (stop - first))]]:
                count += 1
                for at in range(node, size, dimensions * nodes):
                    height = -offset if at == node else 0.0
                    for k in range(dimensions):
                        height += mirrors[0, k] * state[at + k * nodes]
                    for k in range(dimensions):
                        proposal[at + k * nodes] -= 2 * height * mirrors[0, k]
        if count:
            proposed = _log_density(target, point, proposal)
            accepted = proposed - current > -rng.standard_exponential()
            current = proposed if accepted else current
            kept, other = (proposal, state) if accepted else (state, proposal)
            for i in range(size):
                other[i] = kept[i]
