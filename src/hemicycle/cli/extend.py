"""`hemicycle extend`"""

from pathlib import Path
from typing import Any

from hemicycle.cli.analysis import run_analysis
from hemicycle.cli.cluster import cluster_executor
from hemicycle.cli.invocation import with_draws
from hemicycle.cli.options import DEFAULT_OUTPUT, Output, Scheduler
from hemicycle.errors import InputError
from hemicycle.progress import Progress


def extend(
    result: Path, /, *, draws: int, scheduler: Scheduler = None, output: Output = DEFAULT_OUTPUT
) -> None:
    """Add draws to a saved fit, as if they had been asked for at first, and report it again.

    ```
    hemicycle extend congress/result.nc --draws 2000 --out congress --overwrite
    ```

    Parameters
    ----------
    result
        A `result.nc` of `polarization`, `paths` or `regimes`.
    draws
        How many more in each chain.
    """

    def carry_on(progress: Progress, _: Path) -> Any:
        from hemicycle.workflows.loading import load
        from hemicycle.workflows.output import with_record

        before = load(result)
        if not hasattr(before, "extend"):
            raise InputError(
                f"{result} has no chains to carry on. Give the result.nc of polarization, paths "
                "or regimes."
            )
        after = before.extend(draws, executor=cluster_executor(scheduler), progress=progress)
        typed = before.run.get("command")
        command = typed and with_draws(typed, after.run["draws"])
        return with_record(after, **{**before.run, **after.run, "command": command})

    run_analysis("extend", output, carry_on)
