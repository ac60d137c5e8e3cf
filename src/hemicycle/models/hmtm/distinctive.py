"""The ties that most set each regime apart from the others."""

from collections.abc import Sequence

import numpy as np
import xarray as xr

from hemicycle.data.network import Network
from hemicycle.models.hmtm.layers import Layers
from hemicycle.models.hmtm.matrices import pack
from hemicycle.models.hmtm.scoring import Segment

TIES_A_REGIME = 10


def distinctive_ties(network: Network, layers: Layers, segments: Sequence[Segment]) -> xr.Dataset:
    """The pairs whose tie, for the volume of the time, most exceeds theirs in all other regimes."""
    ends = np.sort(layers.order[np.array(np.triu_indices(layers.stack.nodes, 1))], axis=0)
    sums = [_sums(network, layers, segment) for segment in segments]
    whole, tables = np.sum(sums, axis=0), []
    for regime, inside in enumerate(sums, 1):
        pairs = np.flatnonzero((inside[2] > 0) & (whole[2] > inside[2]))
        here, elsewhere = inside[:, pairs], (whole - inside)[:, pairs]
        rate, usual = here[0] / here[1], elsewhere[0] / elsewhere[1]
        # As for counts, a difference means less between large values.
        excess = (rate - usual) / np.sqrt(np.abs(rate) + np.abs(usual) + 1)
        top = np.argsort(-excess.astype(np.float32), kind="stable")[:TIES_A_REGIME]
        top = top[excess[top] > 1e-6]
        means = [part[0, top] / part[2, top] for part in (here, elsewhere)]
        tables.append([np.full(len(top), regime), *ends[:, pairs[top]], excess[top], *means])
    names = "regime", "source", "target", "excess", "mean_tie", "mean_tie_elsewhere"
    columns = np.concatenate(tables, axis=1)
    return xr.Dataset({name: ("tie", column) for name, column in zip(names, columns, strict=True)})


def _sums(network: Network, layers: Layers, segment: Segment) -> np.ndarray:
    """For each pair, over the periods that observed it: its ties, their volumes, their count."""
    sums = np.zeros((3, layers.stack.values.shape[1]))
    for row in range(*segment):
        ties = pack(network.ties[layers.periods[row]][layers.order][:, layers.order].toarray())
        observed = layers.stack.observed(row)
        sums += [ties, np.abs(ties[observed]).mean() * observed, observed]
    return sums
