"""A table once it is read: its columns by role or by name, and where each row came from."""

from collections.abc import Sequence
from copy import copy

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from hemicycle.data.wording import counted, listed, tidy, with_near_matches
from hemicycle.errors import InputError
from hemicycle.io.column import Column
from hemicycle.io.dates import read_days
from hemicycle.io.numbers import read_numbers
from hemicycle.io.sheets import Sheet, end_to_end, header_key


class Table:
    """The records of one or more sheets, less empty rows and repeats of the header."""

    def __init__(self, sheets: Sequence[Sheet], decimal: str | None, date_order: str | None):
        self.sheets = sheets
        self.decimal, self.date_order = decimal, date_order
        self.origin = sheets[0].origin + (" and the other files" if len(sheets) > 1 else "")
        self.header = list(dict.fromkeys(tidy(n) for s in sheets for n in s.header if n.strip()))
        self.roles: dict[str, list[str]] = {}
        self.notes = [note for sheet in sheets for note in sheet.notes]
        kept = [self._record_rows(sheet) for sheet in sheets]
        self._starts = np.cumsum([0, *map(len, kept)])
        is_record = np.concatenate(kept)
        self._records = None if is_record.all() else np.flatnonzero(is_record)
        self._rows = self._records
        self._encoded: dict[str, Column] = {}

    def __len__(self) -> int:
        return int(self._starts[-1]) if self._rows is None else len(self._rows)

    def __contains__(self, role: str) -> bool:
        return role in self.roles

    def __getitem__(self, role: str) -> Column:
        """The column that fills a role. Keys of several columns are joined by `+`."""
        joined, *others = map(self.named, self.roles[role])
        for other in others:
            left, right = joined.ids(), other.ids()
            codes, pairs = pd.factorize(
                left.codes.astype(np.int64) * len(right.values) + right.codes
            )
            first, second = np.divmod(pairs, len(right.values))
            joined = Column(left.values[first] + "+" + right.values[second], codes, left.place)
        return joined

    def has_column(self, name: str) -> bool:
        """Whether a column has this name, in any letter case."""
        return header_key(name) in map(header_key, self.header)

    def spare_columns(self) -> list[str]:
        """The names of the columns that fill no role."""
        taken = {header_key(name) for names in self.roles.values() for name in names}
        return [name for name in self.header if header_key(name) not in taken]

    def named(self, name: str) -> Column:
        """A column by its own name."""
        if name not in self._encoded:
            cells = [sheet.columns[_position(sheet, name)] for sheet in self.sheets]
            self._encoded[name] = Column.from_cells(
                end_to_end(cells), lambda row: f"{self._source_row(row)}, column {name!r}"
            )
        column = self._encoded[name]
        return column if self._rows is None else column.take(self._rows)

    def take(self, kept: np.ndarray) -> Table:
        """The rows that a mask marks. They keep their numbers in messages."""
        chosen = copy(self)
        chosen._rows = np.flatnonzero(kept) if self._rows is None else self._rows[kept]
        return chosen

    def unfiltered(self) -> Table:
        """All the records again, as before any `take`."""
        whole = copy(self)
        whole._rows = self._records
        return whole

    def place(self, row: int) -> str:
        """`votes.csv, row 12`, numbered as a spreadsheet would show it."""
        return self._source_row(row if self._rows is None else self._rows[row])

    def sheet_of_rows(self) -> np.ndarray:
        """For each row, the index of the sheet that it came from."""
        sheet = np.repeat(np.arange(len(self.sheets)), np.diff(self._starts))
        return sheet if self._rows is None else sheet[self._rows]

    def numbers(self, column: Column) -> np.ndarray:
        """A float for each row, NaN where it is blank."""
        return read_numbers(column, self.decimal, delimiter=self.sheets[0].delimiter)

    def days(self, *roles: str) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each role, each row's first and last day (they differ for `2010`), or NaT."""
        return read_days([self[role] for role in roles], self.date_order)

    def check_filled(self) -> None:
        """Raise if there is no record."""
        if not len(self):
            raise InputError(f"{self.origin} has no rows to read below its header.")

    def _source_row(self, row: int) -> str:
        index = int(np.searchsorted(self._starts, row, side="right")) - 1
        sheet = self.sheets[index]
        row = int(row - self._starts[index])
        return sheet.locate(row) if sheet.locate else f"{sheet.origin}, row {sheet.first_row + row}"

    def _record_rows(self, sheet: Sheet) -> np.ndarray:
        if not sheet.columns:
            raise InputError(f"{sheet.origin} is empty.")
        is_record = np.ones(len(sheet.columns[0]), bool)
        is_record[_rows_equal_to(sheet, [""] * len(sheet.header))] = False
        if len(repeats := _rows_equal_to(sheet, sheet.header)):
            is_record[repeats] = False
            self.notes.append(
                f"{sheet.origin}: skipped {counted(len(repeats), 'repeated header')}."
            )
        return is_record


def _rows_equal_to(sheet: Sheet, texts: Sequence[str]) -> np.ndarray:
    """Narrowed a column at a time, so that only the first is read in full."""
    rows = None
    for cells, text in zip(sheet.columns, texts, strict=True):
        trimmed = pc.utf8_trim(
            cells if rows is None else cells.take(rows), " \t\u00a0\u200b\u3000\ufeff\x1a"
        )
        equal = np.flatnonzero(np.asarray(pc.equal(trimmed, text.strip())))
        rows = equal if rows is None else rows[equal]
        if not len(rows):
            break
    return np.empty(0, int) if rows is None else rows


def _position(sheet: Sheet, name: str) -> int:
    found = [i for i, other in enumerate(sheet.header) if header_key(other) == header_key(name)]
    if len(found) > 1:
        found = [index for index in found if tidy(sheet.header[index]) == name] or found
    if not found:
        raise InputError(
            f"{sheet.origin} has no column {with_near_matches([name], sheet.header)}. Its columns "
            f"are {listed(sheet.header, 30)}."
        )
    if len(found) > 1:
        raise InputError(f"{sheet.origin} has {len(found)} columns named {name!r}. Rename one.")
    return found[0]
