"""A network as plain named arrays: its stored form and its fingerprint."""

import hashlib
import json
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from hemicycle.data.groups import group_names
from hemicycle.data.pairs import Entries, to_entries, to_layers
from hemicycle.data.periods import Period
from hemicycle.data.validation import SPELL_TYPES
from hemicycle.errors import StorageError

if TYPE_CHECKING:
    import xarray as xr

    from hemicycle.data.network import Network

# Dimensions carry a prefix and no index, so that they cannot clash with those of a parent tree.
_NODE, _PERIOD = "network_node", "network_period"


def to_datatree(network: "Network") -> "xr.DataTree":
    """One group of variables, laid out as docs/formats.md describes."""
    import xarray as xr

    periods = network.periods
    variables: dict[str, Any] = {
        "node_id": (_NODE, _text(network.nodes)),
        "node_label": (_NODE, _text(network.labels)),
        "period_label": (_PERIOD, _text([period.label for period in periods])),
        "period_start": (_PERIOD, _text([period.start or "" for period in periods])),
        "period_end": (_PERIOD, _text([period.end or "" for period in periods])),
        "present": ((_PERIOD, _NODE), network.present),
        "membership": ((_PERIOD, _NODE), network.membership),
        **_pair_variables("tie", network.ties, network.directed),
        **_pair_variables("unobserved", network.unobserved, network.directed),
    }
    if network.is_item is not None:
        variables["is_item"] = (_NODE, network.is_item)
    # Covariates are numbered, since their names may hold characters that NetCDF forbids.
    for index, values in enumerate(network.node_covariates.values()):
        variables[f"node_covariate_{index}"] = ((_PERIOD, _NODE), values)
    for index, layers in enumerate(network.dyad_covariates.values()):
        variables |= _pair_variables(f"dyad_covariate_{index}", layers, directed=True)
    if network.spells is not None:
        for name, column in network.spells.items():
            variables[f"spell_{name}"] = ("network_spell", _text(column.astype(str).tolist()))
    attributes = {
        "kind": network.kind,
        "directed": int(network.directed),
        "groups": json.dumps(network.groups),
        "node_covariates": json.dumps(list(network.node_covariates)),
        "dyad_covariates": json.dumps(list(network.dyad_covariates)),
        "provenance": json.dumps(network.provenance),
    }
    return xr.DataTree(xr.Dataset(variables, attrs=attributes))


def stored_fields(tree: "xr.DataTree") -> dict[str, Any]:
    """The arguments of `Network` that a tree holds."""
    try:
        return _fields(tree.to_dataset(inherit=False))
    except (KeyError, ValueError) as error:
        raise StorageError(f"This is not a whole saved network: {error}") from error


def _fields(stored: "xr.Dataset") -> dict[str, Any]:
    def layers(name: str, directed: bool) -> tuple[sparse.csr_array, ...]:
        entries = Entries(*(stored[f"{name}_{part}"].values for part in Entries._fields))
        return to_layers(entries, (stored.sizes[_PERIOD], stored.sizes[_NODE]), directed=directed)

    def days(name: str) -> list:
        return stored[name].values.astype(str).astype("datetime64[D]").tolist()

    directed = bool(stored.attrs["directed"])
    labels = stored["period_label"].values.tolist()
    spells = None
    if "spell_node" in stored:
        spells = pd.DataFrame({name: stored[f"spell_{name}"].values for name in SPELL_TYPES})
    return {
        "nodes": stored["node_id"].values.tolist(),
        "labels": stored["node_label"].values.tolist(),
        "periods": tuple(
            map(Period, labels, days("period_start"), days("period_end"), strict=True)
        ),
        "ties": layers("tie", directed),
        "unobserved": layers("unobserved", directed),
        "present": stored["present"].values,
        "groups": json.loads(stored.attrs["groups"]),
        "membership": stored["membership"].values,
        "directed": directed,
        "is_item": stored["is_item"].values if "is_item" in stored else None,
        "node_covariates": {
            name: stored[f"node_covariate_{index}"].values
            for index, name in enumerate(json.loads(stored.attrs["node_covariates"]))
        },
        "dyad_covariates": {
            name: layers(f"dyad_covariate_{index}", True)
            for index, name in enumerate(json.loads(stored.attrs["dyad_covariates"]))
        },
        "spells": spells,
        "provenance": json.loads(stored.attrs["provenance"]),
    }


def _text(values: Sequence[object]) -> np.ndarray:
    return np.array([str(value) for value in values], dtype=object if values else str)


def _pair_variables(
    name: str, layers: Sequence[sparse.csr_array], directed: bool
) -> dict[str, Any]:
    entries = to_entries(layers, directed=directed)._asdict()
    return {f"{name}_{part}": (f"network_{name}", array) for part, array in entries.items()}


def fingerprint(network: "Network", *, covariates: bool) -> str:
    """SHA-256 of everything that a model could read."""
    digest = hashlib.sha256()

    def add_text(value: object) -> None:
        digest.update(json.dumps(value, default=str).encode())

    def add_numbers(array: np.ndarray) -> None:
        add_text(array.shape)
        # One NaN and one zero, whatever their sign bits.
        digest.update(np.where(np.isnan(array), np.nan, array + 0.0).astype("<f8").tobytes())

    def add_pairs(layers: Sequence[sparse.csr_array], directed: bool) -> None:
        for array in to_entries(layers, directed=directed):
            add_numbers(array)

    present = network.present
    add_text(
        [network.nodes, network.directed, [(p.label, p.start, p.end) for p in network.periods]]
    )
    add_text(group_names(network.groups)[network.membership[present]].tolist())
    add_numbers(present)
    add_numbers(network.is_actor)
    add_pairs(network.ties, network.directed)
    add_pairs(network.unobserved, network.directed)
    if covariates:
        for name, values in sorted(network.node_covariates.items()):
            add_text([name, values[present].tolist()])
        for name, layers in sorted(network.dyad_covariates.items()):
            add_text(name)
            add_pairs(layers, True)
    return digest.hexdigest()
