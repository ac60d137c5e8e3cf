"""The prior on positions: each node drifts from where it was, pulled by its neighbours.

All of equations 3, 4, 6 and 7 is one linear map. With z all the slots' positions,

    residual = z − Σ_channel force[channel] · (pulls[channel] z),   residual ~ N(0, scale²)

Channel 0 has force 1 and is where a node starts from: its own last position, or for an entrant
the centre of its group. Every other channel is an attractor: a neighbour average less the node's
own last position. A node that starts from nothing is centred on the origin.
"""

from typing import NamedTuple

import numpy as np

from hemicycle.engine.blocks import Blocks, add_columns, multiply_transposed
from hemicycle.engine.compilation import compiled, subroutine
from hemicycle.engine.hamiltonian import Course, Ending, integrate
from hemicycle.engine.kernel import Bench
from hemicycle.engine.lanes import WIDTH, clear, load, spread, store, total
from hemicycle.models.latent.likelihood import Likelihood, read, shared_density


class Dynamics(NamedTuple):
    """The linear map, and where in the state vector its parameters are; −1 stands for none."""

    pulls: Blocks  # (channel * slot, slot)
    holds: np.ndarray  # (slot,) float32: channel 0's force, which only `overshoot` takes from 1
    force_at: np.ndarray  # (channel * slot,); not read for channel 0
    scale_kind: np.ndarray  # (slot,): an index into `scale_at`, or −1 for padding
    scale_at: np.ndarray


class Target(NamedTuple):
    likelihood: Likelihood
    dynamics: Dynamics


class Field(NamedTuple):
    """The prior worked out at one state; float32."""

    forces: np.ndarray  # (channel * slot,)
    precisions: np.ndarray  # (slot,)
    pulled: np.ndarray  # (dimension, channel * slot)
    residuals: np.ndarray  # (dimension, slot)


@compiled
def empty_field(dynamics: Dynamics, dimensions: int) -> Field:
    slots, rows = len(dynamics.scale_kind), len(dynamics.force_at)
    return Field(
        np.empty(rows, np.float32),
        np.empty(slots, np.float32),
        np.empty((dimensions, rows), np.float32),
        np.empty((dimensions, slots), np.float32),
    )


@subroutine
def fill_field(dynamics: Dynamics, state: np.ndarray, positions: np.ndarray, field: Field) -> None:
    """Copy the state's positions into `positions`, and work out the field."""
    dimensions, slots = positions.shape
    rows = len(field.forces)
    for k in range(dimensions):
        for s in range(slots):
            positions[k, s] = state[k * slots + s]
    for row in range(slots):
        field.forces[row] = dynamics.holds[row]
    for row in range(slots, rows):
        field.forces[row] = read(state, dynamics.force_at[row])
    kind, precision = -1, 0.0
    for s in range(slots):
        if dynamics.scale_kind[s] != kind:
            kind = dynamics.scale_kind[s]
            precision = np.exp(-2 * state[dynamics.scale_at[kind]]) if kind >= 0 else 0.0
        field.precisions[s] = precision
    clear(field.pulled)
    add_columns(dynamics.pulls, positions, 0, slots, field.pulled)
    for k in range(dimensions):
        for s in range(0, slots, WIDTH):
            residual = load(positions, k * slots + s)
            for row in range(s, rows, slots):
                residual -= load(field.forces, row) * load(field.pulled, k * rows + row)
            store(field.residuals, k * slots + s, residual)


@subroutine
def displace(dynamics: Dynamics, field: Field, slot: int, k: int, step: float) -> float:
    """Update the residuals for a step of one coordinate; return the change in the log prior."""
    pulls, slots, change = dynamics.pulls, len(field.precisions), spread(0.0)
    own = field.precisions[slot] * step * (2 * field.residuals[k, slot] + step)
    field.residuals[k, slot] += step
    for run in range(pulls.starts[slot], pulls.starts[slot + 1]):
        row = pulls.first_rows[run]
        pulled = row % slots
        if pulls.weights.shape[1] == 1:
            shift = field.forces[row] * pulls.weights[run, 0] * step
            own += field.precisions[pulled] * shift * (shift - 2 * field.residuals[k, pulled])
            field.residuals[k, pulled] -= shift
            continue
        pull = load(field.forces, row) * load(pulls.weights, run * WIDTH) * step
        before = load(field.residuals, k * slots + pulled)
        store(field.residuals, k * slots + pulled, before - pull)
        change += load(field.precisions, pulled) * pull * (pull - before - before)
    return -0.5 * (own + total(change))


@subroutine
def _prior(
    dynamics: Dynamics, field: Field, state: np.ndarray, gradient: np.ndarray, scratch: np.ndarray
) -> float:
    """The log prior of positions. Adds its gradient, and uses up the field."""
    dimensions, slots = field.residuals.shape
    rows, density = len(field.forces), 0.0
    for s in range(slots):
        squares = 0.0
        for k in range(dimensions):
            weighted = field.residuals[k, s] * field.precisions[s]
            squares += weighted * field.residuals[k, s]
            field.residuals[k, s] = weighted
            gradient[k * slots + s] -= weighted
        if dynamics.scale_kind[s] >= 0:
            at = dynamics.scale_at[dynamics.scale_kind[s]]
            gradient[at] += squares - dimensions
            density -= 0.5 * squares + dimensions * state[at]
    for channel in range(0, rows, slots):
        for s in range(0, slots, WIDTH):
            row, slope = channel + s, spread(0.0)
            for k in range(dimensions):
                weighted = load(field.residuals, k * slots + s)
                slope += weighted * load(field.pulled, k * rows + row)
                store(field.pulled, k * rows + row, weighted * load(field.forces, row))
            store(field.forces, row, slope)
    for row in range(slots, rows):
        at = dynamics.force_at[row]
        if at >= 0:
            gradient[at] += field.forces[row]
    multiply_transposed(dynamics.pulls, field.pulled, scratch)
    for k in range(dimensions):
        for s in range(slots):
            gradient[k * slots + s] += scratch[k, s]
    return density


@subroutine
def _log_density(
    target: Target,
    workspace: tuple[Bench, Field],
    state: np.ndarray,
    gradient: np.ndarray,
    need_value: bool,
) -> tuple[float, float]:
    bench, field = workspace
    point, slope = bench.point, bench.slope
    fill_field(target.dynamics, state, point.positions, field)
    prior, mass = shared_density(target.likelihood, bench, state, gradient, need_value)
    dimensions, slots = point.positions.shape
    for k in range(dimensions):
        for s in range(slots):
            gradient[k * slots + s] = target.likelihood.weight * slope.positions[k, s]
    return prior + _prior(target.dynamics, field, state, gradient, slope.positions), mass


@compiled
def trajectory(
    target: Target, bench: Bench, course: Course, extended: np.ndarray, momentum: np.ndarray
) -> Ending:
    workspace = bench, empty_field(target.dynamics, target.likelihood.dimensions)
    return integrate(_log_density, target, workspace, course, extended, momentum)


@compiled
def field_at(dynamics: Dynamics, state: np.ndarray, dimensions: int) -> Field:
    field = empty_field(dynamics, dimensions)
    fill_field(dynamics, state, np.empty_like(field.residuals), field)
    return field
