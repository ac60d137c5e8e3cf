"""The one dyad kernel: the likelihood of ties given positions, and its gradient.

    predictor = intercept + coefficients · covariates + effect_i + effect_j − ‖z_i − z_j‖

A slot is one node in one period. A row pairs one slot with a run of consecutive slots, so the
same loop serves a triangle (undirected), a square (directed) and a rectangle (bipartite).
"""

from typing import NamedTuple

import numpy as np

from hemicycle.engine.compilation import compiled, inlined, subroutine
from hemicycle.engine.families import BERNOULLI, link, log_mass, score
from hemicycle.engine.lanes import (
    WIDTH,
    Lanes,
    add_to,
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

# A row is worked in several short loops, which pass these on through `Point.scratch`. One fused
# loop is slower: its long chain of dependent instructions leaves the processor nothing to overlap.
_PREDICTOR, _DISTANCE, _LINKED = WIDTH, 2 * WIDTH, 3 * WIDTH


class Dyads(NamedTuple):
    """The data. A NaN tie is padding or unobserved, and adds nothing."""

    rows: np.ndarray  # (row, field) int64
    cells: np.ndarray  # (1 + covariate, cell) float32: the ties, then each covariate
    starts: np.ndarray  # (part + 1,): the first row of each part, which is a period or a slot
    family: int


class Point(NamedTuple):
    """Everything that the predictor depends on, or a gradient in it; float32."""

    positions: np.ndarray  # (dimension, slot)
    effects: np.ndarray  # (2 * slot,): as sender, then as receiver; empty for none
    coefficients: np.ndarray  # (period, 1 + covariate); in a gradient, WIDTH partial sums each
    scratch: np.ndarray  # `scratch_size` long: the spread and its log, then working space


@compiled
def scratch_size(slots: int) -> int:
    return WIDTH + 3 * slots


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
def _gap(positions: np.ndarray, k: int, row: tuple[int, ...], j: int) -> Lanes:
    axis = k * positions.shape[1]
    return element(positions, axis + row[SLOT]) - load(positions, axis + row[PARTNERS] + j)


@inlined
def _predict(
    shape: _Shape, cells: np.ndarray, point: Point, row: tuple[int, ...], j: int
) -> tuple[Lanes, Lanes]:
    """The predictors and distances of the row's dyads j .. j + WIDTH."""
    gap = _gap(point.positions, 0, row, j)
    # The distance has a cusp at zero; this rounds it off far below any scale that matters.
    squared = gap * gap + 1e-12
    for k in range(1, shape.dimensions):
        gap = _gap(point.positions, k, row, j)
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
def _stage(shape: _Shape, cells: np.ndarray, point: Point, row: tuple[int, ...]) -> None:
    work, log_size = point.scratch, element(point.scratch, 1)
    for j in range(0, row[LENGTH], WIDTH):
        predictor, distance = _predict(shape, cells, point, row, j)
        store(work, 3 * j + _PREDICTOR, predictor)
        store(work, 3 * j + _DISTANCE, distance)
    for j in range(0, row[LENGTH], WIDTH):
        store(work, 3 * j + _LINKED, link(shape.family, load(work, 3 * j + _PREDICTOR), log_size))


@inlined
def _staged_mass(family: int, cells: np.ndarray, work: np.ndarray, cell: int, j: int) -> Lanes:
    predictor, linked = load(work, 3 * j + _PREDICTOR), load(work, 3 * j + _LINKED)
    tie = load(cells, cell + j)
    return log_mass(family, tie, predictor, linked, element(work, 0), element(work, 1))


@inlined
def _row_mass(family: int, cells: np.ndarray, work: np.ndarray, row: tuple[int, ...]) -> float:
    mass = spread(0.0)
    for j in range(0, row[LENGTH], WIDTH):
        mass += _staged_mass(family, cells, work, row[CELLS], j)
    return total(mass)


@inlined
def _add_row_gradient(
    shape: _Shape, cells: np.ndarray, point: Point, row: tuple[int, ...], gradient: Point
) -> None:
    work, slots, size = point.scratch, point.positions.shape[1], element(point.scratch, 0)
    row_score = spread(0.0)
    for j in range(0, row[LENGTH], WIDTH):
        tie = load(cells, row[CELLS] + j)
        slope = score(shape.family, tie, load(work, 3 * j + _LINKED), size)
        store(work, 3 * j + _LINKED, slope)
        store(work, 3 * j + _DISTANCE, slope / load(work, 3 * j + _DISTANCE))
        row_score += slope
    for k in range(shape.dimensions):
        own_force = spread(0.0)
        for j in range(0, row[LENGTH], WIDTH):
            force = load(work, 3 * j + _DISTANCE) * _gap(point.positions, k, row, j)
            add_to(gradient.positions, k * slots + row[PARTNERS] + j, force)
            own_force += force
        gradient.positions[k, row[SLOT]] -= total(own_force)
    sums = row[PERIOD] * shape.terms * WIDTH
    add_to(gradient.coefficients, sums, row_score)
    for k in range(1, shape.terms):
        weighted, first = spread(0.0), k * cells.shape[1] + row[CELLS]
        for j in range(0, row[LENGTH], WIDTH):
            weighted += load(work, 3 * j + _LINKED) * load(cells, first + j)
        add_to(gradient.coefficients, sums + k * WIDTH, weighted)
    if shape.has_effects:
        for j in range(0, row[LENGTH], WIDTH):
            add_to(gradient.effects, row[PARTNER_EFFECTS] + j, load(work, 3 * j + _LINKED))
        gradient.effects[row[OWN_EFFECT]] += total(row_score)


@inlined
def _add_gradient(
    shape: _Shape, dyads: Dyads, point: Point, part: int, gradient: Point, need_mass: bool
) -> float:
    mass = 0.0  # float32 within a row, float64 across rows
    for r in range(dyads.starts[part], dyads.starts[part + 1]):
        row = _row(dyads.rows, r)
        _stage(shape, dyads.cells, point, row)
        if need_mass:
            mass += _row_mass(shape.family, dyads.cells, point.scratch, row)
        _add_row_gradient(shape, dyads.cells, point, row, gradient)
    return mass


@subroutine
def add_gradient_of_rows(
    dyads: Dyads, point: Point, part: int, gradient: Point, need_mass: bool
) -> float:
    """Add the gradient of one part's summed log mass, and return that mass if it is needed."""
    shape = _shape(dyads, point)
    if shape.family == BERNOULLI and shape.dimensions == 2 and not shape.has_effects:
        # The default models' shape as constants, for which the compiler unrolls the loops.
        usual = _Shape(BERNOULLI, 2, shape.terms, False)
        return _add_gradient(usual, dyads, point, part, gradient, need_mass)
    return _add_gradient(shape, dyads, point, part, gradient, need_mass)


@subroutine
def mass_of_rows(dyads: Dyads, point: Point, part: int) -> float:
    """One part's summed log mass, without the family's normaliser."""
    shape, mass = _shape(dyads, point), 0.0
    for r in range(dyads.starts[part], dyads.starts[part + 1]):
        row = _row(dyads.rows, r)
        _stage(shape, dyads.cells, point, row)
        mass += _row_mass(shape.family, dyads.cells, point.scratch, row)
    return mass


@compiled
def set_pointwise(dyads: Dyads, point: Point, predictors: np.ndarray, masses: np.ndarray) -> None:
    """Write each cell's predictor, and its log mass without the family's normaliser."""
    shape, cells, work = _shape(dyads, point), dyads.cells, point.scratch
    for r in range(len(dyads.rows)):
        row = _row(dyads.rows, r)
        _stage(shape, cells, point, row)
        for j in range(0, row[LENGTH], WIDTH):
            store(predictors, row[CELLS] + j, load(work, 3 * j + _PREDICTOR))
            store(masses, row[CELLS] + j, _staged_mass(shape.family, cells, work, row[CELLS], j))
