"""How tightly parties hold together, against how far apart they are.

    coherence = separation / (separation + spread)

A party's spread is the root mean square distance of its members from its centre. Its separation
is the mean distance from that centre to the other parties' centres, weighted by their sizes. So
coherence does not depend on the map's scale, and is 1 for a party that is a single point.
"""

from typing import NamedTuple

import numpy as np

from hemicycle.data.network import Network
from hemicycle.engine.compilation import compiled

OVERALL = "(all groups)"


class Coherence(NamedTuple):
    """(draw, period, part). A part is NaN where it has no spread, or has no rival party."""

    spread: np.ndarray
    separation: np.ndarray

    @property
    def value(self) -> np.ndarray:
        return self.separation / (self.separation + self.spread)


def party_of(network: Network) -> np.ndarray:
    """(period, node): each present actor's group, else −1."""
    counted = network.present & network.is_actor & (network.membership >= 0)
    return np.where(counted, network.membership, -1).astype(np.int64)


def coherence(
    positions: np.ndarray,
    party: np.ndarray,
    part: np.ndarray,
    parts: int,
    weights: np.ndarray | None = None,
) -> Coherence:
    """From (draw, period, node, dimension), pooled over the members of each part.

    `part` is (period, node): the party itself, zero for everyone, or any other division.
    `weights` are (draw, node), each member's say in the pooling.
    """
    party, part = (np.array(array, np.int64) for array in (party, part))
    weights = np.ones(positions.shape[::2]) if weights is None else weights
    return Coherence(*_measure(np.ascontiguousarray(positions), weights, party, part, parts))


@compiled
def _measure(
    positions: np.ndarray, weights: np.ndarray, party: np.ndarray, part: np.ndarray, parts: int
) -> tuple[np.ndarray, np.ndarray]:
    (draws, periods, nodes, dimensions), parties = positions.shape, party.max() + 1
    spread, separation = np.zeros((draws, periods, parts)), np.zeros((draws, periods, parts))
    for t in range(periods):
        sizes = np.zeros(parties)
        for i in range(nodes):
            if party[t, i] >= 0:
                sizes[party[t, i]] += 1
        members = [i for i in range(nodes) if party[t, i] >= 0]
        measured = [i for i in members if sizes[party[t, i]] > 1]
        for draw in range(draws):
            centres = np.zeros((parties, dimensions))
            apart, counts = np.zeros(parties), np.zeros(parts)
            for i in members:
                for k in range(dimensions):
                    centres[party[t, i], k] += positions[draw, t, i, k] / sizes[party[t, i]]
            for g in range(parties):
                for h in range(parties if sizes[g] else 0):
                    squared = 0.0
                    for k in range(dimensions):
                        squared += (centres[g, k] - centres[h, k]) ** 2
                    apart[g] += sizes[h] * np.sqrt(squared) / (len(members) - sizes[g])
            for i in measured:
                g, p, weight = party[t, i], part[t, i], weights[draw, i]
                counts[p] += weight
                for k in range(dimensions):
                    # A small party's centre leans toward each member; n / (n − 1) undoes that.
                    squared = (positions[draw, t, i, k] - centres[g, k]) ** 2
                    spread[draw, t, p] += weight * squared * sizes[g] / (sizes[g] - 1)
                separation[draw, t, p] += weight * apart[g]
            for p in range(parts):
                spread[draw, t, p] = np.sqrt(spread[draw, t, p] / counts[p])
                separation[draw, t, p] /= counts[p]
    return spread, separation


def growth(values: np.ndarray, times: np.ndarray) -> np.ndarray | None:
    """For (draw, period) values, the rise of their least-squares line from first to last."""
    known = ~np.isnan(values[0])
    if known.sum() < 2:
        return None
    centred = times[known] - times[known].mean()
    return values[:, known] @ centred / (centred @ centred) * np.ptp(centred)
