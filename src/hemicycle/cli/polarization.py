"""`hemicycle polarization`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from hemicycle.cli.analysis import run_analysis
from hemicycle.cli.options import (
    DEFAULT_OUTPUT,
    DEFAULT_SAMPLING,
    MODEL,
    Breaks,
    BreaksAt,
    Family,
    Inputs,
    Output,
    Sampling,
    Seed,
    break_count,
    comma_separated,
)
from hemicycle.cli.preparation import DEFAULT_PREPARATION, PreparationOptions, split_covariates
from hemicycle.progress import Progress, Step
from hemicycle.workflows.preparation import prepare

if TYPE_CHECKING:
    from hemicycle.models.clsna.result import CLSNAResult

_MODEL = Parameter(group=MODEL)


def polarization(
    *inputs: Inputs,
    as_published: Annotated[bool, _MODEL] = False,
    breaks: Breaks = "0",
    breaks_at: BreaksAt = None,
    dimensions: Annotated[int, _MODEL] = 2,
    family: Annotated[Family, _MODEL] = "bernoulli",
    forces: Annotated[Literal["shared", "pairwise", "none"], _MODEL] = "shared",
    sociality: Annotated[bool, _MODEL] = False,
    no_persistence: Annotated[bool, _MODEL] = False,
    sigma: Annotated[float | None, _MODEL] = None,
    count_pairs: Annotated[Literal["once", "twice"], _MODEL] = "once",
    priors: Annotated[Literal["default", "published"], _MODEL] = "default",
    left: Annotated[str | None, _MODEL] = None,
    preparation: PreparationOptions = DEFAULT_PREPARATION,
    seed: Seed = None,
    sampling: Sampling = DEFAULT_SAMPLING,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Are groups drawn to their own side, or pushed from the other?

    Fits the coevolving latent space network with attractors (CLSNA).

    ```
    hemicycle polarization congress-hashtags --seed 1 --out congress
    hemicycle polarization ties.csv --nodes members.csv --breaks auto
    ```

    Parameters
    ----------
    as_published
        The paper's conventions: `--sigma 1 --count-pairs twice --priors published`.
    dimensions
        Of the latent space.
    family
        The distribution of a tie: binary, a count, or any real value.
    forces
        One force between groups, one for each ordered pair, or a random walk with no forces.
    sociality
        Give each node an effect, so that being active is not read as being central.
    no_persistence
        Leave last period's tie out of the model.
    sigma
        Fix the SD of each step of a position. By default it is estimated.
    count_pairs
        How often an undirected pair enters the likelihood.
    priors
        Hemicycle's own, or the paper's.
    left
        The group or node to put on the left of the map.
    """

    def fit(progress: Progress, checkpoint: Path) -> "CLSNAResult":
        progress(Step("Reading the data"))
        from hemicycle.models.clsna.model import CLSNA

        covariates, reading = split_covariates(inputs, preparation)
        model = CLSNA(
            as_published=as_published,
            breaks=break_count(breaks),
            breaks_at=comma_separated(breaks_at),
            dimensions=dimensions,
            family=family,
            forces=forces,
            covariates=covariates,
            sociality=sociality,
            persistence=not no_persistence,
            sigma=sigma,
            count_pairs=count_pairs,
            priors=priors,
            left=left,
        )
        network = prepare(inputs, reading)
        return model.fit(
            network, seed=seed, progress=progress, checkpoint=checkpoint, **sampling.arguments()
        )

    run_analysis("polarization", output, fit)
