"""Which part of a latent space, and which of very many nodes, to show."""

import numpy as np
import pandas as pd

from hemicycle.data.network import Network

MOST_LINES = 1500  # more would only darken a figure
_CORE_SHARE = 0.9
_CORE_ROOM = 1.15
_WORTH_SHOWING_ALL = 1.5
_MARGIN = 1.08


def spread_out(values: np.ndarray, most: int) -> np.ndarray:
    """All of the values, or `most` of them evenly spaced from the first to the last."""
    return values[np.linspace(0, len(values) - 1, min(len(values), most)).round().astype(int)]


def with_ties(positions: pd.DataFrame, network: Network) -> pd.DataFrame:
    """The positions, with the number of `ties` that each node has in its period, and `is_item`."""
    ties = np.array([(abs(layer) + abs(layer).T).count_nonzero(axis=1) for layer in network.ties])
    period = pd.Index([period.label for period in network.periods]).get_indexer(positions["time"])
    node = pd.Index(network.nodes).get_indexer(positions["node"])
    return positions.assign(ties=ties[period, node], is_item=~network.is_actor[node])


def core_limits(positions: pd.DataFrame, columns: list[str], *, core: bool = True) -> np.ndarray:
    """The (low, high) of each column, around the `core` of nodes that have `ties`, or all.

    A node with none is only known to be far from the rest, and would shrink them to a dot.
    """
    everyone = positions[columns].to_numpy()
    tied = positions[positions["ties"] > 0]
    centre = tied[columns].median().to_numpy()
    gaps = (tied[columns] - centre).abs().max(axis=1)
    reach = _CORE_ROOM * gaps.groupby(tied["time"].to_numpy()).quantile(_CORE_SHARE).max()
    low, high = everyone.min(axis=0), everyone.max(axis=0)
    if not core or (high - low).max() / 2 <= _WORTH_SHOWING_ALL * reach:
        centre, reach = (low + high) / 2, (high - low).max() / 2
    return centre[:, None] + _MARGIN * (reach or 1.0) * np.array([-1, 1])
