"""What the terminal shows. Answers go to standard output, progress and errors beside it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import TYPE_CHECKING

from rich import box, progress
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from hemicycle.progress import Progress, Step

if TYPE_CHECKING:
    import pandas as pd

_CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")
_LONGEST_LINE = 100


def _plain(text: str, style: str = "") -> Text:
    """Text that neither rich nor the terminal reads as an instruction."""
    return Text(_CONTROL_CHARACTERS.sub(" ", text), style)


def _write(text: Text, *, stderr: bool) -> None:
    console = Console(stderr=stderr)
    # Unwrapped in a pipe or a log, so that a message can be searched for.
    console.print(text, width=_LONGEST_LINE, soft_wrap=not console.is_terminal)


def say(text: str = "", style: str = "") -> None:
    """Print a paragraph of the answer."""
    _write(_plain(text, style), stderr=False)


def aside(text: str) -> None:
    """Print a remark that is not part of the answer."""
    _write(_plain(text), stderr=True)


def complain(message: str) -> None:
    """Print an error."""
    _write(Text.assemble(("Error: ", "bold red"), _plain(message)), stderr=True)


def show_table(frame: "pd.DataFrame") -> None:
    """Print a table, rounded as in the report."""
    from hemicycle.reporting.tables import cells

    headings, rows, numeric = cells(frame)
    columns = (
        Column(_plain(heading), justify="right" if right else "left", overflow="fold")
        for heading, right in zip(headings, numeric, strict=True)
    )
    table = Table(*columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True)
    for row in rows:
        table.add_row(*map(_plain, row))
    console = Console()
    console.print(table) if console.is_terminal else Console(width=200).print(table)


@contextmanager
def progress_display() -> Iterator[Progress]:
    """Yield a listener that draws a bar for the current stage, or logs stages if not on a screen.

    Any thread may call it.
    """
    console = Console(stderr=True)
    bars = progress.Progress(
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(bar_width=24),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        refresh_per_second=4,
        disable=not console.is_terminal,
    )
    tasks: dict[str, progress.TaskID] = {}
    lock = Lock()

    def listen(step: Step) -> None:
        with lock:
            if step.stage not in tasks:
                tasks[step.stage] = bars.add_task(_plain(step.stage).plain, total=step.total)
                if bars.disable:
                    aside(step.stage)
            for stage, task in tasks.items():
                bars.update(task, visible=stage == step.stage)
            bars.update(tasks[step.stage], completed=step.done, total=step.total)

    with bars:
        yield listen
