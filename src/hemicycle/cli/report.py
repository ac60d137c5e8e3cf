"""`hemicycle report`"""

from pathlib import Path

from hemicycle.cli import terminal


def report(result: Path, /, *, out: Path | None = None, overwrite: bool = False) -> None:
    """Write the report of a saved result.

    ```
    hemicycle report hemicycle-demo/result.nc --out demo.html
    ```

    Parameters
    ----------
    result
        A `result.nc`.
    out
        The HTML file to write. By default a new one beside the result.
    overwrite
        Replace that file if it exists.
    """
    from hemicycle.reporting.page import report as write_report
    from hemicycle.workflows.folder import unused_path
    from hemicycle.workflows.loading import load

    path = out or unused_path(result.parent / "report.html")
    write_report(load(result), path, overwrite)
    terminal.say(f"Report: {path}")
