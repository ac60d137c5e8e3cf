"""Metropolis moves that carry nodes from one mode of the posterior to another."""

from typing import NamedTuple

import numpy as np

from hemicycle.engine.compilation import compiled, subroutine
from hemicycle.engine.dyads import Dyads, mass_of_rows
from hemicycle.engine.lanes import WIDTH, load, spread, store, total
from hemicycle.models.clsna.dynamics import Dynamics, Field, Target, empty_field, fill_field
from hemicycle.models.latent.likelihood import empty_point, fill_point


class Paths(NamedTuple):
    stars: Dyads
    star_starts: np.ndarray
    slots: np.ndarray  # (node, period)
    spans: np.ndarray  # (node, 2)
    weights: np.ndarray  # (slot,)
    starts: np.ndarray
    tries: np.ndarray


@subroutine
def _place(
    dynamics: Dynamics,
    field: Field,
    positions: np.ndarray,
    slot: int,
    place: np.ndarray,
    column: int,
) -> float:
    """Move one slot, update the residuals, and return the change in the log prior."""
    dimensions, slots = positions.shape
    pulls, change, own = dynamics.pulls, spread(0.0), 0.0
    for k in range(dimensions):
        step = place[k, column] - positions[k, slot]
        positions[k, slot] = place[k, column]
        own += field.precisions[slot] * step * (2 * field.residuals[k, slot] + step)
        field.residuals[k, slot] += step
        for run in range(pulls.starts[slot], pulls.starts[slot + 1]):
            row = pulls.first_rows[run]
            s = row % np.uint32(slots)
            pull = load(field.forces, row) * load(pulls.weights, run * WIDTH) * step
            before = load(field.residuals, k * slots + s)
            store(field.residuals, k * slots + s, before - pull)
            change += load(field.precisions, s) * pull * (pull - before - before)
    return -0.5 * (own + total(change))


@compiled
def jump_nodes(
    target: Target, paths: Paths, state: np.ndarray, rng: np.random.Generator, stats: np.ndarray
) -> None:
    likelihood, dynamics = target
    point, field = empty_point(likelihood, 1), empty_field(dynamics, likelihood.dimensions)
    positions = point.positions
    fill_point(likelihood, state, point)
    fill_field(dynamics, state, positions, field)
    dimensions, slots = positions.shape
    periods = paths.slots.shape[1]
    sums, weights = np.zeros((dimensions, periods)), np.zeros(periods)
    for t in range(periods):
        for s in range(paths.starts[t], paths.starts[t + 1]):
            weights[t] += paths.weights[s]
            for k in range(dimensions):
                sums[k, t] += paths.weights[s] * positions[k, s]
    old, new = (
        np.empty((dimensions, periods), np.float32),
        np.empty((dimensions, periods), np.float32),
    )
    masses, proposed = np.empty(periods), np.empty(periods)
    normals = np.empty((2, dimensions))
    for node in range(len(paths.slots)):
        first, stop = paths.spans[node, 0], paths.spans[node, 1]
        for t in range(first, stop):
            s = paths.slots[node, t]
            masses[t] = np.nan
            weights[t] -= paths.weights[s]
            for k in range(dimensions):
                sums[k, t] -= paths.weights[s] * positions[k, s]
        for _ in range(paths.tries[node]):
            kind = rng.random()
            a = first + int(rng.random() * (stop - first))
            b = first + int(rng.random() * (stop - first))
            a, b = min(a, b), max(a, b) + 1
            which = 0
            if kind < 0.25:
                a = first
                which = 1
            elif kind < 0.5:
                b = stop
                which = 2
            elif kind < 0.75:
                a = b = first + int(rng.random() * (stop - first))
                b += 1
                which = 3
            mirrors = 1 + int(rng.random() * 2)
            for m in range(mirrors):
                for k in range(dimensions):
                    normals[m, k] = rng.standard_normal()
            change = 0.0
            for t in range(a, b):
                s = paths.slots[node, t]
                for k in range(dimensions):
                    old[k, t] = new[k, t] = positions[k, s]
                for m in range(mirrors):
                    along = length = 0.0
                    for k in range(dimensions):
                        along += (new[k, t] - sums[k, t] / weights[t]) * normals[m, k]
                        length += normals[m, k] ** 2
                    for k in range(dimensions):
                        new[k, t] -= 2 * along / length * normals[m, k]
                change += _place(dynamics, field, positions, s, new, t)
            threshold = -rng.standard_exponential()
            stats[node, which, 0] += 1
            for t in range(a, b):
                s = paths.slots[node, t]
                if np.isnan(masses[t]):
                    for k in range(dimensions):
                        positions[k, s] = old[k, t]
                    masses[t] = mass_of_rows(
                        paths.stars, point, paths.star_starts[s], paths.star_starts[s + 1]
                    )
                    for k in range(dimensions):
                        positions[k, s] = new[k, t]
                proposed[t] = mass_of_rows(
                    paths.stars, point, paths.star_starts[s], paths.star_starts[s + 1]
                )
                change += likelihood.weight * (proposed[t] - masses[t])
            if change > threshold:
                stats[node, which, 1] += 1
                for t in range(a, b):
                    masses[t] = proposed[t]
                    for k in range(dimensions):
                        state[k * slots + paths.slots[node, t]] = new[k, t]
            else:
                for t in range(a, b):
                    _place(dynamics, field, positions, paths.slots[node, t], old, t)
        for t in range(first, stop):
            s = paths.slots[node, t]
            weights[t] += paths.weights[s]
            for k in range(dimensions):
                sums[k, t] += paths.weights[s] * positions[k, s]
