"""Turning all draws of a map the same way, by a stated rule."""

import numpy as np

from hemicycle.data.network import Network
from hemicycle.data.wording import with_near_matches
from hemicycle.engine.alignment import align
from hemicycle.errors import ModelError
from hemicycle.models.latent.turns import centrality


def anchor(network: Network, left: str | None) -> tuple[np.ndarray | None, str]:
    """The (period, node) cells to put on the left, if any, and the rule in words."""
    if left is None:
        held = np.bincount(network.membership[network.present & (network.membership >= 0)])
        if np.count_nonzero(held) < 2:
            return None, "The first axis is the map's longest, with its longer tail on the right."
        left = network.groups[min(np.argsort(-held, kind="stable")[:2])]
    if left in network.groups:
        cells = network.membership == network.groups.index(left)
    elif left in network.nodes or network.labels.count(left) == 1:
        names = network.nodes if left in network.nodes else network.labels
        cells = np.arange(len(names)) == names.index(left)
    else:
        known = [*network.groups, *network.nodes, *network.labels]
        raise ModelError(f"No group or single node is called {with_near_matches([left], known)}.")
    return cells & network.present, f"The first axis runs from {left}, on the left, to the rest."


def orient(
    positions: np.ndarray, network: Network, left: str | None
) -> tuple[np.ndarray, np.ndarray]:
    """Centres and rotations for (draw, period, node, dimension): `(z - centre) @ rotation`."""
    present, points = network.present, positions[:, network.present]
    weights = np.sqrt(centrality(network)[present])
    centres, rotations = align(points, weights)
    mean = ((points - centres) @ rotations).mean(axis=0)
    axes = np.eye(mean.shape[1])
    cells, _ = anchor(network, left)
    outward = np.zeros(len(axes))
    if cells is not None and 0 < cells.sum() < present.sum():
        rest = ~cells[present]
        outward = np.average(mean[rest], axis=0, weights=weights[rest])
        axes = np.linalg.qr(np.column_stack([outward, axes]))[0]
    signs = np.where(weights @ (mean @ axes) ** 3 < 0, -1.0, 1.0)
    signs[0] = np.sign(outward @ axes[:, 0]) or signs[0]
    return centres, (rotations @ (axes * signs)).astype(positions.dtype)
