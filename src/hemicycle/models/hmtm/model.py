"""The specification of the hidden Markov tensor model."""

import json
from collections.abc import Sequence
from concurrent.futures import Executor
from dataclasses import asdict, dataclass
from numbers import Integral
from os import PathLike
from typing import TYPE_CHECKING

import xarray as xr

from hemicycle import __version__
from hemicycle.data.limits import check_pairs
from hemicycle.data.network import Network
from hemicycle.data.wording import with_near_matches
from hemicycle.engine.compilation import announcing_compilation
from hemicycle.errors import ModelError
from hemicycle.inference.checkpoints import Checkpoint
from hemicycle.inference.sampling import Plan
from hemicycle.inference.settings import one_of, require_network, whole_number
from hemicycle.models.hmtm.breaks import find_breaks
from hemicycle.models.hmtm.chains import GibbsChain
from hemicycle.models.hmtm.fitting import Fitting
from hemicycle.models.hmtm.layers import CORRECTIONS
from hemicycle.models.hmtm.maps import draw_maps
from hemicycle.progress import Progress, silent
from hemicycle.tasks import workers

if TYPE_CHECKING:
    from hemicycle.models.hmtm.result import HMTMResult

WARMUP = 200
MAX_DRAWS = 2000
_CHOICES = {"correction": CORRECTIONS, "errors": ("normal", "student")}


@dataclass(frozen=True, kw_only=True)
class HMTM:
    """When did the structure of a network break?

    The hidden Markov multilinear tensor model, after Shin, Yang and Park, "Twists and Turns in the
    US-North Korea Dialogue: Key Figure Dynamic Network Analysis using News Articles".

    Parameters
    ----------
    breaks
        "auto" for any number, none included, or exactly so many.
    breaks_at
        Known breaks, as the labels of the periods that begin a new regime.
    rank
        The number of latent dimensions. With a degree correction, k blocks need k − 1.
    correction
        For degree: by the principal "eigenvector", by "modularity", or "none".
    errors, freedom
        "normal", or "student" with so many degrees of freedom, which lets a period that fits
        badly count for less in its regime's map.
    persistence
        Whether to allow for ties that carry over from one period to the next.
    dispersion
        How many times more the structure fluctuates than independent noise would make it. By
        default it is measured. Lower values give more breaks.
    jitter
        The share of their length by which positions may wander in any period without a break. It
        decides how small a change counts in data with little noise, such as party rosters.
    stay
        The two parameters of the Beta prior on staying in a regime. The default is the number of
        periods and 1, which makes all partitions about equally likely.
    blocks
        The number of blocks in each regime. By default it is chosen regime by regime.

    Examples
    --------
    >>> fit = HMTM().fit(hemicycle.simulate_regimes("split").network, seed=1)  # doctest: +SKIP
    """

    breaks: int | str = "auto"
    breaks_at: Sequence[object] = ()
    rank: int = 2
    correction: str = "eigenvector"
    errors: str = "normal"
    freedom: float = 5.0
    persistence: bool = True
    dispersion: float | None = None
    jitter: float = 0.1
    stay: tuple[float, float] | None = None
    blocks: int | None = None

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            self._set(name, one_of(name, getattr(self, name), choices))
        for name, least, word in ("breaks", 0, "auto"), ("rank", 1, ""), ("blocks", 1, None):
            if (value := getattr(self, name)) != word or name == "rank":
                number = int(value) if str(value).isdecimal() else value
                self._set(name, whole_number(name, number, least, repr(word) if word else ""))
        if self.stay is not None:
            self._set("stay", tuple(map(float, self.stay)))
            if len(self.stay) != 2 or not all(0 < value < float("inf") for value in self.stay):
                raise ModelError(f"stay must be two numbers above zero, not {self.stay!r}.")
        for name in ["freedom", *["dispersion"] * (self.dispersion is not None)]:
            if not 0 < (value := float(getattr(self, name))) < float("inf"):
                raise ModelError(f"{name} must be above zero, not {value!r}.")
            self._set(name, value)
        if not 0 <= self.jitter < float("inf"):
            raise ModelError(f"jitter must be zero or more, not {self.jitter!r}.")
        self._set("jitter", float(self.jitter))
        places = [self.breaks_at] if isinstance(self.breaks_at, str | Integral) else self.breaks_at
        self._set("breaks_at", tuple(dict.fromkeys(map(str, places))))
        if self.breaks_at and self.breaks not in ("auto", len(self.breaks_at)):
            raise ModelError("Give either breaks to find or the periods of known ones, not both.")

    def fit(
        self,
        network: Network,
        *,
        seed: int | None = None,
        chains: int = 4,
        warmup: int | None = None,
        draws: int | None = None,
        max_draws: int = MAX_DRAWS,
        executor: Executor | None = None,
        progress: Progress = silent,
        checkpoint: str | PathLike[str] | None = None,
    ) -> "HMTMResult":
        """Find the breaks, which takes no random numbers, then sample each regime's map.

        Parameters
        ----------
        seed
            The same seed gives the same numbers. Without one, the result records a fresh one.
        chains, warmup, draws, max_draws
            Counts for each chain. Without `draws`, sampling goes on until every R-hat is at most
            1.01 and every effective sample size at least 400, or until `max_draws`.
        executor
            Where segments are scored and chains run. The default is a thread for each core.
        checkpoint
            A file that is saved as the fit goes, and from which the same call resumes.
        """
        from hemicycle.models.hmtm.result import HMTMResult

        self._check(network)
        plan = Plan(chains, WARMUP if warmup is None else warmup, draws, max_draws)
        kept = Checkpoint(checkpoint, self, network, plan, seed, GibbsChain)
        with announcing_compilation(progress), workers(executor) as pool:
            fitting = Fitting(self, network, pool, progress)
            groups = find_breaks(fitting, kept)
            groups |= draw_maps(fitting, groups["periods"]["regime_of"].values, plan, kept)
        record = {
            "version": __version__,
            "model": type(self).__name__,
            "settings": asdict(self),
            "seed": kept.seed,
            "sampling": asdict(plan),
            "inputs": network.provenance["inputs"],
            "preparation": network.provenance["steps"],
            "draws": groups["posterior"].sizes["draw"],
            "dispersion": groups["periods"].attrs["dispersion"],
            "sampling_cpu_seconds": kept.cpu_seconds,
            "gradient_evaluations": 0,
        }
        root = xr.Dataset(attrs={"run": json.dumps(record)})
        return HMTMResult(
            xr.DataTree.from_dict({"/": root, **groups, "network": network.to_datatree()})
        )

    def _check(self, network: Network) -> None:
        require_network(network)
        if network.bipartite:
            raise ModelError(
                "HMTM needs ties among actors, and these join actors to items. Add --project "
                "(network.project()) to tie actors by the items that they share."
            )
        if network.directed:
            raise ModelError(
                "HMTM needs undirected ties. Say how the two directions combine with --symmetrize "
                "max, min, sum or mean (network.symmetrize())."
            )
        if len(network.nodes) < self.rank + 2:
            raise ModelError(
                f"A model of rank {self.rank} needs at least {self.rank + 2} nodes, and the "
                f"network has {len(network.nodes)}."
            )
        check_pairs(len(network.periods) * len(network.nodes) ** 2 / 2)
        labels = [period.label for period in network.periods]
        if unknown := [label for label in map(str, self.breaks_at) if label not in labels]:
            raise ModelError(
                f"There is no period {with_near_matches(unknown, labels)}. They run from "
                f"{labels[0]} to {labels[-1]}."
            )
        if labels[0] in self.breaks_at:
            raise ModelError(f"A new regime cannot begin in the first period, {labels[0]}.")

    def _set(self, name: str, value: object) -> None:
        object.__setattr__(self, name, value)
