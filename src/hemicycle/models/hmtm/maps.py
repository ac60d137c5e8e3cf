"""Each regime's draws, map and blocks as the labelled groups of a result."""

import numpy as np
import xarray as xr

from hemicycle.inference.checkpoints import Checkpoint, run_to_dataset
from hemicycle.inference.draws import label_draws, quantity
from hemicycle.inference.sampling import Plan, run_chains
from hemicycle.models.hmtm.blocks import find_blocks, renumbered
from hemicycle.models.hmtm.chains import RegimeChains
from hemicycle.models.hmtm.fitting import Fitting
from hemicycle.models.hmtm.identified import GLOBALS, Maps, aligned_maps
from hemicycle.models.hmtm.noise import information_share
from hemicycle.models.hmtm.scoring import LEAST_EVIDENCE, Segment, structure_evidence


def draw_maps(
    fitting: Fitting, regime_of: np.ndarray, plan: Plan, kept: Checkpoint
) -> dict[str, xr.Dataset]:
    """The groups that hold draws, given each period's regime. Chains go on from `kept.run`."""
    segments = fitting.segments((np.flatnonzero(np.diff(regime_of)) + 1).tolist())
    regimes = [fitting.regime(s, information_share(fitting.series, *s)) for s in segments]
    chains = RegimeChains(regimes, fitting.model.rank, plan.warmup, kept.seed)
    run = run_chains(
        chains.sampler(), plan, kept.run, fitting.pool, fitting.progress, kept.save_if_due
    )
    states = chains.unpacked(np.concatenate(run.stacked("states")))
    names = [quantity(g, regime=str(m + 1)) for m in range(len(regimes)) for g in GLOBALS]
    return {
        "posterior": label_draws(names, run.stacked("observed")),
        "latent": _latent(
            fitting, list(map(aligned_maps, regimes, states, strict=True)), segments, plan.chains
        ),
        "sampler": run_to_dataset(run),
    }


def _latent(fitting: Fitting, maps: list[Maps], segments: list[Segment], chains: int) -> xr.Dataset:
    positions = _oriented(np.array([own.positions for own in maps]))
    weights = np.full((positions.shape[1], len(fitting.labels), fitting.model.rank), np.nan)
    weights[:, fitting.layers.periods] = np.concatenate([own.weights for own in maps], axis=1)
    ranks = fitting.model.rank, fitting.model.rank + 1
    evidence, further = np.array([structure_evidence(fitting.series, ranks, s) for s in segments]).T
    found = [
        find_blocks(draws, fitting.model.blocks if support >= LEAST_EVIDENCE else 1)
        for draws, support in zip(positions, evidence, strict=True)
    ]
    blocks, certainty = map(np.array, zip(*found, strict=True))
    back = np.argsort(fitting.layers.order)

    def by_chain(draws: np.ndarray) -> np.ndarray:
        return draws.reshape(chains, -1, *draws.shape[1:]).astype(np.float32)

    variables = {
        "position": (
            ("chain", "draw", "regime", "node", "dimension"),
            by_chain(positions[:, :, back].swapaxes(0, 1)),
        ),
        "weight": (("chain", "draw", "time", "dimension"), by_chain(weights)),
        "block": (("regime", "node"), renumbered(blocks)[:, back]),
        "block_probability": (("regime", "node"), certainty[:, back]),
        "evidence": ("regime", evidence),
        "further_evidence": ("regime", further - evidence),
    }
    return xr.Dataset(variables, {"time": fitting.labels, "node": list(fitting.network.nodes)})


def _oriented(positions: np.ndarray) -> np.ndarray:
    """Point each axis as in the regime before, and in the first along its longer tail."""
    means = np.nan_to_num(positions.mean(axis=1))
    guide = means[0] ** 2
    for draws, mean in zip(positions, means, strict=True):
        signs = np.where(np.sum(mean * guide, axis=0) < 0, -1.0, 1.0)
        draws *= signs
        guide = mean * signs
    return positions
