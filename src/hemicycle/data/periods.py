"""Periods: their labels, their dates, and their places in time."""

import re
from calendar import isleap, monthrange
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from hemicycle.data import limits
from hemicycle.data.wording import listed
from hemicycle.errors import InputError

_DAYS_IN = {"day": 1, "week": 7, "month": 30.44, "quarter": 91.31, "year": 365.25}
UNITS = tuple(_DAYS_IN)
_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?")


@dataclass(frozen=True)
class Period:
    """A stretch of time. `start` and `end`, where known, are its first and last days."""

    label: str
    start: date | None = None
    end: date | None = None

    def __post_init__(self) -> None:
        if self.start and self.end and self.end < self.start:
            raise InputError(f"Period {self.label!r} ends on {self.end}, before it starts.")

    def days(self) -> tuple[date, date] | None:
        """The first and last days: those given, or those that a label such as `2010` implies."""
        known = self if self.start and self.end else parse_period(self.label)
        return (known.start, known.end) if known and known.start and known.end else None


def label_numbers(labels: Sequence[str]) -> list[float] | None:
    """The labels as numbers, if all of them are."""
    return [float(label) for label in labels] if all(map(_NUMBER.fullmatch, labels)) else None


def period_times(periods: Sequence[Period]) -> np.ndarray:
    """Midpoints in years if dated, else the labels' numbers if they rise, else 0, 1, 2..."""
    bounds = [(period.start, period.end) for period in periods]
    middles = [(_years(start, 0) + _years(end, 1)) / 2 for start, end in bounds if start and end]
    for times in (middles, label_numbers([period.label for period in periods]) or []):
        if len(times) == len(periods) and np.all(np.diff(times) > 0):
            return np.array(times)
    return np.arange(len(periods), dtype=float)


def _years(day: date, offset: int) -> float:
    return day.year + (day.timetuple().tm_yday - 1 + offset) / (365 + isleap(day.year))


def period_around(day: date, unit: str) -> Period:
    """The calendar period that holds a day. Weeks are ISO weeks, from Monday to Sunday."""
    if unit == "day":
        return Period(day.isoformat(), day, day)
    if unit == "week":
        year, week, weekday = day.isocalendar()
        monday = day - timedelta(weekday - 1)
        return Period(f"{year}-W{week:02}", monday, monday + timedelta(6))
    months = {"month": 1, "quarter": 3, "year": 12}[unit]
    index = (day.month - 1) // months
    last = (index + 1) * months
    suffix = {"month": f"-{last:02}", "quarter": f"-Q{index + 1}", "year": ""}[unit]
    end = date(day.year, last, monthrange(day.year, last)[1])
    return Period(f"{day.year}{suffix}", date(day.year, last - months + 1, 1), end)


def calendar_periods(first: date, last: date, unit: str) -> tuple[Period, ...]:
    """Every calendar period from the one that holds `first` to the one that holds `last`."""
    limits.check_limit(
        (last - first).days / _DAYS_IN[unit] + 1,
        limits.MAX_PERIODS,
        "periods",
        f"The dates run from {first} to {last}: correct a mistyped year, or choose a longer "
        "--period.",
    )
    periods = [period_around(first, unit)]
    while (end := periods[-1].end) and end < last:
        periods.append(period_around(end + timedelta(1), unit))
    return tuple(periods)


def parse_period(text: str) -> Period | None:
    """The period meant by `2010`, `2010-Q1`, `2010-03`, `2010-W05` or `2010-03-07`."""
    match = re.fullmatch(r"([12]\d{3})(?:[- ]?([QW])(\d\d?)|-(\d\d?)(?:-(\d\d?))?)?", text.upper())
    if not match:
        return None
    year, letter, index, month, day = match.groups()
    try:
        if letter == "W":
            return period_around(date.fromisocalendar(int(year), int(index), 1), "week")
        if letter == "Q":
            return period_around(date(int(year), 3 * int(index), 1), "quarter")
        unit = "day" if day else "month" if month else "year"
        return period_around(date(int(year), int(month or 1), int(day or 1)), unit)
    except ValueError:
        return None


def expand_labels(labels: str | Sequence[object]) -> list[str]:
    """Labels from a sequence, or from text such as `2010..2020` or `before,after`."""
    if not isinstance(labels, str):
        return [str(label) for label in labels]
    expanded: list[str] = []
    for part in labels.split(","):
        if run := re.fullmatch(r"\s*(-?\d+)\s*\.\.\s*(-?\d+)\s*", part):
            first, last = int(run[1]), int(run[2])
            limits.check_limit(last - first + 1, limits.MAX_PERIODS, "labels", f"Check {part!r}.")
            expanded += map(str, range(first, last + 1))
        else:
            expanded.append(part.strip())
    return expanded


def periods_between(periods: Sequence[Period], first: object, last: object) -> list[int]:
    """Indices from one bound to the other, inclusive. A bound is a label, a date or None."""
    kept = np.ones(len(periods), bool)
    if first is not None:
        kept &= _side_of(periods, str(first)) >= 0
    if last is not None:
        kept &= _side_of(periods, str(last)) <= 0
    if not kept.any():
        raise InputError(
            f"No period lies between {first} and {last}. They run from {periods[0].label} to "
            f"{periods[-1].label}."
        )
    return np.flatnonzero(kept).tolist()


def _side_of(periods: Sequence[Period], bound: str) -> np.ndarray:
    """For each period: negative if wholly before the bound, positive if wholly after."""
    labels = [period.label for period in periods]
    if bound in labels:
        return np.arange(len(labels)) - labels.index(bound)
    spans = [span for period in periods if (span := period.days())]
    if len(spans) == len(periods) and (days := Period(bound).days()):
        return np.array([(start > days[1]) - (end < days[0]) for start, end in spans])
    raise InputError(f"There is no period {bound!r}. The periods are {listed(labels, 12)}.")
