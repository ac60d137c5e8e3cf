"""Choosing a network's nodes and periods."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from hemicycle.data.groups import encode_groups, group_names
from hemicycle.data.periods import Period, expand_labels, periods_between
from hemicycle.data.wording import counted, tidy, with_near_matches
from hemicycle.errors import InputError

if TYPE_CHECKING:
    from hemicycle.data.network import Network


def subset(network: "Network", periods: Sequence[int], kept: np.ndarray) -> dict[str, Any]:
    """The fields that change when only these periods, and the nodes marked, are kept."""
    nodes = np.flatnonzero(kept)
    cells = np.ix_(np.array(periods), nodes)

    def cut(layers: Sequence[sparse.csr_array]) -> tuple[sparse.csr_array, ...]:
        return tuple(layers[t] if kept.all() else layers[t][nodes][:, nodes] for t in periods)

    ids = tuple(network.nodes[node] for node in nodes)
    names = group_names(network.groups).tolist()
    groups, membership = encode_groups(names, network.membership[cells])
    spells = network.spells
    return {
        "nodes": ids,
        "labels": tuple(network.labels[node] for node in nodes),
        "periods": tuple(network.periods[t] for t in periods),
        "ties": cut(network.ties),
        "unobserved": cut(network.unobserved),
        "present": network.present[cells],
        "groups": groups,
        "membership": membership,
        "is_item": None if network.is_item is None else network.is_item[nodes],
        "node_covariates": {name: v[cells] for name, v in network.node_covariates.items()},
        "dyad_covariates": {name: cut(v) for name, v in network.dyad_covariates.items()},
        "spells": None if spells is None else spells[spells["node"].isin(ids)],
    }


def keep_nodes(
    network: "Network", nodes: Iterable[str] | None, min_periods: int | str | None
) -> "Network":
    """Keep actors by name, by their number of periods, or both. Items stay while they are tied."""
    if nodes is None and min_periods is None:
        raise InputError("Say which nodes to keep: a list of ids, or `min_periods`.")
    kept = network.is_actor.copy()
    if nodes is not None:
        known, named = set(network.nodes), [nodes] if isinstance(nodes, str) else nodes
        wanted = [node if node in known else tidy(node) for node in named]
        if misses := sorted(set(wanted) - known):
            raise InputError(f"Not in the network: {with_near_matches(misses, network.nodes)}.")
        kept &= pd.Index(network.nodes).isin(wanted)
    served = network.present.sum(axis=0)
    if min_periods is not None:
        kept &= served >= _period_count(min_periods, len(network.periods))
    if not kept.any():
        raise InputError(
            f"No node is left. The most periods that any is present in is "
            f"{served[network.is_actor].max()} of {len(network.periods)}: see --min-periods."
        )
    notes = []
    if dropped := int((network.is_actor & ~kept).sum()):
        reason = "" if nodes is not None else f" present in {min_periods} periods"
        reason += " or more" if reason and min_periods != "all" else ""
        notes.append(f"Kept {counted(kept.sum(), 'node')}{reason}, and dropped {dropped:,}.")
    if network.is_item is not None:
        tied = sum(abs(layer) @ kept for layer in (*network.ties, *network.unobserved)) > 0
        kept |= network.is_item & tied
        if idle := int((network.is_item & ~kept).sum()):
            notes.append(f"Dropped {counted(idle, 'item')} with no tie to the nodes kept.")
    record = {"min_periods": min_periods, "kept": int(kept.sum()), "notes": notes}
    return network.after("keep_nodes", record, **subset(network, range(len(network.periods)), kept))


def _period_count(min_periods: int | str, periods: int) -> int:
    if min_periods == "all":
        return periods
    if not str(min_periods).isdecimal() or int(min_periods) < 1:
        raise InputError(f"--min-periods takes a whole number from 1, or all: not {min_periods!r}.")
    return int(min_periods)


def between(network: "Network", first: object, last: object) -> "Network":
    """Keep a run of periods, the nodes present in any of them, and the spells inside them."""
    periods = periods_between(network.periods, first, last)
    kept = np.asarray(network.present[periods].any(axis=0))
    fields = subset(network, periods, kept)
    start, end = fields["periods"][0].start, fields["periods"][-1].end
    if (spells := fields["spells"]) is not None and start and end:
        start, end = pd.Timestamp(start), pd.Timestamp(end)
        spells = spells.assign(start=spells["start"].clip(start), end=spells["end"].clip(None, end))
        fields["spells"] = spells[spells["start"] <= spells["end"]]
    notes = []
    if dropped := len(network.periods) - len(periods):
        absent = f", and {counted(int((~kept).sum()), 'node')} absent from the rest"
        notes.append(f"Dropped {counted(dropped, 'period')}{'' if kept.all() else absent}.")
    return network.after("between", {"first": first, "last": last, "notes": notes}, **fields)


def with_presence(network: "Network", rule: str) -> "Network":
    """Narrow presence to the periods in which a node has a tie, or to the span of them."""
    if rule not in ("span", "active"):
        raise InputError(f"--presence takes span or active, and not {rule!r}.")
    active = np.zeros_like(network.present)
    for period, layer in enumerate(network.ties):
        active[period] = np.diff(layer.indptr) > 0
        active[period, layer.indices] = True
    if rule == "span":
        active = np.maximum.accumulate(active) & np.maximum.accumulate(active[::-1])[::-1]
    present = network.present & active
    kept = present.any(axis=0)
    if not kept.any():
        raise InputError(f"No node has a tie, so --presence {rule} leaves none.")
    notes = (
        [] if kept.all() else [f"Dropped {counted(int((~kept).sum()), 'node')} with no tie at all."]
    )
    fields = subset(network, range(len(network.periods)), kept) | {"present": present[:, kept]}
    return network.after("presence", {"rule": rule, "notes": notes}, **fields)


def with_period_labels(network: "Network", labels: str | Sequence[object]) -> "Network":
    """Rename the periods in order, or sort them if the labels are their own."""
    new, old = expand_labels(labels), [period.label for period in network.periods]
    if len(new) != len(old):
        raise InputError(
            f"--period-labels gives {counted(len(new), 'label')} for {counted(len(old), 'period')}"
            f" ({old[0]} to {old[-1]})."
        )
    fields: dict[str, Any]
    if set(new) == set(old):
        fields = subset(network, list(map(old.index, new)), np.ones(len(network.nodes), bool))
    else:
        renamed: list[Period] = [
            replace(period, label=label) for period, label in zip(network.periods, new, strict=True)
        ]
        fields = {"periods": tuple(renamed)}
    return network.after("period_labels", {"before": old, "labels": new}, **fields)
