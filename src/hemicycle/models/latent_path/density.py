"""The compiled density of latent paths, and the move that turns one node's path.

The state begins with path coefficients as (term, dimension, node). Their normal prior is one of
the shared density's shrunk blocks, so all that is left here is the map to positions and back.
"""

from typing import NamedTuple

import numpy as np

from hemicycle.engine.compilation import compiled, subroutine
from hemicycle.engine.dyads import Point
from hemicycle.engine.hamiltonian import Course, Ending, integrate
from hemicycle.engine.kernel import Bench, part_mass
from hemicycle.models.latent.likelihood import Likelihood, empty_point, fill_point, shared_density
from hemicycle.models.latent.turns import Stars, draw_mirrors, reflect, tally

_TRIES = 4


class Design(NamedTuple):
    basis: np.ndarray  # (term, slot), zero for padding
    owner: np.ndarray  # (slot,) uint32: the node's place among the coefficients
    nodes: int


class Target(NamedTuple):
    likelihood: Likelihood
    design: Design


@subroutine
def _place(design: Design, state: np.ndarray, positions: np.ndarray, slot: int) -> None:
    dimensions = len(positions)
    for k in range(dimensions):
        position = 0.0
        for term in range(len(design.basis)):
            first = (term * dimensions + k) * design.nodes
            position += design.basis[term, slot] * state[first + design.owner[slot]]
        positions[k, slot] = position


@compiled
def fill_positions(design: Design, state: np.ndarray, positions: np.ndarray) -> None:
    dimensions, slots = positions.shape
    positions.fill(0.0)
    for term in range(len(design.basis)):
        for k in range(dimensions):
            first = (term * dimensions + k) * design.nodes
            coefficients, basis, axis = state[first:], design.basis[term], positions[k]
            for slot in range(slots):
                axis[slot] += basis[slot] * coefficients[design.owner[slot]]


@subroutine
def _log_density(
    target: Target,
    bench: Bench,
    state: np.ndarray,
    gradient: np.ndarray,
    need_value: bool,
) -> tuple[float, float]:
    (likelihood, design), point, slope = target, bench.point, bench.slope
    fill_positions(design, state, point.positions)
    density = shared_density(likelihood, bench, state, gradient, need_value)
    dimensions, slots = point.positions.shape
    for term in range(len(design.basis)):
        for k in range(dimensions):
            first = (term * dimensions + k) * design.nodes
            pulls, basis, axis = gradient[first:], design.basis[term], slope.positions[k]
            for slot in range(slots):
                pulls[design.owner[slot]] += likelihood.weight * basis[slot] * axis[slot]
    return density


@compiled
def trajectory(
    target: Target, bench: Bench, course: Course, extended: np.ndarray, momentum: np.ndarray
) -> Ending:
    return integrate(_log_density, target, bench, course, extended, momentum)


@subroutine
def _path_mass(target: Target, stars: Stars, point: Point, state: np.ndarray, node: int) -> float:
    """Put the node where the state has it, and return the log likelihood of its ties."""
    mass = 0.0
    for t in range(stars.slots.shape[1]):
        slot = stars.slots[node, t]
        if slot >= 0:
            _place(target.design, state, point.positions, slot)
            mass += part_mass(stars.dyads, point, slot)
    return target.likelihood.weight * mass


@compiled
def turn_paths(
    target: Target, stars: Stars, nodes: np.ndarray, state: np.ndarray, rng: np.random.Generator
) -> None:
    """Try turning the whole path of each of these rows of `stars.slots`, in place."""
    likelihood, design = target
    point, dimensions = empty_point(likelihood, 1), likelihood.dimensions
    fill_point(likelihood, state, point)
    fill_positions(design, state, point.positions)
    terms, periods = len(design.basis), stars.slots.shape[1]
    paths = state[: terms * dimensions * design.nodes].reshape(terms, dimensions, design.nodes)
    precision = np.exp(-2 * state[likelihood.shrunk[0, 2]])
    sums, centre = np.empty((periods, dimensions + 1)), np.empty(dimensions + 1)
    before, vector = np.empty((terms, dimensions)), np.empty(dimensions)
    mirrors = np.empty((2, dimensions))
    sums.fill(0.0)
    for node in range(len(stars.slots)):
        tally(stars, point.positions, node, 1.0, sums)
    for node in nodes:
        tally(stars, point.positions, node, -1.0, sums)
        centre.fill(0.0)
        own = 0
        for t in range(periods):
            if stars.slots[node, t] >= 0:
                own = design.owner[stars.slots[node, t]]
                for k in range(dimensions + 1):
                    centre[k] += sums[t, k]
        mass = _path_mass(target, stars, point, state, node)
        for _ in range(_TRIES):
            count = 1 + int(rng.random() < 0.5)
            draw_mirrors(mirrors, count, rng)
            change = -mass
            for term in range(terms):
                # Only the constant is a place. The other terms are steps, whose prior is isotropic.
                share = 1 / max(centre[-1], 1e-6) if term == 0 else 0.0
                for k in range(dimensions):
                    before[term, k] = paths[term, k, own]
                    vector[k] = before[term, k] - share * centre[k]
                reflect(vector, mirrors, count)
                for k in range(dimensions):
                    paths[term, k, own] = vector[k] + share * centre[k]
            for k in range(dimensions):
                change -= 0.5 * precision * (paths[0, k, own] ** 2 - before[0, k] ** 2)
            proposed = _path_mass(target, stars, point, state, node)
            if change + proposed > -rng.standard_exponential():
                mass = proposed
            else:
                for term in range(terms):
                    for k in range(dimensions):
                        paths[term, k, own] = before[term, k]
        for t in range(periods):
            if stars.slots[node, t] >= 0:
                _place(design, state, point.positions, stars.slots[node, t])
        tally(stars, point.positions, node, 1.0, sums)
