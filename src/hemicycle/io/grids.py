"""Cells with labelled rows and columns, from a sheet, a DataFrame or an array."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from hemicycle.errors import InputError
from hemicycle.io.column import Column
from hemicycle.io.numbers import read_numbers
from hemicycle.io.sheets import Sheet, cell_text


class TextGrid(NamedTuple):
    """Row labels, column labels, and the cells a column at a time."""

    rows: Column
    columns: Column
    cells: Column


class Matrix(NamedTuple):
    """Labels, and the cells that are not zero. NaN is a blank cell."""

    origin: str
    rows: Column
    columns: Column
    cells: sparse.coo_array


def label_column(labels: Any, place: Callable[[int], str]) -> Column:
    """Labels of any type as a column of text."""
    return Column.from_cells(pa.array([cell_text(label) for label in labels], pa.string()), place)


def text_grid(sheet: Sheet, key: int | None = None) -> TextGrid:
    """A sheet whose `key` column (the first that is filled) labels its rows. Blank lines go."""
    height, width = len(sheet.columns[0]) if sheet.columns else 0, len(sheet.columns)
    chunks = [chunk for part in sheet.columns for chunk in getattr(part, "chunks", [part])]

    def place(cell: int) -> str:
        column, row = divmod(cell, height)
        return f"{sheet.origin}, row {sheet.first_row + row}, column {sheet.header[column]!r}"

    cells = Column.from_cells(pa.chunked_array(chunks, pa.string()), place)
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
    rows, columns, cells = text_grid(sheet)
    numbers = read_numbers(cells, decimal, delimiter=sheet.delimiter)
    grid = numbers.reshape(len(columns), len(rows)).T
    return Matrix(sheet.origin, rows, columns, sparse.coo_array(grid))


def array_matrix(origin: str, array: Any, ids: Sequence[object] | None) -> Matrix:
    """A DataFrame or xarray with its own labels, or a NumPy or SciPy matrix with `ids`."""
    labels: list[Any] = [ids, ids]
    if isinstance(array, pd.DataFrame):
        labels, array = [array.index, array.columns], array.to_numpy(float, na_value=np.nan)
    elif hasattr(array, "coords"):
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
