"""The course of a fit: each basis, its periods, the comparisons, and the tree that holds them."""

import json
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from dataclasses import asdict, replace
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import xarray as xr

from hemicycle import __version__
from hemicycle.data.network import Network
from hemicycle.data.periods import Period
from hemicycle.data.votes import Votes
from hemicycle.data.wording import listed
from hemicycle.errors import ModelError
from hemicycle.inference.stored_tables import table_groups
from hemicycle.models.spectrum.audience import describe_audience
from hemicycle.models.spectrum.comparisons import agreements, outside_scores
from hemicycle.models.spectrum.finding import trusted
from hemicycle.models.spectrum.from_follows import place_by_follows
from hemicycle.models.spectrum.from_votes import place_by_votes
from hemicycle.models.spectrum.job import FEWEST_MEMBERS, Job
from hemicycle.models.spectrum.placement import Placement, member_table
from hemicycle.progress import Progress, Step
from hemicycle.tasks import random_stream

if TYPE_CHECKING:
    from hemicycle.models.spectrum.model import Spectrum

_FEWEST_IN_A_PERIOD = 10  # roll calls or followers
_BASES = ("votes", "follows")


def fit_tree(
    model: "Spectrum",
    votes: Votes | None,
    follows: Network | None,
    seed: int,
    executor: Executor,
    progress: Progress,
) -> xr.DataTree:
    """Everything that a `SpectrumResult` shows."""
    began = time.process_time()

    only: dict[str, frozenset[str]] = {}
    if model.common_members and votes and follows:
        only["votes"] = _common_members(votes, follows)

    def job(basis: str, period: int = -1) -> Job:
        rng = random_stream(seed, _BASES.index(basis), period + 1)
        return Job(model, rng, executor, progress, only.get(basis))

    rosters = {"votes": votes.members if votes else None, "follows": follows}
    networks = {basis: network for basis, network in rosters.items() if network is not None}
    scores = outside_scores(list(networks.values()), model.against)
    placed: dict[str, Placement] = {}
    tables: dict[str, pd.DataFrame] = {}
    by_period: list[pd.DataFrame] = []
    if votes is not None:
        placed["votes"], by_period = _over_periods(
            "votes",
            place_by_votes(job("votes"), votes).oriented(model.left),
            votes.members.periods,
            lambda period: place_by_votes(job("votes", period), votes, period),
        )
    if follows is not None:
        if only:
            only["follows"] = frozenset(placed["votes"].members["node"])
        follows_job = job("follows")
        accounts, following = place_by_follows(follows_job, follows)
        if votes is None:
            accounts = accounts.oriented(model.left)
        else:
            accounts = _beside(_named(accounts, votes.members), placed["votes"], model.left)
        progress(Step("Placing the audience"))
        seats = placed["votes"].record["seats"] if votes else None
        tables, entries = describe_audience(follows_job, follows, accounts, following, seats)
        placed["follows"], later = _over_periods(
            "follows",
            accounts.noting(**entries),
            follows.periods,
            lambda period: place_by_follows(job("follows", period), follows, period)[0],
        )
        by_period += later
    spectra = [_with_basis(basis, placement.table()) for basis, placement in placed.items()]
    compared, notes = agreements(spectra, scores)
    stacked = {
        "spectrum": spectra,
        "spectrum_by_period": by_period,
        "agreement": [each.table for each in compared],
        "differences": [each.differences for each in compared],
    }
    tables = {name: pd.concat(parts) for name, parts in stacked.items() if parts} | tables
    # Votes and follows that were read together share their inputs and notes.
    inputs = [each for network in networks.values() for each in network.provenance["inputs"]]
    notes = [note for network in networks.values() for note in network.notes] + notes
    record = {
        "version": __version__,
        "model": "Spectrum",
        "settings": asdict(model),
        "seed": seed,
        "inputs": [each for place, each in enumerate(inputs) if each not in inputs[:place]],
        "preparation": [each for n in networks.values() for each in n.provenance["steps"]],
        "bases": {basis: placement.record for basis, placement in placed.items()},
        "notes": list(dict.fromkeys(notes)),
        "sampling_cpu_seconds": time.process_time() - began,
    }
    data = {"votes": votes, "follows": follows}
    groups = {basis: part.to_datatree() for basis, part in data.items() if part is not None}
    root = xr.Dataset(attrs={"run": json.dumps(record)})
    return xr.DataTree.from_dict({"/": root, **table_groups(tables), **groups})


def _common_members(votes: Votes, follows: Network) -> frozenset[str]:
    accounts = list(compress(follows.nodes, follows.is_actor))
    common = frozenset(accounts).intersection(votes.nodes)
    if len(common) < FEWEST_MEMBERS:
        raise ModelError(
            f"Only {len(common)} members are in both the votes (ids such as "
            f"{listed(votes.nodes[:3])}) and the follows ({listed(accounts[:3])}). Join their ids "
            "with --aliases."
        )
    return common


def _named(accounts: Placement, members: Network) -> Placement:
    """The accounts with their members' names where they lack one, and groups if all lack one."""
    own, seated = accounts.members, np.flatnonzero(members.present.any(axis=0))
    known = member_table(members, seated, members.present[:, seated].astype(float))
    known = known.set_index("node").reindex(own["node"]).reset_index()
    lent = {"label": own["label"].where(own["label"] != own["node"], known["label"])}
    if (own["group"] == "").all():
        lent["group"] = known["group"]
    return replace(accounts, members=own.assign(**lent).fillna(own))


def _beside(accounts: Placement, voters: Placement, left: str | None) -> Placement:
    """The accounts, facing the same way as the voters if enough are both."""
    if len(accounts.shared_with(voters)[0]) < FEWEST_MEMBERS:
        named = accounts.members[["node", "label", "group"]].eq(left).any(axis=None)
        return accounts.oriented(left if named else None)
    return accounts.facing(voters).noting(
        orientation="The axis faces the same way as that by votes."
    )


def _over_periods(
    basis: str, pooled: Placement, periods: Sequence[Period], place: Callable[[int], Placement]
) -> tuple[Placement, list[pd.DataFrame]]:
    """Each period's own spectrum in the units of the pooled one, which notes those that fail."""
    tables, failed = [], []
    for index, period in enumerate(periods if len(periods) > 1 else ()):
        try:
            own = place(index)
        except ModelError:
            own = None
        if own and _stands_alone(own, pooled):
            tables.append(_with_basis(basis, own.aligned_to(pooled).table()))
            tables[-1].insert(1, "time", period.label)
        else:
            failed.append(period.label)
    if failed:
        note = f"These periods show no spectrum of their own: {listed(failed, 12)}."
        pooled = pooled.noting(notes=[*pooled.record["notes"], note])
    return pooled, tables


def _stands_alone(own: Placement, pooled: Placement) -> bool:
    enough = own.record["units"] >= _FEWEST_IN_A_PERIOD
    return enough and trusted(own.record) and len(own.shared_with(pooled)[0]) >= FEWEST_MEMBERS


def _with_basis(basis: str, table: pd.DataFrame) -> pd.DataFrame:
    table.insert(0, "basis", basis)
    return table
