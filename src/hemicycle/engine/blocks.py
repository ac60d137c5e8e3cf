"""A sparse matrix cut into runs of lanes, for neighbour averages at vector speed.

Each column keeps only the runs of WIDTH consecutive rows that hold an entry. A dense network
then costs a sixteenth of its ties. Where runs would be nearly empty, each is a single entry.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from hemicycle.engine.compilation import subroutine
from hemicycle.engine.lanes import WIDTH, add_to, aligned_zeros, element, load, spread, total

_LEAST_FILL = 2  # the mean entries in a run at which lanes begin to pay


class Blocks(NamedTuple):
    """Column j owns runs `starts[j]` up to `starts[j + 1]`."""

    starts: np.ndarray  # (column + 1,)
    first_rows: np.ndarray  # (run,)
    weights: np.ndarray  # (run, WIDTH or 1) float32


def to_blocks(matrix: sparse.sparray) -> Blocks:
    """Cut up a matrix whose number of rows is a multiple of the width."""
    columns = sparse.csr_array(matrix.T).sorted_indices()
    wide_runs = np.count_nonzero(np.diff(columns.indices // WIDTH))
    width = WIDTH if columns.nnz >= _LEAST_FILL * wide_runs else 1
    runs = sparse.bsr_array(columns, blocksize=(1, width))
    runs.sort_indices()
    weights = aligned_zeros(len(runs.data), width)
    weights[:] = runs.data[:, 0]
    return Blocks(runs.indptr.astype(np.uint32), (runs.indices * width).astype(np.uint32), weights)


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
            if matrix.weights.shape[1] == 1:
                x, y = vectors[one, j], vectors[two, j] * np.float32(two - one)
                for run in range(matrix.starts[j], matrix.starts[j + 1]):
                    products[one, matrix.first_rows[run]] += matrix.weights[run, 0] * x
                    products[two, matrix.first_rows[run]] += matrix.weights[run, 0] * y
                continue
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
            if matrix.weights.shape[1] == 1:
                x = y = np.float32(0.0)
                for run in range(matrix.starts[j], matrix.starts[j + 1]):
                    x += matrix.weights[run, 0] * vectors[one, matrix.first_rows[run]]
                    y += matrix.weights[run, 0] * vectors[two, matrix.first_rows[run]]
                products[one, j], products[two, j] = x, y
                continue
            first = second = spread(0.0)
            for run in range(matrix.starts[j], matrix.starts[j + 1]):
                weights, row = load(matrix.weights, run * WIDTH), matrix.first_rows[run]
                first += weights * load(vectors, one * rows + row)
                second += weights * load(vectors, two * rows + row)
            products[one, j], products[two, j] = total(first), total(second)
