"""Each node's own effect on its ties: where the effects stand in the state, and their scales."""

import numpy as np

from hemicycle.data.network import Network
from hemicycle.inference.draws import quantity
from hemicycle.models.latent.packing import structural_order
from hemicycle.models.latent.parameters import Parameters, ScalePrior


def place_effects(network: Network, first: int) -> np.ndarray:
    """(role, node): the place of each effect as sender and as receiver, alike if undirected."""
    order = structural_order(network)
    order = order[np.argsort(~network.is_actor[order], kind="stable")]
    places = first + np.argsort(order)
    return np.array([places, places + network.directed * len(places)])


def add_effect_scales(
    network: Network, effect_of: np.ndarray, parameters: Parameters, prior: ScalePrior
) -> list[tuple[int, int, int]]:
    """Give each kind of effect an SD, and return its rows of `Likelihood.shrunk`."""
    if not len(effect_of):
        return []
    (senders, receivers), actors = effect_of, network.is_actor
    blocks = {"sociality_sd": senders[actors], "popularity_sd": senders[~actors]}
    if network.directed:
        blocks = {"sender_sd": senders, "receiver_sd": receivers}
    return [
        (int(places.min()), int(places.max()) + 1, parameters.scale(quantity(name), prior))
        for name, places in blocks.items()
        if len(places)
    ]
