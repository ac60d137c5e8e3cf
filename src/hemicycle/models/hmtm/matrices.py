"""Symmetric matrices: packed as their pairs i < j, and their leading eigenvectors."""

import numpy as np

from hemicycle.engine.compilation import compiled

_LANCZOS_STEPS = 24
_TILE = 32


def pack(square: np.ndarray) -> np.ndarray:
    """The values for i < j, row by row."""
    return square[~np.tri(len(square), dtype=bool)]


def unpack(pairs: np.ndarray, nodes: int) -> np.ndarray:
    """The symmetric matrix with these pairs and a zero diagonal."""
    square = np.zeros((nodes, nodes))
    unpack_into(square, pairs.astype(float, copy=False))
    return square


def centred(pairs: np.ndarray, observed: np.ndarray) -> np.ndarray:
    """The observed pairs less their mean, and zero elsewhere."""
    return (pairs - pairs[observed].mean(dtype=float)) * observed


def partners(observed: np.ndarray, nodes: int) -> float:
    """How many pairs a node is seen in, on average over pairs."""
    counts = unpack(observed, nodes).sum(axis=0)
    return float(counts @ counts / counts.sum())


def unit(vector: np.ndarray) -> np.ndarray:
    return vector / (np.linalg.norm(vector) or 1)


@compiled
def unpack_into(square: np.ndarray, pairs: np.ndarray) -> None:
    nodes, first = len(square), 0
    for i in range(nodes):
        row = square[i, i + 1 :]
        copy_into(row, pairs[first : first + len(row)])
        first += len(row)
    # A few columns at a time, so that the rows being read stay in the cache.
    for left in range(0, nodes, _TILE):
        for j in range(left + 1, nodes):
            for i in range(left, min(left + _TILE, j)):
                square[j, i] = square[i, j]


@compiled
def copy_into(place: np.ndarray, values: np.ndarray) -> None:
    for k in range(len(place)):
        place[k] = values[k]


@compiled
def add_scaled(total: np.ndarray, scale: float, values: np.ndarray) -> None:
    factor = total.dtype.type(scale)
    for k in range(len(total)):
        total[k] += factor * values[k]


@compiled
def add_products(pairs: np.ndarray, scale: float, vector: np.ndarray) -> None:
    """Add scale · vector[i] · vector[j] to each packed pair."""
    first = 0
    for i in range(len(vector) - 1):
        later = vector[i + 1 :]
        add_scaled(pairs[first : first + len(later)], scale * vector[i], later)
        first += len(later)


@compiled
def leading_pair(matrix: np.ndarray, steps: int) -> tuple[float, np.ndarray]:
    """The eigenvalue of largest size and its unit vector, by Lanczos steps from a fixed start."""
    size = len(matrix)
    steps = min(size, steps)
    basis, projected = np.zeros((steps, size), matrix.dtype), np.zeros((steps, steps))
    vector = np.empty(size, matrix.dtype)
    for i in range(size):
        vector[i] = 0.3 + np.sin(1.0 + i * i)
    length, largest = np.sqrt(np.dot(vector, vector)), 0.0
    for step in range(steps):
        add_scaled(basis[step], 1.0 / length, vector)
        np.dot(matrix, basis[step], vector)
        largest = max(largest, np.sqrt(np.dot(vector, vector)))
        # Twice, since one pass of Gram-Schmidt fails when it removes nearly everything.
        for _ in range(2):
            overlaps = np.dot(basis[: step + 1], vector)
            for earlier in range(step + 1):
                projected[step, earlier] += overlaps[earlier]
                add_scaled(vector, -1.0 * overlaps[earlier], basis[earlier])
        length = np.sqrt(np.dot(vector, vector))
        if length <= 1e-6 * largest:
            break
    values, vectors = np.linalg.eigh(projected)
    chosen = 0 if -values[0] > values[-1] * (1 + 1e-9) else steps - 1
    vector[:] = 0.0
    for step in range(steps):
        add_scaled(vector, vectors[step, chosen], basis[step])
    return values[chosen], vector


def leading_pairs(matrix: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """So many eigenvalues by size, and their vectors as columns. Repeated values are all found."""
    values, vectors = np.zeros(count), np.zeros((len(matrix), count))
    for k in range(count):
        if k:
            matrix = matrix - np.outer(values[k - 1] * vectors[:, k - 1], vectors[:, k - 1])
        value, vector = leading_pair(matrix, _LANCZOS_STEPS)
        if abs(value) <= 1e-9 * abs(values[0]):
            break
        values[k], vectors[:, k] = value, vector
    return values, vectors
