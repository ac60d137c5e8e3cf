"""From a labelled network to the arrays of the nearby kernel, with nothing nodes x nodes."""

from collections.abc import Sequence
from functools import reduce
from operator import add

import numpy as np
from scipy import sparse
from scipy.special import gammainccinv

from hemicycle.data.network import Network
from hemicycle.engine.dyads import Dyads
from hemicycle.engine.families import Family
from hemicycle.engine.lanes import WIDTH, aligned_zeros, padded
from hemicycle.engine.nearby import Listed, NearbyDyads, ShiftedStars
from hemicycle.models.latent.packing import Covariate, Slots


def margin_for(ties: int, dimensions: int) -> float:
    """The predictor, negated, below which a blank pair may be left out.

    Where nodes fill space evenly, pairs beyond it then bear 1 / √ties of the force that holds
    the map open. That is no more than the force's own sampling error.
    """
    return max(float(gammainccinv(dimensions + 1, max(ties, 1) ** -0.5)), 10.0)


def can_be_listed(covariates: Sequence[Covariate], family: Family) -> bool:
    """Whether a far-off pair with no tie adds next to nothing, whatever its covariates."""
    are_sparse = all(sparse.issparse(covariate(0, np.arange(1))) for covariate in covariates)
    return are_sparse and family is not Family.normal


def list_dyads(
    network: Network, slots: Slots, covariates: Sequence[Covariate], family: Family, margin: float
) -> tuple[NearbyDyads, ShiftedStars]:
    """Every dyad once, and every dyad under each of its two slots."""
    periods, count = len(network.periods), len(slots.node)
    found = [_unblank(network, slots, covariates, period) for period in range(periods)]
    ends, cells = (np.concatenate(field, axis=1) for field in zip(*found, strict=True))
    by_period = _grouped(ends, cells, slots.period[ends[0]], slots.starts[:-1], family)
    sides = np.array([_sides(network, slots, period) for period in range(periods)])

    # A blank row holds the slot's pair with itself, which is therefore listed as unobserved.
    present = np.concatenate([np.arange(first, stop) for first, _, stop in sides])
    selves = np.tile(present, 0 if network.bipartite else 1 + network.directed)
    hidden = np.zeros((len(cells), len(selves)), np.float32)
    hidden[0] = np.nan
    owners = np.concatenate([*ends, selves])
    ends, cells = np.hstack([ends, ends, [selves, selves]]), np.hstack([cells, cells, hidden])
    by_slot = _grouped(ends, cells, owners, np.arange(count), family)
    stars = ShiftedStars(_blank_stars(network, slots, sides, present, len(cells), family), by_slot)
    return NearbyDyads(by_period, sides, network.directed, margin), stars


def _sides(network: Network, slots: Slots, period: int) -> np.ndarray:
    nodes = slots.members(period)
    kinds = network.is_actor[nodes[network.present[period, nodes]]]
    if network.bipartite and (kinds.all() or not kinds.any()):
        kinds = kinds[:0]  # one side alone has no dyads
    return slots.starts[period] + np.array([0, np.sum(kinds == kinds[:1]), len(kinds)])


def _unblank(
    network: Network, slots: Slots, covariates: Sequence[Covariate], period: int
) -> tuple[np.ndarray, np.ndarray]:
    """`Listed.ends` and `Listed.cells` of one period. A missing covariate hides its tie."""
    first, split, stop = _sides(network, slots, period)
    nodes = slots.node[first:stop]
    ties, unobserved = (by[period][nodes][:, nodes] for by in (network.ties, network.unobserved))
    layers = [ties, *(covariate(period, nodes) for covariate in covariates), unobserved]
    one, other = reduce(add, (layer != 0 for layer in layers)).sorted_indices().nonzero()
    keep = one != other if network.directed else one < other
    if network.bipartite:
        keep &= (one < split - first) != (other < split - first)
    # By diagonals: pairs in a row that shared an end would each wait for the last one's sum.
    order = np.argsort((other - one)[keep], kind="stable")
    one, other = one[keep][order], other[keep][order]
    values = np.array([layer[one, other] if len(one) else [] for layer in layers], np.float32)
    cells, hidden = values[:-1], np.isnan(values).any(axis=0) | (values[-1] > 0)
    cells[0, hidden], cells[1:, hidden] = np.nan, 0.0
    return first + np.array([one, other]), cells


def _grouped(
    ends: np.ndarray, cells: np.ndarray, parts: np.ndarray, own_slots: np.ndarray, family: Family
) -> Listed:
    """Sorted into parts. Padding pairs a part's own slot with itself, so touches no other part."""
    sizes, order = np.bincount(parts, minlength=len(own_slots)), np.argsort(parts, kind="stable")
    starts = np.append(0, np.cumsum(padded(sizes)))
    places = np.arange(len(order)) + np.repeat(starts[:-1] - np.cumsum(sizes) + sizes, sizes)
    listed = Listed(
        np.tile(np.repeat(own_slots, padded(sizes)).astype(np.uint32), (2, 1)),
        aligned_zeros(len(cells), starts[-1]),
        starts,
        int(family),
    )
    listed.ends[:, places], listed.cells[:, places] = ends[:, order], cells[:, order]
    return listed


def _blank_stars(
    network: Network, slots: Slots, sides: np.ndarray, own: np.ndarray, terms: int, family: Family
) -> Dyads:
    """Each present slot against all of the side that it can be tied to."""
    count, everyone = len(slots.node), np.arange(len(slots.node))
    first, split, stop = sides[slots.period].T
    side_of = np.where(everyone < stop, everyone >= split, -1)
    cells = aligned_zeros(terms, 2 * count)
    cells[0] = np.where(side_of == np.arange(2)[:, None], 0.0, np.nan).ravel()
    side = side_of[own] ^ network.bipartite
    begin = np.where(side, split[own], first[own]) // WIDTH * WIDTH
    lengths = padded(np.where(side, stop[own], split[own])) - begin
    roles = [(0, 1), (1, 0)] if network.directed else [(0, 0)]
    fields = slots.period[own], own, begin, lengths, side * count + begin
    rows = np.hstack(
        [np.column_stack([*fields, own + a * count, begin + b * count]) for a, b in roles]
    ).reshape(-1, 7)
    starts = len(roles) * np.searchsorted(own, np.arange(count + 1))
    return Dyads(rows.astype(np.int64), cells, starts, int(family))
