"""Wide tables of votes: a row a member and a column a roll call, or the reverse."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa

from hemicycle.data.wording import listed
from hemicycle.errors import InputError
from hemicycle.io.column import Column
from hemicycle.io.margins import is_remarks, is_total
from hemicycle.io.records import Table
from hemicycle.io.sheets import Sheet, end_to_end
from hemicycle.io.vote_codes import Codes, could_be_votes


def long_sheet(sheet: Sheet, roles: Mapping[str, int | None], codes: Codes | None) -> Sheet:
    """A row for each vote. Rows are roll calls if `roles` places an `item`, and else members."""
    Table([sheet], None, None).check_filled()
    down, across = ("item", "node") if roles["item"] is not None else ("node", "item")
    cells = [Column.from_cells(column, str) for column in sheet.columns]
    filled = [place for place, column in enumerate(cells) if (column.values != "").any()]
    key = roles[down]
    key = (roles["label"] or filled[0]) if key is None else key
    rest = [place for place, name in enumerate(sheet.header) if name.strip() and place != key]
    spare = [place for place in rest if place not in roles.values()]
    body = [p for p in spare if not (is_total(sheet.header[p]) or is_remarks(sheet.header[p]))]
    voting = [place for place in body if could_be_votes(cells[place], codes)] or body
    names = [sheet.header[place] for place in voting]
    if not names or len(set(names)) < len(names):
        raise InputError(f"{sheet.origin} needs columns of votes, each with a name of its own.")
    notes = sheet.notes
    if aside := [sheet.header[place] for place in spare if place not in voting]:
        notes += (f"{sheet.origin}: no votes were read from the columns {listed(aside)}.",)
    rows = np.flatnonzero(np.any([(c.values != "")[c.codes] for c in cells], axis=0))
    if roles[down] is None and len(set(cells[key].codes[rows])) < len(rows):
        raise InputError(
            f"{sheet.origin}: {sheet.header[key]!r} repeats, so it cannot name the members. "
            "Name the column that does with --columns node=COLUMN."
        )

    def locate(vote: int) -> str:
        column, row = divmod(vote, len(rows))
        return f"{sheet.origin}, row {sheet.first_row + rows[row]} (under {names[column]!r})"

    repeated = np.tile(rows, len(voting))
    kept = [place for place in rest if place not in voting]
    header = [sheet.header[key] if roles[down] is not None else down, across, "vote"]
    columns = [
        sheet.columns[key].take(repeated),
        pa.array(names, pa.string()).take(np.repeat(np.arange(len(names)), len(rows))),
        end_to_end([sheet.columns[place].take(rows) for place in voting]),
    ]
    header += [sheet.header[place] for place in kept]
    columns += [sheet.columns[place].take(repeated) for place in kept]
    return Sheet(sheet.origin, header, columns, notes=notes, locate=locate)
