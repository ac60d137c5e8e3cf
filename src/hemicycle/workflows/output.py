"""The output folder of an analysis: result, report, record, tables and figures."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hemicycle import __version__, storage
from hemicycle.inference.result import Result
from hemicycle.io.export import write_csv
from hemicycle.progress import Progress, Step, silent
from hemicycle.reporting.content import Chart, Content, Digest, content_of
from hemicycle.reporting.page import render
from hemicycle.reporting.tables import to_latex, to_markdown
from hemicycle.workflows.folder import atomic_folder, check_folder

REPORT = "report.html"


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

    def write(self, result: Result, progress: Progress = silent) -> None:
        """Write everything, and only then remove the checkpoint."""
        with atomic_folder(self.path, result.run, overwrite=self.overwrite) as draft:
            write_result(result, draft, content_of, self.figures, progress)
        self.checkpoint.unlink(missing_ok=True)

    def write_digest(self, digest: Digest, record: Mapping[str, Any]) -> None:
        """Write the page and the tables that sum up several fits."""
        run = {"version": __version__, **record, **digest.record}
        with atomic_folder(self.path, run, overwrite=self.overwrite) as draft:
            write_page(digest.content, digest.finding, run, draft / REPORT, self.figures)
            for name, result in digest.results.items():
                result.save(draft / name)


def write_result[AnyResult: Result](
    result: AnyResult,
    folder: Path,
    describe: Callable[[AnyResult], Content],
    figures: Sequence[str],
    progress: Progress,
) -> None:
    """Fill a draft folder with the result, its page and its tables."""
    progress(Step("Writing the report"))
    write_page(describe(result), result.finding(), result.run, folder / REPORT, figures)
    progress(Step("Writing the tables"))
    result.save(folder / "result.nc")
    for stem, network in result.built_networks().items():
        network.save(folder / f"{stem}.nc")
    for stem, table in result.tables().items():
        write_csv(table, folder / f"{stem}.csv")
    for name, convert in {"summary.md": to_markdown, "summary.tex": to_latex}.items():
        (folder / name).write_text(convert(result), encoding="utf-8")


def write_page(
    content: Content,
    finding: Sequence[str],
    run: Mapping[str, Any],
    path: Path,
    figures: Sequence[str] = (),
) -> None:
    """Write a page, and beside it its own tables and each figure in each format."""
    path.write_text(render(content, finding, run), encoding="utf-8")
    for stem, table in content.tables.items():
        write_csv(table, path.parent / f"{stem}.csv")
    for block in content.blocks():
        if isinstance(block, Chart):
            for suffix in figures:
                block.figure.savefig(path.parent / f"{block.name}.{suffix}")


def with_record[AnyResult: Result](result: AnyResult, **entries: Any) -> AnyResult:
    """The result, with more in its record: its command, or what its report was asked to show."""
    tree = result.tree.copy()
    tree.attrs = {**tree.attrs, "run": json.dumps({**result.run, **entries})}
    return result.from_datatree(tree)
