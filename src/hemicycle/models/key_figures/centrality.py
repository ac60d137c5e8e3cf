"""Each key figure's centrality, period by period."""

import numpy as np
import pandas as pd
from scipy import sparse

from hemicycle.data.network import Network


def centrality(network: Network, counts: sparse.csr_array, period_of: np.ndarray) -> pd.DataFrame:
    """By period and figure: articles, partners, co-occurrences and betweenness."""
    tables = []
    for at, (period, ties) in enumerate(zip(network.periods, network.ties, strict=True)):
        columns = {
            "time": period.label,
            "name": network.nodes,
            "articles": (counts[np.flatnonzero(period_of == at)] > 0).sum(axis=0),
            "degree": (ties > 0).sum(axis=0),
            "weighted_degree": ties.sum(axis=0).astype(int),
            "betweenness": betweenness(ties),
        }
        tables.append(pd.DataFrame(columns))
    return pd.concat(tables, ignore_index=True)


def betweenness(ties: sparse.csr_array) -> np.ndarray:
    """The share of shortest paths between others that pass through each node, ignoring weights.

    Brandes's algorithm ("A faster algorithm for betweenness centrality"), from all sources at once.
    """
    size, linked = ties.shape[0], (ties > 0).astype(float)
    paths = frontier = np.eye(size)
    levels = []
    while frontier.any():
        levels.append(frontier > 0)
        frontier = (linked @ frontier) * (paths == 0)
        paths = paths + frontier
    dependency = np.zeros((size, size))
    for depth in range(len(levels) - 1, 1, -1):
        passed = levels[depth] * (1 + dependency) / np.maximum(paths, 1)
        dependency += (linked @ passed) * levels[depth - 1] * paths
    return dependency.sum(axis=1) / max(1, (size - 1) * (size - 2))
