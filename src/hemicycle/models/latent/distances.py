"""Mean latent distances within and between groups.

They are taken draw by draw: the mean position of an isolate that circles the core is in the
middle of it, so distances between mean positions mislead.
"""

import numpy as np
import pandas as pd

from hemicycle.data.description import pair_kinds, pair_names
from hemicycle.data.network import Network
from hemicycle.engine.compilation import compiled
from hemicycle.inference.diagnostics import interval


@compiled
def _block_sums(points: np.ndarray, bounds: np.ndarray) -> np.ndarray:
    """(draw, block, earlier block): summed distances of (draw, dimension, node) sorted by block."""
    draws, dimensions, count = points.shape
    sums = np.zeros((draws, len(bounds) - 1, len(bounds) - 1))
    squares = np.empty(count, np.float32)
    for draw in range(draws):
        for own in range(len(bounds) - 1):
            for i in range(bounds[own], bounds[own + 1]):
                squares[:i] = 0.0
                for k in range(dimensions):
                    for j in range(i):
                        squares[j] += (points[draw, k, i] - points[draw, k, j]) ** 2
                for other in range(own + 1):
                    partners, summed = squares[bounds[other] : min(bounds[other + 1], i)], 0.0
                    for j in range(len(partners)):
                        summed += np.sqrt(partners[j])
                    sums[draw, own, other] += summed
    return sums


def group_distances(network: Network, positions: np.ndarray, among: np.ndarray) -> pd.DataFrame:
    """From (draw, period, node, dimension). Columns: time, pair, mean, sd, lower, upper."""
    rows, count = [], len(network.groups)
    for t, period in enumerate(network.periods):
        actors = np.flatnonzero(among[t] & network.is_actor)
        block = np.where(network.membership[t, actors] >= 0, network.membership[t, actors], count)
        points = positions[:, t, actors[np.argsort(block, kind="stable")]].transpose(0, 2, 1)
        sizes = np.bincount(block, minlength=count + 1)
        sums = _block_sums(np.ascontiguousarray(points), np.append(0, np.cumsum(sizes)))
        pairs = np.tril(np.outer(sizes, sizes), -1) + np.diag(sizes * (sizes - 1) // 2)
        blocks = np.arange(count + 1)
        grouped = np.where(blocks < count, blocks, -1)
        kinds = pair_kinds(grouped[:, None], grouped, count)
        chosen = {name: kinds == kind for kind, name in enumerate(pair_names(network.groups))}
        for name, cells in {"overall": kinds >= 0, **chosen}.items():
            if pairs[cells].sum():
                means = sums[:, cells].sum(axis=1) / pairs[cells].sum()
                rows.append({"time": period.label, "pair": name, **interval(means)})
    return pd.DataFrame(rows)
