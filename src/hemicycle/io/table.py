"""The one table reader: a path or a DataFrame in, columns of text found by name out.

A reader makes one `Reading` from the user's options, asks it for each table by its `Layout`,
and ends with `provenance`, which also refuses any option that applied to no table.
"""

import hashlib
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd

from hemicycle.data.groups import follow_chains
from hemicycle.data.periods import expand_labels
from hemicycle.data.provenance import extended
from hemicycle.data.wording import counted, listed, tidy, with_near_matches
from hemicycle.errors import InputError
from hemicycle.io.column import Column
from hemicycle.io.dates import DATE_ORDERS
from hemicycle.io.files import File, open_file
from hemicycle.io.formats import file_parts
from hemicycle.io.margins import without_footer
from hemicycle.io.records import Table
from hemicycle.io.sheets import Sheet, cell_text, header_key, matches, sheet_from_frame

type Source = str | PathLike[str] | pd.DataFrame
type Sources = Source | Sequence[Source]

# Other names under which a column is found. The first that the table has is taken.
SYNONYMS = {
    "node": ("actor",),
    "group": ("party",),
    "time": ("date", "period", "year"),
    "source": ("from",),
    "target": ("to",),
    "start": ("start_date",),
    "end": ("end_date",),
}
POOLING_COLUMNS = {
    "assembly",
    "chamber",
    "congress",
    "legislature",
    "parliament",
    "session",
    "term",
}
_TYPOGRAPHY = str.maketrans("‘’“”‐–—", "''\"\"---")


@dataclass(frozen=True)
class Layout:
    """A kind of table: its name in `--columns nodes.node=id`, and the roles of its columns."""

    name: str
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    synonyms: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    def names_for(self, role: str) -> tuple[str, ...]:
        """The column names that fill a role unasked, the best first."""
        return (role, *SYNONYMS.get(role, ()), *self.synonyms.get(role, ()))


_ALIASES = Layout("aliases", ("kind", "from", "to"))


class Reading:
    """The options, inputs and notes that are shared by all the tables of one call."""

    def __init__(
        self,
        columns: Mapping[str, str] | None = None,
        where: Mapping[str, object] | None = None,
        aliases: Source | None = None,
        encoding: str | None = None,
        decimal: str | None = None,
        date_order: str | None = None,
    ) -> None:
        if decimal not in (None, ".", ","):
            raise InputError(f"--decimal takes . or , and not {decimal!r}.")
        if date_order not in (None, *DATE_ORDERS):
            raise InputError(f"--date-order takes {listed(DATE_ORDERS)}, and not {date_order!r}.")
        self.columns = {key.strip().lower(): name for key, name in (columns or {}).items()}
        self.where = dict(where or {})
        self.encoding, self.decimal, self.date_order = encoding, decimal, date_order
        self.inputs: list[dict[str, str]] = []
        self.notes: list[str] = []
        self._headers: list[str] = []
        self._used_columns: set[str] = set()
        self._used_where: set[str] = set()
        self.aliases: dict[str, dict[str, str]] = {"node": {}, "group": {}}
        if aliases is not None:
            self.aliases = self._read_aliases(aliases)

    def parts(self, source: Source, role: str, wanted: Collection[str] = ()) -> dict[str, Any]:
        """Everything that a source holds, by name. The source is recorded among the inputs."""
        if isinstance(source, pd.DataFrame):
            sheet = sheet_from_frame(f"the {role} table", source)
            self.inputs.append({"role": role, "name": "DataFrame", "sha256": _checksum(sheet)})
            return {sheet.origin: sheet}
        if not isinstance(source, str | PathLike):
            raise InputError(f"The {role} must be a path or a DataFrame: not {type(source)}.")
        return file_parts(self.open(source, role), wanted, self.encoding)

    def open(self, path: str | PathLike[str], role: str) -> File:
        """Read a file, and record it among the inputs."""
        file = open_file(path)
        self.inputs.append({"role": role, "name": file.name, "sha256": file.sha256})
        return file

    def sheet(self, source: Any, role: str, wanted: Collection[str] = ()) -> Sheet:
        """The one table in a source: of several, that with most of the wanted column names."""
        return without_footer(_best_sheet(self.parts(source, role, wanted), wanted, source))

    def column_for(self, role: str) -> str | None:
        """The column that `--columns` gives a role, for a reader that finds it by itself."""
        self._used_columns.add(role)
        return self.columns.get(role)

    def asked_for(self, layout: Layout, role: str) -> str | None:
        """What `--columns` gives a role in this kind of table."""
        return self.columns.get(f"{layout.name}.{role}") or self.columns.get(role)

    def position(self, layout: Layout, role: str, header: Sequence[str]) -> int | None:
        """The column that `--columns` gives a role, or else the one with its usual name."""
        keys, asked = [header_key(name) for name in header], self.asked_for(layout, role)
        # A plain mapping is for whichever tables have that column; the others keep their own.
        claimed = {header_key(name) for name in self.columns.values()} - {role}
        names = [header_key(asked)] if asked else []
        names += [name for name in layout.names_for(role) if name not in claimed]
        return next((keys.index(name) for name in names if name in keys), None)

    def table(self, sources: Sources, layout: Layout, **chosen: str) -> Table:
        """Read one source, or several end to end. `chosen` names the columns of some roles."""
        roles = (*layout.required, *layout.optional)
        wanted = {name for role in roles for name in layout.names_for(role)}
        for names in (*self.columns.values(), *chosen.values()):
            wanted.update(map(header_key, [names, *names.split("+")]))
        several = sources if isinstance(sources, list | tuple) else [sources]
        if not several:
            raise InputError(f"No file of {layout.name} was given.")
        sheets = [self.sheet(source, layout.name, wanted) for source in several]
        table = self.from_sheets(sheets)
        for role in roles:
            self._assign(table, layout, role, chosen.get(role))
        return table if layout is _ALIASES else self._filtered(table)

    def from_sheets(self, sheets: Sequence[Sheet]) -> Table:
        """A table with no roles yet, for records that are laid out by position."""
        table = Table(sheets, self.decimal, self.date_order)
        self.notes += table.notes
        self._headers += table.header
        return table

    def aliased(self, column: Column, kind: str = "node") -> Column:
        """The column with the alias table's `node` or `group` names put in, and counted."""
        if found := int(column.values.isin(list(self.aliases[kind])).sum()):
            self.notes.append(f"The aliases replaced {counted(found, f'{kind} name')}.")
        return column.renamed(self.aliases[kind])

    def note_variants(self, names: pd.Index, noun: str) -> None:
        """Point out names that differ only in case or typography, since they are kept apart."""
        plain = names.str.casefold()
        if not plain.str.isascii().all():
            plain = plain.str.normalize("NFKC").str.translate(_TYPOGRAPHY)
        if len(twins := np.flatnonzero(plain.duplicated(keep=False))):
            pairs = sorted(zip(plain[twins], names[twins], strict=True))
            self.notes.append(
                f"Kept apart, though only their case or typography differs: the {noun} "
                f"{listed((name for _, name in pairs), 4)}."
            )

    def pooled_columns(self, table: Table) -> list[str]:
        """Columns such as `chamber` that vary without having a role. Each gets a note."""
        pooled = []
        for name in table.spare_columns():
            if header_key(name) in POOLING_COLUMNS and len(values := table.named(name).values) > 1:
                pooled.append(name)
                self.notes.append(
                    f"{table.origin} holds several values of {name!r} ({listed(sorted(values))}), "
                    f"which were read together. To take one, give --where {name}={min(values)}."
                )
        return pooled

    def provenance(self, step: str, **settings: Any) -> dict[str, Any]:
        """The record of this reading. An option that applied to no table is an error."""
        for key in self.columns.keys() - self._used_columns:
            raise InputError(
                f"--columns {key}={self.columns[key]} applies to no table here. Their columns are "
                f"{listed(self._headers, 30)}."
            )
        if unused := self.where.keys() - self._used_where:
            misses = with_near_matches(sorted(unused), self._headers)
            raise InputError(f"--where names a column that no table here has: {misses}.")
        options = ("columns", "where", "encoding", "decimal", "date_order")
        settings |= {name: getattr(self, name) for name in options}
        given = {name: value for name, value in settings.items() if value}
        return extended({}, step, inputs=self.inputs, notes=self.notes, **given)

    def _assign(self, table: Table, layout: Layout, role: str, chosen: str | None) -> None:
        addressed = f"{layout.name}.{role}"
        key = addressed if addressed in self.columns else role
        asked = chosen or self.columns.get(key)
        if asked:
            names = [asked] if table.has_column(asked) else asked.split("+")
            if all(map(table.has_column, names)):
                table.roles[role] = names
                self._used_columns.add(key)
                return
        usual = self.position(layout, role, table.header)
        insisted = bool(chosen) or key == addressed
        if usual is not None and not insisted:
            table.roles[role] = [header_key(table.header[usual])]
        elif insisted or role in layout.required:
            raise InputError(
                f"{table.origin} has no column {with_near_matches([asked or role], table.header)}. "
                f"Its columns are {listed(table.header, 30)}. Name the right one with "
                + ("--period." if chosen else f"--columns {role}=COLUMN.")
            )

    def _filtered(self, table: Table) -> Table:
        total = len(table)
        for name, wanted in self.where.items():
            if name not in table.roles and not table.has_column(name):
                continue
            self._used_where.add(name)
            column = (table.named(name) if table.has_column(name) else table[name]).names()
            chosen = column.values.isin(_wanted_values(wanted, column))
            if not chosen.any():
                raise InputError(
                    f"No row of {table.origin} has {name}={wanted}. Its values are "
                    f"{listed(sorted(column.values), 12)}."
                )
            table = table.take(chosen[column.codes])
        if len(table) < total:
            self.notes.append(f"--where kept {len(table):,} of {total:,} rows of {table.origin}.")
        return table

    def _read_aliases(self, source: Source) -> dict[str, dict[str, str]]:
        table = self.table(source, _ALIASES)
        kinds = table["kind"].with_values(table["kind"].values.str.lower())
        kinds = kinds.renamed({"actor": "node", "party": "group"})
        kinds.refuse(~kinds.values.isin(["node", "group"]), "{} must be node or group.")
        old, new = table["from"].ids(), table["to"].ids()
        rows = {kind: np.flatnonzero(kinds.texts() == kind) for kind in ("node", "group")}
        return {k: follow_chains(old.take(at).mapped_to(new.take(at))) for k, at in rows.items()}


def _wanted_values(wanted: object, column: Column) -> list[str]:
    """One value, several, or text such as `1..5` or `House,Senate` that no cell holds whole."""
    values = wanted if isinstance(wanted, Iterable) and not isinstance(wanted, str) else [wanted]
    texts = [tidy(cell_text(value)) for value in values]
    return [v for t in texts for v in ([t] if t in column.values else expand_labels(t))]


def _best_sheet(parts: Mapping[str, Any], wanted: Collection[str], source: object) -> Sheet:
    found = {name: matches(p.header, wanted) for name, p in parts.items() if isinstance(p, Sheet)}
    if not found:
        raise InputError(f"{source} holds no table. For matrices, give --from matrices.")
    best = [name for name, count in found.items() if count == max(found.values())]
    if len(best) > 1:
        raise InputError(
            f"{source} holds several tables: {listed(best)}. Name one, as in '{source}::{best[0]}'."
        )
    return parts[best[0]]


def _checksum(sheet: Sheet) -> str:
    digest = hashlib.sha256(repr(sheet.header).encode())
    for cells in sheet.columns:
        column = Column.from_cells(cells, str)
        digest.update(repr(column.values.tolist()).encode())
        digest.update(column.codes.astype("<i4").tobytes())
    return digest.hexdigest()
