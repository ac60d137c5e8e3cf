"""Labelled matrices, one a period: of actors by actors, or of actors by items."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from hemicycle.data.bipartite import with_items
from hemicycle.data.network import Network
from hemicycle.data.pairs import Entries, to_entries
from hemicycle.data.wording import counted, folded, with_near_matches
from hemicycle.errors import InputError
from hemicycle.io.edges import EDGES, tie_fields
from hemicycle.io.grids import Matrix
from hemicycle.io.grouping import Grouping
from hemicycle.io.matrix_sources import matrices_by_period
from hemicycle.io.roster import Roster
from hemicycle.io.table import Reading, Source


def read_matrices(
    matrices: Any,
    *,
    nodes: Source | None = None,
    directed: bool = False,
    bipartite: bool = False,
    ids: Sequence[object] | None = None,
    periods: str | Sequence[object] | None = None,
    unaffiliated: Iterable[str] = (),
    merge_groups: Mapping[str, str] | None = None,
    covariates: Iterable[str] = (),
    columns: Mapping[str, str] | None = None,
    where: Mapping[str, object] | None = None,
    aliases: Source | None = None,
    encoding: str | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
) -> Network:
    """Read matrices whose rows and columns are labelled with node ids.

    A node is present in a period if it has a row there. A blank cell is unobserved, unless the
    network is undirected and the opposite cell is filled. The diagonal is dropped.

    Parameters
    ----------
    matrices
        Paths, a folder or a pattern such as `year_*.csv`, put in the order of their names; a
        workbook, archive or R file that holds several; a list of DataFrames, NumPy arrays or
        SciPy matrices, or a mapping from period to any of them; or an array with three axes.
    bipartite
        Rows are actors and columns are items. This goes without saying if the matrices are not
        square and no column has the id of a row.
    ids
        The labels of rows and columns, for arrays that have none.
    periods
        Labels for the periods in order, such as `"2010..2020"`. By default they come from the
        names of the files, sheets or keys.

    The other arguments are those of `read_edges`.
    """
    reading = Reading(columns, where, aliases, encoding, decimal, date_order)
    timeline, found = matrices_by_period(matrices, reading, ids, periods)
    found = [_with_ids(matrix) for matrix in found]
    bipartite = bipartite or (not directed and _has_two_modes(found))
    if bipartite and directed:
        raise InputError("Ties between actors and items have no direction: leave out --directed.")
    roster = Roster(reading, nodes, Grouping(reading, unaffiliated, merge_groups), covariates)
    kept = [np.flatnonzero(~roster.left_out(matrix.rows)) for matrix in found]
    grids = [m.cells.tocsr() if bipartite else _square(m, directed, reading) for m in found]
    rows = [matrix.rows.take(chosen) for matrix, chosen in zip(found, kept, strict=True)]
    indices = roster.enrol(rows, isolates=False)
    fields = roster.fields(timeline)
    fields["present"] = np.zeros_like(fields["present"])
    parts = []
    for period, (cells, chosen, node) in enumerate(zip(grids, kept, indices, strict=True)):
        fields["present"][period, node] = True
        pairs = (cells[chosen] if bipartite else cells[chosen][:, chosen]).tocoo()
        target = pairs.col if bipartite else node[pairs.col]
        parts.append(Entries(np.full(pairs.nnz, period), node[pairs.row], target, pairs.data))
    if bipartite:
        fields |= _item_fields(fields, parts, [matrix.columns.texts() for matrix in found])
        ties = to_entries(fields["ties"], directed=False)
    else:
        ties = _without_loops(Entries.joined(parts), reading)
    fields |= tie_fields(ties, fields["present"].shape, reading, directed)
    settings = {"directed": directed, "bipartite": bipartite, "periods": periods}
    return Network(**roster.finish(fields, "read_matrices", **settings))


def _with_ids(matrix: Matrix) -> Matrix:
    """Checked labels. Columns take the rows' spelling if they differ only as headers tend to."""
    rows, columns = matrix.rows.ids(), matrix.columns.ids()
    for labels in (rows, columns):
        labels.refuse(
            np.bincount(labels.codes) > 1,
            "{} labels two rows or columns. A matrix needs ids across its top and down its side.",
        )
    if len(rows) == len(columns) and not rows.values.isin(columns.values).all():
        spelling = {_as_header(name): name for name in rows.values}
        keys = [_as_header(name) for name in columns.values]
        if len(spelling) == len(rows) and set(keys) == spelling.keys():
            columns = columns.with_values([spelling[key] for key in keys])
    return matrix._replace(rows=rows, columns=columns)


def _as_header(name: str) -> str:
    """R heads the columns of `Ann Lee` and `007` with `Ann.Lee` and `X007`."""
    return re.sub(r"^x(?=\d| )", "", folded(name)).strip()


def _has_two_modes(found: Sequence[Matrix]) -> bool:
    """Not so a square, which may just have lost its header, nor an edge list of numbers."""
    return any(len(m.rows) != len(m.columns) for m in found) and not any(
        {*map(_as_header, m.rows.values), *EDGES.names_for("target")}
        & {*map(_as_header, m.columns.values)}
        for m in found
    )


def _item_fields(
    actors: Mapping[str, Any], parts: Sequence[Entries], headers: Sequence[pd.Index]
) -> dict[str, Any]:
    """An item is present where it has a column, so each column gets an entry of zero."""
    items, uses = headers[0].append(list(headers[1:])).unique(), []
    for period, (part, header) in enumerate(zip(parts, headers, strict=True)):
        item, zeros = items.get_indexer(header), np.zeros(len(header), int)
        uses += [part._replace(target=item[part.target]), (zeros + period, zeros, item, zeros)]
    return with_items(
        actors, items.tolist(), Entries.joined(uses), prefix="item", while_tied=True, summed=True
    )


def _without_loops(ties: Entries, reading: Reading) -> Entries:
    is_loop = ties.source == ties.target
    if loops := int((is_loop & ~np.isnan(ties.value)).sum()):
        reading.notes.append(f"Dropped {counted(loops, 'self-tie')}.")
    return ties.take(~is_loop)


def _square(matrix: Matrix, directed: bool, reading: Reading) -> sparse.csr_array:
    """The cells, with columns in the order of the rows: one triangle if undirected."""
    rows, columns = matrix.rows, matrix.columns
    for own, other, noun in ((rows, columns, "column"), (columns, rows, "row")):
        if len(misses := own.values.difference(other.values)):
            raise InputError(
                f"{matrix.origin} has no {noun} for {with_near_matches(misses, other.values)}. "
                "Its rows and columns need the same ids. If the columns are items, give "
                "--bipartite."
            )
    ids = rows.texts()
    cells = matrix.cells.tocsr()[:, columns.texts().get_indexer(ids)]
    if directed:
        return cells
    upper, lower = sparse.triu(cells, 1, "csr"), sparse.triu(cells.T, 1, "csr")
    where = (abs(upper) + abs(lower)).nonzero()
    if not len(where[0]):
        return sparse.triu(cells, 0, "csr")
    one, other = upper[where], lower[where]
    if len(clashes := np.flatnonzero(np.abs(one - other) > 1e-9 * np.abs(one))):
        first, second = (ids[end[clashes[0]]] for end in where)
        raise InputError(
            f"{matrix.origin} is not symmetric: row {first!r}, column {second!r} holds "
            f"{one[clashes[0]]:g}, and the opposite cell {other[clashes[0]]:g}. Give --directed, "
            "or leave one triangle blank."
        )
    if half := int((np.isnan(one) != np.isnan(other)).sum()):
        reading.notes.append(f"{matrix.origin}: {counted(half, 'blank')} took the opposite cell.")
    pairs = sparse.csr_array((np.fmax(one, other), where), shape=cells.shape)
    return sparse.csr_array(pairs + sparse.diags_array(cells.diagonal()))
