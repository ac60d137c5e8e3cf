"""The likelihood of a large sparse network, at a cost in proportion to its ties.

Call a pair *blank* if it has no tie and no covariate. Then

    log mass = Σ all pairs, as if blank + Σ listed pairs (as they are − as if blank)

where only pairs that are not blank are listed. A blank pair adds less than e^predictor, so the
first sum leaves out those whose predictor is below −margin. Both sums are rows of the one kernel.
"""

from typing import NamedTuple

import numpy as np

from hemicycle.engine.compilation import compiled, subroutine
from hemicycle.engine.dyads import (
    CELLS,
    LENGTH,
    PARTNER_EFFECTS,
    PARTNERS,
    PERIOD,
    Dyads,
    Point,
    add_gradient_of_rows,
    mass_of_rows,
    scratch_size,
)
from hemicycle.engine.grid import FAR, rows_within, sort_into_grid
from hemicycle.engine.lanes import WIDTH, add_to, load, store

_CHUNK = 512  # listed pairs at a time, which stay in the fastest cache


class Listed(NamedTuple):
    """Pairs that are not blank. Each part is padded to whole lanes with blank ones."""

    ends: np.ndarray  # (2, pair) uint32: the slots of the sender and the receiver
    cells: np.ndarray  # as in `Dyads`
    starts: np.ndarray  # (part + 1,)
    family: int


class NearbyDyads(NamedTuple):
    """Every dyad once, by period."""

    listed: Listed
    sides: np.ndarray  # (period, 3): where present slots begin, change side if bipartite, and end
    directed: bool
    margin: float


class ShiftedStars(NamedTuple):
    """Every dyad under each of its slots, none left out. Blank rows share one run of cells."""

    blank: Dyads
    listed: Listed


@compiled
def _zeros(rows: int, columns: int) -> np.ndarray:
    array = np.empty((rows, columns), np.float32)
    array.fill(0.0)
    return array


@compiled
def _small_point(like: Point, period: int, slots: int, partial_sums: int) -> Point:
    """Zeros for a few slots in one period, with the coefficients and spread of that period."""
    terms = like.coefficients.shape[1]
    point = Point(
        _zeros(len(like.positions), slots),
        _zeros(1, 2 * slots * (len(like.effects) > 0))[0],
        _zeros(1, terms * partial_sums),
        np.empty(scratch_size(slots + WIDTH) if partial_sums == 1 else 2, np.float32),
    )
    for k in range(terms if partial_sums == 1 else 0):
        point.coefficients[0, k] = like.coefficients[period, k]
    point.scratch[0], point.scratch[1] = like.scratch[0], like.scratch[1]
    return point


@compiled
def _one_part(rows: np.ndarray, cells: np.ndarray, family: int) -> Dyads:
    starts = np.empty(2, np.int64)
    starts[0], starts[1] = 0, len(rows)
    return Dyads(rows, cells, starts, family)


@compiled
def _add_blank(
    dyads: NearbyDyads, point: Point, period: int, gradient: Point, need_mass: bool
) -> float:
    """The first sum, on a copy of the period's slots in the order of a grid."""
    first, stop = dyads.sides[period, 0], dyads.sides[period, 2]
    dimensions, slots = point.positions.shape
    roles, alpha, top = len(point.effects) // slots, point.coefficients[period, 0], 0.0
    extent = abs(alpha)
    for slot in range(first, stop):
        for k in range(dimensions):
            extent += abs(point.positions[k, slot])
        for role in range(roles):
            top = max(top, point.effects[role * slots + slot])
            extent += abs(point.effects[role * slots + slot])
    if not extent < FAR / 2:
        return np.nan  # a trajectory has diverged
    grid = sort_into_grid(point.positions, dyads.sides[period], dyads.margin + max(alpha, 0.0))
    size = (grid.starts[-1] + WIDTH - 1) // WIDTH * WIDTH
    local, slope = _small_point(point, period, size, 1), _small_point(point, period, size, WIDTH)
    reaches = _zeros(1, size)[0]
    local.positions.fill(FAR)
    for slot in range(first, stop):
        place, own = grid.places[slot - first], -FAR if roles else 0.0
        for k in range(dimensions):
            local.positions[k, place] = point.positions[k, slot]
        for role in range(roles):
            local.effects[role * size + place] = point.effects[role * slots + slot]
            own = max(own, point.effects[role * slots + slot])
        reaches[place] = dyads.margin + max(alpha + own + top, 0.0)
    rows = rows_within(grid, local.positions, reaches, dyads.directed)
    blank = _one_part(rows, _zeros(1, size), dyads.listed.family)
    mass = add_gradient_of_rows(blank, local, 0, slope, need_mass)
    for slot in range(first, stop):
        place = grid.places[slot - first]
        for k in range(dimensions):
            gradient.positions[k, slot] += slope.positions[k, place]
        for role in range(roles):
            gradient.effects[role * slots + slot] += slope.effects[role * size + place]
    sums = period * gradient.coefficients.shape[1]
    add_to(gradient.coefficients, sums, load(slope.coefficients, 0))
    return mass


@compiled
def _add_listed(
    listed: Listed, point: Point, part: int, period: int, gradient: Point, need_mass: bool
) -> float:
    """The second sum. A gradient with no positions is not wanted.

    A chunk of pairs is one row: each pair's gap is a point, and their partner is the origin.
    """
    dimensions, slots = point.positions.shape
    size = WIDTH + min(_CHUNK, listed.starts[part + 1] - listed.starts[part])
    local, slope = _small_point(point, period, size, 1), _small_point(point, period, size, WIDTH)
    row, mass = np.empty((1, 7), np.int64), 0.0
    row.fill(0)
    row[0, PARTNERS] = row[0, PARTNER_EFFECTS] = WIDTH
    real = _one_part(row, listed.cells, listed.family)
    blank = _one_part(row, _zeros(1, size), listed.family)
    for first in range(listed.starts[part], listed.starts[part + 1], _CHUNK):
        stop = min(first + _CHUNK, listed.starts[part + 1])
        ends = listed.ends[0][first:stop], listed.ends[1][first:stop]
        for k in range(dimensions):
            _gather(point.positions[k], -1, point.positions[k], ends, local.positions[k][WIDTH:])
        if len(point.effects):
            _gather(point.effects, 1, point.effects[slots:], ends, local.effects[WIDTH:])
        row[0, LENGTH], row[0, CELLS] = stop - first, 0
        if not gradient.positions.size:
            mass -= mass_of_rows(blank, local, 0)
            row[0, CELLS] = first
            mass += mass_of_rows(real, local, 0)
            continue
        _scale(slope, 0.0)
        mass -= add_gradient_of_rows(blank, local, 0, slope, need_mass)
        _scale(slope, -1.0)
        row[0, CELLS] = first
        mass += add_gradient_of_rows(real, local, 0, slope, need_mass)
        for k in range(dimensions):
            axis = gradient.positions[k]
            _scatter(axis, -1, axis, ends, slope.positions[k][WIDTH:])
        if len(point.effects):
            _scatter(gradient.effects, 1, gradient.effects[slots:], ends, slope.effects[WIDTH:])
        sums = period * slope.coefficients.size
        for k in range(0, slope.coefficients.size, WIDTH):
            add_to(gradient.coefficients, sums + k, load(slope.coefficients, k))
    return mass


@subroutine
def _gather(
    sent: np.ndarray, sign: int, received: np.ndarray, ends: tuple, by_pair: np.ndarray
) -> None:
    for j in range(len(ends[0])):
        by_pair[j] = np.float32(sign) * sent[ends[0][j]] + received[ends[1][j]]


@subroutine
def _scatter(
    sent: np.ndarray, sign: int, received: np.ndarray, ends: tuple, by_pair: np.ndarray
) -> None:
    for j in range(len(ends[0])):
        slope = by_pair[j]
        sent[ends[0][j]] += np.float32(sign) * slope
        received[ends[1][j]] += slope


@subroutine
def _scale(slope: Point, factor: float) -> None:
    for j in range(0, slope.positions.size, WIDTH):
        store(slope.positions, j, load(slope.positions, j) * factor)
    for j in range(0, slope.effects.size, WIDTH):
        store(slope.effects, j, load(slope.effects, j) * factor)
    for j in range(0, slope.coefficients.size, WIDTH):
        store(slope.coefficients, j, load(slope.coefficients, j) * factor)


@compiled
def add_nearby_gradient(
    dyads: NearbyDyads, point: Point, period: int, gradient: Point, need_mass: bool
) -> float:
    if dyads.sides[period, 0] == dyads.sides[period, 2]:
        return 0.0
    mass = _add_blank(dyads, point, period, gradient, need_mass)
    return mass + _add_listed(dyads.listed, point, period, period, gradient, need_mass)


@compiled
def nearby_mass(dyads: NearbyDyads, point: Point, period: int) -> float:
    periods, terms = point.coefficients.shape
    unread = Point(
        _zeros(*point.positions.shape),
        _zeros(1, len(point.effects))[0],
        _zeros(periods, terms * WIDTH),
        point.scratch,
    )
    return add_nearby_gradient(dyads, point, period, unread, True)


@compiled
def shifted_star_mass(stars: ShiftedStars, point: Point, slot: int) -> float:
    blank = stars.blank
    if blank.starts[slot] == blank.starts[slot + 1]:
        return 0.0
    period = blank.rows[blank.starts[slot], PERIOD]
    unwanted = Point(_zeros(0, 0), point.effects, _zeros(0, 0), point.scratch)
    listed = _add_listed(stars.listed, point, slot, period, unwanted, True)
    return mass_of_rows(blank, point, slot) + listed
