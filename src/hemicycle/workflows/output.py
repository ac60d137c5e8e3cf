"""The output folder of an analysis: result, report, record, tables and figures."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import pandas as pd

from hemicycle import storage
from hemicycle.inference.result import Result
from hemicycle.io.export import write_csv
from hemicycle.progress import Progress, Step, silent
from hemicycle.reporting.content import Chart, Content, content_of
from hemicycle.reporting.page import render
from hemicycle.reporting.tables import to_latex, to_markdown
from hemicycle.workflows.folder import atomic_folder, check_folder

AnyResult = TypeVar("AnyResult", bound=Result)


@dataclass(frozen=True)
class OutputFolder:
    """Where an analysis will be written. Make it before the fit: a bad place is refused at once.

    `figures` names the formats in which the report's figures are also saved.
    """

    path: Path
    overwrite: bool = False
    figures: Sequence[str] = ()

    def __post_init__(self) -> None:
        check_folder(self.path, overwrite=self.overwrite)
        storage.check_destination(self.checkpoint, overwrite=True)

    @property
    def checkpoint(self) -> Path:
        """The file beside the folder from which an interrupted fit resumes."""
        return Path(f"{self.path.resolve()}.checkpoint")

    def write(
        self,
        result: AnyResult,
        *,
        describe: Callable[[AnyResult], Content] = content_of,
        more_tables: Mapping[str, pd.DataFrame] | None = None,
        progress: Progress = silent,
    ) -> None:
        """Write everything, and only then remove the checkpoint."""
        with atomic_folder(self.path, result.run, overwrite=self.overwrite) as draft:
            progress(Step("Writing the report"))
            content = describe(result)
            (draft / "report.html").write_text(render(result, content), encoding="utf-8")
            save_figures(content, draft, self.figures)
            progress(Step("Writing the tables"))
            result.save(draft / "result.nc")
            for stem, table in {**result.tables(), **(more_tables or {})}.items():
                write_csv(table, draft / f"{stem}.csv")
            for name, convert in {"summary.md": to_markdown, "summary.tex": to_latex}.items():
                (draft / name).write_text(convert(result), encoding="utf-8")
        self.checkpoint.unlink(missing_ok=True)


def save_figures(content: Content, folder: Path, formats: Sequence[str]) -> None:
    """Save each figure of a report in each format."""
    for block in content.blocks():
        if isinstance(block, Chart):
            for suffix in formats:
                block.figure.savefig(folder / f"{block.name}.{suffix}")


def with_command(result: AnyResult, command: str) -> AnyResult:
    """The result, with the command that reproduces it in its record."""
    tree = result.tree.copy()
    tree.attrs = {**tree.attrs, "run": json.dumps({**result.run, "command": command})}
    return result.from_datatree(tree)
