"""`hemicycle demo`"""

from hemicycle.cli import terminal
from hemicycle.cli.analysis import output_folder
from hemicycle.cli.invocation import reproducing_command
from hemicycle.cli.options import DEFAULT_OUTPUT, DEFAULT_SAMPLING, Output, Sampling


def demo(
    *, seed: int = 1, sampling: Sampling = DEFAULT_SAMPLING, output: Output = DEFAULT_OUTPUT
) -> None:
    """Simulate a legislature, run every analysis on it, and set the estimates beside the truth.

    It needs no data and no connection, and ends at one page, `index.html`.

    ```
    hemicycle demo --out demo
    ```

    Parameters
    ----------
    seed
        Each seed gives another legislature.
    """
    from hemicycle.workflows.demo import INDEX, NOTICE, run_demo

    folder = output_folder("demo", output)
    terminal.say(NOTICE)
    with terminal.progress_display() as progress:
        stops = run_demo(folder, seed, reproducing_command(seed), progress, **sampling.arguments())
    for stop in stops:
        terminal.say()
        terminal.say(f"{stop.question} (hemicycle {stop.name})", "bold")
        terminal.say(stop.result.finding()[0])
        terminal.say(stop.beside.text)
        terminal.show_table(stop.beside.table)
    terminal.say(f"Open {folder.path / INDEX}, which leads to every report.")
