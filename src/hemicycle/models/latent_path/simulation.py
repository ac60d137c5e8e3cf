"""Networks drawn from the latent path model, and legislatures whose members switch parties."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from hemicycle.data.network import Network
from hemicycle.data.periods import Period
from hemicycle.data.wording import natural_sorted
from hemicycle.models.latent.simulation import Simulation, TieMaker, TieSettings, split_into_groups
from hemicycle.models.latent_path.model import LatentPath
from hemicycle.tasks import random_stream, resolve_seed


def simulate_paths(
    *,
    nodes: int = 100,
    periods: int = 10,
    seed: int | None = None,
    items: int = 0,
    dimensions: int = 2,
    shape: str = "linear",
    alpha: float = 1.5,
    tau: float = 1.5,
    path_sd: float = 0.5,
    groups: Mapping[str, float] | None = None,
    gathering: float = 0.0,
    **ties: Any,
) -> Simulation:
    """Draw a network whose periods are labelled 1, 2, and so on.

    Parameters
    ----------
    items
        The nodes of a second mode, which makes the network bipartite.
    tau, path_sd
        The SDs of mean positions and of the other path coefficients. With a `path_sd` of 0,
        nobody moves.
    groups
        Each group's share of the nodes, which are divided along the first axis.
    gathering
        The share of its distance from its group's centre that each member closes over the span.
    ties
        `family`, `directed`, `turnover` and the other fields of `TieSettings`.
    """
    seed, shares = resolve_seed(seed), groups or {"A": 0.5, "B": 0.5}
    rng, names = random_stream(seed), natural_sorted(shares)
    maker, size = TieMaker(TieSettings(**ties), nodes, periods, rng, items), nodes + items
    calendar = Network(
        nodes=tuple(map(str, range(size))),
        periods=tuple(Period(str(t + 1)) for t in range(periods)),
        ties=(sparse.csr_array((size, size)),) * periods,
        present=maker.present,
    )
    basis = LatentPath(shape=shape, dimensions=dimensions).basis(calendar).at(calendar.times)
    paths = rng.normal(0, path_sd, (size, basis.shape[2], dimensions))
    paths[:, 0] = rng.normal(0, tau, (size, dimensions))
    membership = np.full(size, -1)
    membership[np.argsort(paths[:nodes, 0, 0])] = split_into_groups(
        nodes, [shares[n] for n in names]
    )
    positions = np.einsum("tnk,nkx->tnx", basis, paths)
    closed = gathering * np.linspace(0, 1, periods)[:, None, None]
    for members in (membership == group for group in np.unique(membership[:nodes])):
        positions[:, members] += closed * (paths[members, 0].mean(axis=0) - positions[:, members])
    for period in positions:
        maker.draw(period, alpha)
    positions[~maker.present] = np.nan
    truth = {"alpha": alpha, "tau": tau} | ({"path_sd": path_sd} if shape != "constant" else {})
    truth |= maker.truth()
    record = {"model": "paths", "seed": seed, "truth": truth}
    return Simulation(maker.network(names, membership, record), truth, positions)
