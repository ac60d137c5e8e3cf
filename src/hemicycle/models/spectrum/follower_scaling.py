"""Classical scaling of the followers themselves, without their followers x followers matrix.

With X the follow matrix, C = XXᵀ and k the degrees, the Kulczynski similarity of followers u
and v is s = ½ C (1/kᵤ + 1/kᵥ), and the squared dissimilarity is 1 − 2s + s². The entrywise
square of C, times a vector w, is xᵤᵀ (XᵀWX) xᵤ: only an accounts x accounts matrix is needed.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator

from hemicycle.engine.compilation import compiled
from hemicycle.models.spectrum.eigen import leading_eigenpairs
from hemicycle.progress import Progress, Step, silent


def scale_followers(
    follows: sparse.csr_array,
    dimensions: int,
    guess: np.ndarray | None = None,
    progress: Progress = silent,
) -> np.ndarray:
    """(follower, dimension) positions from a followers x accounts matrix with sorted indices."""
    count, accounts = follows.shape
    starts, followed = follows.indptr.astype(np.int64), follows.indices.astype(np.uint32)

    def times(vector: np.ndarray) -> np.ndarray:
        progress(Step("Scaling the followers"))
        products = _similarity_terms(starts, followed, accounts, vector.ravel() - vector.mean())
        return -0.5 * (products - products.mean())

    operator = LinearOperator((count, count), times, dtype=float)
    values, vectors = leading_eigenpairs(operator, dimensions, guess, 1e-7)
    return vectors * np.sqrt(np.maximum(values, 0.0))


@compiled
def _similarity_terms(
    starts: np.ndarray, followed: np.ndarray, accounts: int, vector: np.ndarray
) -> np.ndarray:
    """(s² − 2s) @ vector. Pairs of accounts hold Σ w, Σ w/k and Σ w/k² over their followers."""
    pairs = np.zeros((accounts, accounts, 3))
    for follower in range(len(vector)):
        own = followed[starts[follower] : starts[follower + 1]]
        plain = vector[follower]
        once = plain / len(own)
        twice = once / len(own)
        for place in range(len(own)):
            row = pairs[own[place]]
            for other in own[place:]:
                row[other, 0] += plain
                row[other, 1] += once
                row[other, 2] += twice
    products = np.empty(len(vector))
    for follower in range(len(vector)):
        own = followed[starts[follower] : starts[follower + 1]]
        share = 1.0 / len(own)
        plain = once = twice = linear = diagonal = 0.0
        for place in range(len(own)):
            row = pairs[own[place]]
            alone = row[own[place]]
            linear += share * alone[0] + alone[1]
            diagonal += share * (share * alone[0] + 2.0 * alone[1]) + alone[2]
            for other in own[place + 1 :]:
                plain += row[other, 0]
                once += row[other, 1]
                twice += row[other, 2]
        square = diagonal + 2.0 * (share * (share * plain + 2.0 * once) + twice)
        products[follower] = 0.25 * square - linear
    return products
