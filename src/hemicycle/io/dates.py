"""Dates as people write them. The day is the one written, whatever time or zone follows it."""

import re
from contextlib import suppress
from datetime import date

import numpy as np

from hemicycle.data.periods import Period, parse_period, period_around
from hemicycle.io.column import Column

_MONTHS = "january february march april may june july august september october november december"
_MONTH_NUMBERS = {
    name[:length]: number
    for number, name in enumerate(_MONTHS.split(), 1)
    for length in (3, 4, len(name))
}
DATE_ORDERS = ("dmy", "mdy", "ymd")
_CLOCK = (
    r"(t|,?\s+(at\s)?)\d\d?:\d\d(:\d\d([.,]\d+)?)?(\s*[ap]\.?m\.?)?"
    r"\s*(z|utc|gmt|[a-z]{1,3}t)?\s*([-+]\d\d?(:?\d\d)?)?"
)
_WEEKDAY = r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?\s+"
_TOKEN = re.compile(r"(\d+)(?:st|nd|rd|th|[년월일年月日])?|([^\W\d_]+)")
_CENTURY_PIVOT = 69  # as in POSIX: 68 is 2068, and 69 is 1969
_NO_END = re.compile(r".*\b9999\b.*|present|current|ongoing")
# A spreadsheet counts days from here. R and Stata count from 1970 and 1960, and have not yet
# reached 30,000, which in a spreadsheet is 1982.
_SERIAL_ZERO = np.datetime64("1899-12-30")
_SERIAL = r"[1-5][0-9]{4}([.,][0-9]+)?"
_FIRST_SERIAL, _FIRST_SURE_SERIAL = 16_438, 30_000  # the first is 1945


def month_number(text: str) -> int | None:
    """1 for `Jan` or `January`, and so on."""
    return _MONTH_NUMBERS.get(text.lower())


def with_serial_dates(column: Column) -> Column:
    """The column with a spreadsheet's numbers for days, such as 40251, written as dates."""
    is_serial = column.values.str.fullmatch(_SERIAL)
    days = np.asarray(column.values[is_serial].str[:5].astype(int))
    if not len(days) or days.min() < _FIRST_SERIAL or days.max() < _FIRST_SURE_SERIAL:
        return column
    texts = column.values.to_numpy(object, copy=True)
    texts[is_serial] = (_SERIAL_ZERO + days).astype(str)
    return column.with_values(texts)


def without_clock(column: Column) -> Column:
    """Only the day of each value, so that millions of moments become a few thousand days."""
    column = with_serial_dates(column)
    texts = column.values.str.lower().str.replace(_CLOCK, " ", regex=True)
    return column.with_values(texts.str.replace(_WEEKDAY, "", regex=True).str.strip())


def readings(text: str, order: str | None = None) -> dict[str, Period]:
    """The day, month, quarter or year that a text means, under each order in which it has one."""
    orders = [order] if order else DATE_ORDERS[:2]
    if compact := re.fullmatch(r"([12]\d{3})(\d\d)(\d\d)(t?\d{6}z?)?", text):
        text = "-".join(compact.groups()[:3])
    text = re.sub(r"^(q[1-4])\W*(\d{4})$", r"\2-\1", re.sub(r"^(\d{4})\.0$", r"\1", text))
    if plain := parse_period(text):
        return dict.fromkeys(orders, plain)
    tokens = [number or word for number, word in _TOKEN.findall(text)]
    found = {}
    for candidate in orders:
        with suppress(ValueError, OverflowError):
            found[candidate] = _period(tokens, candidate, stated=order is not None)
    return found


def _period(tokens: list[str], order: str, *, stated: bool) -> Period:
    months = [str(number) for token in tokens if (number := month_number(token))]
    rest = [token for token in tokens if not month_number(token)]
    if len(tokens) == 2 and rest:
        month, year = [*months, *sorted(rest, key=len)]
        if len(year) != 4 or (not months and len(month) != 2):
            raise ValueError(tokens)
        return period_around(date(int(year), int(month), 1), "month")
    if len(tokens) != 3 or len(months) > 1:
        raise ValueError(tokens)
    year_first = len(rest[0]) == 4 or (stated and order == "ymd")
    if months:
        year, month, day = (
            (rest[0], *months, rest[1]) if year_first else (rest[1], *months, rest[0])
        )
    else:
        year, month, day = (rest[("ymd" if year_first else order).index(part)] for part in "ymd")
    if len(year) == 2:
        year = ("19" if int(year) >= _CENTURY_PIVOT else "20") + year
    if len(year) != 4 or year < "1000":
        raise ValueError(tokens)
    return period_around(date(int(year), int(month), int(day)), "day")


def read_periods(columns: list[Column], order: str | None) -> list[list[Period | None]]:
    """What each value of each column (already `without_clock`) means, or None if it is blank.

    The columns decide together whether the day or the month comes first.
    """
    meanings: list[list[dict[str, Period]]] = []
    possible = {order} if order else set(DATE_ORDERS[:2])
    for column in columns:
        blank = column.is_missing() | column.values.str.fullmatch(_NO_END.pattern)
        found = [readings(text, order) for text in column.values.where(~blank, "").tolist()]
        column.refuse(
            np.array([not reading for reading in found], bool) & ~blank,
            "{} is not a date. Write it as 2017-02-07"
            + (" or see --date-order." if order else "."),
        )
        for code, reading in enumerate(found):
            if reading and not (possible := possible & reading.keys()):
                problem = "{} has its day and month the other way round from earlier rows."
                column.fail(np.flatnonzero(column.codes == code), problem)
        meanings.append(found)
    for column, found in zip(columns, meanings, strict=True):
        column.refuse(
            np.array([len({r[o] for o in possible}) > 1 if r else False for r in found], bool),
            "in {} the day and the month could be either way round. Give --date-order dmy or "
            "--date-order mdy.",
        )
    return [[reading.get(min(possible)) for reading in found] for found in meanings]


def read_days(columns: list[Column], order: str | None) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each column, the first and last day that each row can mean. NaT where it is blank."""
    columns = [without_clock(column) for column in columns]
    days = []
    for column, periods in zip(columns, read_periods(columns, order), strict=True):
        first = np.array([period and period.start for period in periods], "datetime64[D]")
        last = np.array([period and period.end for period in periods], "datetime64[D]")
        days.append((first[column.codes], last[column.codes]))
    return days
