"""Wide tables of memberships: a row a date, a column a member, and the group in each cell."""

import numpy as np
import pandas as pd

from hemicycle.data.periods import UNITS
from hemicycle.data.wording import listed
from hemicycle.errors import InputError
from hemicycle.io.dates import read_days
from hemicycle.io.grids import TextGrid, text_grid
from hemicycle.io.margins import is_remarks, is_total
from hemicycle.io.records import Table
from hemicycle.io.sheets import header_key, sheet_from_frame
from hemicycle.io.table import POOLING_COLUMNS, SYNONYMS, Reading, Sources
from hemicycle.io.timeline import DAY, period_bounds, read_timeline

_ABOUT_THE_DATE = {"time", *SYNONYMS["time"], "week", "weekday", "month", *POOLING_COLUMNS}
_MOST_GROUPS_ALONE = 2


def wide_spells(reading: Reading, source: Sources, period: str | None) -> Table:
    """The same records in the long form. A row holds until the day before the next."""
    if isinstance(source, list | tuple):
        if len(source) != 1:
            raise InputError(f"--wide reads one file, and {len(source)} were given.")
        source = source[0]
    if isinstance(source, pd.DataFrame) and isinstance(source.index, pd.DatetimeIndex):
        source = source.rename_axis("date")
    sheet = reading.sheet(source, "memberships")
    reading.notes += sheet.notes
    asked = reading.column_for("time")
    names = [header_key(name) for name in sheet.header]
    keys = [
        n for n in ([header_key(asked)] if asked else ["time", *SYNONYMS["time"]]) if n in names
    ]
    if asked and not keys:
        raise InputError(f"{sheet.origin} has no column {asked!r}.")
    whole = text_grid(sheet, names.index(keys[0]) if keys else None)
    dates, members, cells = whole.with_columns(_are_members(whole, sheet.origin, reading))
    members = members.ids()
    members.refuse(np.bincount(members.codes) > 1, "{} heads two columns.")
    if period in UNITS:
        read_days([dates], reading.date_order)  # so that a bad date is reported by its own row
    timeline = read_timeline([dates], None, reading.date_order, fill=False)
    row_of = timeline.rows[0]
    if len(repeats := np.flatnonzero(pd.Index(row_of).duplicated())):
        dates.fail(repeats, "{} has a row already. A wide table has one row for each date.")
    if timeline.notes:
        raise InputError(f"{sheet.origin}: --wide needs a row a date, and a column a member.")

    cells = cells.names()
    grid = cells.codes.reshape(len(members), len(dates))[:, np.argsort(row_of)]
    first, last = period_bounds(timeline.periods)
    is_dated = not np.isnat(first).any()
    begins = np.ones(grid.shape, bool)
    if is_dated:
        begins[:, 1:] = grid[:, 1:] != grid[:, :-1]
    member, row = np.nonzero(begins)
    long = pd.DataFrame({"node": members.texts()[member], "group": cells.values[grid[member, row]]})
    if is_dated:
        following = np.append(row[1:], 0)  # 0 where the next run is another member's
        long["start"] = first[row]
        long["end"] = np.where(following > 0, first[following] - DAY, last[-1])
    else:
        long["time"] = [timeline.periods[index].label for index in row]
    table = reading.from_sheets([sheet_from_frame(sheet.origin, long[long["group"] != ""])])
    table.roles = {name: [name] for name in long.columns}
    return table


def _are_members(grid: TextGrid, origin: str, reading: Reading) -> np.ndarray:
    """Marks the members' columns. Others are told by their heading, or by what they hold."""
    names = grid.columns.texts().tolist()
    is_member = np.array(
        [not (is_remarks(n) or is_total(n) or header_key(n) in _ABOUT_THE_DATE) for n in names]
    )
    is_filled = grid.cells.values != ""
    columns = grid.cells.codes.reshape(len(names), -1)
    held = [np.unique(codes[is_filled[codes]]) for codes in columns]
    holders = np.bincount(np.concatenate(held), minlength=len(is_filled))
    sizes = np.array([len(groups) for groups in held])
    alone = is_member & (sizes > 0) & np.array([(holders[groups] == 1).all() for groups in held])
    # Where most share their groups, nobody passes through several that no one else ever joins.
    if 2 * alone.sum() < is_member.sum():
        is_member &= ~(alone & ((sizes > _MOST_GROUPS_ALONE) | (grid.columns.texts() == "")))
        if len(doubtful := grid.columns.texts()[alone & is_member]):
            reading.notes.append(f"Read as members, but in no one's group: {listed(doubtful)}.")
    if not is_member.any():
        raise InputError(f"{origin}: --wide needs a row a date, and a column a member.")
    if len(aside := grid.columns.texts()[~is_member]):
        reading.notes.append(f"Columns of {origin} not read as members: {listed(aside)}.")
    return is_member
