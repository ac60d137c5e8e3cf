"""The data behind the animated map. `templates/map.js` draws them."""

import numpy as np
import pandas as pd

from hemicycle.data.network import Network
from hemicycle.plot.extent import core_limits, with_ties
from hemicycle.plot.key import Key
from hemicycle.plot.labels import shortened
from hemicycle.reporting.content import AnimatedMap

_SYMBOLS = ("circle", "triangle", "square", "diamond", "wedge", "plus", "cross")  # as MARKERS
_MOST_NAMED = 30
_CAPTION = (
    "The latent map over time. Nodes that are close are likely to be tied; faint ones have no "
    "tie in the period. Hover or tap for a name and its uncertainty, drag to "
    "zoom, and click a group to hide it. A search draws a trail, with bars of one SD."
)


def animated_map(positions: pd.DataFrame, network: Network) -> AnimatedMap:
    """The map of a table of positions in two or more dimensions. It shows the first two."""
    table = with_ties(positions, network)
    key = Key(network)
    is_item, named = table["is_item"], _named_items(table, key)
    groups = sorted(
        set(table["group"][~is_item]), key=lambda g: (key.entries.index(key.entry(g)), g)
    )
    table["node"] = pd.Index(network.nodes).get_indexer(table["node"])
    table["group"] = np.where(is_item, len(groups), pd.Index(groups).get_indexer(table["group"]))
    rows = table.set_index("time")[["node", "group", "x1", "x2", "x1_sd", "x2_sd", "ties"]].round(3)
    styles = [_style(group, key) for group in groups]
    if network.bipartite:
        name = f"({key.item_noun})"
        styles.append(
            {"name": name, "key": name, "colour": "#fff", "symbol": "circle", "item": True}
        )
    data = {
        "names": _distinct_names(network),
        "groups": styles,
        "named": {network.nodes.index(node): style for node, style in named.items()},
        "periods": [
            {"label": period.label, **rows[rows.index == period.label].to_dict("list")}
            for period in network.periods
        ],
        "limits": core_limits(table, ["x1", "x2"]).tolist(),
        "whole": core_limits(table, ["x1", "x2"], core=False).tolist(),
    }
    return AnimatedMap(data, _CAPTION)


def _style(group: str, key: Key) -> dict[str, str | bool]:
    rank = key.leading.index(group) if group in key.leading else 0
    return {
        "name": shortened(key.name(group)),
        "key": shortened(key.name(key.entry(group))),
        "colour": key.colour(group),
        "symbol": _SYMBOLS[rank % len(_SYMBOLS)],
    }


def _named_items(table: pd.DataFrame, key: Key) -> dict[str, dict[str, str | int]]:
    """The items with most ties, whose names stand on the map."""
    ties = table[table["is_item"]].groupby(["node", "label"])["ties"].sum()
    return {
        node: {
            "name": shortened(key.name(label), 24),
            "colour": key.colour(label) if label in key.leading else "#fff",
            "rank": rank,
        }
        for rank, (node, label) in enumerate(ties.nlargest(_MOST_NAMED).index)
    }


def _distinct_names(network: Network) -> list[str]:
    shared = pd.Index(network.labels).duplicated(keep=False)
    names = zip(network.labels, network.nodes, shared, strict=True)
    return [f"{label} ({node})" if is_shared else label for label, node, is_shared in names]
