"""Classical scaling of overlapping sets, and its bootstrap.

Each member has a set of *units*: the roll calls it voted against, or its followers.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from hemicycle.engine.alignment import best_rotation
from hemicycle.engine.compilation import compiled
from hemicycle.errors import ModelError
from hemicycle.models.spectrum.eigen import leading_eigenpairs
from hemicycle.models.spectrum.job import Job
from hemicycle.progress import Step
from hemicycle.tasks import fan_out

MOST_MEMBERS = 4000
_MOST_BLOCKS, _FEWEST_BLOCKS = 250, 16
_BLOCK_CELLS = 100_000_000  # the counts of all blocks, at four bytes each
_BATCH_CELLS = 20_000_000


class Sets(NamedTuple):
    """Who holds which units, and who could have."""

    held: sparse.csr_array  # (unit, member) of ones
    exposed: np.ndarray  # (unit, term of service): whether those with that term could hold it
    term: np.ndarray  # (member,) indices into those terms
    core: np.ndarray  # (member,) marks those who define the axes; the rest are projected

    @classmethod
    def open_to_all(cls, held: sparse.csr_array) -> Sets:
        units, members = held.shape
        return cls(held, np.ones((units, 1)), np.zeros(members, int), np.ones(members, bool))

    def counts(self, units: np.ndarray | slice = slice(None)) -> np.ndarray:
        """For each member, the units shared with each other member, then those in each term."""
        held = self.held[units]
        starts, holders = held.indptr.astype(np.int64), held.indices.astype(np.uint32)
        once = _pairs(starts, holders, held.shape[1])
        return np.hstack([once + once.T - np.diag(once.diagonal()), held.T @ self.exposed[units]])


@compiled
def _pairs(starts: np.ndarray, holders: np.ndarray, members: int) -> np.ndarray:
    """The units that each pair holds, counted on one side of the diagonal or the other."""
    counts = np.zeros((members, members), np.int32)
    for unit in range(len(starts) - 1):
        own = holders[starts[unit] : starts[unit + 1]]
        for place in range(len(own)):
            row = counts[own[place]]
            for other in own[place:]:
                row[other] += 1
    return counts


class Bootstrap(NamedTuple):
    """Replicates that resample random blocks of units, which cost no pass over the data."""

    draws: np.ndarray  # (draw, member, dimension)
    blocks: list[np.ndarray]  # the units of each block
    weights: np.ndarray  # (draw, block)


def dissimilarities(counts: np.ndarray, term: np.ndarray, measure: str) -> np.ndarray:
    """Kulczynski's 1 − ½(|A∩B|/|A| + |A∩B|/|B|), or Jaccard's, over the units open to both."""
    shared = counts[:, : len(term)]
    sizes = np.maximum(counts[:, len(term) :], 1)
    own = sizes if sizes.shape[1] == 1 else sizes[:, term]
    if measure == "jaccard":
        apart = 1 - shared / (own + own.T - shared)
    else:
        apart = 1 - shared * (0.5 / own + 0.5 / own.T)
    np.fill_diagonal(apart, 0)
    return apart


def inner_products(apart: np.ndarray, core: np.ndarray) -> np.ndarray:
    """(member, core member) products about the core's centre, from squared dissimilarities."""
    everyone = core.all()
    products = np.square(apart if everyone else apart[:, core])
    products -= (products if everyone else products[core]).mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    products *= -0.5
    return products


def scale(
    counts: np.ndarray, sets: Sets, measure: str, dimensions: int
) -> tuple[np.ndarray, np.ndarray]:
    """Positions, and each axis's share of the sum of the positive eigenvalues."""
    products = inner_products(dissimilarities(counts, sets.term, measure), sets.core)
    values = np.linalg.eigvalsh(products[sets.core])[::-1]
    found = np.count_nonzero(values > 1e-9)
    if found < dimensions:
        raise ModelError(
            f"The members differ along only {found} dimensions. Ask for fewer with --dimensions."
            if found
            else "Every member has the same record, so there is no spectrum to find."
        )
    return _positions(products, sets.core, dimensions), values[:dimensions] / values[:found].sum()


def _positions(
    products: np.ndarray,
    core: np.ndarray,
    dimensions: int,
    guess: np.ndarray | None = None,
    tolerance: float = 1e-10,
) -> np.ndarray:
    """Gower's projection, which for a core member is its ordinary coordinate."""
    square = products if core.all() else products[core]
    values, vectors = leading_eigenpairs(square, dimensions, guess, tolerance)
    return products @ (vectors / np.sqrt(np.maximum(values, 1e-9))).astype(products.dtype)


def bootstrap(sets: Sets, positions: np.ndarray, job: Job) -> Bootstrap:
    """Scale resampled units again and again, and turn each replicate to face `positions`."""
    rng, executor, measure, draws = job.rng, job.executor, job.model.dissimilarity, job.model.draws
    units, members = sets.held.shape
    cells = members * (members + sets.exposed.shape[1])
    count = min(units, int(np.clip(_BLOCK_CELLS // cells, _FEWEST_BLOCKS, _MOST_BLOCKS)))
    blocks = [np.sort(block) for block in np.array_split(rng.permutation(units), count)]
    counts = np.empty((count, cells), np.float32)
    for index, block_counts in enumerate(fan_out(sets.counts, blocks, executor)):
        counts[index] = block_counts.ravel()
    weights = rng.multinomial(count, np.full(count, 1 / count), draws).astype(np.float32)
    batch = int(np.clip(_BATCH_CELLS // cells, 1, 50))
    rescale = partial(_rescale, counts, sets.term, sets.core, measure, positions)
    replicates: list[np.ndarray] = []
    for done in fan_out(rescale, np.split(weights, range(batch, draws, batch)), executor):
        replicates += done
        job.progress(Step("Resampling", len(replicates), draws))
    centre = np.mean(replicates, axis=0)
    return Bootstrap(centre + small_sample_factor(count) * (replicates - centre), blocks, weights)


def small_sample_factor(blocks: int) -> float:
    """What makes a bootstrap of so few blocks as wide as Student's t."""
    spare = max(blocks - 1, 1)
    return float(np.sqrt(blocks / spare) * special.stdtrit(spare, 0.975) / special.ndtri(0.975))


def _rescale(
    counts: np.ndarray,
    term: np.ndarray,
    core: np.ndarray,
    measure: str,
    positions: np.ndarray,
    weights: np.ndarray,
) -> list[np.ndarray]:
    replicates = []
    for resampled in (weights @ counts).reshape(len(weights), len(term), -1):
        products = inner_products(dissimilarities(resampled, term, measure), core)
        found = _positions(products, core, positions.shape[1], positions[core].sum(axis=1), 1e-4)
        replicates.append(found @ best_rotation(found[core], positions[core]))
    return replicates
