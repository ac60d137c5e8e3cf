"""`hemicycle demo`"""

from functools import partial

from hemicycle.cli import terminal
from hemicycle.cli.analysis import run_analysis
from hemicycle.cli.options import DEFAULT_OUTPUT, DEFAULT_SAMPLING, Output, Sampling


def demo(
    *, seed: int = 1, sampling: Sampling = DEFAULT_SAMPLING, output: Output = DEFAULT_OUTPUT
) -> None:
    """Simulate a legislature, measure its polarization, and set the estimates beside the truth.

    It needs no data and no connection.

    ```
    hemicycle demo --out demo
    ```

    Parameters
    ----------
    seed
        Each seed gives another legislature.
    """
    from hemicycle.models.clsna.model import CLSNA
    from hemicycle.workflows.demo import NOTICE, beside_truth, demo_content, simulated_legislature

    simulation = simulated_legislature(seed)
    terminal.say(NOTICE)
    run_analysis(
        "demo",
        output,
        lambda progress, checkpoint: CLSNA().fit(
            simulation.network,
            seed=seed,
            progress=progress,
            checkpoint=checkpoint,
            **sampling.arguments(),
        ),
        describe=partial(demo_content, simulation=simulation),
        table=partial(beside_truth, simulation=simulation),
    )
