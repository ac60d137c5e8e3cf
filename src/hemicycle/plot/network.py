"""Figures of the data alone."""

from typing import Any

from matplotlib.figure import Figure

from hemicycle.data.network import Network
from hemicycle.plot.lines import pair_lines
from hemicycle.plot.style import one_panel, styled


def network_of(source: Network | Any) -> Network:
    """The network itself, or the one that a result was fitted to."""
    return source if isinstance(source, Network) else source.network


@styled
def densities(source: Network | Any) -> Figure:
    """The share of pairs that are tied, overall, within each group and between groups.

    Takes a network, or a result that was fitted to one.
    """
    network = network_of(source)
    figure, axes = one_panel()
    pair_lines(figure, axes, network, network.density(), "density")
    axes.set_ylabel("Share of pairs tied")
    return figure
