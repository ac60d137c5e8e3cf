"""A spectrum of accounts from their followers: who counts, and the scaling."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from hemicycle.data.limits import check_limit
from hemicycle.data.network import Network
from hemicycle.data.wording import counted, listed
from hemicycle.models.spectrum import scaling
from hemicycle.models.spectrum.job import Job
from hemicycle.models.spectrum.placement import Placement, member_table, separate_sets
from hemicycle.models.spectrum.structure import structure_in_follows
from hemicycle.progress import Step


class Following(NamedTuple):
    """The followers who count, and the blocks in which they were resampled."""

    followers: np.ndarray  # indices into the network's nodes
    matrix: sparse.csr_array  # (follower, placed account) of ones
    blocks: list[np.ndarray]
    weights: np.ndarray  # (draw, block)


def place_by_follows(
    job: Job, network: Network, period: int | None = None
) -> tuple[Placement, Following]:
    """The accounts' spectrum over one period, or over all. It has yet to be oriented."""
    model, notes = job.model, []
    periods = np.arange(len(network.periods)) if period is None else np.array([period])
    accounts = np.flatnonzero(network.is_actor & network.present[periods].any(axis=0))
    if job.only is not None:
        common = np.array([network.nodes[account] in job.only for account in accounts], bool)
        if others := int(np.sum(~common)):
            notes.append(f"Left out {counted(others, 'account')} not placed by votes.")
        accounts = accounts[common]
    layers = [network.ties[index][accounts] != 0 for index in periods]
    audiences = sum(layers[1:], layers[0])
    degrees = np.bincount(audiences.indices, minlength=len(network.nodes))
    followers = np.flatnonzero(degrees >= model.min_follows)
    if few := int(np.count_nonzero(degrees)) - len(followers):
        notes.append(
            f"Left out {counted(few, 'follower')} of fewer than {model.min_follows} accounts."
        )
    audiences = audiences[:, followers]
    sizes = np.diff(audiences.indptr)
    service = network.present[:, accounts] & np.isin(range(len(network.periods)), periods)[:, None]
    members = member_table(network, accounts, service.astype(float)).assign(observations=sizes)
    placed = sizes >= model.min_followers
    if not placed.all():
        notes.append(
            f"Left out {counted((~placed).sum(), 'account')} with fewer than "
            f"{counted(model.min_followers, 'such follower')}: "
            f"{listed(sorted(members['label'][~placed]), 5)}."
        )
    check_limit(
        placed.sum(),
        scaling.MOST_MEMBERS,
        "accounts",
        "Keep the better known with --min-followers, or swap the columns if followers were read "
        "as accounts.",
    )
    # In the order of their followers, so that no account's name can change a random draw.
    rows = np.split(audiences.indices, audiences.indptr[1:-1])
    order = sorted(np.flatnonzero(placed), key=lambda account: rows[account].tobytes())
    matrix = sparse.csr_array(audiences[order].T, dtype=np.float32)
    still = np.diff(matrix.indptr) >= model.min_follows
    if not still.all():
        notes.append(f"That left {counted((~still).sum(), 'more follower')} with too few.")
        followers, matrix = followers[still], matrix[still]
    members = members.iloc[order].reset_index(drop=True)
    members["observations"] = np.bincount(matrix.indices, minlength=len(members))
    job.check_size(len(members), len(followers), "follower", notes)

    job.progress(Step("Scaling the accounts"))
    sets = scaling.Sets.open_to_all(matrix)
    counts = sets.counts()
    positions, shares = scaling.scale(counts, sets, model.dissimilarity, model.dimensions)
    resampled = scaling.bootstrap(sets, positions, job)
    record = {
        "method": "scaling",
        "units": len(followers),
        "eigenvalue_shares": shares.tolist(),
        "notes": notes + _separate_audiences(counts[:, :-1], members),
        **structure_in_follows(matrix, model.dissimilarity, job.rng),
    }
    placement = Placement(members, positions, resampled.draws, record)
    return placement, Following(followers, matrix, resampled.blocks, resampled.weights)


def _separate_audiences(shared: np.ndarray, members: pd.DataFrame) -> list[str]:
    first = separate_sets(shared, members)
    if (count := len(first)) == 1:
        return []
    return [
        f"The accounts fall into {count} sets with no follower in common (those of "
        f"{listed(first, 3)}). Distances between sets say only that."
    ]
