"""Columns of an edge list as covariates of pairs."""

import numpy as np
from scipy import sparse

from hemicycle.data.network import Network
from hemicycle.data.pairs import Entries, possible_pairs
from hemicycle.data.wording import counted
from hemicycle.io.records import Table


def with_pair_covariates(
    network: Network, table: Table, rows: Entries, names: list[str]
) -> Network:
    """Columns of the edge list as covariates. A pair with no row has no value, and not zero."""
    for name in names:
        column = table.named(name)
        values = table.numbers(column)
        layers, missing = [], 0
        for period in range(len(network.periods)):
            possible = possible_pairs(network, period)
            here = np.flatnonzero((rows.period == period) & ~np.isnan(values))
            ends = rows.source[here], rows.target[here]
            if not network.directed:
                ends = np.minimum(*ends), np.maximum(*ends)
            grid = np.full(possible.shape, np.nan)
            grid[ends] = values[here]
            if len(clashes := here[(grid[ends] != values[here]) & possible[ends]]):
                column.fail(clashes, "{} differs from another row of the same pair and period.")
            grid = np.where(possible, grid if network.directed else np.fmax(grid, grid.T), 0)
            layers.append(sparse.csr_array(grid))
            missing += int(np.isnan(grid).sum()) // (1 if network.directed else 2)
        note = (
            f"The covariate {name!r} is missing for {counted(missing, 'pair')}. To give it for a "
            "pair with no tie, list the pair with weight 0."
        )
        network = network.after(
            "covariate",
            {"name": name, "notes": [note] if missing else []},
            dyad_covariates={**network.dyad_covariates, name: layers},
        )
    return network
