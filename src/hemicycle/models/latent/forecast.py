"""The next period's ties, given draws of the next period's positions."""

from dataclasses import replace

import numpy as np
import pandas as pd
import xarray as xr
from scipy import sparse

from hemicycle.data.network import Network
from hemicycle.data.periods import Period
from hemicycle.inference.diagnostics import interval
from hemicycle.models.latent.prediction import Predictor
from hemicycle.models.latent.specification import LatentModel

_DRAWS = 200


def forecast_ties(
    model: LatentModel,
    network: Network,
    latent: xr.Dataset,
    positions: np.ndarray,
    among: np.ndarray,
) -> pd.DataFrame:
    """Columns: source, target, and the mean, sd, lower and upper of the expected tie."""
    ahead = latent.isel(time=[-1, -1]).copy(deep=True)
    ahead["position"][:, :, 1] = positions
    predictor = Predictor(model, _last_and_next(network), np.array([among, among]))
    part = predictor.parts[1]
    draws = predictor.draws(ahead, _DRAWS)
    cells = predictor.observed[part]
    expected = np.array([predictor.family.mean(draw.predictor[cells]) for draw in draws])
    source, target = predictor.source[part], predictor.target[part]
    if not network.directed:
        keep = network.is_actor[source] if network.bipartite else source < target
        source, target = np.where(keep, source, target), np.where(keep, target, source)
    nodes = np.array(network.nodes, object)
    table = pd.DataFrame({"source": nodes[source], "target": nodes[target], **interval(expected)})
    return table.iloc[np.lexsort((target, source))].reset_index(drop=True)


def _last_and_next(network: Network) -> Network:
    nothing, twice = sparse.csr_array(network.ties[-1].shape), [-1, -1]
    return replace(
        network,
        periods=(Period("last"), Period("next")),
        ties=(network.ties[-1], nothing),
        unobserved=(network.unobserved[-1], nothing.astype(bool)),
        present=network.present[twice],
        membership=network.membership[twice],
        node_covariates={name: by[twice] for name, by in network.node_covariates.items()},
        dyad_covariates={name: (by[-1], by[-1]) for name, by in network.dyad_covariates.items()},
        spells=None,
    )
