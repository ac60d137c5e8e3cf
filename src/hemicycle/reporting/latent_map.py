"""The data behind the animated map. `templates/map.js` draws them."""

import pandas as pd

from hemicycle.data.network import Network
from hemicycle.plot.colours import group_colours
from hemicycle.plot.extent import core_limits, with_ties
from hemicycle.plot.labels import shortened
from hemicycle.reporting.content import AnimatedMap

_SYMBOLS = ("circle", "triangle-up", "square", "diamond", "triangle-down", "cross", "x")
_CAPTION = (
    "The latent map over time. Nodes that are close are likely to be tied; faint ones have no "
    "tie in the period. Hover for a name and its uncertainty, search for a trail, drag to zoom, "
    "and double-click to switch between the core, where it opens, and the whole map."
)


def animated_map(positions: pd.DataFrame, network: Network) -> AnimatedMap:
    """The map of a table of positions in two or more dimensions. It shows the first two."""
    table = with_ties(positions, network)
    colours = group_colours(network.groups)
    groups = [group for group in colours if group in set(table["group"])]
    table["node"] = pd.Index(network.nodes).get_indexer(table["node"])
    table["group"] = pd.Index(groups).get_indexer(table["group"])
    rows = table.set_index("time")[["node", "group", "x1", "x2", "x1_sd", "x2_sd", "ties"]].round(3)
    data = {
        "names": _distinct_names(network),
        "groups": [
            {
                "name": shortened(group),
                "colour": colours[group],
                "symbol": _SYMBOLS[index % len(_SYMBOLS) if group in network.groups else 0],
            }
            for index, group in enumerate(groups)
        ],
        "periods": [
            {"label": period.label, **rows[rows.index == period.label].to_dict("list")}
            for period in network.periods
        ],
        "limits": core_limits(table, ["x1", "x2"]).tolist(),
    }
    return AnimatedMap(data, _CAPTION)


def _distinct_names(network: Network) -> list[str]:
    shared = pd.Index(network.labels).duplicated(keep=False)
    names = zip(network.labels, network.nodes, shared, strict=True)
    return [f"{label} ({node})" if is_shared else label for label, node, is_shared in names]
