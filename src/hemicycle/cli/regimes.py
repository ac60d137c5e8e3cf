"""`hemicycle regimes`"""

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
    Inputs,
    Output,
    Sampling,
    Seed,
    break_count,
    comma_separated,
)
from hemicycle.cli.preparation import DEFAULT_PREPARATION, PreparationOptions
from hemicycle.progress import Progress, Step

if TYPE_CHECKING:
    import pandas as pd

    from hemicycle.models.hmtm.result import HMTMResult

_MODEL = Parameter(group=MODEL)


def regimes(
    *inputs: Inputs,
    breaks: Breaks = "auto",
    breaks_at: BreaksAt = None,
    rank: Annotated[int, _MODEL] = 2,
    correction: Annotated[Literal["eigenvector", "modularity", "none"], _MODEL] = "eigenvector",
    errors: Annotated[Literal["normal", "student"], _MODEL] = "normal",
    blocks: Annotated[int | None, _MODEL] = None,
    dispersion: Annotated[float | None, _MODEL] = None,
    jitter: Annotated[float, _MODEL] = 0.1,
    no_persistence: Annotated[bool, _MODEL] = False,
    preparation: PreparationOptions = DEFAULT_PREPARATION,
    seed: Seed = None,
    sampling: Sampling = DEFAULT_SAMPLING,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """When did the structure of a network break?

    Fits the hidden Markov multilinear tensor model (HMTM) to an undirected network.

    ```
    hemicycle regimes ties.csv --period month --seed 1 --out regimes
    hemicycle regimes parties.csv --from memberships --period month --project
    ```

    Parameters
    ----------
    rank
        The number of latent dimensions. With a degree correction, k blocks need k − 1.
    correction
        How to remove what the nodes' degrees alone predict.
    errors
        With `student`, a period that fits badly counts for less in its regime's map.
    blocks
        The number of blocks in each regime. By default it is chosen regime by regime.
    dispersion
        How much more the structure fluctuates than independent noise would make it. By default it
        is measured. Lower values give more breaks.
    jitter
        The share by which positions may wander without a break. Lower it to find smaller changes
        in data with little noise, such as party rosters.
    no_persistence
        Take each period's ties as new, as the paper does.
    """

    def fit(progress: Progress, checkpoint: Path) -> "HMTMResult":
        progress(Step("Reading the data"))
        from hemicycle.models.hmtm.model import HMTM
        from hemicycle.workflows.preparation import prepare

        model = HMTM(
            breaks=break_count(breaks),
            breaks_at=comma_separated(breaks_at),
            rank=rank,
            correction=correction,
            errors=errors,
            blocks=blocks,
            dispersion=dispersion,
            jitter=jitter,
            persistence=not no_persistence,
        )
        network = prepare(inputs, preparation)
        options = {"progress": progress, "checkpoint": checkpoint, **sampling.arguments()}
        return model.fit(network, seed=seed, **options)

    run_analysis("regimes", output, fit, table=_overview)


def _overview(result: "HMTMResult") -> "pd.DataFrame":
    return result.regimes()[["regime", "first", "last", "periods", "nodes", "blocks"]]
