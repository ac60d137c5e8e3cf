"""A network in tables and in words."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import sparse

from hemicycle.data.groups import group_names
from hemicycle.data.pairs import observed_pair_count, possible_pairs, to_entries, with_values
from hemicycle.data.wording import counted, listed

if TYPE_CHECKING:
    from hemicycle.data.network import Network


def pair_names(groups: tuple[str, ...]) -> list[str]:
    """The kinds of pairs: within each group, and last between groups."""
    return [*(f"within {group}" for group in groups), "between groups"] if groups else []


def pair_kinds(one: np.ndarray, other: np.ndarray, group_count: int) -> np.ndarray:
    """Indices into `pair_names`, and one past them where either node has no group."""
    kinds = np.where(one == other, one, group_count)
    return np.where((one < 0) | (other < 0), group_count + 1, kinds)


def density(network: "Network") -> pd.DataFrame:
    """Columns: time, pair, ties, dyads, density. A node in no group counts only overall."""
    ways = 1 if network.directed else 2
    rows = []
    for index, period in enumerate(network.periods):
        ties = network.ties[index]
        rows.append(
            (period.label, "overall", ties.nnz // ways, observed_pair_count(network, index))
        )
        if network.bipartite or not network.groups:
            continue
        membership = np.where(network.present[index], network.membership[index], -1)
        sizes = np.bincount(membership[membership >= 0], minlength=len(network.groups))
        possible = np.append(sizes * (sizes - 1), sizes.sum() ** 2 - (sizes**2).sum())
        tied = _count_by_group(ties, membership, len(sizes))
        dyads = possible - _count_by_group(network.unobserved[index], membership, len(sizes))
        counts = zip(pair_names(network.groups), tied // ways, dyads // ways, strict=True)
        rows += [(period.label, *count) for count in counts]
    table = pd.DataFrame(rows, columns=["time", "pair", "ties", "dyads"])
    return table.assign(density=table["ties"] / table["dyads"].where(table["dyads"] > 0))


def _count_by_group(layer: sparse.csr_array, membership: np.ndarray, groups: int) -> np.ndarray:
    """Ordered pairs within each group, and last those between groups."""
    source, target = (membership[end] for end in layer.nonzero())
    return np.bincount(pair_kinds(source, target, groups), minlength=groups + 2)[:-1]


def edge_table(network: "Network") -> pd.DataFrame:
    """Ties and unobserved pairs. With covariates, every pair, since each has a value."""
    listing = [
        abs(ties) + unobserved
        for ties, unobserved in zip(network.ties, network.unobserved, strict=True)
    ]
    if network.dyad_covariates:
        listing = [sparse.csr_array(possible_pairs(network, t)) for t in range(len(listing))]
    period, source, target, _ = to_entries(listing, directed=network.directed)
    actor_first = network.is_actor[source]
    source, target = np.where(actor_first, source, target), np.where(actor_first, target, source)
    weights = tuple(
        ties + with_values(unobserved, np.full(unobserved.nnz, np.nan))
        for ties, unobserved in zip(network.ties, network.unobserved, strict=True)
    )
    nodes = pd.Index(network.nodes)
    table = {
        "time": _period_labels(network)[period],
        "source": nodes[source],
        "target": nodes[target],
    }
    rows = period.astype(np.int64) * len(nodes) + source
    for name, layers in {"weight": weights, **network.dyad_covariates}.items():
        stacked = sparse.vstack(layers, format="csr")
        table[name] = stacked[rows, target] if len(rows) else np.empty(0)
    return pd.DataFrame(table)


def node_table(network: "Network") -> pd.DataFrame:
    """Columns: time, node, label, group; `is_item` if bipartite; and the covariates."""
    period, node = np.nonzero(network.present)
    table = {
        "time": _period_labels(network)[period],
        "node": pd.Index(network.nodes)[node],
        "label": pd.Index(network.labels)[node],
        "group": group_names(network.groups)[network.membership[period, node]],
    }
    if network.is_item is not None:
        table["is_item"] = network.is_item[node]
    covariates = {name: values[period, node] for name, values in network.node_covariates.items()}
    return pd.DataFrame(table | covariates)


def _period_labels(network: "Network") -> pd.Index:
    return pd.Index([period.label for period in network.periods])


def in_words(network: "Network") -> str:
    """A few lines on what the network holds, followed by its notes."""
    ways = 1 if network.directed else 2
    actors = int(network.is_actor.sum())
    kind = "Bipartite" if network.bipartite else "Directed" if network.directed else "Undirected"
    size = counted(actors, "node")
    if network.bipartite:
        size = f"{counted(actors, 'actor')} and {counted(len(network.nodes) - actors, 'item')}"
    span = " to ".join(dict.fromkeys([network.periods[0].label, network.periods[-1].label]))
    ties = sum(layer.nnz for layer in network.ties) // ways
    lines = [
        f"{kind} network of {size} over {counted(len(network.periods), 'period')} ({span}), "
        f"with {counted(ties, 'weighted tie' if network.weighted else 'tie')}."
    ]
    if unobserved := sum(layer.nnz for layer in network.unobserved) // ways:
        lines.append(f"Unobserved: {counted(unobserved, 'pair')}.")
    if not network.present[:, network.is_actor].all():
        present = network.present[:, network.is_actor].sum(axis=1)
        lines.append(f"Present in a period: {present.min():,} to {present.max():,}.")
    if network.groups:
        lines.append(f"Groups: {listed(network.groups)}.")
    if covariates := [*network.node_covariates, *network.dyad_covariates]:
        lines.append(f"Covariates: {listed(covariates)}.")
    return "\n".join([*lines, *(f"- {note}" for note in network.notes)])
