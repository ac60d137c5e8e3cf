"""A sheet: the header and the text cells of one table, whatever it was saved as."""

import re
from collections.abc import Callable, Collection, Sequence
from datetime import datetime, time
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hemicycle.data.wording import tidy
from hemicycle.errors import InputError

HEAD_ROWS = 60
_LARGEST_EXACT = 2**53
# A spreadsheet runs text that starts like this. `write_csv` puts an apostrophe before it.
FORMULA_START = r"'*[=+\-@]"


class Sheet(NamedTuple):
    """Columns of text. `first_row` is the number by which the user knows the first record."""

    origin: str
    header: list[str]
    columns: list[pa.Array | pa.ChunkedArray]
    first_row: int = 1
    notes: tuple[str, ...] = ()
    delimiter: str = ""
    # For a sheet that was reshaped: where each of its rows stands in the user's file.
    locate: Callable[[int], str] | None = None


def header_key(name: str) -> str:
    """A column's name, whatever its case, spaces or underscores."""
    return re.sub(r"[\s_]+", "_", tidy(name).strip("#' ").casefold())


def matches(row: Sequence[str], wanted: Collection[str]) -> int:
    """How many of the wanted column names a row holds."""
    return len({header_key(cell) for cell in row if len(cell) < 200}.intersection(wanted))


def header_position(rows: Sequence[Sequence[str]], wanted: Collection[str]) -> int:
    """The row with most of the wanted names, or else the first full one: titles come above."""
    head = rows[:HEAD_ROWS]
    found = [matches(row, wanted) for row in head] if wanted else [0]
    if max(found) > 1:
        return found.index(max(found))
    filled = [sum(bool(cell.strip()) for cell in row) for row in head]
    # A matrix's header lacks its corner cell.
    full = max(max(filled) - 1, min(max(filled), 2))
    return next(index for index, count in enumerate(filled) if count >= full)


def sheet_from_rows(origin: str, rows: list[list[str]], wanted: Collection[str]) -> Sheet:
    """Find the header among rows of any lengths, and keep what is below it."""
    position = header_position(rows, wanted) if rows else 0
    header, body = (rows[position] if rows else []), rows[position + 1 :]
    records = [row for row in body if any(map(str.strip, row))]
    if _has_row_names(header, records):
        header = ["", *header]
    width = len(header)
    for number, row in enumerate(body, position + 2):
        if len(row) > width and any(map(str.strip, row[width:])):
            raise InputError(
                f"{origin}, row {number}: there are {len(row)} cells under a header of {width}. "
                "Put quotes around any cell that holds the separator."
            )
    notes: tuple[str, ...] = ()
    if short := sum(len(row) < width for row in records) if width and header[-1] else 0:
        notes = (f"{origin}: rows that stop short of the last column end in blanks ({short:,}).",)
    columns = [
        pa.array([row[index] if index < len(row) else "" for row in body], pa.string())
        for index in range(width)
    ]
    return Sheet(origin, header, columns, position + 2, notes)


def _has_row_names(header: list[str], records: list[list[str]]) -> bool:
    """R's write.table gives no heading to its first column, which never repeats."""
    return (
        len(records) > 1
        and all(len(row) == len(header) + 1 for row in records)
        and any(row[-1].strip() for row in records)
        and [row[0] for row in records] in (header, [str(n + 1) for n in range(len(records))])
    )


def end_to_end(columns: Sequence[pa.Array | pa.ChunkedArray]) -> pa.ChunkedArray:
    """Several columns as one, without copying."""
    chunks = [chunk for column in columns for chunk in getattr(column, "chunks", [column])]
    return pa.chunked_array(chunks, pa.string())


def sheet_from_frame(origin: str, frame: pd.DataFrame) -> Sheet:
    """A typed table as text. An index with a name is a column like any other."""
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    columns = [_column_text(column) for _, column in frame.items()]
    return Sheet(origin, [cell_text(name) for name in frame.columns], columns)


def cell_text(value: Any) -> str:
    """One value as a person would type it: `2010` for 2010.0, and nothing for a missing one."""
    if isinstance(value, str):
        return value
    if pd.isna(value) is True:
        return ""
    if (
        isinstance(value, float | np.floating)
        and abs(float(value)) < _LARGEST_EXACT
        and value % 1 == 0
    ):
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return str(value)


def _column_text(column: pd.Series) -> pa.Array:
    if isinstance(column.dtype, pd.StringDtype) or column.dtype.kind in "iu":
        return pc.fill_null(pc.cast(pa.array(column), pa.string()), "")
    if column.dtype == object:
        return pa.array([cell_text(value) for value in column], pa.string())
    codes, values = pd.factorize(column, use_na_sentinel=False)
    return pa.array([cell_text(value) for value in values], pa.string()).take(codes)
