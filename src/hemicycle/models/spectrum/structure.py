"""Whether a spectrum's first axis is any stronger than one found in shuffled records."""

from collections.abc import Callable

import numpy as np
from scipy import sparse

from hemicycle.engine.compilation import compiled
from hemicycle.models.spectrum.eigen import leading_eigenpairs
from hemicycle.models.spectrum.scaling import Sets, dissimilarities, inner_products

SHUFFLES = 20
_MARGIN = 4.0  # standard deviations of the shuffles: the top eigenvalue has a long right tail
_MOST_VOTES, _MOST_FOLLOWS = 1000, 150_000


def structure_in_votes(yeas: np.ndarray, rng: np.random.Generator) -> dict[str, float]:
    """Against votes with the same voters and the same margins, cast without regard to who."""
    yeas = yeas[:, rng.permutation(yeas.shape[1])[:_MOST_VOTES]]
    cast = ~np.isnan(yeas)
    turnout, counts = cast.sum(axis=0), np.nansum(yeas, axis=0).astype(int)

    def strength(sides: np.ndarray) -> float:
        centred = np.where(cast, sides - (counts / turnout).astype(np.float32), np.float32(0))
        return float(leading_eigenpairs(centred @ centred.T, 1, tolerance=1e-4)[0][0])

    def shuffled() -> float:
        return strength(_dealt(cast, turnout, counts, rng.random(cast.shape, np.float32)))

    return _verdict(strength(yeas), shuffled)


def structure_in_follows(
    follows: sparse.csr_array, measure: str, rng: np.random.Generator
) -> dict[str, float]:
    """Against networks in which every follower and every account keeps its degree."""
    kept = int(np.ceil(follows.shape[0] * min(1.0, _MOST_FOLLOWS / follows.nnz)))
    sample = follows[rng.permutation(follows.shape[0])[:kept]]
    starts, followed = sample.indptr.astype(np.int64), sample.indices.astype(np.int64)
    owners = np.repeat(np.arange(kept), np.diff(starts))

    def strength() -> float:
        sets = Sets.open_to_all(sparse.csr_array((sample.data, followed, starts), sample.shape))
        apart = dissimilarities(sets.counts().astype(np.float32), sets.term, measure)
        return float(leading_eigenpairs(inner_products(apart, sets.core), 1, None, 1e-4)[0][0])

    def shuffled(rounds: int = 2) -> float:
        for _ in range(rounds):
            _swap(starts, followed, owners, rng.integers(len(owners), size=len(owners)))
        return strength()

    observed = strength()
    shuffled(rounds=10)  # to forget the data
    return _verdict(observed, shuffled)


def _verdict(observed: float, shuffled: Callable[[], float]) -> dict[str, float]:
    chance = np.array([shuffled() for _ in range(SHUFFLES)])
    bar = max(chance.mean() + _MARGIN * chance.std(ddof=1), 1.001 * chance.max())
    return {"strength": observed / max(chance.mean(), 1e-12), "structured": bool(observed > bar)}


@compiled
def _dealt(
    cast: np.ndarray, turnout: np.ndarray, counts: np.ndarray, uniforms: np.ndarray
) -> np.ndarray:
    """Each vote's yeas, dealt at random among those who voted."""
    voters, yeas, sides = turnout.copy(), counts.copy(), np.zeros(cast.shape, np.float32)
    for member in range(cast.shape[0]):
        for vote in range(cast.shape[1]):
            if cast[member, vote]:
                yea = uniforms[member, vote] * voters[vote] < yeas[vote]
                sides[member, vote] = yea
                yeas[vote] -= yea
                voters[vote] -= 1
    return sides


@compiled
def _swap(
    starts: np.ndarray, followed: np.ndarray, owners: np.ndarray, partners: np.ndarray
) -> None:
    """Each follow trades accounts with its partner, unless that would repeat a follow."""
    for one in range(len(partners)):
        two = partners[one]
        repeats = 0
        for place in range(starts[owners[one]], starts[owners[one] + 1]):
            repeats += followed[place] == followed[two]
        for place in range(starts[owners[two]], starts[owners[two] + 1]):
            repeats += followed[place] == followed[one]
        if not repeats:
            followed[one], followed[two] = followed[two], followed[one]
