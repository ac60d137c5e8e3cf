"""How much of each layer carries over into the next."""

import numpy as np

from hemicycle.models.hmtm.layers import Stack
from hemicycle.models.hmtm.matrices import centred, leading_pairs, pack, unpack

_LEAST = 0.1  # a share so small changes little, and would double the search's work
_STANDARD_ERRORS = 3.0
_LEAST_REST = 0.05


def carried_over(stack: Stack, rank: int) -> tuple[np.ndarray, np.ndarray]:
    """For each layer: the share of the one before that is still in it, and whether it is all.

    A layer gets the typical share unless its own is clearly different, as at a fresh start.
    """
    shares, repeats = np.zeros(len(stack.values)), np.zeros(len(stack.values), bool)
    estimates = {}
    for row in range(1, len(shares)):
        both = stack.observed(row) & stack.observed(row - 1)
        if both.sum() < 3:
            continue
        repeats[row] = np.abs(stack.values[row] - stack.values[row - 1])[both].max() < 1e-5
        before, now = (centred(stack.values[r], both) for r in (row - 1, row))
        if repeats[row]:
            estimates[row] = 1.0, 0.0, 1.0
        elif before.any():
            # Shared structure can only add to the plain slope, so that is an upper limit.
            limit = min(1.0, now @ before / (before @ before))
            estimates[row] = *_slope(before, now, both, stack.nodes, rank), limit
    if estimates:
        slope, error, limit = np.array(list(estimates.values())).T
        slope = np.minimum(slope, np.maximum(limit, np.median(limit)))
        typical = np.median(slope)
        differs = np.abs(slope - typical) > _STANDARD_ERRORS * error
        shares[list(estimates)] = np.where(differs, slope, typical)
    return np.where(shares < _LEAST, 0.0, shares), repeats


def _slope(
    before: np.ndarray, now: np.ndarray, both: np.ndarray, nodes: int, rank: int
) -> tuple[float, float]:
    """The slope of a layer on the one before, and its standard error, clustered by node.

    Structure is in both layers whether or not ties last, so the instrument is what lies beyond it.
    """
    square = unpack(before, nodes)
    values, vectors = leading_pairs(square, rank)
    rest = centred(pack(square - (vectors * values) @ vectors.T), both)
    scale = rest @ before
    if scale <= 1e-9 * (before @ before):
        return 0.0, np.inf
    slope = rest @ now / scale
    by_node = unpack(rest * (now - slope * before), nodes).sum(axis=0)
    # In a layer with next to no noise, such as a party roster, there is little to judge by.
    is_weak = scale < _LEAST_REST * (before @ before)
    return slope, np.inf if is_weak else float(np.linalg.norm(by_node) / scale)
