"""Wide tables and Voteview's files, brought to the long form that the table reader takes."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hemicycle.data.wording import counted, listed
from hemicycle.errors import InputError
from hemicycle.io.column import Column
from hemicycle.io.delimited import as_utf8
from hemicycle.io.files import File, chosen_part, open_file
from hemicycle.io.formats import file_parts
from hemicycle.io.records import Table
from hemicycle.io.sheets import Sheet, header_key, sheet_from_frame
from hemicycle.io.table import Layout, Reading, Source, Sources
from hemicycle.io.vote_codes import Codes, could_be_votes

_MEMBER_COLUMNS = {
    "node": ("icpsr", "member_id", "legislator_id", "member", "legislator", "account", "id"),
    "label": ("bioname", "member_name", "name"),
}
VOTES = Layout(
    "votes",
    required=("node", "item", "vote"),
    optional=("time", "group", "label"),
    synonyms={
        **_MEMBER_COLUMNS,
        "item": ("rollnumber", "rollcall", "roll_call", "vote_id", "division", "bill_id", "bill"),
        "vote": ("cast_code", "choice"),
        "time": ("vote_date",),
    },
)
_PARTIES = {"100": "D", "200": "R", "328": "I"}
_PRESIDENTS = r"^99(869|8[7-9]\d|9\d\d)(\.0)?$"
_ORD_HEADER = 36
_R_SUFFIXES = (".rda", ".rdata", ".rds")


class ChamberReading(Reading):
    """A reading that also knows the forms in which roll calls come."""

    def __init__(self, *, wide: bool = False, codes: Codes | None = None, **options: Any) -> None:
        self.wide, self.codes = wide, codes
        super().__init__(**options)

    def table(self, sources: Sources, layout: Layout, **chosen: str) -> Table:
        if layout.name == "nodes":
            layout = replace(layout, synonyms={**layout.synonyms, **_MEMBER_COLUMNS})
        return super().table(sources, layout, **chosen)

    def parts(self, source: Source, role: str, wanted: Collection[str] = ()) -> dict[str, Any]:
        """A legislature's R file can unpack to a gigabyte, which is let go before text is made."""
        if not _has_suffix(source, *_R_SUFFIXES):
            return super().parts(source, role, wanted)
        from hemicycle.io.r_records import SIGNATURES, r_content

        file = self._open(source, role)
        if len(file.members) > 1 or not next(iter(file.members.values())).startswith(SIGNATURES):
            return file_parts(file, wanted, self.encoding)
        try:
            content = r_content(file.members.popitem()[1], self.encoding)
        except (ValueError, IndexError, KeyError, NotImplementedError) as error:
            raise InputError(
                f"{file.name} is damaged, or in a form not known here: {error}"
            ) from error
        frames = _data_frames(content, file.name)
        return chosen_part({name: sheet_from_frame(file.name, df) for name, df in frames}, file)

    def _open(self, source: Any, role: str) -> File:
        file = open_file(source)
        self.inputs.append({"role": role, "name": file.name, "sha256": file.sha256})
        return file

    def sheet(self, source: Any, role: str, wanted: Collection[str] = ()) -> Sheet:
        if role != VOTES.name:
            sheet = super().sheet(source, role, wanted)
        elif _has_suffix(source, ".ord"):
            sheet = self._from_ord(source)
        elif self.wide:
            if isinstance(source, pd.DataFrame) and not isinstance(source.index, pd.RangeIndex):
                source = source.rename_axis(source.index.name or "node")
            sheet = self._from_wide(super().sheet(source, role, wanted))
        else:
            sheet = super().sheet(source, role, wanted)
            if self._position(sheet, "vote") is None and "vote" not in self.columns:
                raise InputError(
                    f"{sheet.origin} has no column 'vote'. Its columns are "
                    f"{listed(sheet.header, 12)}. Name the right one with --columns vote=COLUMN, "
                    "or give --wide if each roll call or member has a column."
                )
        return _from_voteview(sheet, role) if "icpsr" in map(header_key, sheet.header) else sheet

    def _position(self, sheet: Sheet, role: str) -> int | None:
        asked = self.columns.get(f"votes.{role}") or self.columns.get(role)
        keys = [header_key(name) for name in sheet.header]
        names = [*([header_key(asked)] if asked else []), *VOTES.names_for(role)]
        return next((keys.index(name) for name in names if name in keys), None)

    def _from_wide(self, sheet: Sheet) -> Sheet:
        """A row a member, or a row a roll call if a column is named as one."""
        table = Table([sheet], self.decimal, self.date_order)
        table.check_filled()
        roles = {role: self._position(sheet, role) for role in ("node", "item", *VOTES.optional)}
        down, across = ("item", "node") if roles["item"] is not None else ("node", "item")
        cells = [Column.from_cells(column, str) for column in sheet.columns]
        filled = [place for place, column in enumerate(cells) if (column.values != "").any()]
        key = roles[down]
        key = (roles["label"] or filled[0]) if key is None else key
        rest = [p for p, name in enumerate(sheet.header) if name.strip() and p != key]
        spare = [place for place in rest if place not in roles.values()]
        voting = [place for place in spare if could_be_votes(cells[place], self.codes)] or spare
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
        repeated = np.tile(rows, len(voting))
        kept = [place for place in rest if place not in voting]
        votes = [pa.array(cells[place].texts()[rows], pa.string()) for place in voting]
        return Sheet(
            f"{sheet.origin} (as a long table)",
            [sheet.header[key] if roles[down] is not None else down, across, "vote"]
            + [sheet.header[place] for place in kept],
            [
                sheet.columns[key].take(repeated),
                pa.array(names, pa.string()).take(np.repeat(np.arange(len(names)), len(rows))),
                pa.chunked_array([c for part in votes for c in getattr(part, "chunks", [part])]),
                *(sheet.columns[place].take(repeated) for place in kept),
            ],
            notes=notes,
        )

    def _from_ord(self, source: str | Path) -> Sheet:
        """Poole and Rosenthal's fixed-width lines: 36 characters on the member, then the votes."""
        file = self._open(source, VOTES.name)
        text, notes = as_utf8(b"\n".join(file.members.values()), file.name, self.encoding)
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


def _data_frames(value: object, name: str) -> Iterator[tuple[str, pd.DataFrame]]:
    if isinstance(value, pd.DataFrame):
        named_rows = not pd.api.types.is_integer_dtype(value.index)
        yield name, value.rename_axis("") if named_rows else value
    elif isinstance(value, dict):
        for key, item in value.items():
            yield from _data_frames(item, str(key))


def _has_suffix(source: object, *suffixes: str) -> bool:
    name = str(source).lower().partition("::")[0] if isinstance(source, str | Path) else ""
    return not set(suffixes).isdisjoint(Path(name).suffixes)


def _from_voteview(sheet: Sheet, role: str) -> Sheet:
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
        if role == VOTES.name:
            notes += (f"Left out the stated positions of {counted(count, 'President')}.",)
    return sheet._replace(header=header, columns=columns, notes=notes)
