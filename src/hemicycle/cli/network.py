"""`hemicycle network`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from hemicycle import storage
from hemicycle.cli import terminal
from hemicycle.cli.options import OUTPUT, Inputs
from hemicycle.cli.preparation import DEFAULT_PREPARATION, PreparationOptions
from hemicycle.progress import Step
from hemicycle.workflows.preparation import prepare

if TYPE_CHECKING:
    import pandas as pd

    from hemicycle.data.network import Network


def network(
    *inputs: Inputs,
    preparation: PreparationOptions = DEFAULT_PREPARATION,
    out: Annotated[Path | None, Parameter(group=OUTPUT)] = None,
    overwrite: Annotated[bool, Parameter(group=OUTPUT)] = False,
) -> None:
    """Build a network from records, describe it, and save or export it.

    ```
    hemicycle network congress-hashtags --out congress.graphml
    hemicycle network tweets.csv --from events --nodes members.csv \\
        --period year --project --threshold mean --out network.nc
    ```

    Parameters
    ----------
    out
        A saved network (.nc), an edge list with its nodes table (.csv), .graphml or .gexf.
        Without it, nothing is written.
    overwrite
        Replace the file if it exists.
    """
    from hemicycle.io.export import export_network, export_paths

    for path in export_paths(out) if out else []:
        storage.check_destination(path, overwrite=overwrite)
    with terminal.progress_display() as progress:
        progress(Step("Reading the data"))
        built = prepare(inputs, preparation)
        written = export_network(built, out, overwrite=overwrite) if out else []
    terminal.say(repr(built))
    terminal.show_table(_by_period(built))
    names = " and ".join(map(str, written))
    terminal.say(f"Saved: {names}" if written else "To save it, add --out network.nc")


def _by_period(built: "Network") -> "pd.DataFrame":
    table = built.density().query("pair == 'overall'")[["time", "ties", "density"]]
    table.insert(1, "nodes", built.present.sum(axis=1))
    # Any later step but a covariate may have dropped or reordered the periods.
    steps = [step for step in built.provenance["steps"] if "covariate" not in step["step"]]
    return table.assign(threshold=steps[-1]["thresholds"]) if "thresholds" in steps[-1] else table
