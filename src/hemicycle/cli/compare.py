"""`hemicycle compare`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from hemicycle.cli.analysis import run_digest
from hemicycle.cli.cluster import cluster_executor
from hemicycle.cli.options import DEFAULT_OUTPUT, Output, Scheduler
from hemicycle.progress import Progress

if TYPE_CHECKING:
    from hemicycle.reporting.content import Digest


def compare(
    *results: Annotated[
        Path,
        Parameter(
            name="RESULT",
            required=True,
            help="The result.nc of each of two or more fits of `polarization` or `paths`.",
        ),
    ],
    holdout: float | None = None,
    seed: int | None = None,
    scheduler: Scheduler = None,
    output: Output = DEFAULT_OUTPUT,
) -> None:
    """Which of several saved fits describes the same network best?

    To fit and rank in one go, see --compare under `polarization` and `paths`.

    ```
    hemicycle compare forces/result.nc paths/result.nc --holdout 0.1 --out comparison
    ```

    Parameters
    ----------
    holdout
        Rank by refitting with this share of the pairs hidden, and not by WAIC.
    seed
        Chooses the hidden pairs. By default it is that of the first fit.
    """

    def rank(progress: Progress) -> "Digest":
        from hemicycle.workflows.digests import saved_digest

        executor = cluster_executor(scheduler)
        return saved_digest(results, holdout, seed=seed, executor=executor, progress=progress)

    run_digest("compare", output, seed, rank)
