"""Who pulls on whom: the sparse matrices of equations 6 and 7, built from ties and groups."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from hemicycle.data.network import Network
from hemicycle.engine.families import Family
from hemicycle.inference.draws import Quantity, quantity
from hemicycle.models.latent.packing import Slots

INITIAL, MOVING, ENTERING = range(3)  # which of tau, sigma and tau_entry a slot's step has
_MOST_PEERS = 2000  # evenly spread, who fix the centres that entrants start from


class Attractors(NamedTuple):
    """One period's pulls on the next. Each channel is an operator on that period's positions."""

    operators: list[sparse.csr_array]  # (node, node): neighbour average less own position
    force_of: np.ndarray  # (channel, node): an index into `force_names`, or −1 for no pull


def force_names(groups: tuple[str, ...], forces: str) -> list[Quantity]:
    """Every force of the model, whether or not the data have ties that would show it."""
    if forces == "none":
        return []
    within = [quantity("gamma_within", group=group) for group in groups]
    if forces == "shared":
        return [*within, quantity("gamma_between")]
    pairs = [(one, other) for one in groups for other in groups if one != other]
    return [*within, *(quantity("gamma_between", group=one, toward=other) for one, other in pairs)]


def attractors(
    ties: sparse.csr_array, membership: np.ndarray, group_count: int, forces: str
) -> Attractors:
    """Neighbours count by the weight of the tie that a node sends them.

    A node without a group neither feels a force nor exerts one.
    """
    pairs = ties.tocoo()
    own, other = membership[pairs.row], membership[pairs.col]
    counted = (own >= 0) & (other >= 0) & (pairs.data > 0)
    if forces == "none":
        channels: list[tuple[np.ndarray, np.ndarray | int]] = []
    elif forces == "shared":
        channels = [(own == other, membership), (own != other, group_count)]
    else:
        first_pair = group_count + membership * (group_count - 1)
        channels = [
            (other == g, np.where(membership == g, g, first_pair + g - (g > membership)))
            for g in range(group_count)
        ]
    operators, force_of = [], np.full((len(channels), len(membership)), -1)
    for channel, (chosen, force) in enumerate(channels):
        keep = chosen & counted
        rows, columns, weights = pairs.row[keep], pairs.col[keep], pairs.data[keep]
        totals = np.bincount(rows, weights, len(membership))
        average = sparse.csr_array((weights / totals[rows], (rows, columns)), shape=ties.shape)
        operators.append(average - sparse.diags_array((totals > 0) * 1.0))
        force_of[channel] = np.where(totals > 0, force, -1)
    return Attractors(operators, force_of)


def expected_positions(
    positions: np.ndarray,
    ties: sparse.csr_array,
    membership: np.ndarray,
    strengths: np.ndarray,
    group_count: int,
    forces: str,
    family: Family,
) -> np.ndarray:
    """The mean of equation 3 for (node, ...) positions and (force, ...) strengths."""
    pulled = attractors(neighbour_weights(ties, family), membership, group_count, forces)
    flat, expected = positions.reshape(len(positions), -1), positions.copy()
    for operator, force_of in zip(*pulled, strict=True):
        felt = force_of >= 0
        pull = (operator @ flat).reshape(positions.shape)[felt]
        expected[felt] += strengths[force_of[felt], ..., None] * pull
    return expected


def neighbour_weights(ties: sparse.csr_array, family: Family) -> sparse.csr_array:
    """The ties themselves; but real values have no natural zero, so their excess over the mean."""
    if family is not Family.normal or not ties.nnz or np.all(ties.data == 1):
        return ties
    excess = ties.copy()
    excess.data = np.maximum(ties.data - ties.data.mean(), 0.0)
    return excess


def origins(
    was_held: np.ndarray, was_present: np.ndarray, groups_before: np.ndarray, groups_now: np.ndarray
) -> sparse.csr_array:
    """(node, node): where each node starts from, in terms of last period's positions.

    That is its own place if it had one. An entrant starts from the centre of its group, or of
    everyone if its group had no members; if nobody was present, it starts from nothing.
    """
    operator = sparse.diags_array(was_held * 1.0).tocsr()
    for group in np.unique(groups_now[~was_held]) if was_present.any() else ():
        peers = was_present & (groups_before == group) & (group >= 0)
        peers = peers if peers.any() else was_present
        entrants = sparse.csr_array((~was_held & (groups_now == group))[:, None] * 1.0)
        operator = operator + entrants @ sparse.csr_array(peers[None] / peers.sum())
    return operator


def span_of_presence(present: np.ndarray) -> np.ndarray:
    """A node has a position from its first period to its last, absences between included."""
    return np.logical_or.accumulate(present) & np.logical_or.accumulate(present[::-1])[::-1]


class Pulls(NamedTuple):
    """All periods' operators on slots, as `Dynamics` describes them."""

    matrix: sparse.csr_array  # (channel * slot, slot)
    force_of: np.ndarray  # (channel, slot)
    scale_kind: np.ndarray  # (slot,)
    previous: np.ndarray  # (slot,): the same node's slot one period earlier, or −1


def slot_pulls(network: Network, slots: Slots, family: Family, forces: str) -> Pulls:
    count, held = len(slots.node), slots.of >= 0
    channels = 1 + {"none": 0, "shared": 2}.get(forces, len(network.groups))
    force_of, previous = np.full((channels, count), -1), np.full(count, -1)
    scale_kind = np.where(slots.node >= 0, INITIAL, -1)
    entries = []
    for t in range(1, len(network.periods)):
        nodes, now, before = slots.members(t), slots.of[t], slots.of[t - 1]
        weights = neighbour_weights(network.ties[t - 1], family)
        pulled = attractors(weights, network.membership[t - 1], len(network.groups), forces)
        settled = network.present[t - 1] if network.present[t - 1].any() else held[t - 1]
        peers = slots.members(t - 1)[settled[slots.members(t - 1)]]
        start = origins(
            held[t - 1] | ~held[t],
            np.isin(np.arange(len(now)), peers[:: len(peers) // _MOST_PEERS + 1]),
            network.membership[t - 1],
            network.membership[t],
        )
        for channel, operator in enumerate([start, *pulled.operators]):
            part = sparse.coo_array(operator[nodes])
            entries.append((part.data, channel * count + now[nodes[part.row]], before[part.col]))
        force_of[1:, now[nodes]] = pulled.force_of[:, nodes]
        previous[now[nodes]] = before[nodes]
        entering = ENTERING if settled.any() else INITIAL
        scale_kind[now[nodes]] = np.where(before[nodes] >= 0, MOVING, entering)
    data, rows, columns = (np.concatenate(field) for field in zip(*entries, strict=True))
    matrix = sparse.csr_array((data, (rows, columns)), shape=(channels * count, count))
    return Pulls(matrix, force_of, scale_kind, previous)
