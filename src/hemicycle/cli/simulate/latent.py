"""What the simulators of latent space models share: their options, and recovery studies."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Group, Parameter

from hemicycle.cli.analysis import run_digest
from hemicycle.cli.options import (
    DEFAULT_SAMPLING,
    SAMPLING,
    Family,
    Output,
    Sampling,
    named_numbers,
)
from hemicycle.errors import InputError

if TYPE_CHECKING:
    from hemicycle.models.latent.simulation import Simulation
    from hemicycle.models.latent.specification import LatentModel


@Parameter(name="*", group=Group("The legislature", sort_key=2))
@dataclass(frozen=True, kw_only=True)
class Design:
    """The members, and how their ties are seen.

    Parameters
    ----------
    nodes
        How many members.
    periods
        How many periods, labelled from 1.
    groups
        Each group's share of the members.
    dimensions
        Of the latent space.
    family
        The distribution of a tie.
    directed
        Draw each direction of a tie by itself.
    turnover
        The share of members who enter late or leave early.
    unobserved
        The share of pairs that are hidden.
    """

    nodes: int = 100
    periods: int = 10
    groups: str = "A=0.5,B=0.5"
    dimensions: int = 2
    family: Family = "bernoulli"
    directed: bool = False
    turnover: float = 0.0
    unobserved: float = 0.0

    def arguments(self) -> dict[str, Any]:
        """The keywords of a simulator."""
        shares = named_numbers("--groups", self.groups)
        if not shares or min(shares.values()) <= 0:
            raise InputError("--groups needs shares above zero, as in A=0.6,B=0.4.")
        return {**vars(self), "groups": shares}


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Run:
    """One network, or a study of many.

    Parameters
    ----------
    seed
        The same seed gives the same network.
    out
        The folder to write. By default a new `hemicycle-simulation`, or `hemicycle-study`.
    overwrite
        Replace earlier results in that folder.
    study
        Fit so many networks of this design, and report bias, coverage and power.
    """

    seed: int | None = None
    out: Path | None = None
    overwrite: bool = False
    study: Annotated[int | None, Parameter(group=SAMPLING)] = None
    sampling: Sampling = DEFAULT_SAMPLING

    def __post_init__(self) -> None:
        if self.study is None and self.sampling != DEFAULT_SAMPLING:
            raise InputError(
                "Nothing is sampled without --study N, so the options for it do not apply."
            )


DEFAULT_DESIGN, DEFAULT_RUN = Design(), Run()


def run_study(simulate: "partial[Simulation]", model: "LatentModel", run: Run) -> None:
    """Fit the model to `run.study` networks from `simulate(seed=...)`, and write the folder."""
    from hemicycle.tasks import resolve_seed
    from hemicycle.workflows.digests import study_digest

    seed = resolve_seed(run.seed)
    study = partial(study_digest, simulate, model, run.study or 0, seed=seed)
    run_digest(
        "study",
        Output(out=run.out, overwrite=run.overwrite),
        seed,
        lambda progress: study(progress=progress, **run.sampling.arguments()),
    )
