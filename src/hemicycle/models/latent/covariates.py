"""Covariates of a tie, from the names that users write.

A name is a dyad covariate of the network, or `kind:attribute` for an attribute of nodes.
"""

from difflib import get_close_matches
from functools import partial

import numpy as np
from scipy import sparse

from hemicycle.data.network import Network
from hemicycle.data.pairs import with_values
from hemicycle.engine.families import Family
from hemicycle.errors import ModelError
from hemicycle.models.latent.packing import Covariate

_KINDS = {
    "same": lambda sender, receiver: (sender == receiver) * 1.0,
    "difference": lambda sender, receiver: np.abs(sender - receiver),
    "sum": lambda sender, receiver: sender + receiver,
    "sender": lambda sender, receiver: sender + 0 * np.nan_to_num(receiver),
    "receiver": lambda sender, receiver: 0 * np.nan_to_num(sender) + receiver,
}


def named_covariate(network: Network, name: str) -> Covariate:
    """The covariate of that name. A bare attribute means `sum` if numeric, and `same` if text."""
    if name in network.dyad_covariates:
        return partial(_of_dyads, network.dyad_covariates[name])
    kind, _, attribute = (
        name.partition(":") if name not in network.node_covariates else ("", "", name)
    )
    attribute, kind = (attribute, kind) if attribute else (kind, "")
    values, is_text = _attribute(network, attribute)
    kind = kind or ("same" if is_text else "sum")
    if kind not in _KINDS:
        raise ModelError(f"In the covariate {name!r}, {kind!r} is not one of {', '.join(_KINDS)}.")
    if is_text and kind != "same":
        raise ModelError(f"{attribute!r} is text, so it has no {kind}. Use 'same:{attribute}'.")
    if kind in ("sender", "receiver") and not network.directed:
        raise ModelError(f"{name!r} needs directed ties. Use 'sum:{attribute}', or --directed.")
    return partial(_of_nodes, kind, values)


def previous_tie(network: Network, family: Family) -> Covariate:
    """Last period's tie: zero if either node was not there, and missing if it was unobserved."""
    return partial(_previous_tie, network, family)


def _attribute(network: Network, name: str) -> tuple[np.ndarray, bool]:
    """(period, node) numbers with NaN for missing, and whether they are codes for text."""
    if name == "group" and name not in network.node_covariates:
        # Nodes without a group share it with nobody, which is known and not missing.
        alone = -1.0 - np.arange(len(network.nodes))
        return np.where(network.membership >= 0, network.membership, alone), True
    if name not in network.node_covariates:
        known = [*network.dyad_covariates, *network.node_covariates, "group"]
        near = get_close_matches(name, known) or known
        raise ModelError(
            f"The network has no covariate {name!r} (it has {', '.join(map(repr, near))}). "
            "Name the column with --covariates, or covariates=[...], when reading the data."
        )
    values = network.node_covariates[name]
    if values.dtype.kind == "f":
        return values, False
    codes = np.unique(values, return_inverse=True)[1].reshape(values.shape)
    return np.where(values == "", np.nan, codes), True


def _of_dyads(matrices: tuple, period: int, nodes: np.ndarray) -> sparse.csr_array:
    return matrices[period][nodes][:, nodes]


def _of_nodes(kind: str, values: np.ndarray, period: int, nodes: np.ndarray) -> np.ndarray:
    sender, receiver = values[period, nodes, None], values[period, nodes]
    covariate = _KINDS[kind](sender, receiver)
    return np.where(np.isnan(sender + receiver), np.nan, covariate) if kind == "same" else covariate


def _previous_tie(
    network: Network, family: Family, period: int, nodes: np.ndarray
) -> sparse.csr_array:
    if period == 0:
        return sparse.csr_array((len(nodes), len(nodes)))
    ties, unknown = (_of_dyads(by, period - 1, nodes) for by in (network.ties, network.unobserved))
    lagged = with_values(ties, family.lagged(ties.data))
    return lagged + with_values(unknown, np.full(unknown.nnz, np.nan))
