"""From a finished run to the labelled tree that is a result."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING

import numpy as np
import xarray as xr

from hemicycle import __version__
from hemicycle.engine.chain import STATISTICS
from hemicycle.inference.checkpoints import run_to_dataset
from hemicycle.inference.draws import label_draws, quantity
from hemicycle.inference.sampling import Plan, Run
from hemicycle.models.latent.orientation import orient

if TYPE_CHECKING:
    from hemicycle.models.latent.posterior import LatentPosterior


def result_tree(posterior: "LatentPosterior", plan: Plan, seed: int, run: Run) -> xr.DataTree:
    network, observed = posterior.network, run.stacked("observed")
    statistics = run.stacked("statistics")
    spread_at = posterior.likelihood.spread_at
    if spread_at < 0:
        statistics[:, :, 0] += posterior.normaliser(0.0)
    else:
        column = posterior.quantities.index(posterior.parameters.quantity_at(spread_at))
        statistics[:, :, 0] += np.vectorize(posterior.normaliser)(np.log(observed[:, :, column]))
    record = {
        "version": __version__,
        "model": type(posterior.model).__name__,
        "settings": asdict(posterior.model),
        "seed": seed,
        "sampling": asdict(plan) | {"warmup": run.chains[0].warmup},
        "inputs": network.provenance["inputs"],
        "preparation": network.provenance["steps"],
        "draws": run.length,
        "restarted": run.chains[0].warmup > plan.warmup,
        "sparse_margin": getattr(posterior.ties.pairs, "margin", None),
        "sampling_cpu_seconds": sum(chain.cpu_seconds for chain in run.chains),
        "gradient_evaluations": sum(chain.gradient_evaluations for chain in run.chains),
    }
    groups = {
        "/": xr.Dataset(attrs={"run": json.dumps(record)}),
        "posterior": label_draws(posterior.quantities, observed),
        "sample_stats": label_draws([quantity(name) for name in STATISTICS], statistics),
        "latent": _latent_draws(posterior, run),
        "network": network.to_datatree(),
        "sampler": run_to_dataset(run),
    }
    return xr.DataTree.from_dict(groups)


def _latent_draws(posterior: "LatentPosterior", run: Run) -> xr.Dataset:
    """Every term of the predictor at the kept draws, with positions aligned."""
    network, likelihood, slots = posterior.network, posterior.likelihood, posterior.slots
    kept = run.stacked("states")
    states = kept.reshape(-1, kept.shape[2])
    positions = np.array([posterior.positions(state).T[slots.of] for state in states])
    positions[:, slots.of < 0] = np.nan
    centres, rotations = orient(positions, network, posterior.model.left)
    positions = (positions - centres[:, None]) @ rotations[:, None]
    # An extra zero, so that place −1 reads as nothing.
    values = np.array([np.append(posterior.in_user_units(state), 0.0) for state in states])
    variables = {
        "position": (("time", "node", "dimension"), positions),
        "coefficient": (("time", "term"), values[:, likelihood.coefficient_at]),
        **posterior.own_latent_draws(states, centres, rotations),
    }
    if posterior.model.sociality:
        variables["effect"] = ("role", "node"), values[:, posterior.effect_of].astype(np.float32)
    if likelihood.spread_at >= 0:
        variables["spread"] = (), values[:, likelihood.spread_at]
    return xr.Dataset(
        {
            name: (("chain", "draw", *dimensions), array.reshape(*kept.shape[:2], *array.shape[1:]))
            for name, (dimensions, array) in variables.items()
        },
        {
            "chain": range(kept.shape[0]),
            "draw": np.arange(kept.shape[1]) * run.stride,
            "time": [period.label for period in network.periods],
            "node": list(network.nodes),
        },
    )
