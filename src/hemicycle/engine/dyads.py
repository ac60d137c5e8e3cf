"""The one dyad kernel: the likelihood of ties given positions, and its gradient.

    predictor = intercept + coefficients · covariates + effect_i + effect_j − ‖z_i − z_j‖

A slot is one node in one period. A row pairs one slot with a run of consecutive slots, so the
same loop serves a triangle (undirected), a square (directed) and a rectangle (bipartite).
"""

from typing import NamedTuple

import numpy as np

from hemicycle.engine.compilation import compiled, inlined, subroutine
from hemicycle.engine.families import BERNOULLI, log_mass, score
from hemicycle.engine.lanes import (
    WIDTH,
    Lanes,
    add_to,
    clear,
    element,
    load,
    spread,
    sqrt,
    store,
    total,
)

# The fields of a row. Its partners are slots PARTNERS .. PARTNERS + LENGTH, a multiple of the
# width, and their ties start at CELLS. The two EFFECT fields index `Point.effects`.
PERIOD, SLOT, PARTNERS, LENGTH, CELLS, OWN_EFFECT, PARTNER_EFFECTS = range(7)


class Dyads(NamedTuple):
    """The data. A NaN tie is padding or unobserved, and adds nothing."""

    rows: np.ndarray  # (row, field) int64
    cells: np.ndarray  # (1 + covariate, cell) float32: the ties, then each covariate
    family: int


class Point(NamedTuple):
    """Everything that the predictor depends on, or a gradient in it; float32."""

    positions: np.ndarray  # (dimension, slot)
    effects: np.ndarray  # (2 * slot,): as sender, then as receiver; empty for none
    coefficients: np.ndarray  # (period, 1 + covariate); in a gradient, WIDTH partial sums each
    scratch: np.ndarray  # in a point, the spread and its log; in a gradient, twice a row's length


class _Shape(NamedTuple):
    family: int
    dimensions: int
    terms: int
    has_effects: bool


@inlined
def _shape(dyads: Dyads, point: Point) -> _Shape:
    has_effects = len(point.effects) > 0
    return _Shape(dyads.family, len(point.positions), len(dyads.cells), has_effects)


@inlined
def _row(rows: np.ndarray, r: int) -> tuple[int, ...]:
    return rows[r, 0], rows[r, 1], rows[r, 2], rows[r, 3], rows[r, 4], rows[r, 5], rows[r, 6]


@inlined
def _predict(
    shape: _Shape, cells: np.ndarray, point: Point, row: tuple[int, ...], j: int
) -> tuple[Lanes, Lanes]:
    """The predictors and distances of the row's dyads j .. j + WIDTH."""
    # The distance has a cusp at zero; this rounds it off far below any scale that matters.
    squared = spread(1e-12)
    for k in range(shape.dimensions):
        axis = k * point.positions.shape[1]
        gap = element(point.positions, axis + row[SLOT])
        gap -= load(point.positions, axis + row[PARTNERS] + j)
        squared += gap * gap
    distance = sqrt(squared)
    first = row[PERIOD] * shape.terms
    predictor = element(point.coefficients, first)
    for k in range(1, shape.terms):
        covariate = load(cells, k * cells.shape[1] + row[CELLS] + j)
        predictor += element(point.coefficients, first + k) * covariate
    if shape.has_effects:
        predictor += element(point.effects, row[OWN_EFFECT])
        predictor += load(point.effects, row[PARTNER_EFFECTS] + j)
    return predictor - distance, distance


@inlined
def _add_gradient(shape: _Shape, dyads: Dyads, point: Point, gradient: Point) -> None:
    # Several short loops a row beat one fused loop, whose long chain of dependent
    # instructions keeps the processor from overlapping one group of lanes with the next.
    cells, slots, work = dyads.cells, point.positions.shape[1], gradient.scratch
    size, log_size = element(point.scratch, 0), element(point.scratch, 1)
    for r in range(len(dyads.rows)):
        row = _row(dyads.rows, r)
        for j in range(0, row[LENGTH], WIDTH):
            predictor, distance = _predict(shape, cells, point, row, j)
            store(work, 2 * j, predictor)
            store(work, 2 * j + WIDTH, distance)
        row_score = spread(0.0)
        for j in range(0, row[LENGTH], WIDTH):
            tie = load(cells, row[CELLS] + j)
            slope = score(shape.family, tie, load(work, 2 * j), size, log_size)
            store(work, 2 * j, slope)
            store(work, 2 * j + WIDTH, slope / load(work, 2 * j + WIDTH))
            row_score += slope
        for k in range(shape.dimensions):
            partners = k * slots + row[PARTNERS]
            own, own_force = element(point.positions, k * slots + row[SLOT]), spread(0.0)
            for j in range(0, row[LENGTH], WIDTH):
                force = load(work, 2 * j + WIDTH) * (own - load(point.positions, partners + j))
                add_to(gradient.positions, partners + j, force)
                own_force += force
            gradient.positions[k, row[SLOT]] -= total(own_force)
        sums = row[PERIOD] * shape.terms * WIDTH
        add_to(gradient.coefficients, sums, row_score)
        for k in range(1, shape.terms):
            weighted = spread(0.0)
            for j in range(0, row[LENGTH], WIDTH):
                weighted += load(work, 2 * j) * load(cells, k * cells.shape[1] + row[CELLS] + j)
            add_to(gradient.coefficients, sums + k * WIDTH, weighted)
        if shape.has_effects:
            for j in range(0, row[LENGTH], WIDTH):
                add_to(gradient.effects, row[PARTNER_EFFECTS] + j, load(work, 2 * j))
            gradient.effects[row[OWN_EFFECT]] += total(row_score)


@subroutine
def mass_of_rows(dyads: Dyads, point: Point, first: int, last: int) -> float:
    """The summed log mass of rows `first` up to `last`, without the family's normaliser."""
    shape = _shape(dyads, point)
    size, log_size = element(point.scratch, 0), element(point.scratch, 1)
    mass = 0.0
    for r in range(first, last):
        row = _row(dyads.rows, r)
        row_mass = spread(0.0)
        for j in range(0, row[LENGTH], WIDTH):
            predictor, _ = _predict(shape, dyads.cells, point, row, j)
            tie = load(dyads.cells, row[CELLS] + j)
            row_mass += log_mass(shape.family, tie, predictor, size, log_size)
        mass += total(row_mass)  # float32 within a row, float64 across rows
    return mass


@subroutine
def set_gradient(dyads: Dyads, point: Point, gradient: Point) -> None:
    """Overwrite `gradient` with that of the summed log mass of all rows."""
    clear(gradient.positions)
    clear(gradient.effects)
    clear(gradient.coefficients)
    shape = _shape(dyads, point)
    if shape.family == BERNOULLI and shape.dimensions == shape.terms == 2 and not shape.has_effects:
        # The default model's shape as constants, for which the compiler unrolls the loops.
        _add_gradient(_Shape(BERNOULLI, 2, 2, False), dyads, point, gradient)
    else:
        _add_gradient(shape, dyads, point, gradient)


@compiled
def set_pointwise(dyads: Dyads, point: Point, predictors: np.ndarray, masses: np.ndarray) -> None:
    """Write each cell's predictor, and its log mass without the family's normaliser."""
    shape = _shape(dyads, point)
    size, log_size = element(point.scratch, 0), element(point.scratch, 1)
    for r in range(len(dyads.rows)):
        row = _row(dyads.rows, r)
        for j in range(0, row[LENGTH], WIDTH):
            predictor, _ = _predict(shape, dyads.cells, point, row, j)
            tie = load(dyads.cells, row[CELLS] + j)
            store(predictors, row[CELLS] + j, predictor)
            store(masses, row[CELLS] + j, log_mass(shape.family, tie, predictor, size, log_size))
