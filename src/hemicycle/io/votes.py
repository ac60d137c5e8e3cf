"""Roll calls: who voted how, on what."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np
import pandas as pd

from hemicycle.data import limits
from hemicycle.data.votes import UNSEATED, USUAL_SCORE, Votes, without_ties
from hemicycle.data.wording import counted, listed, natural_key
from hemicycle.errors import InputError
from hemicycle.io.column import Column
from hemicycle.io.grouping import Grouping
from hemicycle.io.records import Table
from hemicycle.io.roster import Roster
from hemicycle.io.sheets import header_key
from hemicycle.io.table import POOLING_COLUMNS, Source, Sources
from hemicycle.io.timeline import WHOLE, Timeline, period_column, table_timeline
from hemicycle.io.vote_codes import Codes, read_choices
from hemicycle.io.vote_formats import VOTES, ChamberReading


def read_votes(
    votes: Sources,
    *,
    nodes: Source | None = None,
    codes: Codes | None = None,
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
) -> Votes:
    """Read a table of `node, item, vote`, a wide table, Voteview's files or an `.ord` file.

    Parameters
    ----------
    nodes
        A table of members with their `group` and `label`, such as Voteview's members file.
    codes
        The values that mean "yea", "nay", "abstain", "absent" and "unseated", as in
        `{"yea": "Za", "nay": "Przeciw"}`, or "voteview". English words need none.
    wide
        A row a member and a column a roll call, or the reverse if a column is named `item`.
    period
        "year", another unit or a column, for a spectrum in each period. By default there is one.
    covariates
        Columns of the nodes table to keep as outside scores. `nominate_dim1` is always kept.

    The other arguments are those of `read_edges`.

    Examples
    --------
    >>> read_votes("S111_votes.csv", nodes="S111_members.csv")  # doctest: +SKIP
    """
    reading = ChamberReading(
        wide=wide,
        codes=codes,
        columns=columns,
        where=where,
        aliases=aliases,
        encoding=encoding,
        decimal=decimal,
        date_order=date_order,
    )
    roster = Roster(reading, nodes, Grouping(reading, unaffiliated, merge_groups), covariates)
    table = reading.table(votes, VOTES, **period_column(period))
    return draft_votes(reading, roster, table, period)()


def draft_votes(
    reading: ChamberReading, roster: Roster, table: Table, period: str | None
) -> Callable[[], Votes]:
    """Do all but check that every option was used, which must wait for any other table."""
    table = roster.restrict(table, "node")
    table.check_filled()
    voteview = header_key(table.roles["vote"][0]) == "cast_code"
    choice, notes = read_choices(table["vote"], reading.codes, voteview=voteview)
    if not choice.all():
        table, choice = table.take(choice != UNSEATED), choice[choice != UNSEATED]
        table.check_filled()
    timeline = table_timeline(table, period or WHOLE, roster.times() if period else ())
    reading.notes += [*notes, *timeline.notes]
    ids, when = table["node"].ids(), timeline.rows[0]
    (member,) = roster.enrol([ids], isolates=False)
    items, item, item_periods = _items(table["item"].ids(), timeline)
    reading.note_variants(pd.Index(items, dtype="str"), "roll calls")
    limits.check_limit(
        len(roster.nodes) * len(items),
        limits.MAX_PAIRS,
        "pairs of a member and a vote",
        "Choose one chamber or term with --where.",
    )
    reading.notes += _pooled_terms(table, item)
    choices = np.zeros((len(roster.nodes), len(items)), np.int8)
    choices[member, item] = choice
    if (choices[member, item] != choice).any():
        _refuse_conflict(table, member, item, choices[member, item] != choice)
    if repeats := len(choice) - int(np.count_nonzero(choices)):
        reading.notes.append(f"Merged {counted(repeats, 'repeated vote')}.")

    if roster.table is not None and roster.table.has_column(USUAL_SCORE):
        roster.covariates = list(dict.fromkeys([*roster.covariates, USUAL_SCORE]))
    fields = roster.fields(timeline.periods, (table, when, member))
    roster.check_present(ids, when, member, fields)
    fields["present"] = np.zeros_like(fields["present"])
    fields["present"][when, member] = True

    def finish() -> Votes:
        settings = {"period": period, "codes": reading.codes, "wide": reading.wide}
        members = without_ties(**roster.finish(fields, "read_votes", **settings))
        return Votes(members=members, items=items, choices=choices, item_periods=item_periods)

    return finish


def _items(column: Column, timeline: Timeline) -> tuple[tuple[str, ...], np.ndarray, np.ndarray]:
    """The roll calls in order, each row's index, and their periods. Numbers may restart in each."""
    names = column.values.tolist()
    codes, keys = pd.factorize(timeline.rows[0].astype(np.int64) * len(names) + column.codes)
    periods, own = np.divmod(keys, len(names))
    order = sorted(range(len(keys)), key=lambda key: (periods[key], natural_key(names[own[key]])))
    restart = len(keys) > len(names)
    prefixes = [f"{period.label}+" * restart for period in timeline.periods]
    items = tuple(prefixes[periods[key]] + names[own[key]] for key in order)
    return items, np.argsort(order)[codes], periods[order]


def _pooled_terms(table: Table, item: np.ndarray) -> list[str]:
    """Note a column such as `term` that varies. Refuse it if its vote numbers would collide."""
    notes = []
    for name in table.spare_columns():
        if POOLING_COLUMNS.isdisjoint(header_key(name).split("_")):
            continue
        column = table.named(name)
        if len(column.values) == 1:
            continue
        last = np.empty(item.max() + 1, column.codes.dtype)
        last[item] = column.codes
        several = (
            f"{table.origin} holds several values of {name!r} ({listed(sorted(column.values))})"
        )
        choose = f"To take one, give --where {name}={min(column.values)}"
        if (last[item] == column.codes).all():
            notes.append(f"{several}, which were read together. {choose}.")
        elif header_key(name) in POOLING_COLUMNS:  # `first_term` may just be a trait of members
            raise InputError(
                f"{several}, and the same vote numbers occur under each. {choose}; to keep them "
                f"apart, --period {name} or --columns item={name}+{'+'.join(table.roles['item'])}."
            )
    return notes


def _refuse_conflict(table: Table, member: np.ndarray, item: np.ndarray, lost: np.ndarray) -> None:
    row = int(lost.argmax())
    rows = np.flatnonzero((member == member[row]) & (item == item[row]))
    spare = [*table.spare_columns(), *table.roles.get("time", ()), *table.roles.get("group", ())]
    telling = [name for name in spare if len(set(table.named(name).codes[rows])) > 1]
    hint = f" Those rows differ in {listed(telling, 4)}." if telling else ""
    raise InputError(
        f"{table.place(row)}: {table['node'].texts()[row]!r} votes in two ways on "
        f"{table['item'].texts()[row]!r} (see {table.place(int(rows[-1]))}).{hint} If these are "
        "two roll calls or two people, join columns to tell them apart, as in --columns item=A+B, "
        "or choose rows with --where."
    )
