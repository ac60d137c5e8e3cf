"""Tables and networks, written for other programs."""

import csv
from os import PathLike
from pathlib import Path

import pandas as pd

from hemicycle import storage
from hemicycle.data.network import Network
from hemicycle.errors import InputError
from hemicycle.io.sheets import FORMULA_START

_CSV_SUFFIXES = (".csv", ".csv.gz")
_GRAPH_SUFFIXES = (".graphml", ".gexf")


def write_csv(frame: pd.DataFrame, path: str | PathLike[str], *, overwrite: bool = False) -> None:
    """Write a table, without its index, as UTF-8 that a spreadsheet will not run.

    Text that starts like a formula gets an apostrophe before it, which our readers take off.
    Numbers stay numbers, truth values are `true` and `false`, and what is missing is blank.
    """
    safe = pd.DataFrame({i: _inert(column) for i, (_, column) in enumerate(frame.items())})
    header = _inert(pd.Series([str(name) for name in frame.columns], dtype="str")).tolist()
    # With "\n" ending rows, the csv module would leave a lone "\r" outside quotes.
    has_return = any(c.str.contains("\r").any() for _, c in safe.items() if c.dtype == "str")
    quoting = csv.QUOTE_NONNUMERIC if has_return else csv.QUOTE_MINIMAL
    with storage.atomic_file(path, overwrite=overwrite) as draft:
        safe.to_csv(draft, header=header, index=False, lineterminator="\n", quoting=quoting)


def _inert(column: pd.Series) -> pd.Series:
    column = column.reset_index(drop=True).infer_objects()
    if column.dtype.kind == "b":
        return column.map({True: "true", False: "false"})
    if column.dtype.kind in "iufMm":
        return column
    text = column.astype("str")
    risky = text.str.match(rf"\s*{FORMULA_START}") & ~text.str.fullmatch(
        r"-\d+(\.\d+)?(e[-+]?\d+)?"
    )
    return text.mask(risky, "'" + text.str.lstrip())


def export_network(
    network: Network, path: str | PathLike[str], *, overwrite: bool = False
) -> list[Path]:
    """Write a network in the format that the name's ending asks for, and list the files written.

    `.nc` is the stored form, and `.graphml` and `.gexf` are for igraph and Gephi. `edges.csv` is an
    edge list, and comes with `edges.nodes.csv`, without which isolates and absences would be lost.
    """
    paths = export_paths(path)
    for destination in paths:
        storage.check_destination(destination, overwrite=overwrite)
    if len(paths) == 2:
        edges, nodes = network.edge_table(), network.node_table()
        if not (network.weighted or network.dyad_covariates or edges["weight"].isna().any()):
            edges = edges.drop(columns="weight")
        with storage.atomic_file(paths[0], overwrite=overwrite) as draft:
            write_csv(edges, draft)
            write_csv(nodes, paths[1], overwrite=overwrite)
    elif paths[0].suffix.lower() in _GRAPH_SUFFIXES:
        from hemicycle.io.graphs import write_graph

        with storage.atomic_file(path, overwrite=overwrite) as draft:
            write_graph(network, draft)
    else:
        network.save(path, overwrite=overwrite)
    return paths


def export_paths(path: str | PathLike[str]) -> list[Path]:
    """The files that `export_network` would write."""
    path = Path(path)
    for suffix in _CSV_SUFFIXES:
        if path.name.lower().endswith(suffix):
            return [path, path.with_name(f"{path.name[: -len(suffix)]}.nodes{suffix}")]
    if path.suffix.lower() not in (".nc", *_GRAPH_SUFFIXES):
        raise InputError(
            f"Cannot tell how to write {path}. End it in .nc, .csv, .graphml or .gexf."
        )
    return [path]
