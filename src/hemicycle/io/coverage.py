"""Which rows of a table speak for which node in which period."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from hemicycle.data.groups import held_longest
from hemicycle.data.periods import Period, label_numbers
from hemicycle.data.spells import Overlaps, overlaps
from hemicycle.data.wording import listed
from hemicycle.errors import InputError
from hemicycle.io.column import Column
from hemicycle.io.dates import with_serial_dates
from hemicycle.io.records import Table
from hemicycle.io.timeline import DAY, WHOLE, period_bounds, read_timeline

_FOREVER = 1e9
_LARGEST_LABEL = 10**6  # beyond it, a number such as 20170207 is a date


@dataclass(frozen=True)
class Coverage:
    """Each row's node and start, and where it meets the periods.

    `static` rows speak for all periods, and `exact` rows for one: neither may disagree. `spells`
    compete by duration. So do `records`, whose value also carries to periods that have none.
    """

    kind: Literal["static", "exact", "spells", "records"]
    shape: tuple[int, int]
    node: np.ndarray
    since: np.ndarray
    meetings: Overlaps

    def present(self) -> np.ndarray:
        """Marks each node in the periods for which it has a row."""
        present = np.zeros(self.shape, bool)
        period = slice(None) if self.kind == "static" else self.meetings.period
        present[period, self.node[self.meetings.spell]] = True
        return present

    def held(self, column: Column) -> tuple[list[str], np.ndarray]:
        """Texts, the last of them blank, and the index of each node's text in each period."""
        texts = sorted(set(column.values.tolist()) - {""})
        # Codes follow the sorted texts, so that row order never settles a draw.
        codes = pd.Index(texts, dtype="str").get_indexer(column.values)[column.codes]
        row, period, days = (part[codes[self.meetings.spell] >= 0] for part in self.meetings)
        node = self.node[row]
        winners = held_longest(
            self.shape, period, node, codes[row], duration=days, since=self.since[row]
        )
        if self.kind in ("static", "exact") and np.any(
            losers := winners[period, node] != codes[row]
        ):
            column.fail(
                row[losers],
                "{} disagrees with another row for the same node. Date the rows with `time` or "
                "with `start` and `end`, or choose some with --where.",
            )
        if self.kind in ("static", "records"):
            winners = _carried(_carried(winners)[::-1])[::-1]
        return [*texts, ""], winners

    def latest(self, column: Column) -> np.ndarray:
        """Each node's last text that is not blank."""
        rows = pd.DataFrame({"node": self.node, "since": self.since, "code": column.codes})
        rows = rows.groupby(["node", "code"], as_index=False)["since"].max()
        rows["text"] = column.values[rows["code"]]
        last = (
            rows[rows["text"] != ""].sort_values(["since", "text"]).groupby("node")["text"].last()
        )
        return last.reindex(range(self.shape[1]), fill_value="").to_numpy(object)


def _carried(codes: np.ndarray) -> np.ndarray:
    """Each gap takes the code of the nearest earlier period."""
    source = np.where(codes >= 0, np.arange(len(codes))[:, None], 0)
    return np.take_along_axis(codes, np.maximum.accumulate(source), axis=0)


def one_period_each(period: np.ndarray) -> Overlaps:
    """Rows that each fall in one period, or in none where it is negative."""
    rows = np.flatnonzero(period >= 0)
    return Overlaps(rows, period[rows], np.ones(len(rows)))


def coverage_of_records(period: np.ndarray, node: np.ndarray, shape: tuple[int, int]) -> Coverage:
    """For events or ties that carry their actor's group or name."""
    return Coverage("records", shape, node, period, one_period_each(period))


def coverage_of(
    table: Table, node: np.ndarray, periods: tuple[Period, ...], nodes: int
) -> Coverage:
    """For a nodes table, which is dated by `time`, by `start` and `end`, or not at all."""
    shape = (len(periods), nodes)
    if "time" in table:
        own = read_timeline([table["time"]], None, table.date_order, fill=False)
        labels = pd.Index([period.label for period in periods])
        period = labels.get_indexer([period.label for period in own.periods])[own.rows[0]]
        if (period >= 0).any():
            return Coverage("exact", shape, node, period, one_period_each(period))
        scale = _on_calendar(
            table, periods, *(days[own.rows[0]] for days in period_bounds(own.periods))
        )
    elif "start" in table or "end" in table:
        scale = _spell_scale(table, periods)
    else:
        first = np.zeros(len(node), int)
        return Coverage("static", shape, node, first, one_period_each(first))
    start, end = np.nan_to_num(scale[0], nan=-_FOREVER), np.nan_to_num(scale[1], nan=_FOREVER)
    check_forwards(table, start, end)
    return Coverage("spells", shape, node, start, overlaps(start, end, *scale[2:]))


def check_forwards(table: Table, start: np.ndarray, end: np.ndarray) -> None:
    """Raise for a spell that ends before it starts."""
    if len(rows := np.flatnonzero(end < start)):
        raise InputError(f"{table.place(rows[0])}: the spell ends before it starts.")


def _spell_scale(table: Table, periods: tuple[Period, ...]) -> list[np.ndarray]:
    """Rows' starts and ends, and periods' firsts and lasts, as numbers, labels' ranks or days."""
    roles = [role for role in ("start", "end") if role in table]
    columns = [with_serial_dates(table[role]).names() for role in roles]
    given = [text for column in columns for text in column.values[~column.is_missing()]]
    labels = [period.label for period in periods]
    numbers, places = label_numbers(given), label_numbers(labels)
    bounds = dict.fromkeys(("start", "end"), np.full(len(table), np.nan))
    if numbers is not None and places and max(numbers, default=0) < _LARGEST_LABEL:
        bounds |= {role: table.numbers(table[role]) for role in roles}
        return [*bounds.values(), np.array(places), np.array(places)]
    if set(given) <= set(labels) and periods[0].days() is None:
        for role, column in zip(roles, columns, strict=True):
            rank = pd.Index(labels).get_indexer(column.values)[column.codes]
            bounds[role] = np.where(rank < 0, np.nan, rank)
        return [*bounds.values(), np.arange(len(labels)), np.arange(len(labels))]
    days = dict.fromkeys(("start", "end"), np.full(len(table), "NaT", "datetime64[D]"))
    for role, (first, last) in zip(roles, table.days(*roles), strict=True):
        days[role] = first if role == "start" else last
    if labels == [WHOLE]:
        return [*map(_day_numbers, days.values()), np.array([-_FOREVER]), np.array([_FOREVER])]
    return _on_calendar(table, periods, *days.values())


def _on_calendar(
    table: Table, periods: tuple[Period, ...], start: np.ndarray, end: np.ndarray
) -> list[np.ndarray]:
    first, last = period_bounds(periods)
    if "time" in table and periods[0].label == WHOLE:
        always = np.full(len(start), np.nan)
        return [always, always, np.zeros(1), np.zeros(1)]
    if np.isnat(first).any() or ("time" in table and np.isnat(start).any()):
        raise InputError(
            f"The times in {table.origin} cannot be matched with the periods "
            f"{listed(period.label for period in periods)}. Use the same labels, or dates, in both."
        )
    return [_day_numbers(days) for days in (start, end, first, last)]


def _day_numbers(days: np.ndarray) -> np.ndarray:
    return (days - np.datetime64(0, "D")) / DAY
