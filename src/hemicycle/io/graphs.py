"""To and from NetworkX, and through it to GraphML and GEXF."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from hemicycle.data.network import Network
from hemicycle.errors import InputError
from hemicycle.io.edges import read_edges
from hemicycle.io.sheets import cell_text

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def to_networkx(network: Network) -> dict[str, nx.Graph]:
    """A graph for each period, by its label, of the nodes present then.

    Unobserved pairs are not edges: they are listed in `graph.graph["unobserved"]`.
    """
    kind = nx.DiGraph if network.directed else nx.Graph
    graphs = {period.label: kind(time=period.label, unobserved=[]) for period in network.periods}
    for row in network.node_table().to_dict("records"):
        graphs[row.pop("time")].add_nodes_from([(row.pop("node"), row)])
    for row in network.edge_table().to_dict("records"):
        graph, ends = graphs[row.pop("time")], (row.pop("source"), row.pop("target"))
        if np.isnan(row["weight"]):
            graph.graph["unobserved"].append(ends)
        elif row["weight"]:
            graph.add_edges_from([(*ends, row)])
    return graphs


def from_networkx(
    graphs: nx.Graph | Sequence[nx.Graph] | Mapping[Any, nx.Graph],
    *,
    group: str | None = None,
    covariates: Iterable[str] = (),
) -> Network:
    """A network from one graph a period: a list, or a mapping from period to graph.

    A node is present where the graph has it. The attributes `weight`, `label` and `group` (or the
    one that `group` names) are read, and the node attributes in `covariates`. Parallel edges add.
    """
    if not isinstance(graphs, Mapping) or isinstance(graphs, nx.Graph):
        graphs = dict(enumerate([graphs] if isinstance(graphs, nx.Graph) else graphs, 1))
    directed = {graph.is_directed() for graph in graphs.values()}
    if len(directed) != 1:
        raise InputError("Give one graph or more, all directed or all undirected.")
    covariates = list(covariates)
    kept = {"label", "is_item", *([group] if group else ["group", "party"]), *covariates}
    nodes, edges = [], []
    for time, graph in graphs.items():
        if len({cell_text(node) for node in graph}) < len(graph):
            raise InputError(f"Two nodes of graph {time} have the same id when written as text.")
        for node, attributes in graph.nodes(data=True):
            chosen = {name: value for name, value in attributes.items() if name in kept}
            nodes.append({**chosen, "time": time, "node": cell_text(node)})
        ties = [*graph.edges(data="weight", default=1)]
        ties += [(*ends, np.nan) for ends in graph.graph.get("unobserved", ())]
        edges += [(time, cell_text(source), cell_text(target), w) for source, target, w in ties]
    return read_edges(
        pd.DataFrame(edges, columns=["time", "source", "target", "weight"]),
        nodes=pd.DataFrame(nodes),
        directed=directed.pop(),
        repeats="sum",
        covariates=covariates,
        columns={"nodes.group": group} if group else None,
    )


def write_graph(network: Network, path: Path) -> None:
    """Write GraphML or GEXF, with an edge for each tie in each period and its `time`.

    A node's `group` is its last, and `periods` lists those in which it is present. In GEXF, nodes
    and edges also carry their times for Gephi's timeline. Unobserved pairs are left out.
    """
    if any(map(_NOT_XML.search, (*network.nodes, *network.labels, *network.groups))):
        raise InputError("A name holds a control character, which XML forbids. Export to .csv.")
    is_gexf = path.suffix.lower() == ".gexf"
    whole = nx.MultiDiGraph() if network.directed else nx.MultiGraph()
    edges = 0
    for time, (label, graph) in zip(
        network.times.tolist(), to_networkx(network).items(), strict=True
    ):
        for node, attributes in graph.nodes(data=True):
            whole.add_nodes_from([(node, attributes)])
            known = whole.nodes[node]
            known["periods"] = f"{known['periods']},{label}" if "periods" in known else label
            if is_gexf:
                known.setdefault("spells", []).append((time, time))
        stamp = {"time": label, **({"start": time, "end": time} if is_gexf else {})}
        for source, target, attributes in graph.edges(data=True):
            whole.add_edges_from([(source, target, edges, attributes | stamp)])
            edges += 1
    (nx.write_gexf if is_gexf else nx.write_graphml)(whole, path)
