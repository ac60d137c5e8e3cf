"""Labelled matrices, one a period: files, sheets, R objects, DataFrames and arrays."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from glob import glob
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from hemicycle.data.network import Network
from hemicycle.data.pairs import Entries
from hemicycle.data.periods import Period, expand_labels
from hemicycle.data.provenance import file_record
from hemicycle.data.wording import counted, listed, natural_key, with_near_matches
from hemicycle.errors import InputError
from hemicycle.io.column import Column
from hemicycle.io.edges import tie_fields
from hemicycle.io.grids import Matrix, array_matrix, label_column, sheet_matrix
from hemicycle.io.grouping import Grouping
from hemicycle.io.roster import Roster
from hemicycle.io.sheets import Sheet, cell_text, sheet_from_frame
from hemicycle.io.table import Reading, Source
from hemicycle.io.timeline import name_column, read_timeline


def read_matrices(
    matrices: Any,
    *,
    nodes: Source | None = None,
    directed: bool = False,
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
    """Read square matrices whose rows and columns are labelled with node ids.

    A node is present in a period if it has a row there. A blank cell is unobserved, unless the
    network is undirected and the opposite cell is filled. The diagonal is dropped.

    Parameters
    ----------
    matrices
        Paths, a folder or a pattern such as `year_*.csv`, put in the order of their names; a
        workbook, archive or R file that holds several; a list of DataFrames, NumPy arrays or
        SciPy matrices, or a mapping from period to any of them; or an array with three axes.
    ids
        The labels of rows and columns, for arrays that have none.
    periods
        Labels for the periods in order, such as `"2010..2020"`. By default they come from the
        names of the files, sheets or keys.

    The other arguments are those of `read_edges`.
    """
    reading = Reading(columns, where, aliases, encoding, decimal, date_order)
    timeline, found = _in_order(list(_gather(matrices, "", reading, ids)), periods, date_order)
    roster = Roster(reading, nodes, Grouping(reading, unaffiliated, merge_groups), covariates)
    squares = [_square(matrix, directed, reading) for matrix in found]
    kept = [np.flatnonzero(~roster.left_out(labels)) for labels, _ in squares]
    rows = [labels.take(chosen) for (labels, _), chosen in zip(squares, kept, strict=True)]
    indices = roster.enrol(rows, isolates=False)
    fields = roster.fields(timeline)
    fields["present"] = np.zeros_like(fields["present"])
    parts = []
    for period, ((_, cells), chosen, node) in enumerate(zip(squares, kept, indices, strict=True)):
        fields["present"][period, node] = True
        pairs = cells[chosen][:, chosen].tocoo()
        parts.append((np.full(pairs.nnz, period), node[pairs.row], node[pairs.col], pairs.data))
    ties = Entries.joined(parts)
    is_loop = ties.source == ties.target
    if loops := int((is_loop & ~np.isnan(ties.value)).sum()):
        reading.notes.append(f"Dropped {counted(loops, 'self-tie')}.")
    fields |= tie_fields(ties.take(~is_loop), fields["present"].shape, reading, directed)
    return Network(**roster.finish(fields, "read_matrices", directed=directed, periods=periods))


def _gather(
    source: Any, name: str, reading: Reading, ids: Sequence[object] | None
) -> Iterator[tuple[str, Matrix]]:
    """Every matrix in the source, with the name that it has there, if any."""
    if isinstance(source, str | PathLike):
        for path in _paths(source):
            parts = reading.parts(path, "matrix")
            for title, part in parts.items():
                own = title if len(parts) > 1 else Path(path).name
                yield from _gather(part, name or own, reading, ids)
    elif isinstance(source, Sheet):
        reading.notes += source.notes
        yield name, sheet_matrix(source, reading.decimal)
    elif isinstance(source, Mapping):
        for key, item in source.items():
            yield from _gather(item, cell_text(key), reading, ids)
    elif isinstance(source, list | tuple) and not (source and np.ndim(source[0]) == 1):
        for item in source:
            yield from _gather(item, "", reading, ids)
    elif np.ndim(source) == 3:
        yield from _gather(_slices(source), "", reading, ids)
    elif isinstance(source, pd.DataFrame) and any(t.kind not in "biuf" for t in source.dtypes):
        is_labelled = not isinstance(source.index, pd.RangeIndex)
        frame = source.rename_axis("") if is_labelled else source
        yield from _gather(sheet_from_frame(f"matrix {name}".strip(), frame), name, reading, ids)
    else:
        matrix = array_matrix(f"matrix {name}".strip(), source, ids)
        content = np.array([*matrix.cells.coords, matrix.cells.data]).tobytes()
        reading.inputs.append(file_record("matrix", "array", content))
        yield name, matrix


def _paths(source: str | PathLike[str]) -> list[str]:
    path = Path(source)
    if path.is_dir():
        found = [str(file) for file in path.glob("[!.~]*") if file.is_file()]
    else:
        found = [] if path.exists() else glob(str(path))  # noqa: PTH207 (it may be absolute)
    return sorted(found, key=natural_key) or [str(path)]


def _slices(array: Any) -> Any:
    """Time is the first axis, as in NumPy, or the last, as in R."""
    if not hasattr(array, "coords"):
        array = np.asanyarray(array)
        is_first = array.shape[1] == array.shape[2]
        return list(array if is_first else np.moveaxis(array, 2, 0))
    axes = [sorted(map(str, array[dim].values)) for dim in array.dims]
    time = array.dims[2 if axes[0] == axes[1] else 0]
    layers = list(array.transpose(time, ...))
    return dict(zip(array[time].values, layers, strict=True)) if time in array.coords else layers


def _in_order(
    found: list[tuple[str, Matrix]], labels: str | Sequence[object] | None, order: str | None
) -> tuple[tuple[Period, ...], list[Matrix]]:
    if not found:
        raise InputError("No matrix was given.")
    names = [name or str(number) for number, (name, _) in enumerate(found, 1)]
    timeline = read_timeline([name_column(names)], None, order, fill=False)
    if len(timeline.periods) < len(found):
        raise InputError(f"Two of {listed(names)} name the same period.")
    periods, ranks = timeline.periods, timeline.rows[0]
    # Names that say nothing of time, such as "before" and "after", stay in the order given.
    if timeline.notes:
        periods, ranks = tuple(periods[rank] for rank in ranks), np.arange(len(ranks))
    if labels is not None:
        texts = label_column(expand_labels(labels), str).texts()
        if len(texts) != len(found):
            raise InputError(f"There are {len(texts)} period labels for {len(found)} matrices.")
        periods = tuple(map(Period, texts))
    return periods, [found[index][1] for index in np.argsort(ranks)]


def _square(matrix: Matrix, directed: bool, reading: Reading) -> tuple[Column, sparse.csr_array]:
    """The ids, and the cells with columns in the order of the rows: one triangle if undirected."""
    rows, columns = matrix.rows.ids(), matrix.columns.ids()
    for labels in (rows, columns):
        labels.refuse(
            np.bincount(labels.codes) > 1,
            "{} labels two rows or columns. A matrix needs ids across its top and down its side.",
        )
    for own, other, noun in ((rows, columns, "column"), (columns, rows, "row")):
        if len(misses := own.values.difference(other.values)):
            raise InputError(
                f"{matrix.origin} has no {noun} for {with_near_matches(misses, other.values)}. "
                "Its rows and columns need the same ids."
            )
    ids = rows.texts()
    cells = matrix.cells.tocsr()[:, columns.texts().get_indexer(ids)]
    if directed:
        return rows, cells
    upper, lower = sparse.triu(cells, 1, "csr"), sparse.triu(cells.T, 1, "csr")
    where = (abs(upper) + abs(lower)).nonzero()
    if not len(where[0]):
        return rows, sparse.triu(cells, 0, "csr")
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
    return rows, sparse.csr_array(pairs + sparse.diags_array(cells.diagonal()))
