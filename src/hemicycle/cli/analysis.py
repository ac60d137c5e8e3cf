"""The course of every analysis: check the folder, compute, write, and say what was found."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from hemicycle.cli import terminal
from hemicycle.cli.invocation import reproducing_command
from hemicycle.cli.options import Output
from hemicycle.progress import Progress

if TYPE_CHECKING:
    import pandas as pd

    from hemicycle.inference.result import Result
    from hemicycle.reporting.content import Content

AnyResult = TypeVar("AnyResult", bound="Result")

_MOST_ROWS = 30


def run_analysis(
    name: str,
    output: Output,
    compute: Callable[[Progress, Path], AnyResult],
    *,
    describe: "Callable[[AnyResult], Content] | None" = None,
    table: "Callable[[AnyResult], pd.DataFrame] | None" = None,
    more_tables: "Callable[[AnyResult], dict[str, pd.DataFrame]] | None" = None,
) -> None:
    """Run `compute(progress, checkpoint)` for the command `name`, and write its folder.

    `describe` replaces the report's content, and `table` the summary shown in the terminal.
    `more_tables` are written beside the result's own.
    """
    from hemicycle.reporting.content import content_of
    from hemicycle.workflows.folder import unused_path
    from hemicycle.workflows.output import OutputFolder, with_command

    path = output.out or unused_path(Path(f"hemicycle-{name}"))
    folder = OutputFolder(path, output.overwrite, output.figures)
    try:
        with terminal.progress_display() as progress:
            result = compute(progress, folder.checkpoint)
            result = with_command(result, reproducing_command(result.run.get("seed")))
            folder.write(
                result,
                describe=describe or content_of,
                more_tables=more_tables(result) if more_tables else None,
                progress=progress,
            )
    except KeyboardInterrupt as interruption:
        if folder.checkpoint.exists():
            interruption.add_note("Run the same command again to resume.")
        raise
    for index, paragraph in enumerate(result.finding()):
        terminal.say()
        terminal.say(paragraph, "" if index else "bold")
    rows = table(result) if table else result.summary()
    terminal.show_table(rows.head(_MOST_ROWS))
    if len(rows) > _MOST_ROWS:
        terminal.say(f"These are the first {_MOST_ROWS} of {len(rows):,} rows.")
    terminal.say(f"Report: {path / 'report.html'} (the tables and the result are beside it)")
