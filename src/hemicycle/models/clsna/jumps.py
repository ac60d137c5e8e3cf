"""Metropolis moves that turn one node, over one period or a run of them, about the others."""

from typing import NamedTuple

import numpy as np

from hemicycle.engine.compilation import compiled, subroutine
from hemicycle.engine.dyads import Point
from hemicycle.engine.kernel import part_mass
from hemicycle.models.clsna.dynamics import (
    Dynamics,
    Field,
    Target,
    displace,
    empty_field,
    fill_field,
)
from hemicycle.models.latent.likelihood import empty_point, fill_point
from hemicycle.models.latent.turns import Stars, draw_mirrors, early_share, reflect, tally

_SINGLE_TRIES = 2  # for each period of a node's path
_RUN_TRIES = 6
_RADIUS_SD = 0.1  # of the log of the factor by which a single position moves in or out


class _Path(NamedTuple):
    """One node's slots, and working space, by period."""

    slots: np.ndarray
    sums: np.ndarray  # see `tally`
    masses: np.ndarray  # (2, period): the current and the proposed
    places: np.ndarray  # (2, period, dimension): likewise
    mirrors: np.ndarray


@subroutine
def _displace_run(
    dynamics: Dynamics, field: Field, path: _Path, first: int, stop: int, sign: float
) -> float:
    change = 0.0
    for t in range(first, stop):
        for k in range(len(field.residuals)):
            step = sign * (path.places[1, t, k] - path.places[0, t, k])
            change += displace(dynamics, field, path.slots[t], k, step)
    return change


@subroutine
def _attempt(
    target: Target,
    stars: Stars,
    point: Point,
    field: Field,
    path: _Path,
    first: int,
    stop: int,
    rng: np.random.Generator,
) -> None:
    """Propose for periods `first` up to `stop`, and leave the outcome in `point` and `field`."""
    positions, places, single = point.positions, path.places, stop - first == 1
    count = 1 if single or rng.random() < 0.5 else 2
    draw_mirrors(path.mirrors, count, rng)
    growth = _RADIUS_SD * rng.standard_normal() if single else 0.0
    factor, change = np.exp(growth), len(positions) * growth
    for t in range(first, stop):
        slot, weight = path.slots[t], max(path.sums[t, -1], 1e-6)
        for k in range(len(positions)):
            places[0, t, k] = positions[k, slot]
            places[1, t, k] = positions[k, slot] - path.sums[t, k] / weight
        reflect(places[1, t], path.mirrors, count)
        for k in range(len(positions)):
            places[1, t, k] = factor * places[1, t, k] + path.sums[t, k] / weight
            positions[k, slot] = places[1, t, k]
        path.masses[1, t] = part_mass(stars.dyads, point, slot)
        change += target.likelihood.weight * (path.masses[1, t] - path.masses[0, t])
    early = early_share(change)
    accepted = early > -rng.standard_exponential()
    if accepted:
        change += _displace_run(target.dynamics, field, path, first, stop, 1.0) - early
        accepted = change > -rng.standard_exponential()
        if not accepted:
            _displace_run(target.dynamics, field, path, first, stop, -1.0)
    for t in range(first, stop):
        path.masses[0, t] = path.masses[int(accepted), t]
        for k in range(len(positions)):
            positions[k, path.slots[t]] = places[int(accepted), t, k]


@compiled
def jump_nodes(
    target: Target, stars: Stars, nodes: np.ndarray, state: np.ndarray, rng: np.random.Generator
) -> None:
    """Try several turns of each of these rows of `stars.slots`, changing the state in place."""
    likelihood, dynamics = target
    point, field = empty_point(likelihood, 1), empty_field(dynamics, likelihood.dimensions)
    fill_point(likelihood, state, point)
    fill_field(dynamics, state, point.positions, field)
    (dimensions, slots), periods = point.positions.shape, stars.slots.shape[1]
    sums, masses = np.empty((periods, dimensions + 1)), np.empty((2, periods))
    places, mirrors = np.empty((2, periods, dimensions)), np.empty((2, dimensions))
    sums.fill(0.0)
    for node in range(len(stars.slots)):
        tally(stars, point.positions, node, 1.0, sums)
    for node in nodes:
        path = _Path(stars.slots[node], sums, masses, places, mirrors)
        tally(stars, point.positions, node, -1.0, sums)
        begin, end = periods, 0
        for t in range(periods):
            if path.slots[t] >= 0:
                begin, end = min(begin, t), t + 1
                masses[0, t] = part_mass(stars.dyads, point, path.slots[t])
        span = end - begin
        for attempt in range(_RUN_TRIES + _SINGLE_TRIES * span):
            first = begin + attempt % span
            stop = first + 1
            if attempt < _RUN_TRIES:
                # Drawn past the path's ends, so that runs often reach them.
                one, other = (rng.random() * 1.6 - 0.3) * span, (rng.random() * 1.6 - 0.3) * span
                first = begin + min(max(int(min(one, other)), 0), span - 1)
                stop = begin + min(max(int(max(one, other)), 0), span - 1) + 1
            _attempt(target, stars, point, field, path, first, stop, rng)
        tally(stars, point.positions, node, 1.0, sums)
        for t in range(begin, end):
            for k in range(dimensions):
                state[k * slots + path.slots[t]] = point.positions[k, path.slots[t]]
