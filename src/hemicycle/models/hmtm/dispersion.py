"""How much more a network's structure fluctuates than independent noise would make it.

Among n nodes, noise of variance 1 moves a unit vector by √n, and has no eigenvalue much over 2√n.
"""

from itertools import pairwise

import numpy as np

from hemicycle.models.hmtm.layers import Stack
from hemicycle.models.hmtm.matrices import centred, leading_pairs, partners, unit, unpack

_LEAST_STEPS = 6  # with fewer, a step may have no neighbour in its own regime


def estimate_dispersion(
    rows: Stack, variance: np.ndarray, spike: np.ndarray, rank: int, repeats: int
) -> float:
    """From how successive steps differ, and from what each has that its neighbours lack."""
    ratios = [_excess(rows, pair, variance, rank) for pair in pairwise(range(len(variance)))]
    estimates = [_upper_quartile(ratios, 1 / np.maximum(variance[1:], variance[:-1]), repeats)]
    if len(variance) >= _LEAST_STEPS:
        estimates.append(_upper_quartile(list(spike / variance), 1 / variance, repeats))
    return max(estimates)


def _upper_quartile(ratios: list[float], weights: np.ndarray, repeats: int) -> float:
    """Placed from the lower half alone, since breaks inflate some ratios. It is at least 1."""
    # A ratio of 1 stands for each repeated layer, and one more lets two lone periods differ.
    plain = (1 + repeats) * weights.mean() if len(weights) else 1.0
    quantiles = np.quantile(
        [1.0, *ratios], [0.22, 0.45], weights=[plain, *weights], method="inverted_cdf"
    )
    lower, middle = np.maximum(quantiles, 1.0)
    return float(middle * min(middle / lower, 2))


def _excess(rows: Stack, pair: tuple[int, int], variance: np.ndarray, rank: int) -> float:
    """How much more two rows differ in structure than their variances allow."""
    both = rows.observed(pair[0]) & rows.observed(pair[1])
    if not both.any():
        return 1.0
    first, second = (
        unpack(centred(rows.values[row], both) / np.sqrt(variance[row]), rows.nodes) for row in pair
    )
    values, vectors = leading_pairs(first + second, rank)
    shares = unit(np.array([((x @ vectors) * vectors).sum(0) @ values for x in (first, second)]))
    contrast = shares[1] * first - shares[0] * second
    along, largest = np.sum((contrast @ vectors) ** 2) / rank, leading_pairs(contrast, 1)[0][0]
    return float(max(along, largest**2 / 4) / partners(both, rows.nodes))
