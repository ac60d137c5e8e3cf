"""Sparse matrices of pairs, one a period: to and from lists of entries."""

from collections.abc import Sequence
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy import sparse

from hemicycle.data.limits import check_pairs

if TYPE_CHECKING:
    from hemicycle.data.network import Network


class Entries(NamedTuple):
    """Values of pairs, as parallel arrays."""

    period: np.ndarray
    source: np.ndarray
    target: np.ndarray
    value: np.ndarray

    def take(self, chosen: np.ndarray) -> Entries:
        """The entries picked by a mask or by indices."""
        return Entries(*(array[chosen] for array in self))

    @classmethod
    def joined(cls, parts: Sequence[tuple]) -> Entries:
        """Several sets of entries, end to end."""
        return cls(*map(np.concatenate, zip(*parts, strict=True)))


def to_entries(layers: Sequence[sparse.csr_array], *, directed: bool) -> Entries:
    """The stored values in order, with an undirected pair once."""
    parts = []
    for period, layer in enumerate(layers):
        cells = layer.tocoo() if directed else sparse.triu(layer, k=1, format="coo")
        parts.append((np.full(cells.nnz, period, np.int32), cells.row, cells.col, cells.data))
    return Entries.joined(parts)


def to_layers(
    entries: Entries, shape: tuple[int, int], *, directed: bool
) -> tuple[sparse.csr_array, ...]:
    """One matrix a period. Entries of one pair add up, whichever way an undirected pair runs."""
    periods, nodes = shape
    if np.any(entries.period[1:] < entries.period[:-1]):
        entries = entries.take(np.argsort(entries.period.astype(np.int16), kind="stable"))
    layers = []
    for first, last in pairwise(np.searchsorted(entries.period, np.arange(periods + 1))):
        ends = (entries.source[first:last], entries.target[first:last])
        layer = sparse.csr_array((entries.value[first:last], ends), shape=(nodes, nodes))
        layers.append(layer if directed else layer + layer.T)
    return tuple(layers)


def with_values(layer: sparse.csr_array, values: np.ndarray) -> sparse.csr_array:
    """The same pairs with other values, less those that become zero."""
    changed = sparse.csr_array((values, layer.indices, layer.indptr), shape=layer.shape, copy=True)
    changed.eliminate_zeros()
    return changed


def among(layer: sparse.csr_array, kept: np.ndarray) -> sparse.csr_array:
    """The same shape, with only the pairs whose two ends are kept."""
    if kept.all():
        return layer
    inside = np.repeat(kept, np.diff(layer.indptr)) & kept[layer.indices]
    return with_values(layer, np.where(inside, layer.data, layer.dtype.type(0)))


def possible_pairs(network: "Network", period: int) -> np.ndarray:
    """A dense mask of the pairs that could be tied in a period."""
    check_pairs(len(network.periods) * len(network.nodes) ** 2)
    mask = np.outer(network.present[period], network.present[period])
    if network.is_item is not None:
        mask &= network.is_item[:, None] != network.is_item
    np.fill_diagonal(mask, False)
    return mask


def observed_pair_count(network: "Network", period: int) -> int:
    """How many pairs are present and observed. An undirected pair counts once."""
    present = network.present[period]
    count = int(present.sum())
    if network.is_item is None:
        ordered = count * (count - 1)
    else:
        items = int((present & network.is_item).sum())
        ordered = 2 * items * (count - items)
    return (ordered - network.unobserved[period].nnz) // (1 if network.directed else 2)
