"""Reducing a regime's draws to what the data identify: three numbers, and an aligned map."""

from typing import NamedTuple

import numpy as np

from hemicycle.engine.alignment import agreeing_rotations
from hemicycle.models.hmtm.gibbs import Regime, State
from hemicycle.models.hmtm.matrices import unpack

GLOBALS = ("strength", "intercept", "sigma")


class Maps(NamedTuple):
    """Aligned draws of one regime. Nodes that it never observed are NaN."""

    positions: np.ndarray  # (draw, node, dimension)
    weights: np.ndarray  # (draw, layer, dimension)


def global_values(regime: Regime, draws: State) -> np.ndarray:
    """`strength` is the SD over pairs of the regime's mean structure, and `intercept` its mean."""
    # Contiguous, and summed along the last axis, so that no digit depends on the number of draws.
    positions, weights = draws.positions.compress(_seen(regime), 2), _mean_weights(regime, draws)
    squares, pairs = positions**2, positions.shape[2] * (positions.shape[2] - 1)
    gram = (positions @ positions.mT) ** 2 - squares @ squares.mT
    mean = np.sum(weights * (positions.sum(axis=2) ** 2 - squares.sum(axis=2)), axis=1) / pairs
    variance = np.sum(weights * np.sum(gram * weights[:, None], axis=2), axis=1) / pairs - mean**2
    sigma = np.sqrt(draws.noise[:, 0] / draws.precision.mean(axis=1))
    return np.column_stack(
        [np.sqrt(np.maximum(variance, 0)), draws.weights[:, 0, -1] + mean, sigma]
    )


def aligned_maps(regime: Regime, draws: State) -> Maps:
    """Orthogonal axes for each draw, strongest first, turned to agree with the other draws."""
    seen, rank = _seen(regime), draws.positions.shape[1]
    size = max(int(seen.sum()), rank)
    basis, factor = np.linalg.qr((draws.positions * seen).mT)
    values, axes = np.linalg.eigh(factor * _mean_weights(regime, draws)[:, None] @ factor.mT)
    order = np.argsort(-np.abs(values), axis=1)
    values, axes = np.take_along_axis(values, order, 1), np.take_along_axis(axes, order[:, None], 2)
    points = basis @ axes * np.sqrt(np.abs(values))[:, None]
    rotations, reference = agreeing_rotations(points)
    rotations = rotations @ np.linalg.svd(reference, full_matrices=False)[2].T
    loadings = (factor.mT @ axes @ rotations) ** 2 / size
    return Maps(
        np.where(seen[:, None], points @ rotations, np.nan), draws.weights[:, :, :-1] @ loadings
    )


def _seen(regime: Regime) -> np.ndarray:
    return unpack(regime.stack.masks.max(axis=0), regime.stack.nodes).sum(axis=0) > 0


def _mean_weights(regime: Regime, draws: State) -> np.ndarray:
    by_layer = np.ascontiguousarray(draws.weights[:, :, :-1].mT)
    return np.average(by_layer, axis=2, weights=1 / regime.variance)
