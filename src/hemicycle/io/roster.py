"""Who the nodes are: their order, names, groups, presence and covariates."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from hemicycle.data.groups import UNKNOWN, encode_groups
from hemicycle.data.limits import check_size
from hemicycle.data.periods import Period
from hemicycle.data.wording import counted, listed, natural_sorted, with_near_matches
from hemicycle.errors import InputError
from hemicycle.io.column import Column
from hemicycle.io.coverage import Coverage, coverage_of, coverage_of_records
from hemicycle.io.grouping import Grouping
from hemicycle.io.numbers import looks_numeric
from hemicycle.io.records import Table
from hemicycle.io.table import Layout, Reading, Source

NODES = Layout(
    "nodes",
    required=("node",),
    optional=("time", "start", "end", "group", "label", "is_item"),
    synonyms={"node": ("id",), "label": ("name",)},
)


class Roster:
    """The nodes of one reading: those in the records, set against the nodes table if any."""

    def __init__(
        self, reading: Reading, nodes: Source | None, grouping: Grouping, covariates: Iterable[str]
    ) -> None:
        self.reading, self.grouping = reading, grouping
        self.covariates = [covariates] if isinstance(covariates, str) else list(covariates)
        self.table = None if nodes is None else reading.table(nodes, NODES)
        self.nodes = pd.Index([], dtype="str")
        if self.table is not None:
            self.table.check_filled()
            reading.pooled_columns(self.table)
        elif self.covariates:
            raise InputError(f"The covariates {listed(self.covariates)} need a table: --nodes.")

    def times(self) -> list[Column]:
        """The nodes table's column of time, if it has one: its periods belong in the network."""
        return [self.table["time"]] if self.table is not None and "time" in self.table else []

    def left_out(self, ids: Column) -> np.ndarray:
        """Marks the rows whose node was taken out of the nodes table by `--where`."""
        if self.table is None or len(self.table) == len(self.table.unfiltered()):
            return np.zeros(len(ids), bool)
        gone = self._ids(self.table.unfiltered()).values.difference(self._ids(self.table).values)
        ids = ids.renamed(self.reading.aliases["node"])
        return ids.values.isin(gone)[ids.codes]

    def restrict(self, records: Table, *roles: str) -> Table:
        """The records without those of nodes that `--where` left out."""
        gone = np.any([self.left_out(records[role].ids()) for role in roles], axis=0)
        if gone.any():
            self.reading.notes.append(
                f"Dropped {counted(int(gone.sum()), 'row')} of nodes left out."
            )
            records = records.take(~gone)
        return records

    def enrol(self, columns: Sequence[Column], *, isolates: bool) -> list[np.ndarray]:
        """Fix the nodes, and give each column's rows as indices into them.

        With `isolates`, a node of the nodes table is in the network even if it has no record.
        """
        recorded = pd.Index([], dtype="str").append([c.values for c in columns]).unique()
        self.reading.aliased(Column(recorded, np.arange(len(recorded)), str))
        columns = [column.renamed(self.reading.aliases["node"]) for column in columns]
        ids = {node for column in columns for node in column.values.tolist()}
        if self.table is not None:
            known = set(self._ids(self.table).values.tolist())
            self._check_known(columns, ids - known, known)
            if idle := len(known - ids):
                fate = f"kept ({listed(sorted(known - ids), 3)})" if isolates else "left out"
                self.reading.notes.append(
                    f"In {self.table.origin} but in no record: {counted(idle, 'node')}, {fate}."
                )
            ids = known if isolates else ids
        check_size(1, len(ids))
        self.nodes = pd.Index(natural_sorted(ids), dtype="str")
        self.reading.note_variants(self.nodes, "nodes")
        return [self._index(column) for column in columns]

    def fields(
        self,
        periods: tuple[Period, ...],
        records: tuple[Table, np.ndarray, np.ndarray] | None = None,
    ) -> dict[str, Any]:
        """The network's fields for its nodes.

        `records` is a table with each row's period and node. Its groups and labels serve where
        the nodes table has none.
        """
        shape = (len(periods), len(self.nodes))
        check_size(*shape)
        fields: dict[str, Any] = {
            "nodes": tuple(self.nodes.tolist()),
            "labels": tuple(self.nodes.tolist()),
            "periods": periods,
            "present": np.ones(shape, bool),
            "membership": np.full(shape, UNKNOWN, np.int32),
            "node_covariates": {},
        }
        if records and {"group", "label"} & records[0].roles.keys():
            table, period, node = records
            overruled = self.table is not None and "group" in self.table
            coverage = coverage_of_records(period, node, shape)
            fields |= self._attributes(table, coverage, with_groups=not overruled)
        if self.table is not None:
            table = self._rows_that_count(self.table)
            coverage = coverage_of(table, self._index(self._ids(table)), periods, shape[1])
            fields |= self._attributes(table, coverage, with_groups=True)
            fields["present"] = coverage.present()
            for name in self.covariates:
                fields["node_covariates"][name] = self._covariate(table, name, coverage)
            if "is_item" in table:
                fields["is_item"] = (self._covariate(table, "is_item", coverage) == 1).any(axis=0)
        return fields

    def labels(self, column: Column, coverage: Coverage) -> tuple[str, ...]:
        """Each node's latest name in the column, or its id if it has none."""
        column.refuse(column.values.str.contains("\x00", regex=False), "{} is not text.")
        labels = coverage.latest(column)
        return tuple(np.where(labels == "", self.nodes, labels))

    def finish(self, fields: dict[str, Any], step: str, **settings: Any) -> dict[str, Any]:
        """The fields with their provenance, once every option is known to have applied."""
        self.grouping.finish()
        is_actor = ~fields.get("is_item", np.zeros(len(fields["nodes"]), bool))
        unknown = ((fields["membership"] == UNKNOWN) & fields["present"]).any(axis=0) & is_actor
        if fields.get("groups") and unknown.any():
            names = listed((fields["nodes"][node] for node in np.flatnonzero(unknown)), 3)
            self.reading.notes.append(
                f"The group of {counted(unknown.sum(), 'node')} is unknown in some period: {names}."
            )
        provenance = self.reading.provenance(
            step,
            unaffiliated=self.grouping.unaffiliated,
            merge_groups=self.grouping.merges,
            covariates=self.covariates,
            **settings,
        )
        return fields | {"provenance": provenance}

    def check_present(
        self,
        ids: Column,
        period: np.ndarray,
        node: np.ndarray,
        fields: dict[str, Any],
        counts: np.ndarray | bool = True,
    ) -> None:
        """Raise for a record that `counts` but whose node is absent, by the nodes table."""
        present = fields["present"]
        if not present.all() and len(rows := np.flatnonzero(~present[period, node] & counts)):
            label = fields["periods"][period[rows[0]]].label
            ids.fail(rows, f"{{}} is absent in {label}, by the nodes table. Correct one of them.")

    def _ids(self, table: Table) -> Column:
        return table["node"].ids().renamed(self.reading.aliases["node"])

    def _index(self, column: Column) -> np.ndarray:
        return self.nodes.get_indexer(column.values).astype(np.int32)[column.codes]

    def _check_known(self, columns: Sequence[Column], misses: set[str], known: set[str]) -> None:
        for column in columns if misses and self.table is not None else ():
            if len(rows := np.flatnonzero(column.values.isin(misses)[column.codes])):
                raise InputError(
                    f"{column.place(rows[0])}: not in the nodes table: "
                    f"{with_near_matches(natural_sorted(misses), sorted(known))}. Correct them, "
                    "add them to it, or join ids with --aliases."
                )

    def _rows_that_count(self, table: Table) -> Table:
        """Rows of enrolled nodes. Where ids are joined, undated rows of the kept id prevail."""
        own, joined = table["node"].ids().texts(), self._ids(table).texts()
        kept = joined.isin(self.nodes)
        if not {"time", "start", "end"} & table.roles.keys():
            kept &= (own == joined) | ~joined.isin(own)
        return table.take(kept)

    def _attributes(self, table: Table, coverage: Coverage, *, with_groups: bool) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        if "group" in table and with_groups:
            column = self.grouping.groups(table["group"], table.unfiltered()["group"])
            fields["groups"], fields["membership"] = encode_groups(*coverage.held(column))
        if "label" in table:
            fields["labels"] = self.labels(table["label"], coverage)
        return fields

    def _covariate(self, table: Table, name: str, coverage: Coverage) -> np.ndarray:
        column = table[name] if name in table else table.named(name)
        numeric = looks_numeric(column)
        # Among numbers, a stray word is a slip, and must not turn them all into categories.
        if numeric.all() or (numeric & ~column.is_missing()).sum() > 2 * (~numeric).sum():
            codes, numbers = pd.factorize(table.numbers(column), use_na_sentinel=False)
            texts = pd.Index([str(number).replace("nan", "") for number in numbers], dtype="str")
            values, held = coverage.held(Column(texts, codes, column.place))
            return np.array([float(value or "nan") for value in values])[held]
        values, held = coverage.held(column)
        return np.array(values)[held]
