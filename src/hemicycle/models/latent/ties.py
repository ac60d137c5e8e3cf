"""A network's ties, packed for whichever kernel suits it."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hemicycle.data.network import Network
from hemicycle.data.pairs import observed_pair_count
from hemicycle.engine.dyads import Dyads
from hemicycle.engine.families import Family
from hemicycle.engine.nearby import NearbyDyads, ShiftedStars
from hemicycle.errors import ModelError
from hemicycle.models.latent.listing import can_be_listed, list_dyads, margin_for
from hemicycle.models.latent.packing import MAX_CELLS, Slots, check_memory, pack_pairs, pack_stars

if TYPE_CHECKING:
    from hemicycle.models.latent.specification import LatentModel

# In two dimensions the sparse kernel costs as much as this many pairs for each tie.
_PAIRS_A_TIE = 40
_BYTES_A_SLOT, _BYTES_A_TIE = 6000, 500
_LEAST_SPARSE = 1_000_000  # pairs; fewer are cheap enough


class Ties(NamedTuple):
    """What the kernel reads, and what a model needs to know of it."""

    pairs: Dyads | NearbyDyads
    stars: Dyads | ShiftedStars
    values: np.ndarray  # each distinct value of an observed tie
    counts: np.ndarray
    covariate_means: np.ndarray  # of the user's covariates, which are packed in standard units
    covariate_sds: np.ndarray

    @property
    def mean(self) -> float:
        return float(np.average(self.values, weights=self.counts))

    @property
    def sd(self) -> float:
        return float(np.average((self.values - self.mean) ** 2, weights=self.counts) ** 0.5)


def pack_ties(model: "LatentModel", network: Network, slots: Slots, family: Family) -> Ties:
    terms = model.terms(network)
    dyads = sum(observed_pair_count(network, t) for t in range(len(network.periods)))
    ways = 1 if network.directed else 2
    tied = sum(layer.nnz for layer in network.ties) // ways
    pairs: Dyads | NearbyDyads
    stars: Dyads | ShiftedStars
    if _is_sparse(model, network, slots, family, dyads, tied):
        pairs, stars = list_dyads(network, slots, terms, family, margin_for(tied, model.dimensions))
        cells = pairs.listed.cells, stars.listed.cells
        # Unobserved pairs are listed too, so all the others are observed blanks.
        dyads += sum(layer.nnz for layer in network.unobserved) // ways
        blanks = dyads - cells[0].shape[1]
    else:
        pairs, stars = (pack(network, slots, terms, family) for pack in (pack_pairs, pack_stars))
        cells, blanks = (pairs.cells, stars.cells), None
    observed = ~np.isnan(cells[0][0])
    values, counts = np.unique(cells[0][0, observed].astype(float), return_counts=True)
    if blanks is not None:
        zeros = counts[values == 0].sum() + blanks
        values, counts = np.append(0.0, values[values > 0]), np.append(zeros, counts[values > 0])
    if family is Family.normal and len(values) < 2:
        raise ModelError("Every observed tie has the same value, so there is nothing to fit.")
    moments = _standardise(model, cells, observed, int(counts.sum()), centre=blanks is None)
    return Ties(pairs, stars, values, counts, *moments)


def _is_sparse(
    model: "LatentModel", network: Network, slots: Slots, family: Family, dyads: int, tied: int
) -> bool:
    """Whether the sparse kernel is asked for or suits the network. If so, it must have room."""
    sizes, possible = (slots.of >= 0).sum(axis=1), can_be_listed(model.terms(network), family)
    listed = tied + sum(m.nnz for c in model.covariates for m in network.dyad_covariates.get(c, ()))
    if model.kernel == "sparse" and not possible:
        raise ModelError(
            "The sparse kernel takes neither covariates of nodes nor the normal family, with "
            "which every pair matters. Use --kernel exact."
        )
    pays = dyads > max(_PAIRS_A_TIE * 3.0 ** (model.dimensions - 2) * listed, _LEAST_SPARSE)
    # With less than a tie to a node, nothing spreads the map out, and every pair is nearby.
    suits = possible and 2 * tied >= sizes.sum() and (pays or (sizes**2).sum() > MAX_CELLS)
    if not (model.kernel == "sparse" or (model.kernel == "auto" and suits)):
        return False
    check_memory(sizes, _BYTES_A_SLOT * int(sizes.sum()) + _BYTES_A_TIE * listed)
    return True


def _standardise(
    model: "LatentModel", cells: tuple, observed: np.ndarray, dyads: int, centre: bool
) -> tuple[np.ndarray, np.ndarray]:
    """Scale the user's covariates, so that their units do not matter. Centre them if asked."""
    first = len(cells[0]) - len(model.covariates)
    values = cells[0][first:, observed].astype(float)
    means = values.sum(axis=1) / dyads
    squares = ((values - means[:, None]) ** 2).sum(axis=1) + (dyads - values.shape[1]) * means**2
    for name, square in zip(model.covariates, squares, strict=True):
        if square <= 0:
            raise ModelError(f"The covariate {name!r} is the same for every pair. Leave it out.")
    means, sds = means * centre, np.sqrt(squares / dyads)
    for packed in cells:
        packed[first:] -= means[:, None]
        packed[first:] /= sds[:, None]
    return means, sds
