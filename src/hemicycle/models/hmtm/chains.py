"""Running every regime's chains until they agree, and reducing draws to what the data identify."""

from collections.abc import Sequence
from concurrent.futures import Executor
from functools import partial
from typing import NamedTuple

import numpy as np

from hemicycle.engine.alignment import best_rotation
from hemicycle.inference.diagnostics import falls_short, mixing
from hemicycle.inference.sampling import Plan
from hemicycle.models.hmtm.gibbs import Priors, Regime, State, advance, first_state, last
from hemicycle.models.hmtm.matrices import unpack
from hemicycle.progress import Progress, Step
from hemicycle.tasks import random_stream

GLOBALS = ("strength", "intercept", "sigma")
_MOST_STATES = 100  # whole states kept for each chain
_PAIRS_A_ROUND = 1_000_000_000


class Maps(NamedTuple):
    """Aligned draws of one regime. Nodes that it never observed are NaN."""

    positions: np.ndarray  # (draw, node, dimension)
    weights: np.ndarray  # (draw, layer, dimension)


def sample_regimes(
    regimes: Sequence[Regime], rank: int, plan: Plan, seed: int, pool: Executor, progress: Progress
) -> tuple[np.ndarray, list[Maps]]:
    """(chain, draw, regime, quantity) values of `GLOBALS`, and each regime's maps."""
    keys = [(chain, m) for chain in range(plan.chains) for m in range(len(regimes))]
    generators = [random_stream(seed, *key) for key in keys]
    own = [regimes[m] for _, m in keys]
    states = [first_state(r, rank, rng) for r, rng in zip(own, generators, strict=True)]
    pieces: list[list[State]] = [[] for _ in keys]
    piece = max(1, _PAIRS_A_ROUND // (plan.chains * sum(r.stack.values.size for r in regimes)))
    done = 0
    for stop in plan.stops():
        while done < plan.warmup + stop:
            progress(Step("Sampling positions", done, plan.warmup + stop))
            count = min(piece, plan.warmup + stop - done)
            outcomes = pool.map(partial(_advance, count), own, states, generators)
            for index, (drawn, generators[index]) in enumerate(outcomes):
                pieces[index].append(drawn)
                states[index] = last(drawn)
            done += count
        draws = [
            State(*(np.concatenate(arrays)[plan.warmup :] for arrays in zip(*parts, strict=True)))
            for parts in pieces
        ]
        values = np.array(list(map(_globals, own, draws)))
        values = values.reshape(plan.chains, len(regimes), stop, -1).swapaxes(1, 2)
        columns = values.reshape(plan.chains, stop, -1).transpose(2, 0, 1)
        if plan.draws or not any(falls_short(mixing(column)) for column in columns):
            break
    progress(Step("Sampling positions", done, done))
    kept = np.linspace(0, stop - 1, min(stop, _MOST_STATES)).astype(int)
    maps = []
    for m, regime in enumerate(regimes):
        chains = zip(*draws[m :: len(regimes)], strict=True)
        pooled = State(*(np.concatenate([array[kept] for array in arrays]) for arrays in chains))
        maps.append(_maps(regime, pooled))
    return values, maps


def _advance(
    count: int, regime: Regime, state: State, rng: np.random.Generator
) -> tuple[State, np.random.Generator]:
    # The generator comes back too, since another process advances only its own copy.
    return advance(regime, Priors(), state, count, rng), rng


def _seen(regime: Regime) -> np.ndarray:
    return unpack(regime.stack.masks.max(axis=0), regime.stack.nodes).sum(axis=0) > 0


def _mean_weights(regime: Regime, draws: State) -> np.ndarray:
    return np.average(draws.weights[:, :, :-1], axis=1, weights=1 / regime.variance)


def _globals(regime: Regime, draws: State) -> np.ndarray:
    """`strength` is the SD over pairs of the regime's mean structure, and `intercept` its mean."""
    positions, weights = draws.positions[:, :, _seen(regime)], _mean_weights(regime, draws)
    squares, pairs = positions**2, positions.shape[2] * (positions.shape[2] - 1)
    gram = (positions @ positions.mT) ** 2 - squares @ squares.mT
    mean = np.sum(weights * (positions.sum(axis=2) ** 2 - squares.sum(axis=2)), axis=1) / pairs
    variance = np.einsum("dr,drs,ds->d", weights, gram, weights) / pairs - mean**2
    sigma = np.sqrt(draws.noise[:, 0] / draws.precision.mean(axis=1))
    return np.column_stack(
        [np.sqrt(np.maximum(variance, 0)), draws.weights[:, 0, -1] + mean, sigma]
    )


def _maps(regime: Regime, draws: State) -> Maps:
    """Orthogonal axes for each draw, strongest first, turned to agree with the other draws."""
    seen, rank = _seen(regime), draws.positions.shape[1]
    size = max(int(seen.sum()), rank)
    basis, factor = np.linalg.qr((draws.positions * seen).mT)
    values, axes = np.linalg.eigh(factor * _mean_weights(regime, draws)[:, None] @ factor.mT)
    order = np.argsort(-np.abs(values), axis=1)
    values, axes = np.take_along_axis(values, order, 1), np.take_along_axis(axes, order[:, None], 2)
    points = basis @ axes * np.sqrt(np.abs(values))[:, None]
    reference = points[0]
    for _ in range(3):
        rotations = best_rotation(points, reference)
        reference = (points @ rotations).mean(axis=0)
    rotations = rotations @ np.linalg.svd(reference, full_matrices=False)[2].T
    loadings = (factor.mT @ axes @ rotations) ** 2 / size
    return Maps(
        np.where(seen[:, None], points @ rotations, np.nan), draws.weights[:, :, :-1] @ loadings
    )
