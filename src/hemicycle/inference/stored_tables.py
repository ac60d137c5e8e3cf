"""Tidy tables as the groups of a result's tree, and back."""

import json
from collections.abc import Mapping

import pandas as pd
import xarray as xr


def table_groups(tables: Mapping[str, pd.DataFrame]) -> dict[str, xr.Dataset]:
    """Each table as a group under `tables`."""
    return {
        f"tables/{name}": xr.Dataset(
            # NetCDF cannot hold text with no rows, so the columns are described apart.
            {column: ("row", table[column].to_numpy()) for column in table if len(table)},
            attrs={"columns": json.dumps(table.dtypes.astype(str).to_dict())},
        )
        for name, table in tables.items()
    }


def table_names(tree: xr.DataTree) -> list[str]:
    return list(tree.children["tables"].children)


def stored_table(tree: xr.DataTree, name: str) -> pd.DataFrame:
    group = tree.children["tables"].children[name]
    types = json.loads(group.attrs["columns"])
    columns = {column: array.values for column, array in group.data_vars.items()}
    table = pd.DataFrame(columns, columns=list(types))
    # Some saved spectra list their columns without types.
    return table.astype(types) if isinstance(types, dict) else table
