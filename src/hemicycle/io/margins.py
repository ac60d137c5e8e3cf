"""What people add at the edges of a table: totals, a line on its source, a column of remarks."""

import re
from collections.abc import Iterator
from itertools import islice

import numpy as np

from hemicycle.data.wording import folded, tidy
from hemicycle.errors import InputError
from hemicycle.io.column import Column
from hemicycle.io.numbers import looks_numeric, read_numbers
from hemicycle.io.sheets import Sheet

_TOTAL = re.compile(
    r"(grand |row |column )?(totals?|totale|sum|suma|summe)|gesamt|razem|итого|합계|合計|合计"
)
_REMARKS = re.compile(r"(.* )?(remarks?|notes?|comments?|bemerkung(en)?|uwagi|비고|備考|备注)")
_FOOTNOTE = re.compile(r"(sources?|notes?)\s*:\s.*|```", re.IGNORECASE | re.DOTALL)
_MOST_FOOTER_ROWS = 10
_BLOCK_ROWS = 50
_ROUNDING = 5e-3


def is_total(label: str) -> bool:
    """Whether a row or a column is labelled as a total."""
    return len(label) < 20 and bool(_TOTAL.fullmatch(tidy(label).casefold().rstrip(": ")))


def is_remarks(name: str) -> bool:
    """Whether a column is headed as remarks."""
    return bool(_REMARKS.fullmatch(tidy(folded(name))))


def adds_up(total: np.ndarray | float, sums: np.ndarray | float) -> np.ndarray:
    """Whether stated totals are the true sums, but for rounding."""
    return np.isclose(total, sums, rtol=_ROUNDING)


def without_footer(sheet: Sheet, *, totals: bool = True) -> Sheet:
    """The sheet less any last rows that are footnotes or `totals`, each with a note."""
    for row, cells in islice(_filled_rows_from_end(sheet), _MOST_FOOTER_ROWS):
        first, *others = filter(None, cells)
        is_footnote = len(cells) > 1 and not others and _FOOTNOTE.fullmatch(first)
        if not is_footnote and not (totals and is_total(first) and _sums_up(sheet, row, cells)):
            break
        note = f"{sheet.origin}: row {sheet.first_row + row}, {first[:40]!r}, is not a record."
        sheet = sheet._replace(
            columns=[column.slice(0, row) for column in sheet.columns], notes=(*sheet.notes, note)
        )
    return sheet


def _filled_rows_from_end(sheet: Sheet) -> Iterator[tuple[int, list[str]]]:
    for end in range(len(sheet.columns[0]) if sheet.columns else 0, 0, -_BLOCK_ROWS):
        start = max(end - _BLOCK_ROWS, 0)
        block = [column.slice(start, end - start).to_pylist() for column in sheet.columns]
        for row in reversed(range(start, end)):
            if any(cells := [column[row - start].strip() for column in block]):
                yield row, cells


def _sums_up(sheet: Sheet, row: int, cells: list[str]) -> bool:
    """Total is also a company, so the row must be alone, and add up or lack what all have."""
    columns = [Column.from_cells(column.slice(0, row + 1), str) for column in sheet.columns]
    counts = np.array([(column.values != "")[column.codes[:-1]].sum() for column in columns])
    label, is_summary = next(place for place, cell in enumerate(cells) if cell), False
    if columns[label].codes[-1] in columns[label].codes[:-1]:
        return False
    for place, (column, count) in enumerate(zip(columns, counts, strict=True)):
        if not cells[place]:
            is_summary |= count == counts.max()
        elif place != label:
            if not looks_numeric(column)[column.codes[-1]]:
                return False
            is_summary |= cells[place] == str(count) or _ends_in_its_sum(column)
    return bool(is_summary and counts.max() > 1)


def _ends_in_its_sum(column: Column) -> bool:
    for mark in ".,":
        try:
            numbers = read_numbers(column, mark)
        except InputError:
            continue
        if adds_up(numbers[-1], np.nansum(numbers[:-1])):
            return True
    return False
