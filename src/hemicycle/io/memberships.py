"""Who belonged to which group, and when: as spells, a row a term, or a wide table."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from hemicycle.data.bipartite import with_items
from hemicycle.data.groups import NOT_GROUPS, encode_groups
from hemicycle.data.network import Network
from hemicycle.data.pairs import Entries
from hemicycle.data.periods import UNITS, Period, calendar_periods
from hemicycle.data.spells import Overlaps, join_spells, overlaps
from hemicycle.data.wording import counted
from hemicycle.errors import InputError
from hemicycle.io.coverage import Coverage, check_forwards, one_period_each
from hemicycle.io.grouping import Grouping
from hemicycle.io.records import Table
from hemicycle.io.roster import Roster
from hemicycle.io.table import Layout, Reading, Source, Sources
from hemicycle.io.timeline import DAY, WHOLE, period_bounds, period_column, table_timeline
from hemicycle.io.wide import wide_spells

MEMBERSHIPS = Layout(
    "memberships",
    required=("node", "group"),
    optional=("start", "end", "time", "label"),
    synonyms={"time": ("term",), "label": ("name",), "start": ("from",), "end": ("to",)},
)


def read_memberships(
    memberships: Sources,
    *,
    nodes: Source | None = None,
    wide: bool = False,
    period: str | None = None,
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
    """Read group memberships as a bipartite network of actors and groups.

    An actor is present while seated, is tied to every group held at any time in a period, and
    has as its `membership` the one held longest. The spells stay in `Network.spells`.

    Parameters
    ----------
    memberships
        Spells of `node, group, start, end`, where `end` is inclusive and an open spell runs to
        the file's last date; or rows of `node, group, time`.
    wide
        The table has a row a date and a column a member, blank when not seated.
    period
        A calendar unit, a column such as the term, or `all`. By default the table's `time` or
        `term` column, or else `year`.

    The other arguments are those of `read_edges`.
    """
    reading = Reading(columns, where, aliases, encoding, decimal, date_order)
    grouping = Grouping(reading, unaffiliated, merge_groups)
    roster = Roster(reading, nodes, grouping, covariates)
    if wide and period_column(period):
        raise InputError(f"With --wide, --period takes a calendar unit, and not {period!r}.")
    if wide:
        table = wide_spells(reading, memberships, period)
    else:
        table = reading.table(memberships, MEMBERSHIPS, **period_column(period))
    table = roster.restrict(table, "node")
    table.check_filled()
    reading.pooled_columns(table)
    (actor,) = roster.enrol([table["node"].ids()], isolates=False)
    group = grouping.groups(table["group"], table.unfiltered()["group"])
    if roster.table is not None and "group" in roster.table:
        del roster.table.roles["group"]
        reading.notes.append("Groups come from the memberships, and not from the nodes table.")

    spells = None
    if "start" in table:
        periods, start, end, meetings = _dated(table, period, reading)
        rows = {"node": roster.nodes[actor], "group": group.texts(), "start": start, "end": end}
        spells = join_spells(pd.DataFrame(rows))
        reading.notes += _spell_notes(spells, len(table))
        # Rows that repeat one another must not count twice towards the group held longest.
        meetings = _once(meetings, pd.DataFrame(rows))
    elif "end" in table:
        raise InputError(f"{table.origin} has ends but no starts. Give --columns start=COLUMN.")
    else:
        timeline = table_timeline(table, period, fill=False)
        reading.notes += timeline.notes
        periods, start = timeline.periods, timeline.rows[0]
        meetings = _once(one_period_each(start), pd.DataFrame({"a": actor, "g": group.codes}))

    coverage = Coverage("spells", (len(periods), len(roster.nodes)), actor, start, meetings)
    fields: dict[str, Any] = roster.fields(periods)
    fields |= {"present": coverage.present(), "spells": spells}
    fields["groups"], fields["membership"] = encode_groups(*coverage.held(group))
    if "label" in table and (roster.table is None or "label" not in roster.table):
        fields["labels"] = roster.labels(table["label"], coverage)
    row = meetings.spell
    held = Entries(meetings.period, actor[row], group.codes[row], meetings.days)
    held = held.take(~group.values.isin(NOT_GROUPS)[held.target])
    fields |= with_items(fields, group.values.tolist(), held, prefix="group", while_tied=True)
    return Network(**roster.finish(fields, "read_memberships", wide=wide, period=period))


def _dated(
    table: Table, period: str | None, reading: Reading
) -> tuple[tuple[Period, ...], np.ndarray, np.ndarray, Overlaps]:
    """The periods, each row's first and last day, and where the rows meet the periods."""
    days = table.days(*(role for role in ("start", "end") if role in table))
    start = days[0][0]
    end = days[1][1] if "end" in table else np.full_like(start, "NaT")
    if np.isnat(start).any():
        problem = "the spell has no start ({}). Fill it, or remove the row."
        table["start"].fail(np.flatnonzero(np.isnat(start)), problem)
    check_forwards(table, start, end)
    last = np.fmax(days[0][1], end).max()
    if "end" not in table:
        end = _until_next(table["node"].ids().renamed(reading.aliases["node"]).codes, start)
    is_open = np.isnat(end)

    if period not in (WHOLE, *UNITS) and "time" in table:
        timeline = table_timeline(table, period, fill=False)
        term = timeline.rows[0]
        firsts = pd.Series(start).groupby(term).min().to_numpy("datetime64[D]")
        # An open spell cannot outlast its own term.
        ends = np.append(np.where(firsts[1:] > firsts[:-1], firsts[1:] - DAY, last), last)
        end = np.where(is_open, np.maximum(ends[term], start), end)
        lasts = pd.Series(end).groupby(term).max().to_numpy("datetime64[D]")
        order = np.argsort(firsts, kind="stable")
        periods = tuple(
            replace(timeline.periods[t], start=firsts[t].item(), end=lasts[t].item()) for t in order
        )
        meetings = Overlaps(np.arange(len(term)), np.argsort(order)[term], (end - start) // DAY + 1)
    else:
        end = np.where(is_open, last, end)
        whole = (Period(WHOLE, start.min().item(), last.item()),)
        unit = period or "year"
        periods = (
            whole if unit == WHOLE else calendar_periods(start.min().item(), last.item(), unit)
        )
        meetings = overlaps(*(d.astype(np.int64) for d in (start, end, *period_bounds(periods))))
    if is_open.any():
        reading.notes.append(
            f"With no end: {counted(is_open.sum(), 'spell')}, run to {end[is_open].max()} at most."
        )
    return periods, start, end, meetings


def _until_next(actor: np.ndarray, start: np.ndarray) -> np.ndarray:
    """In a log of changes, which has no ends, each spell lasts until the actor's next."""
    rows = pd.DataFrame({"actor": actor, "start": start})
    changes = rows.drop_duplicates().sort_values("start")
    changes["next"] = changes.groupby("actor")["start"].shift(-1)
    return rows.merge(changes, how="left")["next"].to_numpy("datetime64[D]") - DAY


def _once(meetings: Overlaps, rows: pd.DataFrame) -> Overlaps:
    repeated = rows.iloc[meetings.spell].assign(period=meetings.period).duplicated().to_numpy()
    return Overlaps(*(part[~repeated] for part in meetings))


def _spell_notes(spells: pd.DataFrame, rows: int) -> list[str]:
    notes = []
    if joined := rows - len(spells):
        notes.append(
            f"Joined {counted(joined, 'spell')} to one that it continues in the same group."
        )
    reached = spells.groupby("node")["end"].cummax().groupby(spells["node"]).shift()
    if doubled := spells.loc[spells["start"] < reached, "node"].nunique():
        notes.append(f"In two groups at once, and tied to both: {counted(doubled, 'member')}.")
    return notes
