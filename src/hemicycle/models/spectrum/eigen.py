"""The leading eigenpairs of a symmetric matrix, by whichever method is faster at its size."""

import numpy as np
from scipy import linalg
from scipy.sparse.linalg import LinearOperator, eigsh

_LARGEST_DIRECT = 120


def leading_eigenpairs(
    matrix: np.ndarray | LinearOperator,
    count: int,
    guess: np.ndarray | None = None,
    tolerance: float = 1e-9,
) -> tuple[np.ndarray, np.ndarray]:
    """The `count` largest eigenvalues, largest first, and their vectors as columns."""
    size = matrix.shape[0]
    if size <= _LARGEST_DIRECT:
        dense = matrix if isinstance(matrix, np.ndarray) else matrix @ np.eye(size)
        values, vectors = linalg.eigh(dense, subset_by_index=(size - count, size - 1))
    else:
        # A fixed, irregular part keeps runs identical, and finds what the guess lacks.
        start = np.sin(np.arange(1.0, size + 1) ** 2)
        if guess is not None:
            start = guess + 0.01 * guess.std() * start + 1e-12 * start
        values, vectors = eigsh(
            matrix, count, which="LA", v0=start, ncv=2 * count + 8, tol=tolerance
        )
    return values[::-1].astype(float), vectors[:, ::-1].astype(float)
