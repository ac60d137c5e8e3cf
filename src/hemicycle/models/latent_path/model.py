"""The specification of the latent path model."""

from dataclasses import dataclass
from itertools import compress
from typing import TYPE_CHECKING

import xarray as xr

from hemicycle.data.network import Network
from hemicycle.errors import ModelError
from hemicycle.inference.settings import one_of, whole_number
from hemicycle.models.latent.specification import LatentModel
from hemicycle.models.latent_path.basis import Basis
from hemicycle.models.latent_path.posterior import PathPosterior

if TYPE_CHECKING:
    from hemicycle.models.latent_path.result import LatentPathResult

_DEGREES = {"constant": 0, "linear": 1, "polynomial": 2, "spline": 3}
_MEMBERSHIP_ALPHA = 3.0


@dataclass(frozen=True, kw_only=True)
class LatentPath(LatentModel["LatentPathResult"]):
    """Where is each actor heading, and are parties growing coherent?

    The latent path model of Morgan, "The Latent Path Model for Dynamic Social Networks with an
    Application to Party Switching in Poland". It takes undirected, directed and bipartite networks.

    Parameters
    ----------
    shape
        Of each node's path: "constant" (a static map, for which one period is enough), "linear",
        "polynomial" or "spline".
    degree
        The number of terms beyond the constant: by default 2 for a polynomial, 3 for a spline.
    alpha
        A fixed intercept. By default it is estimated, except for memberships: with one party to a
        member, ties can be told from non-ties perfectly and it would grow without bound. There it
        is 3, so that a member who stands where a party does belongs to it with probability 0.95.
    dimensions, family, covariates, sociality, left, kernel
        As for `CLSNA`.

    Examples
    --------
    >>> network = hemicycle.read_memberships("spells.csv", period="year")  # doctest: +SKIP
    >>> LatentPath().fit(network, seed=1).coherence()  # doctest: +SKIP
    """

    shape: str = "linear"
    degree: int | None = None
    alpha: float | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        one_of("shape", self.shape, _DEGREES)
        if self.degree is None:
            return
        if self.shape not in ("polynomial", "spline"):
            raise ModelError(f"A {self.shape} path has no degree. Use a polynomial or spline.")
        self._set("degree", whole_number("degree", self.degree, 1))

    def alpha_for(self, network: Network) -> float | None:
        """The fixed intercept on this network, or None if it is estimated."""
        items = set(compress(network.labels, ~network.is_actor))
        are_memberships = bool(items) and bool(network.groups) and items >= set(network.groups)
        if self.alpha is None and are_memberships and self.family == "bernoulli":
            return _MEMBERSHIP_ALPHA
        return self.alpha

    def basis(self, network: Network) -> Basis:
        """The functions of time that make up a path on this network's periods."""
        terms = 1 + (self.degree or _DEGREES[self.shape])
        if len(network.periods) < terms:
            raise ModelError(
                f"A {self.shape} path needs at least {terms} periods, and the network has "
                f"{len(network.periods)}. Choose a shorter --period, or a simpler --shape "
                "(constant gives a static map)."
            )
        return Basis(self.shape, terms, network)

    def bind(self, network: Network) -> PathPosterior:
        return PathPosterior(self, network)

    def _result(self, tree: xr.DataTree) -> "LatentPathResult":
        from hemicycle.models.latent_path.result import LatentPathResult

        return LatentPathResult(tree)
