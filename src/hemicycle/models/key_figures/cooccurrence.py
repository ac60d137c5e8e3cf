"""The network of key figures, from who is named in which article."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from hemicycle.data.network import Network
from hemicycle.models.key_figures.coverage import Coverage


def mention_counts(
    mentions: pd.DataFrame, figures: Sequence[str], articles: int
) -> sparse.csr_array:
    """Articles x figures: how often each is named in each."""
    column = mentions["person"].cat.set_categories(figures).cat.codes.to_numpy()
    places = mentions["article"].to_numpy()[column >= 0], column[column >= 0]
    return sparse.csr_array((np.ones(len(places[0])), places), shape=(articles, len(figures)))


def presence(counts: sparse.csr_array, *, fractional: bool = False) -> sparse.csr_array:
    """1 where an article names a figure, or if `fractional` so much that each pair gets 1/(n − 1).

    An article that names n figures then adds 1 to the degree of each, as in Newman's "Scientific
    collaboration networks".
    """
    named = (counts > 0).astype(float)
    if not fractional:
        return named
    return sparse.csr_array(
        sparse.diags_array(np.maximum(named.sum(axis=1) - 1, 1) ** -0.5) @ named
    )


def layers(
    named: sparse.csr_array, period_of: np.ndarray, periods: int
) -> tuple[sparse.csr_array, ...]:
    """For each period, how much its articles name both of each pair, given their `presence`."""
    ties = []
    for period in range(periods):
        rows = named[np.flatnonzero(period_of == period)]
        above = sparse.triu(rows.T @ rows, 1)
        ties.append(sparse.csr_array(above + above.T))
    return tuple(ties)


def network_of(
    counts: sparse.csr_array,
    names: Sequence[str],
    coverage: Coverage,
    provenance: Mapping[str, Any],
) -> Network:
    """The number of articles that name both of each pair. With no articles, that is unobserved."""
    ties = layers(presence(counts), coverage.period_of, len(coverage.periods))
    network = Network(
        nodes=tuple(names), periods=coverage.periods, ties=ties, provenance=provenance
    )
    return hiding(network, coverage.volume == 0)


def hiding(network: Network, hidden: np.ndarray) -> Network:
    """The network with every tie of the marked periods unobserved."""
    size = len(network.nodes)
    everything, nothing = (
        sparse.csr_array(~np.eye(size, dtype=bool)),
        sparse.csr_array((size, size)),
    )
    return replace(
        network,
        ties=tuple(
            nothing if hide else ties for hide, ties in zip(hidden, network.ties, strict=True)
        ),
        unobserved=tuple(everything if hide else nothing.astype(bool) for hide in hidden),
    )
