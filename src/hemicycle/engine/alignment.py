"""Procrustes alignment: distances leave a map's place and orientation free."""

import numpy as np


def best_rotation(points: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """The orthogonal Q that brings centred `points @ Q` closest to `reference`, for each stack."""
    left, _, right = np.linalg.svd(np.swapaxes(points, -1, -2) @ reference)
    return left @ right


def agreeing_rotations(
    draws: np.ndarray, shares: np.ndarray | float = 1.0
) -> tuple[np.ndarray, np.ndarray]:
    """A rotation for each (point, dimension) draw that brings it to the rest, and their mean."""
    reference = draws[0]
    for _ in range(3):
        rotations = best_rotation(draws, shares * reference)
        reference = (draws @ rotations).mean(axis=0)
    return rotations, reference


def align(draws: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Centres (draw, 1, dimension) and rotations such that `(draws - centres) @ rotations` agree.

    Draws are (draw, point, dimension). A point counts by its weight, so that nodes whose places
    are known only vaguely do not turn the rest. The common frame is that of the principal axes.
    """
    shares = (weights / weights.sum()).astype(draws.dtype)
    centres = (shares @ draws)[:, None]
    rotations, reference = agreeing_rotations(draws - centres, shares[:, None])
    _, axes = np.linalg.eigh(reference.T @ (shares[:, None] * reference))
    return centres, rotations @ axes[:, ::-1]


def sharpen(draws: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The draws aligned with each other, and then laid where their plain mean was."""
    centres, rotations = align(draws, weights)
    aligned, mean = (draws - centres) @ rotations, draws.mean(axis=0)
    centre = np.average(mean, axis=0, weights=weights)
    return (
        aligned @ best_rotation(aligned.mean(axis=0), weights[:, None] * (mean - centre)) + centre
    )
