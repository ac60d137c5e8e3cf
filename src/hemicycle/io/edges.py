"""Edge lists."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd

from hemicycle.data.network import Network
from hemicycle.data.pairs import Entries, to_layers, with_values
from hemicycle.data.periods import UNITS
from hemicycle.data.wording import counted, listed
from hemicycle.errors import InputError
from hemicycle.io.column import Column
from hemicycle.io.grouping import Grouping
from hemicycle.io.numbers import looks_numeric
from hemicycle.io.pair_covariates import with_pair_covariates
from hemicycle.io.records import Table
from hemicycle.io.roster import Roster
from hemicycle.io.table import Layout, Reading, Source, Sources
from hemicycle.io.timeline import WHOLE, period_column, table_timeline

EDGES = Layout("edges", ("source", "target"), ("time", "weight", "group", "label"))
Repeats = Literal["once", "sum"]


def read_edges(
    edges: Sources,
    *,
    nodes: Source | None = None,
    directed: bool = False,
    period: str | None = None,
    repeats: Repeats = "once",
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
    """Read a table of `time, source, target[, weight]`.

    A missing row is no tie, and a blank weight is an unobserved one. Self-ties are dropped.

    Parameters
    ----------
    edges
        A path or a DataFrame, or a list of them. Files with no time column are a period each.
    nodes
        A table of `node`, with `group`, `label`, and `time` or `start, end` where things change.
    directed
        Otherwise a tie listed both ways counts once.
    period
        `day`, `week`, `month`, `quarter`, `year`, a column's name, or `all` for one period.
        By default each value of `time` is a period.
    repeats
        Rows with the same pair and time count `once`, and their weights must agree; or they `sum`.
        Weights from different times in one period, or from ids joined by an alias, always add.
    unaffiliated, merge_groups
        Labels that mean "no group", and groups to join, as in `{"I": "D"}`.
    covariates
        Columns to keep, of the nodes table or of the edge list. No other column is kept.
    columns, where, aliases
        Columns by role, as in `{"node": "id"}`; the rows to keep, as in `{"chamber": "Senate"}`;
        and a table of `kind, from, to` that renames nodes and groups.
    encoding, decimal, date_order
        To settle a file that is ambiguous: `"cp1250"`; `","` or `"."`; `"dmy"` or `"mdy"`.
    """
    check_repeats(repeats)
    reading = Reading(columns, where, aliases, encoding, decimal, date_order)
    table = reading.table(edges, EDGES, **period_column(period))
    covariates = [covariates] if isinstance(covariates, str) else list(covariates)
    of_pairs = [name for name in covariates if table.has_column(name)]
    of_nodes = [name for name in covariates if name not in of_pairs]
    roster = Roster(reading, nodes, Grouping(reading, unaffiliated, merge_groups), of_nodes)
    table = roster.restrict(table, "source", "target")
    if not roster.times():
        table.check_filled()
    table.roles |= {f"covariate {name}": [name] for name in of_pairs}
    pooled = reading.pooled_columns(table)
    if unused := [name for name in table.spare_columns() if name not in pooled]:
        advice = "" if "weight" in table else " For weights, give --columns weight=COLUMN."
        reading.notes.append(f"Columns of {table.origin} not read: {listed(unused)}.{advice}")

    timeline = table_timeline(table, period, roster.times(), fill=not roster.times())
    reading.notes += timeline.notes
    ends = [table["source"].ids(), table["target"].ids()]
    when, (source, target) = timeline.rows[0], roster.enrol(ends, isolates=True)
    fields = roster.fields(timeline.periods, (table, when, source))
    weights = table.numbers(table["weight"]) if "weight" in table else np.ones(len(table))
    rows = Entries(when, source, target, weights)

    kept = source != target
    if loops := int((~kept).sum()):
        reading.notes.append(f"Dropped {counted(loops, 'self-tie')}.")
    for ids, node in zip(ends, (source, target), strict=True):
        # A row that says "no tie" or "not measured" contradicts nobody's absence.
        roster.check_present(ids, when, node, fields, kept & (np.abs(weights) > 0))
    if repeats == "once":
        keys = _listing_keys(table, ends, rows, reading, directed)
        repeated = _repeated(table, keys, weights, kept, directed)
        if count := int(repeated.sum()):
            either = "" if directed else ", in either direction"
            reading.notes.append(f"Merged {counted(count, 'row')} repeating a tie{either}.")
        kept &= ~repeated
    ties = rows if kept.all() else rows.take(kept)
    is_binary = "weight" not in table and repeats == "once"
    fields |= tie_fields(ties, fields["present"].shape, reading, directed, binary=is_binary)
    fields = roster.finish(fields, "read_edges", directed=directed, period=period, repeats=repeats)
    return with_pair_covariates(Network(**fields), table, rows, of_pairs)


def read_pair_values(path: Source, name: str, period: str | None = None, **options: Any) -> Network:
    """An edge list whose weights are a covariate: its column `name`, or `weight`, or all 1."""
    table = Reading(encoding=options.get("encoding")).table(path, EDGES)
    is_named = table.has_column(name)
    for other in [] if is_named or "weight" in table else table.spare_columns():
        column = table.named(other)
        if looks_numeric(column).all() and not column.is_missing().all():
            raise InputError(
                f"{table.origin} has no column {name!r} or 'weight' for the covariate. If it is "
                f"{other!r}, give --covariates {other}=FILE. If not, add a column of ones."
            )
    period = WHOLE if "time" not in table else period if period in UNITS else None
    return read_edges(
        path, period=period, columns={"weight": name} if is_named else None, **options
    )


def check_repeats(repeats: str) -> None:
    """Raise unless this is one of the two rules."""
    if repeats not in ("once", "sum"):
        raise InputError(f"--repeats takes once or sum, and not {repeats!r}.")


def tie_fields(
    ties: Entries, shape: tuple[int, int], reading: Reading, directed: bool, *, binary: bool = False
) -> dict[str, Any]:
    """A network's `ties`, `unobserved` and `directed`. Entries of a pair add; NaN is unobserved."""
    ways = 1 if directed else 2
    layers = to_layers(ties, shape, directed=directed)
    unobserved = [with_values(layer, np.isnan(layer.data)) for layer in layers]
    pairs = sum(np.count_nonzero(layer.data) for layer in layers) // ways
    if (joined := int(np.count_nonzero(ties.value) - pairs)) > 0:
        rule = "as one tie" if binary else "by adding weights"
        reading.notes.append(f"Joined {counted(joined, 'record')} to others of a pair, {rule}.")
    if blank := sum(layer.nnz for layer in unobserved) // ways:
        reading.notes.append(f"Blank, and so unobserved: {counted(blank, 'tie')}.")
    for layer in layers:
        layer.data = np.sign(layer.data) if binary else np.nan_to_num(layer.data, copy=False)
    return {"ties": layers, "unobserved": unobserved, "directed": directed}


def _listing_keys(
    table: Table, ends: list[Column], rows: Entries, reading: Reading, directed: bool
) -> np.ndarray:
    """A number that is equal for rows with the same time and the same ids as written."""
    source, target = rows.source, rows.target
    if reading.aliases["node"]:
        written = ends[0].values.union(ends[1].values)
        source, target = (written.get_indexer(end.values)[end.codes] for end in ends)
    if not directed:
        source, target = np.minimum(source, target), np.maximum(source, target)
    time = table["time"].names().codes if "time" in table else rows.period
    size = max(int(source.max(initial=0)), int(target.max(initial=0))) + 1
    pair = source.astype(np.int64) * size + target
    if size**2 * (int(time.max(initial=0)) + 1) >= 2**63:
        pair, size = pd.factorize(pair)[0], int(len(pair) ** 0.5) + 1
    return time.astype(np.int64) * size**2 + pair


def _repeated(
    table: Table, keys: np.ndarray, weights: np.ndarray, counts: np.ndarray, directed: bool
) -> np.ndarray:
    """Marks each listing of a tie but one, which has its weight. Raises if two weights differ."""
    repeated = np.zeros(len(keys), bool)
    order = np.argsort(keys)
    ordered = keys[order]
    again = np.flatnonzero(ordered[1:] == ordered[:-1])
    in_run = np.zeros(len(keys), bool)
    in_run[again] = in_run[again + 1] = True
    rows = order[in_run]
    rows = rows[counts[rows]]
    if not len(rows):
        return repeated
    starts = np.flatnonzero(np.append(True, np.diff(keys[rows]) != 0))
    lowest, highest = (pick.reduceat(weights[rows], starts) for pick in (np.fmin, np.fmax))
    if len(clashes := np.flatnonzero(lowest < highest)):
        twins = np.flatnonzero(keys == keys[rows[starts[clashes[0]]]])
        low, high = (twins[pick(weights[twins])] for pick in (np.nanargmin, np.nanargmax))
        raise InputError(
            f"{table.place(high)}: this tie has weight {weights[high]:g}, but {weights[low]:g} in "
            f"{table.place(low)}. Give --repeats sum to add them"
            + ("." if directed else ", or --directed if direction matters.")
        )
    repeated[rows] = True
    repeated[rows[starts]] = False
    weights[rows[starts]] = highest  # a measured weight stands for a blank one
    return repeated
