"""Event logs: who used, signed or attended what, and when."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from hemicycle.data.bipartite import with_items
from hemicycle.data.network import Network
from hemicycle.data.pairs import Entries
from hemicycle.data.wording import counted
from hemicycle.errors import InputError
from hemicycle.io.edges import Repeats, check_repeats
from hemicycle.io.grouping import Grouping
from hemicycle.io.records import Table
from hemicycle.io.roster import Roster
from hemicycle.io.table import Layout, Reading, Source, Sources
from hemicycle.io.timeline import period_column, table_timeline

EVENTS = Layout("events", ("node", "item"), ("time", "group", "label"))


def read_events(
    events: Sources,
    *,
    nodes: Source | None = None,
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
    """Read a table of `time, node, item` as a bipartite network of actors and items.

    An actor's events with one item in one period make one tie, or with `repeats="sum"` are
    counted as its weight. `project()` then counts the items that two actors share. If the table
    has a `group` column, an actor's group in a period is that of most of its events there, and
    carries over to periods with none. The other arguments are those of `read_edges`.
    """
    check_repeats(repeats)
    reading = Reading(columns, where, aliases, encoding, decimal, date_order)
    roster = Roster(reading, nodes, Grouping(reading, unaffiliated, merge_groups), covariates)
    table = roster.restrict(reading.table(events, EVENTS, **period_column(period)), "node")
    table.check_filled()
    timeline = table_timeline(table, period, roster.times(), fill=not roster.times())
    reading.notes += timeline.notes
    if period is None and len(timeline.periods) > 1 and timeline.periods[0].start:
        reading.notes.append("Each date is a period. For longer ones, give --period.")
    actors, items = table["node"].ids(), table["item"].ids()
    when, (actor,) = timeline.rows[0], roster.enrol([actors], isolates=True)
    reading.note_variants(items.values, "items")
    for name in reading.pooled_columns(table):
        _check_items_differ(table, name, when)

    fields = roster.fields(timeline.periods, (table, when, actor))
    roster.check_present(actors, when, actor, fields)
    uses = Entries(when, actor, items.codes, np.ones(len(table)))
    fields |= with_items(
        fields, items.values.tolist(), uses, prefix="item", summed=repeats == "sum"
    )
    if merged := len(table) - sum(layer.nnz for layer in fields["ties"]) // 2:
        rule = "Counted in the weights" if repeats == "sum" else "Merged"
        reading.notes.append(f"{rule}: {counted(merged, 'repeated event')}.")
    return Network(**roster.finish(fields, "read_events", period=period, repeats=repeats))


def _check_items_differ(table: Table, name: str, period: np.ndarray) -> None:
    """Bill 1 of the House is not bill 1 of the Senate, though a hashtag is the same in both."""
    item = table["item"]
    if not item.values.str.contains(r"\d").all():
        return
    rows = pd.DataFrame({"period": period, "item": item.codes, "pool": table.named(name).codes})
    distinct = rows.drop_duplicates()
    if len(clashes := distinct.index[distinct.duplicated(["period", "item"])]):
        raise InputError(
            f"{table.place(clashes[0])}: item {item.texts()[clashes[0]]!r} occurs under several "
            f"values of {name!r}. Take one with --where {name}=VALUE, or keep the items apart with "
            f"--columns item={name}+{'+'.join(table.roles['item'])}."
        )
