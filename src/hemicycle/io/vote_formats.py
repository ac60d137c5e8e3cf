"""The forms in which roll calls come, each brought to the long form of the table reader."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from hemicycle.data.wording import listed
from hemicycle.errors import InputError
from hemicycle.io.records import Table
from hemicycle.io.sheets import Sheet
from hemicycle.io.table import Layout, Reading, Sources
from hemicycle.io.vote_codes import Codes
from hemicycle.io.voteview import is_voteview, ord_sheet, voteview_sheet
from hemicycle.io.wide_votes import long_sheet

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


class ChamberReading(Reading):
    """A reading that also knows the forms in which roll calls come."""

    def __init__(self, *, wide: bool = False, codes: Codes | None = None, **options: Any) -> None:
        self.wide, self.codes = wide, codes
        super().__init__(**options)

    def table(self, sources: Sources, layout: Layout, **chosen: str) -> Table:
        if layout.name == "nodes":
            layout = replace(layout, synonyms={**layout.synonyms, **_MEMBER_COLUMNS})
        return super().table(sources, layout, **chosen)

    def sheet(self, source: Any, role: str, wanted: Collection[str] = ()) -> Sheet:
        if role != VOTES.name:
            sheet = super().sheet(source, role, wanted)
        elif isinstance(source, str | Path) and ".ord" in Path(str(source).lower()).suffixes:
            sheet = ord_sheet(self.open(source, role), self.encoding)
        elif self.wide:
            if isinstance(source, pd.DataFrame) and not isinstance(source.index, pd.RangeIndex):
                source = source.rename_axis(source.index.name or "node")
            sheet = super().sheet(source, role, wanted)
            roles = ("node", "item", *VOTES.optional)
            places = {name: self.position(VOTES, name, sheet.header) for name in roles}
            sheet = long_sheet(sheet, places, self.codes)
        else:
            sheet = super().sheet(source, role, wanted)
            if self.position(VOTES, "vote", sheet.header) is None and "vote" not in self.columns:
                raise InputError(
                    f"{sheet.origin} has no column 'vote'. Its columns are "
                    f"{listed(sheet.header, 12)}. Name the right one with --columns vote=COLUMN, "
                    "or give --wide if each roll call or member has a column."
                )
        return voteview_sheet(sheet, noted=role == VOTES.name) if is_voteview(sheet) else sheet
