"""The folder that every simulator writes."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from hemicycle import __version__
from hemicycle.cli import terminal
from hemicycle.cli.invocation import reproducing_command

if TYPE_CHECKING:
    import pandas as pd

    from hemicycle.data.network import Network


def save_simulation(
    network: "Network",
    truth: Mapping[str, "pd.DataFrame"],
    *,
    seed: int,
    out: Path | None,
    overwrite: bool,
    analysis: str,
) -> None:
    """Write the network and the tables of `truth`, and suggest the `analysis` command for them."""
    from hemicycle.io.export import write_csv
    from hemicycle.workflows.folder import atomic_folder, unused_path

    path = out or unused_path(Path("hemicycle-simulation"))
    record = {"version": __version__, "seed": seed, "command": reproducing_command(seed)}
    tables = {"edges": network.edge_table(), "nodes": network.node_table(), **truth}
    with atomic_folder(path, record, overwrite=overwrite) as draft:
        network.save(draft / "network.nc")
        for stem, table in tables.items():
            write_csv(table, draft / f"{stem}.csv")
    terminal.say(repr(network))
    terminal.show_table(next(iter(truth.values())))
    terminal.say(f"Saved in {path}. To fit it: hemicycle {analysis} {path / 'network.nc'}")
