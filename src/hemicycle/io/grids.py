"""Cells with labelled rows and columns, from a sheet, a DataFrame or an array."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from hemicycle.data.pairs import with_values
from hemicycle.data.wording import listed
from hemicycle.errors import InputError
from hemicycle.io.column import Column
from hemicycle.io.margins import adds_up, is_remarks, is_total, without_footer
from hemicycle.io.numbers import looks_numeric, read_numbers
from hemicycle.io.sheets import Sheet, cell_text, end_to_end


class TextGrid(NamedTuple):
    """Row labels, column labels, and the cells a column at a time."""

    rows: Column
    columns: Column
    cells: Column

    def with_columns(self, kept: np.ndarray) -> TextGrid:
        """Only the columns that are marked."""
        if kept.all():
            return self
        cells = self.cells.take(np.flatnonzero(np.repeat(kept, len(self.rows))))
        return TextGrid(self.rows, self.columns.take(np.flatnonzero(kept)), cells)


class Matrix(NamedTuple):
    """Labels, and the cells that are not zero. NaN is a blank cell."""

    origin: str
    rows: Column
    columns: Column
    cells: sparse.coo_array
    notes: tuple[str, ...] = ()


def label_column(labels: Any, place: Callable[[int], str]) -> Column:
    """Labels of any type as a column of text."""
    return Column.from_cells(pa.array([cell_text(label) for label in labels], pa.string()), place)


def text_grid(sheet: Sheet, key: int | None = None) -> TextGrid:
    """A sheet whose `key` column (the first that is filled) labels its rows. Blank lines go."""
    height, width = len(sheet.columns[0]) if sheet.columns else 0, len(sheet.columns)

    def place(cell: int) -> str:
        column, row = divmod(cell, height)
        return f"{sheet.origin}, row {sheet.first_row + row}, column {sheet.header[column]!r}"

    cells = Column.from_cells(end_to_end(sheet.columns), place)
    filled = (cells.values != "")[cells.codes].reshape(width, height)
    named = np.array([bool(name.strip()) for name in sheet.header], bool)
    rows, columns = np.flatnonzero(filled.any(axis=0)), np.flatnonzero(filled.any(axis=1) | named)
    if not len(rows) or len(columns) < 2:
        raise InputError(f"{sheet.origin} needs a column of labels, and cells beside it.")
    key = int(columns[0]) if key is None else key
    columns = columns[columns != key]
    header = label_column(sheet.header, lambda index: f"{sheet.origin}, header cell {index + 1}")
    body = (columns[:, None] * height + rows).ravel()
    return TextGrid(cells.take(key * height + rows), header.take(columns), cells.take(body))


def sheet_matrix(sheet: Sheet, decimal: str | None) -> Matrix:
    """A sheet of numbers, with ids across the top and down the side."""
    sheet = without_footer(sheet, totals=False)
    key = _label_position(sheet)
    grid = text_grid(sheet, key)
    names = grid.columns.texts()
    is_aside = np.array([is_remarks(name) for name in names])
    if key is not None:  # the matrix is square, so a column of words with no row is an attribute
        is_word = ~looks_numeric(grid.cells) | grid.cells.is_missing()
        is_aside |= is_word[grid.cells.codes].reshape(len(names), -1).all(axis=1) | (names == "")
    is_aside &= ~names.isin(grid.rows.values)
    rows, columns, cells = grid.with_columns(~is_aside)
    notes = sheet.notes
    if is_aside.any():
        notes += (f"Columns of {sheet.origin} not read: {listed(names[is_aside])}.",)
    numbers = read_numbers(cells, decimal, delimiter=sheet.delimiter)
    values = sparse.coo_array(numbers.reshape(len(columns), len(rows)).T)
    return Matrix(sheet.origin, rows, columns, values, notes)


def _label_position(sheet: Sheet) -> int | None:
    """The first column that repeats most of the header's names, unless those could be numbers."""
    header = label_column(sheet.header, str)
    names = pa.array(header.values[~looks_numeric(header)].tolist(), pa.string())
    for place, cells in enumerate(sheet.columns if len(names) else ()):
        if 2 * np.count_nonzero(pc.is_in(cells, names)) > len(names):
            return place
    return None


def without_totals(matrix: Matrix) -> Matrix:
    """The matrix less a last row and a last column that are labelled as sums, and are."""
    labels, cells, notes = [matrix.rows, matrix.columns], matrix.cells, matrix.notes
    for axis, noun in enumerate(("row", "column")):
        label = labels[axis].texts()[-1] if len(labels[axis]) > 2 else ""
        if is_total(label) or label == "All":  # as in a crosstab of pandas
            lines = (cells.T if axis else cells).tocsr()
            filled = with_values(lines, np.nan_to_num(lines.data))
            stated, sums = lines[[-1]].toarray()[0], filled[:-1].sum(axis=0)
            if (adds_up(stated, sums) | np.isnan(stated)).all():
                cells = (lines[:-1].T if axis else lines[:-1]).tocoo()
                labels[axis] = labels[axis].take(np.arange(len(labels[axis]) - 1))
                notes += (f"{matrix.origin}: the {noun} {label!r} holds sums, and is no node.",)
    return Matrix(matrix.origin, labels[0], labels[1], cells, notes)


def array_matrix(origin: str, array: Any, ids: Sequence[object] | None) -> Matrix:
    """A DataFrame or xarray with its own labels, or a NumPy or SciPy matrix with `ids`."""
    labels: list[Any] = [ids, ids]
    if isinstance(array, pd.DataFrame):
        labels, array = [array.index, array.columns], array.to_numpy(float, na_value=np.nan)
    elif hasattr(array, "dims"):
        labels = [array[dim].values if dim in array.coords else ids for dim in array.dims]
        array = array.values
    try:
        cells: Any = array if sparse.issparse(array) else np.ma.asarray(array, float).filled(np.nan)
        cells = sparse.coo_array(cells, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"{origin} is not a matrix of numbers: {error}") from error
    if any(axis is None for axis in labels):
        raise InputError(f"{origin} has no labels. Give `ids`, or in R give it dimnames.")
    if cells.shape != tuple(map(len, labels)):
        raise InputError(f"{origin} has shape {cells.shape}, but there are {len(labels[0])} ids.")
    if np.isinf(cells.data).any():
        raise InputError(f"{origin} holds an infinite value.")
    rows, columns = (label_column(axis, lambda i: f"{origin}, label {i + 1}") for axis in labels)
    return Matrix(origin, rows, columns, cells)
