"""A sparse matrix cut into runs of lanes, for neighbour averages at vector speed.

Each column keeps only the runs of WIDTH consecutive rows that hold an entry. A dense network
then costs a sixteenth of its ties, and a sparse one no more than its ties.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from hemicycle.engine.compilation import subroutine
from hemicycle.engine.lanes import WIDTH, add_to, aligned_zeros, element, load, spread, total


class Blocks(NamedTuple):
    """Column j owns runs `starts[j]` up to `starts[j + 1]`."""

    starts: np.ndarray  # (column + 1,)
    first_rows: np.ndarray  # (run,)
    weights: np.ndarray  # (run, WIDTH) float32


def to_blocks(matrix: sparse.sparray) -> Blocks:
    """Cut up a matrix whose number of rows is a multiple of the width."""
    runs = sparse.bsr_array(sparse.csr_array(matrix.T), blocksize=(1, WIDTH))
    runs.sort_indices()
    weights = aligned_zeros(len(runs.data), WIDTH)
    weights[:] = runs.data[:, 0]
    return Blocks(runs.indptr.astype(np.uint32), (runs.indices * WIDTH).astype(np.uint32), weights)


# Both products take vectors two at a time, which halves the passes over the weights. With an
# odd number of vectors the last is paired with itself.


@subroutine
def add_columns(
    matrix: Blocks, vectors: np.ndarray, begin: int, end: int, products: np.ndarray
) -> None:
    """products[k] += matrix[:, begin:end] @ vectors[k, begin:end]"""
    count, columns = vectors.shape
    for one in range(0, count, 2):
        two = min(one + 1, count - 1)
        for j in range(begin, end):
            first = element(vectors, one * columns + j)
            second = element(vectors, two * columns + j) * (two - one)
            for run in range(matrix.starts[j], matrix.starts[j + 1]):
                weights, row = load(matrix.weights, run * WIDTH), matrix.first_rows[run]
                add_to(products, one * products.shape[1] + row, weights * first)
                add_to(products, two * products.shape[1] + row, weights * second)


@subroutine
def multiply_transposed(matrix: Blocks, vectors: np.ndarray, products: np.ndarray) -> None:
    """products[k] = matrix.T @ vectors[k]"""
    count, rows = vectors.shape
    for one in range(0, count, 2):
        two = min(one + 1, count - 1)
        for j in range(products.shape[1]):
            first = second = spread(0.0)
            for run in range(matrix.starts[j], matrix.starts[j + 1]):
                weights, row = load(matrix.weights, run * WIDTH), matrix.first_rows[run]
                first += weights * load(vectors, one * rows + row)
                second += weights * load(vectors, two * rows + row)
            products[one, j], products[two, j] = total(first), total(second)
