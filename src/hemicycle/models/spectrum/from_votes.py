"""A spectrum from roll calls: which members and votes count, under each method."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import sparse

from hemicycle.data.limits import check_limit
from hemicycle.data.votes import NAY, UNSEATED, YEA, Votes
from hemicycle.data.wording import counted, listed
from hemicycle.errors import ModelError
from hemicycle.models.spectrum import scaling
from hemicycle.models.spectrum.ideal_errors import position_draws
from hemicycle.models.spectrum.ideal_points import fit_ideal_points
from hemicycle.models.spectrum.job import Job
from hemicycle.models.spectrum.placement import Placement, member_table, separate_sets
from hemicycle.models.spectrum.structure import structure_in_votes
from hemicycle.progress import Step

if TYPE_CHECKING:
    from hemicycle.models.spectrum.model import Spectrum

_MOST_CELLS = 50_000_000
_FEWER = "Keep fewer with --where or --between."


@dataclass
class _Selection:
    """The members still in, their votes, and what has been said about the others."""

    members: pd.DataFrame
    choices: np.ndarray
    notes: list[str]

    def drop(self, dropped: np.ndarray, reason: str) -> None:
        if dropped.any():
            names = listed(sorted(self.members["label"][dropped]), 5)
            self.notes.append(f"Left out {counted(dropped.sum(), 'member')} {reason}: {names}.")
            self.members = self.members[~dropped].reset_index(drop=True)
            self.choices = self.choices[~dropped]

    def yeas(self) -> np.ndarray:
        """1, 0 or NaN, on the votes that have both a yea and a nay."""
        yea, nay = self.choices == YEA, self.choices == NAY
        divided = yea.any(axis=0) & nay.any(axis=0)
        return np.ascontiguousarray(np.where(yea | nay, yea, np.float32("nan"))[:, divided])


def place_by_votes(job: Job, votes: Votes, period: int | None = None) -> Placement:
    """The members' spectrum over one period, or over all. It has yet to be oriented."""
    inside = np.ones(len(votes.items), bool) if period is None else votes.item_periods == period
    choices, periods = votes.choices[:, inside], votes.item_periods[inside]
    nodes = np.flatnonzero(choices.any(axis=1))
    # In the order of their records, so that no name can change a random draw.
    nodes = np.array(sorted(nodes, key=lambda node: choices[node].tobytes()), int)
    check_limit(len(nodes), scaling.MOST_MEMBERS, "members", _FEWER)
    check_limit(len(nodes) * choices.shape[1], _MOST_CELLS, "pairs of a member and a vote", _FEWER)
    seated = choices[nodes] != UNSEATED
    service = np.zeros((len(votes.members.periods), len(nodes)))
    for index in np.unique(periods):
        service[index] = seated[:, periods == index].sum(axis=1)
    members = member_table(votes.members, nodes, service)
    seats = pd.Series(seated.mean(axis=1) if len(nodes) else []).groupby(members["group"]).sum()
    selection = _Selection(members, choices[nodes], [])
    if job.model.part_term == "drop":
        selection.drop(~seated.all(axis=1), "not seated for every vote")
    if job.only is not None:
        selection.drop(~selection.members["node"].isin(job.only).to_numpy(), "with no account")
    place = _by_ideal_points if job.model.method == "ideal_points" else _by_nays
    placement = place(job, selection)
    structure = structure_in_votes(selection.yeas(), job.rng)
    return placement.noting(**structure, notes=selection.notes, seats=seats.to_dict())


def _by_ideal_points(job: Job, selection: _Selection) -> Placement:
    model, total = job.model, selection.choices.shape[1]
    contested = _contested(selection.choices, model.min_minority)
    if not contested.all():
        selection.notes.append(
            f"Left out {counted(total - contested.sum(), 'roll call')} of {total:,}, where the "
            f"losing side had no votes or under {100 * model.min_minority:g}% of them."
        )
    selection.choices = selection.choices[:, contested]
    least = _least_votes(model, int(contested.sum()))
    cast = np.isin(selection.choices, (YEA, NAY)).sum(axis=1)
    if contested.any():
        selection.drop(cast < least, f"with fewer than {least} yeas and nays on the rest")
    yeas = selection.yeas()
    job.check_size(len(yeas), yeas.shape[1], "contested vote", selection.notes)
    _check_connected(~np.isnan(yeas), selection.members)
    job.progress(Step("Fitting ideal points"))
    fit = fit_ideal_points(yeas, model.dimensions)
    draws = position_draws(yeas, fit, job)
    cast_votes = ~np.isnan(yeas)
    wrong = np.count_nonzero(cast_votes & ((fit.members.mean @ fit.votes.mean.T > 0) != yeas))
    losers = np.minimum((yeas == 1).sum(axis=0), (yeas == 0).sum(axis=0)).sum()
    record = {
        "method": "ideal_points",
        "units": yeas.shape[1],
        "converged": fit.converged,
        "sweeps": fit.sweeps,
        "classified": float(1 - wrong / cast_votes.sum()),
        "classified_by_majority": float(1 - losers / cast_votes.sum()),
    }
    members = selection.members.assign(observations=cast_votes.sum(axis=1))
    # Single precision leaves members with the same record a hair apart, which would rank them.
    twins = pd.factorize(np.array([row.tobytes() for row in yeas], object))[0]
    positions = pd.DataFrame(fit.positions).groupby(twins).transform("mean").to_numpy()
    return Placement(members, positions, draws, record)


def _contested(choices: np.ndarray, least_share: float) -> np.ndarray:
    yeas, nays = (choices == YEA).sum(axis=0), (choices == NAY).sum(axis=0)
    return np.minimum(yeas, nays) >= np.maximum(least_share * (yeas + nays) - 1e-9, 1)


def _least_votes(model: "Spectrum", contested: int) -> int:
    """20, or half of the votes in a file too short for that."""
    return model.min_votes or max(min(20, contested // 2), 1)


def _check_connected(cast: np.ndarray, members: pd.DataFrame) -> None:
    voted = cast.astype(np.float32)
    first = separate_sets(voted @ voted.T, members)
    if (count := len(first)) > 1:
        raise ModelError(
            f"The members fall into {count} sets that share no vote (those of {listed(first, 3)}), "
            "so they cannot be put on one scale. Choose one chamber or term with --where."
        )


def _by_nays(job: Job, selection: _Selection) -> Placement:
    model, notes = job.model, selection.notes
    selection.drop(~(selection.choices == NAY).any(axis=1), "who never voted nay")
    nays, seated = selection.choices == NAY, selection.choices != UNSEATED
    if unopposed := int(np.sum(~nays.any(axis=0))):
        notes.append(f"No nay was cast on {counted(unopposed, 'roll call')}, which play no part.")
    # Any two who each sat for more than half of the votes have some in common.
    core = 2 * seated.sum(axis=1) > seated.shape[1]
    if not core.all():
        notes.append(
            f"Projected {counted((~core).sum(), 'member')} seated for half of the votes or fewer "
            "onto the axes of the others."
        )
    opposed = nays.any(axis=0)
    job.check_size(int(core.sum()), selection.yeas().shape[1], "contested vote", notes)
    _check_connected(seated, selection.members)
    _, first, term = np.unique(np.packbits(seated, axis=1), True, True, axis=0)
    held = sparse.csr_array(nays.T[opposed], dtype=float)
    sets = scaling.Sets(held, seated[first].T[opposed].astype(float), term.ravel(), core)
    positions, shares = scaling.scale(sets.counts(), sets, model.dissimilarity, model.dimensions)
    resampled = scaling.bootstrap(sets, positions, job)
    record = {"method": "scaling", "units": held.shape[0], "eigenvalue_shares": shares.tolist()}
    members = selection.members.assign(observations=nays.sum(axis=1))
    return Placement(members, positions, resampled.draws, record)
