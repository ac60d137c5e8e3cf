"""Follower lists: who follows which account."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np

from hemicycle.data.bipartite import with_items
from hemicycle.data.network import Network
from hemicycle.data.pairs import Entries
from hemicycle.data.wording import counted
from hemicycle.io.grouping import Grouping
from hemicycle.io.records import Table
from hemicycle.io.roster import Roster
from hemicycle.io.table import Layout, Source, Sources
from hemicycle.io.timeline import WHOLE, period_column, table_timeline
from hemicycle.io.vote_formats import ChamberReading

FOLLOWS = Layout(
    "follows",
    required=("follower", "node"),
    optional=("time", "group", "label"),
    synonyms={
        "follower": ("follower_id", "user", "user_id", "source", "from"),
        "node": ("account", "account_id", "followed", "followee", "legislator", "target", "to"),
    },
)


def read_follows(
    follows: Sources,
    *,
    nodes: Source | None = None,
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
) -> Network:
    """Read a table of `follower, node` as a bipartite network of accounts and their followers.

    The accounts are the actors: `nodes` and `aliases` speak of them alone. Followers are a set
    apart, so follower 7 is never taken for account 7. A repeated follow counts once. There is
    one period unless `period` is given. The other arguments are those of `read_edges`.

    >>> read_follows("follows.csv.gz", nodes="accounts.csv")  # doctest: +SKIP
    """
    reading = ChamberReading(
        columns=columns,
        where=where,
        aliases=aliases,
        encoding=encoding,
        decimal=decimal,
        date_order=date_order,
    )
    roster = Roster(reading, nodes, Grouping(reading, unaffiliated, merge_groups), covariates)
    return draft_follows(roster, reading.table(follows, FOLLOWS, **period_column(period)), period)()


def draft_follows(roster: Roster, table: Table, period: str | None) -> Callable[[], Network]:
    """Do all but check that every option was used, which must wait for any other table."""
    table, notes = roster.restrict(table, "node"), roster.reading.notes
    table.check_filled()
    timeline = table_timeline(table, period or WHOLE, roster.times() if period else ())
    notes += timeline.notes
    accounts, followers, when = table["node"].ids(), table["follower"].ids(), timeline.rows[0]
    (account,) = roster.enrol([accounts], isolates=False)
    fields = roster.fields(timeline.periods, (table, when, account))
    roster.check_present(accounts, when, account, fields)
    uses = Entries(when, account, followers.codes, np.ones(len(table), bool))
    fields |= with_items(fields, followers.values.tolist(), uses, prefix="follower")
    if repeats := len(table) - sum(layer.nnz for layer in fields["ties"]) // 2:
        notes.append(f"Merged {counted(repeats, 'repeated follow')}.")
    return lambda: Network(**roster.finish(fields, "read_follows", period=period))
