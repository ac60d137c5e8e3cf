"""The ties that most set each regime apart from the others."""

from collections.abc import Sequence

import numpy as np
import xarray as xr

from hemicycle.data.network import Network
from hemicycle.models.hmtm.gibbs import Regime
from hemicycle.models.hmtm.layers import Layers

TIES_A_REGIME = 10


def distinctive_ties(network: Network, layers: Layers, regimes: Sequence[Regime]) -> xr.Dataset:
    """The pairs whose corrected tie most exceeds their own in all other regimes together."""
    ends = layers.order[np.array(np.triu_indices(layers.stack.nodes, 1))]
    sums = np.array([_sums(regime) for regime in regimes])
    regime_of = np.repeat(range(len(regimes)), [len(regime.variance) for regime in regimes])
    whole, rows = sums.sum(axis=0), []
    for m, inside in enumerate(sums):
        outside = whole - inside
        pairs = np.flatnonzero((inside[1] > 0) & (outside[1] > 1e-6 * whole[1]))
        excess = inside[0, pairs] / inside[1, pairs] - outside[0, pairs] / outside[1, pairs]
        # A pair can rise on the corrected scale with no tie at all, so look well down the list.
        top = np.argsort(-excess, kind="stable")[: 50 * TIES_A_REGIME]
        if not len(top):
            continue
        pairs, excess = pairs[top], excess[top]
        sources, targets = np.sort(ends[:, pairs], axis=0)
        ties = np.array([network.ties[period][sources, targets] for period in layers.periods])
        seen = layers.stack.masks[:, pairs][layers.stack.mask_of]
        here, elsewhere = (
            ties[chosen].sum(axis=0) / seen[chosen].sum(axis=0)
            for chosen in (regime_of == m, regime_of != m)
        )
        for k in np.flatnonzero((excess > 0) & (here > 0))[:TIES_A_REGIME]:
            rows.append((m + 1, sources[k], targets[k], excess[k], here[k], elsewhere[k]))
    names = "regime", "source", "target", "excess", "mean_tie", "mean_tie_elsewhere"
    columns = np.array(rows, float).reshape(-1, len(names)).T
    return xr.Dataset({name: ("tie", column) for name, column in zip(names, columns, strict=True)})


def _sums(regime: Regime) -> np.ndarray:
    """Each pair's ties summed with their precisions as weights, and the sum of those weights."""
    stack, precision = regime.stack, (1 / regime.variance).astype(np.float32)
    by_mask = np.bincount(stack.mask_of, precision).astype(np.float32)
    return np.array([precision @ stack.values, by_mask @ stack.masks], float)
