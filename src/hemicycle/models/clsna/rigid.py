"""An exact Gibbs move on how each period's map is placed on the one before.

Moving a period and all later ones rigidly changes no distance and no attractor, only that
period's own steps. Trajectories make such moves slowly, as the mass matrix is built for
nodes that move against each other.
"""

import numpy as np
from scipy.special import expit, i0e


def replace_periods(
    positions: np.ndarray,
    residuals: np.ndarray,
    precisions: np.ndarray,
    starts: np.ndarray,
    anchored: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Redraw each period's shift, and its turn or reflection in one plane, in place.

    `starts` bound the periods that have slots. A period is `anchored` if its nodes start from
    the one before, and so must follow it.
    """
    dimensions, first = len(positions), starts[:-1]
    weight = np.add.reduceat(precisions, first, dtype=float)
    expected = positions - residuals
    centre = np.add.reduceat(precisions * positions, first, axis=1).T / weight[:, None]
    goal = np.add.reduceat(precisions * expected, first, axis=1).T / weight[:, None]
    cross = np.add.reduceat((precisions * expected)[:, None] * positions, first, axis=2)
    cross = cross.transpose(2, 0, 1) - weight[:, None, None] * goal[:, :, None] * centre[:, None]
    turns = _draw_turns(cross, rng)
    goal += rng.standard_normal(goal.shape) / np.sqrt(weight)[:, None]
    shifts = goal - (turns @ centre[:, :, None])[:, :, 0]
    turn, shift = np.eye(dimensions), np.zeros(dimensions)
    for t, follows in enumerate(anchored):
        turn, shift = (
            (turn @ turns[t], turn @ shifts[t] + shift) if follows else (turns[t], shifts[t])
        )
        period = positions[:, starts[t] : starts[t + 1]]
        period[:] = turn @ period + shift[:, None]
    positions *= precisions > 0


def _draw_turns(cross: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Orthogonal Q with density ∝ exp(Σ Q ∘ cross), among those that act on one random plane."""
    count, dimensions, _ = cross.shape
    turns = np.tile(np.eye(dimensions), (count, 1, 1))
    if dimensions == 1:
        turns[rng.random(count) < expit(-2 * cross[:, 0, 0])] = -1.0
        return turns
    a, b = rng.permutation(dimensions)[:2]
    # Rows: without, then with, a reflection of axis b. Either way the angle is von Mises.
    sign = np.array([[1.0], [-1.0]])
    pull = cross[:, a, a] + sign * cross[:, b, b] + 1j * (cross[:, b, a] - sign * cross[:, a, b])
    strength = np.abs(pull)
    evidence = strength + np.log(i0e(strength))
    reflect = rng.random(count) < expit(evidence[1] - evidence[0])
    pull, flip = np.where(reflect, pull[1], pull[0]), 1.0 - 2.0 * reflect
    angle = rng.vonmises(np.angle(pull), np.abs(pull))
    turns[:, a, a], turns[:, b, a] = np.cos(angle), np.sin(angle)
    turns[:, a, b], turns[:, b, b] = -flip * np.sin(angle), flip * np.cos(angle)
    return turns
