"""Symmetric matrices: packed as their pairs i < j, and their leading eigenvectors."""

import numpy as np

from hemicycle.engine.compilation import compiled

_LANCZOS_STEPS = 24


@compiled
def unpack(pairs: np.ndarray, nodes: int) -> np.ndarray:
    """The symmetric matrix, with a zero diagonal, of values listed row by row for i < j."""
    square, pair = np.zeros((nodes, nodes)), 0
    for i in range(nodes):
        for j in range(i + 1, nodes):
            square[i, j] = square[j, i] = pairs[pair]
            pair += 1
    return square


def pack(square: np.ndarray) -> np.ndarray:
    """The inverse of `unpack`."""
    return square[~np.tri(len(square), dtype=bool)]


@compiled
def add_scaled(total: np.ndarray, scale: float, values: np.ndarray) -> None:
    for k in range(len(total)):
        total[k] += scale * values[k]


@compiled
def add_products(pairs: np.ndarray, scale: float, vector: np.ndarray) -> None:
    """Add scale · vector[i] · vector[j] to each packed pair."""
    first = 0
    for i in range(len(vector) - 1):
        later = vector[i + 1 :]
        add_scaled(pairs[first : first + len(later)], scale * vector[i], later)
        first += len(later)


@compiled
def leading_pair(matrix: np.ndarray) -> tuple[float, np.ndarray]:
    """The eigenvalue of largest size and its unit vector, by Lanczos from a fixed start."""
    size = len(matrix)
    steps = min(size, _LANCZOS_STEPS)
    basis, projected = np.zeros((steps, size)), np.zeros((steps, steps))
    vector = np.empty(size)
    for i in range(size):
        vector[i] = 0.3 + np.sin(1.0 + i * i)
    length, largest = np.sqrt(np.dot(vector, vector)), 0.0
    for step in range(steps):
        add_scaled(basis[step], 1 / length, vector)
        vector = np.dot(matrix, basis[step])
        largest = max(largest, np.sqrt(np.dot(vector, vector)))
        for earlier in range(step, -1, -1):
            overlap = np.dot(basis[earlier], vector)
            projected[earlier, step] = projected[step, earlier] = overlap
            add_scaled(vector, -overlap, basis[earlier])
        length = np.sqrt(np.dot(vector, vector))
        if length <= 1e-6 * largest:
            break
    values, vectors = np.linalg.eigh(projected)
    chosen = 0 if -values[0] > values[-1] * (1 + 1e-9) else steps - 1
    vector = np.zeros(size)
    for step in range(steps):
        add_scaled(vector, vectors[step, chosen], basis[step])
    return values[chosen], vector


def leading_pairs(matrix: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """So many eigenvalues by size, and their vectors as columns. Repeated values are all found."""
    values, vectors = np.zeros(count), np.zeros((len(matrix), count))
    for k in range(count):
        value, vector = leading_pair(matrix)
        if abs(value) <= 1e-9 * abs(values[0]):
            break
        values[k], vectors[:, k] = value, vector
        matrix = matrix - np.outer(value * vector, vector)
    return values, vectors
