"""From a labelled network to the arrays of the dyad kernel."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from hemicycle.data.network import Network
from hemicycle.engine.dyads import CELLS, LENGTH, PARTNERS, PERIOD, SLOT, Dyads
from hemicycle.engine.families import Family
from hemicycle.engine.lanes import WIDTH, aligned_zeros, padded
from hemicycle.errors import LimitError, ModelError

# A covariate's values in one period among the given nodes, senders in rows. NaN is missing.
Covariate = Callable[[int, np.ndarray], np.ndarray | sparse.csr_array]

MAX_CELLS = 200_000_000  # nodes squared, summed over periods
_BYTES_A_CELL = 64


class Slots(NamedTuple):
    """Where each node stands in each period's run of slots. Runs are padded to whole lanes."""

    of: np.ndarray  # (period, node): the slot, or −1
    node: np.ndarray  # (slot,): the node, or −1 for padding
    period: np.ndarray  # (slot,)
    starts: np.ndarray  # (period + 1,)

    def members(self, period: int) -> np.ndarray:
        nodes = self.node[self.starts[period] : self.starts[period + 1]]
        return nodes[nodes >= 0]


def structural_order(network: Network) -> np.ndarray:
    """The nodes in an order that depends on their ties and groups, and not on their names."""
    colours = np.zeros(len(network.nodes), np.uint64)
    for _ in range(3):
        refined = colours
        for ties, present, group in zip(
            network.ties, network.present, network.membership, strict=True
        ):
            pattern = ties.copy()
            pattern.data = _scramble(ties.data.view(np.uint64))
            neighbours = pattern @ (colours | 1) + 3 * (pattern.T @ (colours | 1))
            refined = _scramble(refined + neighbours + (present * (group + 3)).astype(np.uint64))
        colours = refined
    return np.argsort(colours, kind="stable")


def _scramble(values: np.ndarray) -> np.ndarray:
    mixed = (values ^ (values >> 31)) * np.uint64(0x9E3779B97F4A7C15)
    return mixed ^ (mixed >> 29)


def assign_slots(network: Network, held: np.ndarray) -> Slots:
    """Give a slot to each node in each period that `held` marks, present or not."""
    order = structural_order(network)
    side = np.zeros(len(order), bool) if network.is_item is None else network.is_item
    # The larger side of a bipartite network comes first, to make the kernel's rows long.
    side = side ^ (side.mean() > 0.5)
    of, runs, filled = np.full(held.shape, -1), [], 0
    for t, ties in enumerate(network.ties):
        nodes = order[held[t, order]]
        # Like beside like, so that neighbour averages touch few runs of lanes.
        keys = -np.diff(ties.indptr), network.membership[t], side, ~network.present[t]
        nodes = nodes[np.lexsort([key[nodes] for key in keys])]
        of[t, nodes] = filled + np.arange(len(nodes))
        runs.append(np.pad(nodes, (0, padded(len(nodes)) - len(nodes)), constant_values=-1))
        filled += len(runs[-1])
    lengths = [len(run) for run in runs]
    period = np.repeat(np.arange(len(runs)), lengths)
    return Slots(of, np.concatenate(runs), period, np.cumsum([0, *lengths]))


def check_memory(sizes: np.ndarray, estimate: float) -> None:
    """Refuse a fit with so many nodes in each period, if it would need too many bytes."""
    if estimate > _BYTES_A_CELL * MAX_CELLS:
        raise LimitError(
            f"With up to {sizes.max():,} nodes in each of {len(sizes):,} periods, this fit would "
            f"need about {estimate / 2**30:,.0f} GB of memory, and the limit is "
            f"{_BYTES_A_CELL * MAX_CELLS / 2**30:.0f} GB. Keep fewer nodes (--min-periods, "
            "--where) or fewer periods (--between, or a longer --period)."
        )


def tie_matrix(network: Network, period: int, nodes: np.ndarray) -> np.ndarray:
    """The ties among `nodes`, with NaN for every pair that could not be, or was not, observed."""
    ties = network.ties[period][nodes][:, nodes].toarray().astype(np.float32)
    present = network.present[period, nodes]
    possible = np.outer(present, present) & ~np.eye(len(nodes), dtype=bool)
    if network.is_item is not None:
        possible &= network.is_item[nodes, None] != network.is_item[nodes]
    if network.unobserved[period].nnz:
        possible &= ~network.unobserved[period][nodes][:, nodes].toarray()
    ties[~possible] = np.nan
    return ties


def pack_pairs(
    network: Network, slots: Slots, covariates: Sequence[Covariate], family: Family
) -> Dyads:
    """Every dyad once: each unordered pair, or each ordered one if the network is directed."""
    parts = []
    for period, layers in _layers(network, slots, covariates):
        if not network.directed:
            layers[0][np.triu_indices(layers.shape[1])] = np.nan
        parts.append(_cut_rows(layers, slots, period, 0, network.directed))
    return _join(parts, 1 + len(covariates), family, PERIOD, len(network.periods))


def pack_stars(
    network: Network, slots: Slots, covariates: Sequence[Covariate], family: Family
) -> Dyads:
    """Every dyad under each of its two slots, for moves of single nodes."""
    parts = []
    for period, layers in _layers(network, slots, covariates):
        parts.append(_cut_rows(layers, slots, period, 0, network.directed))
        if network.directed:
            parts.append(_cut_rows(layers.transpose(0, 2, 1), slots, period, 1, 0))
    return _join(parts, 1 + len(covariates), family, SLOT, len(slots.node))


def cell_slots(dyads: Dyads) -> tuple[np.ndarray, np.ndarray]:
    """The two slots of each cell of `pack_pairs`, the sender first."""
    rows, lengths = dyads.rows, dyads.rows[:, LENGTH]
    shift = np.repeat(rows[:, PARTNERS] - rows[:, CELLS], lengths)
    return np.repeat(rows[:, SLOT], lengths), np.arange(len(shift)) + shift


def _layers(
    network: Network, slots: Slots, covariates: Sequence[Covariate]
) -> Iterator[tuple[int, np.ndarray]]:
    """Each period's ties and covariates, padded. A missing covariate hides its tie."""
    sizes = (slots.of >= 0).sum(axis=1)
    check_memory(sizes, _BYTES_A_CELL * (sizes.astype(float) ** 2).sum())
    for period in range(len(network.periods)):
        nodes = slots.members(period)
        count, size = len(nodes), padded(len(nodes))
        if count:
            layers = np.full((1 + len(covariates), size, size), np.nan, np.float32)
            layers[0, :count, :count] = tie_matrix(network, period, nodes)
            for layer, covariate in zip(layers[1:], covariates, strict=True):
                values = covariate(period, nodes)
                layer[:count, :count] = (
                    values if isinstance(values, np.ndarray) else values.toarray()
                )
            hidden = np.isnan(layers).any(axis=0)
            layers[0, hidden], layers[1:, hidden] = np.nan, 0.0
            yield period, layers


def _cut_rows(
    layers: np.ndarray, slots: Slots, period: int, own_role: int, partner_role: int
) -> tuple[np.ndarray, np.ndarray]:
    """Rows trimmed to the lanes that hold a dyad, and their cells. Role 1 is the receiver's."""
    size, start, slot_count = layers.shape[1], slots.starts[period], len(slots.node)
    used = ~np.isnan(layers[0]).reshape(size, -1, WIDTH).all(axis=2)
    kept = np.logical_or.accumulate(used, 1) & np.logical_or.accumulate(used[:, ::-1], 1)[:, ::-1]
    own = np.flatnonzero(kept.any(axis=1))
    partners, lengths = start + WIDTH * kept[own].argmax(axis=1), WIDTH * kept[own].sum(axis=1)
    effects = start + own + own_role * slot_count, partners + partner_role * slot_count
    fields = period, start + own, partners, lengths, 0, *effects
    cells = layers.reshape(len(layers), size, -1, WIDTH)[:, kept].reshape(len(layers), -1)
    return np.column_stack(np.broadcast_arrays(*fields)).astype(np.int64), cells


def _join(
    parts: list[tuple[np.ndarray, np.ndarray]], terms: int, family: Family, by: int, count: int
) -> Dyads:
    """The rows in `count` parts, by one of their fields."""
    if not any(len(rows) for rows, _ in parts):
        raise ModelError("No pair of nodes is observed, with all its covariates, in any period.")
    rows = np.concatenate([rows for rows, _ in parts])
    rows[:, CELLS] = np.cumsum(rows[:, LENGTH]) - rows[:, LENGTH]
    cells = aligned_zeros(terms, rows[:, LENGTH].sum())
    np.concatenate([cells for _, cells in parts], axis=1, out=cells)
    rows = rows[np.argsort(rows[:, by], kind="stable")]
    return Dyads(rows, cells, np.searchsorted(rows[:, by], np.arange(count + 1)), int(family))
