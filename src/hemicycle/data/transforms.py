"""Changing what a network's ties and groups mean."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import sparse

from hemicycle.data.bipartite import with_items
from hemicycle.data.groups import NOT_GROUPS, encode_groups, follow_chains, group_names, merge_notes
from hemicycle.data.limits import check_pairs
from hemicycle.data.pairs import (
    Entries,
    observed_pair_count,
    possible_pairs,
    to_entries,
    with_values,
)
from hemicycle.data.selection import subset
from hemicycle.data.spells import join_spells
from hemicycle.data.wording import counted, listed, tidy, with_near_matches
from hemicycle.errors import InputError

if TYPE_CHECKING:
    from hemicycle.data.network import Network

_SYMMETRY_RULES = {
    "max": lambda layer: layer.maximum(layer.T),
    "min": lambda layer: layer.minimum(layer.T),
    "sum": lambda layer: layer + layer.T,
    "mean": lambda layer: (layer + layer.T) / 2,
}


def project(network: "Network") -> "Network":
    """Count shared items. A pair is unobserved if an unobserved tie could change its count."""
    if network.is_item is None:
        raise InputError(
            "--project needs a bipartite network, such as events or memberships. If the rows "
            "join actors to items, read them with --from events."
        )
    actors = np.flatnonzero(network.is_actor)
    uses = [layer[actors].astype(bool).astype(float) for layer in network.ties]
    check_pairs(sum(min((used.sum(axis=0) ** 2).sum(), len(actors) ** 2) for used in uses))
    ties, unobserved = [], []
    for used, hidden in zip(uses, network.unobserved, strict=True):
        unsure = hidden[actors].astype(float)
        doubt = unsure @ (used + unsure).T
        unobserved.append(_off_diagonal(doubt + doubt.T).astype(bool))
        ties.append(_without(_off_diagonal(used @ used.T), unobserved[-1]))
    fields = subset(network, range(len(network.periods)), network.is_actor)
    fields |= {"ties": ties, "unobserved": unobserved, "is_item": None, "dyad_covariates": {}}
    lost = network.dyad_covariates
    notes = [f"Projection dropped the covariates {listed(lost)}."] if lost else []
    return network.after("project", {"notes": notes}, **fields)


def _off_diagonal(layer: sparse.csr_array) -> sparse.csr_array:
    return sparse.csr_array(layer - sparse.diags_array(layer.diagonal()))


def _without(layer: sparse.csr_array, mask: sparse.csr_array) -> sparse.csr_array:
    return layer - layer.multiply(mask) if mask.nnz else layer


def threshold(network: "Network", cut: float | str) -> "Network":
    """Binary ties, where the weight is strictly above the cut."""
    periods = range(len(network.periods))
    if cut == "mean":
        cuts = [_mean_weight(network, period) for period in periods]
    else:
        number = pd.to_numeric(cut, errors="coerce")
        if not np.isfinite(number):
            raise InputError(f"--threshold takes a number or mean, and not {cut!r}.")
        cut = float(number)
        cuts = [cut] * len(periods)
    ties = [_above(network, period, cuts[period]) for period in periods]
    before, after = (
        sum(layer.nnz for layer in layers) // (1 if network.directed else 2)
        for layers in (network.ties, ties)
    )
    bar = "their period's mean" if cut == "mean" else f"{cut:g}"
    note = f"Tied the pairs above {bar}: {counted(after, 'tie')}, where there were {before:,}."
    return network.after("threshold", {"rule": cut, "thresholds": cuts, "notes": [note]}, ties=ties)


def _mean_weight(network: "Network", period: int) -> float:
    weights = network.ties[period].data
    pairs = observed_pair_count(network, period) * (1 if network.directed else 2)
    if not pairs:
        return 0.0
    # Rounding must not put equal weights above their own mean.
    if len(weights) == pairs and weights.min() == weights.max():
        return float(weights[0])
    return float(weights.sum() / pairs)


def _above(network: "Network", period: int, cut: float) -> sparse.csr_array:
    layer = network.ties[period]
    if cut >= 0:
        return with_values(layer, layer.data > cut)
    # Below zero, pairs with no tie pass too.
    observed = possible_pairs(network, period) & ~network.unobserved[period].toarray()
    return sparse.csr_array(observed & (layer.toarray() > cut))


def symmetrize(network: "Network", rule: str) -> "Network":
    """Combine the two directions of each pair, in the ties and in the covariates alike."""
    if rule not in _SYMMETRY_RULES:
        raise InputError(f"The rule must be one of {listed(_SYMMETRY_RULES)}, and not {rule!r}.")
    if not network.directed:
        raise InputError("The network is undirected already.")
    combine = _SYMMETRY_RULES[rule]
    unobserved = [layer + layer.T for layer in network.unobserved]
    covariates = {
        # Adding zero times the sum keeps a value missing if either direction is.
        name: tuple(combine(layer) + 0 * (layer + layer.T) for layer in layers)
        for name, layers in network.dyad_covariates.items()
    }
    return network.after(
        "symmetrize",
        {"rule": rule},
        directed=False,
        ties=list(map(_without, map(combine, network.ties), unobserved, strict=True)),
        unobserved=unobserved,
        dyad_covariates=covariates,
    )


def merge_groups(network: "Network", merges: Mapping[str, str]) -> "Network":
    """Rename groups. In a network of memberships, the parties' own nodes merge too."""
    merges = follow_chains({tidy(old): tidy(new) for old, new in merges.items()})
    spells = network.spells
    known = {*network.groups, *(() if spells is None else spells["group"])} - set(NOT_GROUPS)
    if misses := [old for old in merges if old not in known]:
        raise InputError(
            f"There is no group {with_near_matches(misses, known)} to merge. The groups are "
            f"{listed(sorted(known))}."
        )
    names = [merges.get(name, name) for name in map(str, group_names(network.groups))]
    groups, membership = encode_groups(names, network.membership)
    fields: dict[str, Any] = {"groups": groups, "membership": membership}
    if spells is not None:
        fields["spells"] = join_spells(spells.assign(group=spells["group"].replace(merges)))
    if network.is_item is not None and ties_are_memberships(network):
        fields |= _merged_parties(network, merges, membership)
    notes = merge_notes(merges)
    return network.after("merge_groups", {"merges": merges, "notes": notes}, **fields)


def ties_are_memberships(network: "Network") -> bool:
    """Whether the network was read from memberships, so that any items are parties."""
    return any(step["step"] == "read_memberships" for step in network.provenance["steps"])


def _merged_parties(
    network: "Network", merges: Mapping[str, str], membership: np.ndarray
) -> dict[str, Any]:
    actors = subset(network, range(len(network.periods)), network.is_actor)
    actors["membership"] = membership[:, network.is_actor]
    # Readers put actors before items, so each tie's source is the actor.
    held = to_entries(network.ties, directed=False)
    names = np.array([merges.get(label, label) for label in network.labels])[held.target]
    parties, party = np.unique(names, return_inverse=True)
    held = Entries(held.period, held.source, party, held.value).take(~np.isin(names, NOT_GROUPS))
    fields = with_items(actors, parties.tolist(), held, prefix="group", while_tied=True)
    return fields | {"unobserved": (), "dyad_covariates": {}}


def with_covariate(network: "Network", name: str, other: "Network") -> "Network":
    """Match another network's ties to this one's pairs. What it does not observe is NaN."""
    if other.directed and not network.directed:
        raise InputError(f"The covariate {name!r} is directed, so symmetrize it first.")
    labels = [period.label for period in other.periods]
    wanted = [period.label for period in network.periods] if len(labels) > 1 else None
    if misses := [label for label in wanted or () if label not in labels]:
        raise InputError(f"The covariate {name!r} lacks the periods {listed(misses)}.")
    place = pd.Index(other.nodes).get_indexer(network.nodes)
    if (place < 0).all():
        raise InputError(f"The covariate {name!r} shares no node with the network.")
    cells, layers, missing = np.ix_(place, place), [], 0
    for period in range(len(network.periods)):
        theirs = labels.index(wanted[period]) if wanted else 0
        possible = possible_pairs(network, period)
        known = (place >= 0) & other.present[theirs, place]
        gaps = ~np.outer(known, known) | other.unobserved[theirs][cells].toarray()
        values = np.where(gaps, np.nan, other.ties[theirs][cells].toarray())
        layers.append(sparse.csr_array(np.where(possible, values, 0)))
        missing += int((gaps & possible).sum()) // (1 if network.directed else 2)
    notes = [f"The covariate {name!r} is missing for {counted(missing, 'pair')}."] * bool(missing)
    record = {"name": name, "inputs": other.provenance["inputs"], "notes": notes}
    covariates = {**network.dyad_covariates, name: tuple(layers)}
    return network.after("covariate", record, dyad_covariates=covariates)
