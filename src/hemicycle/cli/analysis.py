"""The course of every analysis: check the folder, compute, write, and say what was found."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from hemicycle.cli import terminal
from hemicycle.cli.invocation import reproducing_command
from hemicycle.cli.options import Output
from hemicycle.progress import Progress

if TYPE_CHECKING:
    import pandas as pd

    from hemicycle.inference.result import Result
    from hemicycle.reporting.content import Digest
    from hemicycle.workflows.output import OutputFolder


_MOST_ROWS = 30


def output_folder(name: str, output: Output) -> "OutputFolder":
    """The folder of the command `name`, once it is clear that it can be written."""
    from hemicycle.workflows.folder import unused_path
    from hemicycle.workflows.output import OutputFolder

    path = output.out or unused_path(Path(f"hemicycle-{name}"))
    return OutputFolder(path, output.overwrite, output.figures)


def run_analysis[AnyResult: "Result"](
    name: str,
    output: Output,
    compute: Callable[[Progress, Path], AnyResult],
    *,
    table: "Callable[[AnyResult], pd.DataFrame] | None" = None,
) -> None:
    """Run `compute(progress, checkpoint)` for the command `name`, and write its folder.

    `table` replaces the summary shown in the terminal.
    """
    from hemicycle.workflows.output import with_record

    folder = output_folder(name, output)
    try:
        with terminal.progress_display() as progress:
            result = compute(progress, folder.checkpoint)
            if "command" not in result.run:
                result = with_record(result, command=reproducing_command(result.run.get("seed")))
            folder.write(result, progress=progress)
    except KeyboardInterrupt as interruption:
        if folder.checkpoint.exists():
            interruption.add_note("Run the same command again to resume.")
        raise
    announce(result.finding(), table(result) if table else result.summary())
    terminal.say(f"Report: {folder.path / 'report.html'} (the tables and the result are beside it)")


def run_digest(
    name: str, output: Output, seed: int | None, compute: "Callable[[Progress], Digest]"
) -> None:
    """Run `compute(progress)`, which sums up several fits, and write its folder."""
    folder = output_folder(name, output)
    with terminal.progress_display() as progress:
        digest = compute(progress)
        folder.write_digest(digest, {"seed": seed, "command": reproducing_command(seed)})
    announce(digest.finding, digest.overview)
    terminal.say(f"Report: {folder.path / 'report.html'} (the tables are beside it)")


def announce(finding: Sequence[str], rows: "pd.DataFrame") -> None:
    """Print a finding, and the head of its table."""
    for index, paragraph in enumerate(finding):
        terminal.say()
        terminal.say(paragraph, "" if index else "bold")
    terminal.show_table(rows.head(_MOST_ROWS))
    if len(rows) > _MOST_ROWS:
        terminal.say(f"These are the first {_MOST_ROWS} of {len(rows):,} rows.")
