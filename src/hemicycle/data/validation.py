"""What makes a network valid: its fields in their one form, and the rules between them."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from hemicycle.data.groups import UNAFFILIATED, UNKNOWN
from hemicycle.data.limits import check_size
from hemicycle.data.pairs import among
from hemicycle.data.periods import Period
from hemicycle.data.provenance import extended
from hemicycle.data.wording import listed
from hemicycle.errors import InputError

if TYPE_CHECKING:
    from hemicycle.data.network import Network

SPELL_TYPES = {"node": "str", "group": "str", "start": "datetime64[s]", "end": "datetime64[s]"}


def normal_fields(given: "Network") -> dict[str, Any]:
    """The fields with defaults filled in, and arrays copied and made read-only."""
    nodes = _distinct(given.nodes, "node")
    periods = tuple(p if isinstance(p, Period) else Period(str(p)) for p in given.periods)
    _distinct([period.label for period in periods], "period")
    if not nodes or not periods:
        raise InputError("A network needs at least one node and one period.")
    shape = (len(periods), len(nodes))
    check_size(*shape)
    labels = tuple(map(str, given.labels)) or nodes
    if len(labels) != len(nodes):
        raise InputError(f"There are {len(labels)} labels for {len(nodes)} nodes.")
    present = _array(_or(given.present, True), shape, bool, "present")
    nothing = [sparse.csr_array((len(nodes),) * 2, dtype=bool)] * len(periods)
    unobserved = _layers(_or(given.unobserved, nothing), shape, bool, "unobserved")
    is_item = None if given.is_item is None else _array(given.is_item, shape[1:], bool, "is_item")
    spells = given.spells
    return {
        "nodes": nodes,
        "labels": labels,
        "periods": periods,
        "ties": _layers(given.ties, shape, float, "ties"),
        "unobserved": _layers(
            list(map(among, unobserved, present, strict=True)), shape, bool, "unobserved"
        ),
        "present": present,
        "groups": _distinct(given.groups, "group"),
        "membership": _array(_or(given.membership, UNKNOWN), shape, np.int32, "membership"),
        "directed": bool(given.directed),
        "is_item": is_item,
        "node_covariates": {
            name: _covariate(values, shape, name) for name, values in given.node_covariates.items()
        },
        "dyad_covariates": {
            name: _layers(layers, shape, float, name)
            for name, layers in given.dyad_covariates.items()
        },
        "spells": None if spells is None else _spells(spells),
        "provenance": extended(given.provenance),
    }


def check_consistent(network: "Network") -> None:
    """Raise, naming the pair and the period, if the fields contradict one another."""
    if network.membership.min() < UNAFFILIATED or network.membership.max() >= len(network.groups):
        raise InputError("`membership` must hold indices into `groups`, UNKNOWN or UNAFFILIATED.")
    if network.bipartite and network.directed:
        raise InputError("A bipartite network cannot be directed.")
    for period in range(len(network.periods)):
        _check_period(network, period)


def _check_period(network: "Network", period: int) -> None:
    def refuse(faulty: sparse.csr_array, fault: str) -> None:
        sources, targets = faulty.nonzero()
        if len(sources):
            raise InputError(
                f"In period {network.periods[period].label}, the pair "
                f"{network.nodes[sources[0]]!r}, {network.nodes[targets[0]]!r} {fault}."
            )

    ties, unobserved = network.ties[period], network.unobserved[period]
    if not np.isfinite(ties.data).all():
        raise InputError("Ties must be finite. Mark a tie that was not measured in `unobserved`.")
    if not network.present[period].all():
        refuse(ties - among(ties, network.present[period]), "is tied, but one of them is absent")
    if unobserved.nnz:
        refuse(ties.multiply(unobserved), "is both tied and unobserved")
    for layer in (ties, unobserved):
        if not layer.nnz:
            continue
        refuse(sparse.diags_array(layer.diagonal().astype(float)), "joins a node to itself")
        if not network.directed:
            refuse(layer != layer.T, "differs by direction, but the network is not directed")
        if network.is_item is not None:
            for mode in (network.is_item, ~network.is_item):
                refuse(among(layer, mode), "lies within one mode of a bipartite network")


def _or(value: Any, default: Any) -> Any:
    return default if value is None or len(value) == 0 else value


def _distinct(names: Sequence[object], noun: str) -> tuple[str, ...]:
    texts = tuple(map(str, names))
    if len(set(texts)) < len(texts):
        repeated = [text for text, count in Counter(texts).items() if count > 1]
        raise InputError(f"Each {noun} needs a name of its own. Repeated: {listed(repeated)}.")
    return texts


def _array(values: Any, shape: tuple[int, ...], dtype: Any, name: str) -> np.ndarray:
    try:
        array = np.array(np.broadcast_to(values, shape), dtype=dtype, order="C")
    except ValueError as error:
        raise InputError(f"`{name}` has shape {np.shape(values)}, and needs {shape}.") from error
    array.flags.writeable = False
    return array


def _covariate(values: Any, shape: tuple[int, int], name: str) -> np.ndarray:
    values = np.asarray(values)
    if values.dtype.kind in "biuf":
        return _array(values, shape, float, name)
    return _array(np.where(pd.isna(values), "", values).astype(str), shape, str, name)


def _layers(
    matrices: Sequence[Any], shape: tuple[int, int], dtype: type, name: str
) -> tuple[sparse.csr_array, ...]:
    periods, nodes = shape
    if len(matrices) != periods or any(np.shape(m) != (nodes, nodes) for m in matrices):
        raise InputError(f"`{name}` needs {periods} matrices, one a period, of {nodes} x {nodes}.")
    return tuple(_frozen(matrix, dtype) for matrix in matrices)


def _frozen(matrix: Any, dtype: type) -> sparse.csr_array:
    is_frozen = isinstance(matrix, sparse.csr_array) and not matrix.data.flags.writeable
    if is_frozen and matrix.dtype == dtype:
        return matrix  # another network's, which can be shared
    layer = sparse.csr_array(matrix, dtype=dtype, copy=True)
    layer.sum_duplicates()
    layer.eliminate_zeros()
    for array in (layer.data, layer.indices, layer.indptr):
        array.flags.writeable = False
    return layer


def _spells(spells: pd.DataFrame) -> pd.DataFrame:
    if not set(SPELL_TYPES) <= set(spells.columns):
        raise InputError(f"`spells` needs the columns {listed(SPELL_TYPES)}.")
    return spells[list(SPELL_TYPES)].astype(SPELL_TYPES).reset_index(drop=True)
