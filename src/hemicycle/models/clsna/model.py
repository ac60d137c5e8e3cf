"""The specification of CLSNA."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import TYPE_CHECKING

import xarray as xr

from hemicycle.data.network import Network
from hemicycle.engine.families import Family
from hemicycle.errors import ModelError
from hemicycle.inference.settings import one_of
from hemicycle.models.clsna.posterior import CLSNAPosterior
from hemicycle.models.latent.covariates import previous_tie
from hemicycle.models.latent.packing import Covariate
from hemicycle.models.latent.specification import LatentModel

if TYPE_CHECKING:
    from hemicycle.models.clsna.result import CLSNAResult

_CHOICES = {
    "forces": ("shared", "pairwise", "none"),
    "count_pairs": ("once", "twice"),
    "priors": ("default", "published"),
}


@dataclass(frozen=True, kw_only=True)
class CLSNA(LatentModel["CLSNAResult"]):
    """Are groups drawn to their own side, or pushed from the other?

    The coevolving latent space network with attractors of Zhu and colleagues, "Disentangling
    positive and negative partisanship in social media interactions using a coevolving latent
    space network with attractors model".

    Parameters
    ----------
    dimensions
        Of the latent space.
    family
        "bernoulli" for binary ties, "poisson" or "negative_binomial" for counts, or "normal".
    covariates
        Dyad covariates by name, and node attributes as "same:state", "difference:age",
        "sum:age", "sender:age" or "receiver:age".
    sociality
        Give each node its own effect, so that being active is not read as being central.
    left
        The group or node to put on the left of the map.
    kernel
        "exact" visits every pair. "sparse" leaves out those too far apart to matter, and is what
        "auto" chooses for large sparse networks.
    forces
        "shared": one attraction for each group, and one force between groups. "pairwise": a
        force for each ordered pair of groups. "none": a plain random walk, which needs no groups.
    persistence
        Whether last period's tie enters the predictor (delta).
    breaks
        Find change points: "auto" for any number, none included, or exactly so many.
    breaks_at
        Known change points, as the labels of the periods that begin a new stretch.
    sigma
        A fixed SD for each step of a position. By default it is estimated.
    count_pairs, priors
        The paper counts each undirected pair "twice", and has its own "published" priors.
    as_published
        Short for `sigma=1, count_pairs="twice", priors="published"`.

    Examples
    --------
    >>> fit = CLSNA().fit(hemicycle.example("congress-hashtags"), seed=1)  # doctest: +SKIP
    """

    forces: str = "shared"
    persistence: bool = True
    breaks: int | str = 0
    breaks_at: Sequence[object] = ()
    sigma: float | None = None
    count_pairs: str = "once"
    priors: str = "default"
    as_published: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.as_published:
            self._set("sigma", 1.0 if self.sigma is None else self.sigma)
            self._set("count_pairs", "twice")
            self._set("priors", "published")
        for name, choices in _CHOICES.items():
            one_of(name, getattr(self, name), choices)
        if self.sigma is not None and not 0 < self.sigma < float("inf"):
            raise ModelError(f"sigma must be above zero, not {self.sigma!r}.")
        if self.breaks != "auto":
            if not str(self.breaks).isdecimal():
                raise ModelError(f"breaks must be 'auto' or a whole number, not {self.breaks!r}.")
            self._set("breaks", int(self.breaks))
        places = [self.breaks_at] if isinstance(self.breaks_at, str | Integral) else self.breaks_at
        self._set("breaks_at", tuple(str(label) for label in places))
        if self.breaks and self.breaks_at:
            raise ModelError("Give either breaks to find or the periods of known ones, not both.")

    def bind(self, network: Network) -> CLSNAPosterior:
        if network.bipartite:
            raise ModelError(
                "CLSNA needs ties among actors, and these join actors to items. Add --project "
                "(network.project()) to tie actors by the items that they share."
            )
        if len(network.periods) < 2:
            raise ModelError(
                "CLSNA needs at least two periods, and the network has one. Add a time column, "
                "or choose a shorter --period."
            )
        if self.forces != "none" and not network.groups:
            raise ModelError(
                "The nodes have no groups. Give a table with columns node and group (--nodes "
                "FILE), or fit a model without forces (--forces none)."
            )
        return CLSNAPosterior(self, network)

    def terms(self, network: Network) -> list[Covariate]:
        lag = [previous_tie(network, Family[self.family])] if self.persistence else []
        return [*lag, *super().terms(network)]

    def pair_weight(self, network: Network) -> float:
        return 2.0 if self.count_pairs == "twice" and not network.directed else 1.0

    def _result(self, tree: xr.DataTree) -> "CLSNAResult":
        from hemicycle.models.clsna.result import CLSNAResult

        return CLSNAResult(tree)
