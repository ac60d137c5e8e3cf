"""Reading votes and follows under one set of options."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from pathlib import Path
from typing import Any

from hemicycle import storage
from hemicycle.data.network import Network
from hemicycle.data.provenance import file_record
from hemicycle.data.votes import Votes
from hemicycle.data.wording import with_near_matches
from hemicycle.errors import InputError
from hemicycle.io.follows import FOLLOWS, draft_follows
from hemicycle.io.grouping import Grouping
from hemicycle.io.records import Table
from hemicycle.io.roster import Roster
from hemicycle.io.timeline import period_column
from hemicycle.io.vote_formats import VOTES, ChamberReading
from hemicycle.io.votes import draft_votes
from hemicycle.workflows.loading import load


def read_chamber(
    votes: Sequence[Path],
    follows: Sequence[Path],
    *,
    nodes: Sequence[Path] = (),
    period: str | None = None,
    unaffiliated: Sequence[str] = (),
    merge_groups: Mapping[str, str] | None = None,
    covariates: Sequence[str] = (),
    **options: Any,
) -> list[Votes | Network]:
    """What `read_votes` and `read_follows` give, where an option need apply to only one of them.

    With both, each takes the table among `nodes` that lists all of its members, if there is one,
    and `period` applies to the votes: the follows are taken as one snapshot.
    """
    if not votes and not follows:
        raise InputError("Give --votes FILE, --follows FILE, or both.")
    reading = ChamberReading(**options)
    for name in ("wide", "codes") if not votes else ():
        if options.get(name):
            raise InputError(f"--{name} applies to --votes, and none were given.")
    grouping = Grouping(reading, unaffiliated, merge_groups)
    rosters = [Roster(reading, source, grouping, ()) for source in nodes]
    saved: dict[str, Votes | Network] = {}
    tables: dict[str, Table] = {}
    for layout, sources in ((VOTES, votes), (FOLLOWS, follows)):
        if len(sources) == 1 and storage.is_stored(sources[0]):
            saved[layout.name] = _saved(sources[0], layout.name)
        elif sources:
            dated = period_column(period if layout is VOTES or not votes else None)
            tables[layout.name] = reading.table(list(sources), layout, **dated)
    if not tables and (nodes or period or unaffiliated or merge_groups or any(options.values())):
        raise InputError("A saved file is already prepared. Give these options where it is made.")
    chosen = _assigned(rosters, tables, reading)
    if tables and not saved:
        _check_scores(covariates, rosters)
    drafts: dict[str, Callable[[], Votes | Network]] = {}
    for name in list(tables):
        roster = copy(chosen.get(name)) or Roster(reading, None, grouping, ())
        roster.covariates = [c for c in covariates if roster.table and roster.table.has_column(c)]
        if name == VOTES.name:
            drafts[name] = draft_votes(reading, roster, tables.pop(name), period)
        else:
            drafts[name] = draft_follows(roster, tables.pop(name), None if votes else period)
    data = saved | {name: finish() for name, finish in drafts.items()}
    return [data[name] for name in (VOTES.name, FOLLOWS.name) if name in data]


def _saved(path: Path, role: str) -> Votes | Network:
    data, record = load(path), {"inputs": [file_record(role, path.name, path.read_bytes())]}
    if role == VOTES.name and isinstance(data, Votes):
        return data.after("load", record)
    if role == FOLLOWS.name and isinstance(data, Network):
        return data.after("load", record)
    raise InputError(f"{path} does not hold {role}.")


def _assigned(
    rosters: Sequence[Roster], tables: Mapping[str, Table], reading: ChamberReading
) -> dict[str, Roster]:
    """A nodes table that lists neither set in full goes to the nearer, which names the misses."""

    def share_listed(roster: Roster, name: str) -> float:
        assert roster.table is not None
        known, ids = (
            table["node"].ids().renamed(reading.aliases["node"]).values
            for table in (roster.table.unfiltered(), tables[name])
        )
        return float(ids.isin(known).mean()) if len(ids) else 0.0

    chosen: dict[str, Roster] = {}
    for roster in rosters:
        shares = {name: share_listed(roster, name) for name in tables if name not in chosen}
        if not shares:
            raise InputError("There are too many --nodes: one serves the votes, one the follows.")
        full = [name for name, share in shares.items() if share == 1]
        served = full if len(rosters) == 1 else full[:1]
        chosen |= dict.fromkeys(served or [max(shares, key=shares.__getitem__)], roster)
    return chosen


def _check_scores(names: Sequence[str], rosters: Sequence[Roster]) -> None:
    tables = [roster.table for roster in rosters if roster.table is not None]
    if misses := [name for name in names if not any(t.has_column(name) for t in tables)]:
        columns = [column for table in tables for column in table.header]
        raise InputError(
            f"--against takes a column of a --nodes table, and none has "
            f"{with_near_matches(misses, columns)}."
        )
