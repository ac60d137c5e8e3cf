"""An exact Gibbs move on how each period's map is placed on the one before.

Moving a period and all later ones rigidly changes no distance and no attractor, only that
period's own steps. Trajectories make such moves slowly, as the mass matrix is built for
nodes that move against each other.
"""

import numpy as np
from scipy.special import expit, i0e

from hemicycle.engine.compilation import compiled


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
    moments = _moments(positions, residuals, precisions, starts)
    dimensions = len(positions)
    a = int(rng.random() * dimensions)
    b = (a + 1 + int(rng.random() * (dimensions - 1))) % dimensions
    # The turn Q has density ∝ exp(Σ Q ∘ cross). With or without a reflection of axis b, its angle
    # is von Mises. In one dimension there is only the reflection.
    pulls = _pulls(moments, a, b)
    strength = np.abs(pulls)
    evidence = strength + np.log(i0e(strength)) if a != b else pulls.real
    reflect = rng.random(len(moments)) < expit(evidence[1] - evidence[0])
    pull = np.where(reflect, pulls[1], pulls[0])
    angles = rng.vonmises(np.angle(pull), np.abs(pull)) * (a != b)
    noise = rng.standard_normal((len(moments), dimensions))
    _place(positions, precisions, starts, anchored, moments, (a, b), reflect, angles, noise)


@compiled
def _moments(
    positions: np.ndarray, residuals: np.ndarray, precisions: np.ndarray, starts: np.ndarray
) -> np.ndarray:
    """(period, dimension + 1, dimension + 1): Σ precision · (expected, 1)(position, 1)ᵀ"""
    size = len(positions)
    moments = np.empty((len(starts) - 1, size + 1, size + 1))
    for t in range(len(moments)):
        for a in range(size + 1):
            for b in range(size + 1):
                total = 0.0
                for s in range(starts[t], starts[t + 1]):
                    expected = positions[a, s] - residuals[a, s] if a < size else 1.0
                    total += precisions[s] * expected * (positions[b, s] if b < size else 1.0)
                moments[t, a, b] = total
    return moments


@compiled
def _pulls(moments: np.ndarray, a: int, b: int) -> np.ndarray:
    """(2, period): the von Mises parameter as a complex number, without and with a reflection."""
    pulls, cross = np.empty((2, len(moments)), np.complex128), np.empty((2, 2))
    for t, sums in enumerate(moments):
        for i, row in enumerate((a, b)):
            for j, column in enumerate((a, b)):
                cross[i, j] = sums[row, column] - sums[row, -1] * sums[-1, column] / sums[-1, -1]
        for way, sign in enumerate((1.0, -1.0)):
            along = (a != b) * cross[0, 0] + sign * cross[1, 1]
            pulls[way, t] = complex(along, cross[1, 0] - sign * cross[0, 1])
    return pulls


@compiled
def _place(
    positions: np.ndarray,
    precisions: np.ndarray,
    starts: np.ndarray,
    anchored: np.ndarray,
    moments: np.ndarray,
    plane: tuple[int, int],
    reflect: np.ndarray,
    angles: np.ndarray,
    noise: np.ndarray,
) -> None:
    """Move each period about its centre to its goal, with the later ones that follow it."""
    (a, b), stop = plane, starts[-1]
    for t in range(len(moments) - 1, -1, -1):
        cosine, sine, flip = np.cos(angles[t]), np.sin(angles[t]), 1.0 - 2.0 * reflect[t]
        sums, weight = moments[t], moments[t, -1, -1]
        for s in range(starts[t], stop):
            if precisions[s] > 0:
                for k in range(len(positions)):
                    positions[k, s] -= sums[-1, k] / weight
                x, y = positions[a, s], flip * positions[b, s]
                positions[a, s] = cosine * x - sine * y
                positions[b, s] = sine * x + cosine * y
                for k in range(len(positions)):
                    positions[k, s] += sums[k, -1] / weight + noise[t, k] / np.sqrt(weight)
        stop = stop if anchored[t] else starts[t]
