"""Voteview's files: its tables of votes and members, and the older `.ord` form."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hemicycle.data.wording import counted
from hemicycle.errors import InputError
from hemicycle.io.column import Column
from hemicycle.io.delimited import as_utf8
from hemicycle.io.files import File
from hemicycle.io.sheets import Sheet, header_key, sheet_from_frame

_PARTIES = {"100": "D", "200": "R", "328": "I"}
_PRESIDENTS = r"^99(869|8[7-9]\d|9\d\d)(\.0)?$"
_ORD_HEADER = 36


def is_voteview(sheet: Sheet) -> bool:
    """Whether members are known by their ICPSR ids."""
    return "icpsr" in map(header_key, sheet.header)


def voteview_sheet(sheet: Sheet, *, noted: bool) -> Sheet:
    """Name the parties, and blank the President's rows so that the others keep their numbers."""
    keys = [header_key(name) for name in sheet.header]
    header, columns, notes = list(sheet.header), list(sheet.columns), sheet.notes
    if "party_code" in keys and "party" not in keys:
        codes = Column.from_cells(columns[keys.index("party_code")], str).names()
        parties = codes.renamed(_PARTIES)
        header.append("party")
        columns.append(pa.array(parties.values.tolist(), pa.string()).take(parties.codes))
    ids = pc.utf8_trim_whitespace(columns[keys.index("icpsr")])
    president = pc.match_substring_regex(ids, _PRESIDENTS)
    if count := len(pc.unique(ids.filter(president))):
        columns = [pc.if_else(president, "", column) for column in columns]
        if noted:
            notes += (f"Left out the stated positions of {counted(count, 'President')}.",)
    return sheet._replace(header=header, columns=columns, notes=notes)


def ord_sheet(file: File, encoding: str | None) -> Sheet:
    """Poole and Rosenthal's fixed-width lines: 36 characters on the member, then the votes."""
    text, notes = as_utf8(b"\n".join(file.members.values()), file.name, encoding)
    lines = pd.Series(text.decode().splitlines(), dtype="str").str.rstrip("\x1a \t")
    lines = lines[lines != ""]
    ids, votes = lines.str[3:8].str.strip(), lines.str[_ORD_HEADER:]
    if lines.empty:
        raise InputError(f"{file.name} is empty.")
    width = int(votes.str.len().mode().max())
    faulty = ~(ids.str.fullmatch(r"\d+") & votes.str.fullmatch(r"[0-9]+"))
    if (faulty := faulty | (votes.str.len() != width)).any():
        raise InputError(
            f"{file.name}, line {faulty.idxmax() + 1}: a line of an .ord file has an ICPSR id "
            f"in columns 4 to 8, and from column 37 a digit a vote ({width:,} on most lines)."
        )
    names, states = (
        lines.str[25:_ORD_HEADER].str.split().str.join(" "),
        lines.str[12:19].str.strip(),
    )
    shared = states.groupby(names).transform("nunique") > 1
    members = pd.DataFrame(
        {
            "congress": lines.str[:3].str.strip(),
            "icpsr": ids.str.lstrip("0"),
            "state": states,
            "party_code": lines.str[19:23].str.extract(r"(\d+)$")[0],
            "name": names.where(~shared, names + " (" + states + ")"),
        }
    )
    long = members.iloc[np.repeat(np.arange(len(members)), width)].assign(
        rollnumber=np.tile(np.arange(1, width + 1), len(members)),
        cast_code=np.frombuffer("".join(votes).encode(), np.uint8) - ord("0"),
    )
    return sheet_from_frame(file.name, long)._replace(notes=notes)
