"""Votes and followers whose truth is known."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import expit

from hemicycle.data.groups import UNKNOWN, encode_groups
from hemicycle.data.network import Network
from hemicycle.data.periods import Period
from hemicycle.data.votes import ABSENT, NAY, YEA, Votes, without_ties
from hemicycle.errors import ModelError
from hemicycle.tasks import random_stream, resolve_seed

_CHUNK = 10_000  # followers at a time, since each holds a number for every account


class Simulation(NamedTuple):
    """A simulated chamber, and the positions that made it."""

    votes: Votes
    follows: Network
    positions: pd.Series  # by member id


def simulate_spectrum(
    positions: pd.Series | Sequence[float] | int = 60,
    *,
    groups: Sequence[str] | None = None,
    items: int = 300,
    sharpness: float = 3.0,
    absence: float = 0.05,
    followers: int = 2000,
    mean_follows: float = 6.0,
    homophily: float = 1.0,
    audience_lean: float = 0.0,
    seed: int | None = None,
) -> Simulation:
    """A chamber that votes by the logistic model, and an audience that follows those near it.

    Parameters
    ----------
    positions
        The members' positions (a Series names them), or how many to draw from two parties.
    groups
        Each member's party. By default "Left" or "Right".
    sharpness
        The typical slope of a vote. At 0, votes say nothing of positions.
    mean_follows
        The mean number of accounts followed, which is at least 2.
    homophily
        How fast the wish to follow falls with distance. At 0, followers choose at random.
    audience_lean
        From −1 (all followers are near members on the left) to 1 (all on the right).
    """
    if min(items, followers) < 1 or mean_follows < 2 or not -1 <= audience_lean <= 1:
        raise ModelError(
            "items and followers must be 1 or more, mean_follows 2 or more, and audience_lean "
            "from -1 to 1."
        )
    rng = random_stream(resolve_seed(seed))
    if isinstance(positions, int):
        right = np.arange(positions) >= 0.55 * positions
        groups = groups or np.where(right, "Right", "Left").tolist()
        positions = (np.where(right, 1.0, -0.8) + rng.normal(0, 0.4, positions)).tolist()
    if not isinstance(positions, pd.Series):
        positions = pd.Series(positions, [f"member {n + 1}" for n in range(len(positions))])
    places = positions.to_numpy(float)
    parties = np.where(places > places.mean(), "Right", "Left") if groups is None else groups
    names, codes = np.unique(parties, return_inverse=True)
    known, membership = encode_groups(names.tolist(), codes)
    members = without_ties(
        nodes=tuple(positions.index), periods=(Period("all"),), groups=known, membership=membership
    )
    standard = (places - places.mean()) / (places.std() or 1.0)
    votes = Votes(
        members=members,
        items=tuple(f"vote {n + 1}" for n in range(items)),
        choices=_choices(standard, items, sharpness, absence, rng),
    )
    followed = _followed(standard, followers, mean_follows, homophily, audience_lean, rng)
    follows = Network(
        nodes=(*members.nodes, *(f"follower {n + 1}" for n in range(followers))),
        periods=members.periods,
        ties=(sparse.block_array([[None, followed.T], [followed, None]], format="csr"),),
        groups=known,
        membership=np.append(membership, np.full(followers, UNKNOWN)),
        is_item=np.arange(len(places) + followers) >= len(places),
    )
    return Simulation(votes, follows, positions.rename("truth"))


def _choices(
    places: np.ndarray, items: int, sharpness: float, absence: float, rng: np.random.Generator
) -> np.ndarray:
    slopes = sharpness * rng.choice([-1, 1], items) * rng.lognormal(0, 0.5, items)
    chances = expit(slopes * (places[:, None] - rng.normal(0, 0.8, items)))
    choices = np.where(rng.random(chances.shape) < chances, YEA, NAY)
    return np.where(rng.random(chances.shape) < absence, ABSENT, choices)


def _followed(
    places: np.ndarray,
    followers: int,
    mean_follows: float,
    homophily: float,
    lean: float,
    rng: np.random.Generator,
) -> sparse.csr_array:
    """Each follower draws accounts without replacement, by an exponential race."""
    pull = 1 + lean * np.sign(places)
    own = rng.choice(places, followers, p=pull / pull.sum()) + rng.normal(0, 0.4, followers)
    degrees = np.minimum(1 + rng.geometric(1 / (mean_follows - 1), followers), len(places))
    parts = []
    for first in range(0, followers, _CHUNK):
        chunk = slice(first, first + _CHUNK)
        reluctance = np.exp(homophily * np.abs(own[chunk, None] - places))
        times = rng.standard_exponential(reluctance.shape) * reluctance
        last = np.take_along_axis(np.sort(times, axis=1), degrees[chunk, None] - 1, axis=1)
        parts.append(sparse.csr_array(times <= last))
    return sparse.vstack(parts, format="csr")
