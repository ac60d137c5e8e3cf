"""The settings that all latent space models share, and the one way to fit them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from os import PathLike
from typing import TYPE_CHECKING

import numpy as np

from hemicycle.data.network import Network
from hemicycle.engine.families import Family
from hemicycle.errors import ModelError
from hemicycle.inference.checkpoints import Checkpoint
from hemicycle.inference.sampling import WARMUP, Plan, sample
from hemicycle.inference.settings import one_of, require_network, whole_number
from hemicycle.models.latent.covariates import named_covariate
from hemicycle.models.latent.labelling import result_tree
from hemicycle.models.latent.orientation import anchor
from hemicycle.models.latent.packing import Covariate
from hemicycle.progress import Progress, silent

if TYPE_CHECKING:
    import xarray as xr

    from hemicycle.models.latent.posterior import LatentPosterior


@dataclass(frozen=True, kw_only=True)
class LatentModel[Fit](ABC):
    """How ties depend on positions."""

    dimensions: int = 2
    family: str = "bernoulli"
    covariates: Sequence[str] = ()
    sociality: bool = False
    left: str | None = None
    kernel: str = "auto"

    def __post_init__(self) -> None:
        self._set("dimensions", whole_number("dimensions", self.dimensions, 1))
        self._set("family", one_of("family", self.family, Family.__members__))
        one_of("kernel", self.kernel, ("auto", "exact", "sparse"))
        names = [self.covariates] if isinstance(self.covariates, str) else self.covariates
        self._set("covariates", tuple(dict.fromkeys(names)))

    def fit(
        self,
        network: Network,
        *,
        seed: int | None = None,
        chains: int = 4,
        warmup: int | None = None,
        draws: int | None = None,
        max_draws: int | None = None,
        executor: Executor | None = None,
        progress: Progress = silent,
        checkpoint: str | PathLike[str] | None = None,
    ) -> Fit:
        """Sample the posterior.

        Parameters
        ----------
        seed
            The same seed gives the same numbers. Without one, the result records a fresh one.
        chains, warmup, draws, max_draws
            Counts for each chain. Without `draws`, sampling goes on until every R-hat is at most
            1.01 and every effective sample size at least 400, or until `max_draws`. That is by
            default 250 million over the number of dyads, kept between 1,000 and 20,000. Without
            `warmup` either, chains that settle in different modes start again with a longer one.
        executor
            Where chains run. The default is a thread for each core.
        checkpoint
            A file that is saved as the fit goes, and from which the same call resumes.
        """
        require_network(network)
        anchor(network, self.left)
        posterior = self.bind(network)
        if max_draws is None:
            max_draws = int(np.clip(round(2.5e8 / posterior.ties.counts.sum(), -2), 1000, 20_000))
        plan = Plan(chains, WARMUP if warmup is None else warmup, draws, max_draws)
        kept = Checkpoint(checkpoint, self, network, plan, seed)
        run = sample(
            posterior,
            plan,
            kept.seed,
            posterior.judged,
            may_restart=warmup is None and draws is None,
            resume=kept.run,
            executor=executor,
            progress=progress,
            after_round=kept.save_if_due,
        )
        return self._result(result_tree(posterior, plan, kept.seed, run))

    @abstractmethod
    def bind(self, network: Network) -> "LatentPosterior":
        """The posterior given this network, or an error that says why there is none."""

    @abstractmethod
    def _result(self, tree: "xr.DataTree") -> Fit: ...

    def terms(self, network: Network) -> list[Covariate]:
        """The predictor's covariates: the model's own, then the user's."""
        return [named_covariate(network, name) for name in self.covariates]

    def pair_weight(self, network: Network) -> float:
        """How many times each dyad enters the likelihood."""
        return 1.0

    def _set(self, name: str, value: object) -> None:
        object.__setattr__(self, name, value)

    def family_for(self, network: Network) -> Family:
        """The family, once it is clear that it can describe the network's ties."""
        family, values = Family[self.family], np.concatenate([ties.data for ties in network.ties])
        if not len(values):
            raise ModelError("The network has no ties in any period. Lower the threshold, if any.")
        are_counts = bool(np.all((values > 0) & (values == np.round(values))))
        if family is Family.bernoulli and network.weighted:
            raise ModelError(
                f"The ties are weighted (from {values.min():g} to {values.max():g}), and this "
                "model is for binary ties. Make them binary with --threshold mean (in Python, "
                'network.threshold("mean")), or model the weights with --family '
                f"{'negative_binomial' if are_counts else 'normal'}."
            )
        if family.is_count and not are_counts:
            raise ModelError(
                f"The {family.name} family is for counts, and some ties are negative or "
                "fractional. Use --family normal, or a threshold."
            )
        return family
