"""From a column of times to ordered periods."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

import numpy as np
import pandas as pd

from hemicycle.data.limits import check_size
from hemicycle.data.periods import UNITS, Period, calendar_periods, label_numbers, period_around
from hemicycle.data.wording import counted, listed, natural_key
from hemicycle.errors import InputError, LimitError
from hemicycle.io.column import Column
from hemicycle.io.dates import month_number, read_days, read_periods, readings, without_clock
from hemicycle.io.records import Table

WHOLE = "all"
DAY = np.timedelta64(1, "D")
_FILE_SUFFIXES = r"(\.(csv|tsv|txt|xlsx?|ods|parquet|jsonl?|rda|rds|rdata|dta))+$"
# A date such as 2010-03 or 2010-Q1 is one word.
_WORD = re.compile(r"\d+(?:-?[QW]\d+|(?:-\d+)*)|[^\W\d_]+|.")
_SAMPLE = 200


class Timeline(NamedTuple):
    """Ordered periods, and for each column that was read, the period of each of its rows."""

    periods: tuple[Period, ...]
    rows: list[np.ndarray]
    notes: tuple[str, ...] = ()


def period_column(period: str | None) -> dict[str, str]:
    """For `Reading.table`: the column that `--period` names, if it names one."""
    return {} if period in (None, WHOLE, *UNITS) else {"time": str(period)}


def table_timeline(
    table: Table, period: str | None, others: Sequence[Column] = (), *, fill: bool = True
) -> Timeline:
    """The periods of a table's rows, and of other tables' columns of time."""
    if period != WHOLE and "time" in table:
        return read_timeline([table["time"], *others], period, table.date_order, fill=fill)
    if period != WHOLE and len(table.sheets) > 1:
        files = name_column([sheet.origin for sheet in table.sheets])
        timeline = read_timeline([files, *others], period, table.date_order, fill=False)
        timeline.rows[0] = timeline.rows[0][table.sheet_of_rows()]
        return timeline
    if period != WHOLE and (period or table.spare_columns()):
        raise InputError(
            f"{table.origin} has no column 'time'. Its columns are {listed(table.header, 30)}. "
            "Name the right one with --columns time=COLUMN, or read one period with --period all."
        )
    rows = [np.zeros(count, np.int32) for count in (len(table), *map(len, others))]
    return Timeline((Period(WHOLE),), rows)


def name_column(names: Sequence[str]) -> Column:
    """Labels for files or sheets, one a period: their names, less the words that all share."""
    stems = [re.sub(_FILE_SUFFIXES, "", PurePosixPath(name).name, flags=re.I) for name in names]
    if len(set(stems)) < len(stems):
        raise InputError(f"The periods are named after {listed(names)}, so no two can be alike.")
    words = [_WORD.findall(stem) for stem in stems]
    for end in (0, -1):
        while len(words) > 1 and min(map(len, words)) > 1 and len({w[end] for w in words}) == 1:
            for parts in words:
                del parts[end]
    labels = pd.Index(["".join(parts) for parts in words], dtype="str")
    return Column(labels, np.arange(len(names)), lambda row: names[row])


def read_timeline(
    columns: Sequence[Column], period: str | None, order: str | None, *, fill: bool = True
) -> Timeline:
    """Calendar periods if `period` is a unit of time. Otherwise each value is a period.

    With `fill`, the few missing steps of a regular run, as in 2010, 2011, 2013, are periods too.
    """
    for column in columns:
        column.refuse(column.is_missing(), "the time is missing ({}). Fill it, or remove the row.")
    if period in UNITS:
        return _by_calendar(columns, str(period), order)
    labelled = _dated(columns, order) or [_labelled(column) for column in columns]
    seen = {period for _, periods in labelled for period in periods}
    check_size(len(seen), 1)
    periods = _in_order(seen)
    notes: tuple[str, ...] = ()
    if fill and len(filled := _without_gaps(periods)) > len(periods):
        gaps = [period.label for period in filled if period not in seen]
        notes = (f"No row falls in {listed(gaps)}: kept as {counted(len(gaps), 'empty period')}.",)
        periods = filled
    labels = [period.label for period in periods]
    if len(labels) > 1 and not all(re.search(r"\d", x) or month_number(x) for x in labels):
        notes += (f"Periods are in the order {listed(labels)}. --period-labels gives another.",)
    index = {period: position for position, period in enumerate(periods)}
    rows = [np.array([index[p] for p in found], np.int32)[c.codes] for c, found in labelled]
    return Timeline(periods, rows, notes)


def _by_calendar(columns: Sequence[Column], unit: str, order: str | None) -> Timeline:
    columns = [without_clock(column) for column in columns]
    days = read_days(list(columns), order)
    for column, (first, _) in zip(columns, days, strict=True):
        if np.isnat(first).any():
            column.fail(np.flatnonzero(np.isnat(first)), "{} is not a date.")
    first, last = days[0]
    try:
        earliest, latest = min(d[0].min() for d in days), max(d[1].max() for d in days)
        periods = calendar_periods(earliest.item(), latest.item(), unit)
    except LimitError as error:
        ends = (columns[0].place(int(row)) for row in (first.argmin(), last.argmax()))
        raise LimitError(f"{error} See {' and '.join(ends)}.") from None
    starts, ends_of = period_bounds(periods)
    rows = [np.searchsorted(starts, first, side="right").astype(np.int32) - 1 for first, _ in days]
    for column, row, (_, last) in zip(columns, rows, days, strict=True):
        if len(coarse := np.flatnonzero(last > ends_of[row])):
            column.fail(coarse, f"{{}} does not fit in one {unit}. Choose a longer --period.")
    return Timeline(periods, rows)


def period_bounds(periods: Sequence[Period]) -> tuple[np.ndarray, np.ndarray]:
    """The first and last days of the periods, NaT where they are not known."""
    bounds = np.array([period.days() or (None, None) for period in periods], "datetime64[D]")
    return bounds[:, 0], bounds[:, 1]


def _dated(columns: Sequence[Column], order: str | None) -> list[tuple[Column, list]] | None:
    """The columns' values as dated periods, unless they are plain numbers or words."""
    days = [without_clock(column) for column in columns]
    sample = days[0].values[:_SAMPLE].tolist()
    is_compact_date = all(len(text) == len("20170207") for text in sample)
    if not sample or (label_numbers(sample) and not is_compact_date):
        return None
    found = [period for text in sample for period in list(readings(text, order).values())[:1]]
    # Among days, a value that is not one is a slip. 2010-11 and 2012-13 may be mere labels.
    if len(found) < len(sample) and 2 * sum(p.start == p.end for p in found) < len(sample):
        return None
    periods = read_periods(days, order)
    for column, meanings in zip(days, periods, strict=True):
        column.refuse(np.array([period is None for period in meanings], bool), "{} is not a date.")
    return list(zip(days, periods, strict=True))


def _labelled(column: Column) -> tuple[Column, list[Period]]:
    labels = column.values.str.replace(r"^(-?\d+)[.,]0$", r"\1", regex=True)
    labels = labels.str.replace(r"^(-?\d+),(\d\d?)$", r"\1.\2", regex=True)
    check_size(len(labels), 1)
    return column, [Period(label) for label in labels.tolist()]


def _in_order(periods: set[Period]) -> tuple[Period, ...]:
    ordered = sorted(periods, key=lambda period: natural_key(period.label))
    labels = [period.label for period in ordered]
    months = [month_number(label) for label in labels]
    for keys in ([period.start for period in ordered], label_numbers(labels), months):
        if keys and None not in keys:
            return tuple(
                ordered[position] for position in np.argsort(np.array(keys), kind="stable")
            )
    return tuple(ordered)


def _without_gaps(periods: tuple[Period, ...]) -> tuple[Period, ...]:
    """The whole run, if the periods are most of one. Election years, say, are not."""
    first, last = periods[0], periods[-1]
    most = len(periods) * 3 // 2
    run: tuple[Period, ...] = ()
    if first.start and last.end:
        for unit in UNITS[1:]:
            if period_around(first.start, unit) == first:
                run = calendar_periods(first.start, last.end, unit)
    elif first.label.isdecimal() and last.label.isdecimal():
        numbers = range(int(first.label), int(last.label) + 1)[: most + 1]
        run = tuple(Period(str(number)) for number in numbers)
    return run if 2 < len(periods) < len(run) <= most and set(periods) <= set(run) else periods
