"""Metropolis moves that mirror a node, or a knot of nodes, across the long axis of the core.

Where the core of a map is long and thin, a node outside it fits about as well on either side.
Which side is best depends on those chosen by the others, so the posterior has a great many modes,
and a random turn seldom finds the way from one to the next. The axis comes from the nodes with
most ties, which these moves leave alone.
"""

from typing import NamedTuple

import numpy as np

from hemicycle.engine.compilation import compiled, subroutine
from hemicycle.engine.dyads import Point
from hemicycle.engine.kernel import part_mass
from hemicycle.models.clsna.dynamics import Field, Target, displace, empty_field, fill_field
from hemicycle.models.latent.likelihood import empty_point, fill_point
from hemicycle.models.latent.packing import Slots
from hemicycle.models.latent.turns import Stars, early_share

_CORE = 0.7  # of the degree that only a twentieth of the nodes exceed
_OFF_AXIS = 1.0  # trajectories carry nearer nodes across by themselves
_WIDEST = 3.0  # a knot's radius
_JITTER = 0.6
_LONGER = 0.3  # the chance that a knot takes in one more period, at each end
_MOST_MEMBERS = 10
_TRIES = 3
_SEEDS = 4.0  # for each slot outside the core, in an iteration
_WORTH_IT, _LARGE = 0.02, 200  # the chance of a flip, and the size, that earn a period all those
_LEAST_SEEDS, _MOST_SEEDS = 1000, 8000


class Rim(NamedTuple):
    """Which slots fix the axis, and which are mirrored."""

    slots: Slots
    core_weights: np.ndarray  # (slot,), zero outside the core
    movable: np.ndarray  # (slot,)


class _Work(NamedTuple):
    point: Point
    field: Field
    axes: np.ndarray  # (period, dimension + 1): each mirror's unit normal, then its offset
    members: np.ndarray  # (2, member): before and after a proposal
    before: np.ndarray  # (member + 1, dimension); the last row is a slide


def rim_of(slots: Slots, degrees: np.ndarray) -> Rim:
    """From each slot's degree."""
    levels = [np.quantile(degrees[slots.period == t], 0.95) for t in np.unique(slots.period)]
    relative = degrees / np.array(levels)[np.unique(slots.period, return_inverse=True)[1]].clip(1)
    return Rim(
        slots, np.where(relative > _CORE, relative**4, 0.0), (degrees >= 1) & (relative <= _CORE)
    )


@compiled
def _mirrors(rim: Rim, positions: np.ndarray) -> np.ndarray:
    """Through the centre of each period's core, and across its thinnest direction."""
    dimensions, starts = len(positions), rim.slots.starts
    axes = np.empty((len(starts) - 1, dimensions + 1))
    moments, normal = np.empty((dimensions + 1, dimensions + 1)), np.empty(dimensions)
    for t in range(len(axes)):
        moments.fill(0.0)
        moments[-1, -1] = 1e-12
        for s in range(starts[t], starts[t + 1]):
            for a in range(dimensions + 1 if rim.core_weights[s] else 0):
                weighted = rim.core_weights[s] * (positions[a, s] if a < dimensions else 1.0)
                moments[a, -1] += weighted
                for b in range(dimensions):
                    moments[a, b] += weighted * positions[b, s]
        trace = 1e-9
        for a in range(dimensions):
            axes[t, a] = np.cos(1.0 + a)
            for b in range(dimensions):
                moments[a, b] -= moments[a, -1] * moments[-1, b] / moments[-1, -1]
            trace += 1.01 * abs(moments[a, a])
        for _ in range(40):  # power iteration on trace − covariance
            length = 0.0
            for a in range(dimensions):
                normal[a] = trace * axes[t, a]
                for b in range(dimensions):
                    normal[a] -= moments[a, b] * axes[t, b]
                length += normal[a] * normal[a]
            axes[t, -1] = 0.0
            for a in range(dimensions):
                axes[t, a] = normal[a] / np.sqrt(length)
                axes[t, -1] += axes[t, a] * moments[a, -1] / moments[-1, -1]
    return axes


@subroutine
def _height(positions: np.ndarray, axes: np.ndarray, period: int, slot: int) -> float:
    height = -axes[period, -1]
    for k in range(len(positions)):
        height += axes[period, k] * positions[k, slot]
    return height


@subroutine
def _gather(rim: Rim, work: _Work, knot: tuple[int, float, int, int], members: np.ndarray) -> int:
    """The slots of the nodes near the seed or near its image, over a run of periods.

    Returns their number, or zero if there is no such knot.
    """
    (seed, radius, first, last), slots, positions = knot, rim.slots, work.point.positions
    t, count = slots.period[seed], 0
    own = _height(positions, work.axes, t, seed)
    if abs(own) < _OFF_AXIS:
        return 0
    for s in range(slots.starts[t], slots.starts[t + 1]) if radius else range(seed, seed + 1):
        if not rim.movable[s]:
            continue
        height = _height(positions, work.axes, t, s)
        squared = 4 * min(own * height, 0.0)  # the image is nearer by this much
        for k in range(len(positions)):
            squared += (positions[k, s] - positions[k, seed]) ** 2
        if squared <= radius * radius and abs(height) >= _OFF_AXIS:
            for period in range(first, last + 1):
                slot = slots.of[period, slots.node[s]]
                if slot >= 0 and rim.movable[slot]:
                    if count == len(members):
                        return 0
                    members[count], count = slot, count + 1
    return count


@subroutine
def _knot_mass(stars: Stars, point: Point, members: np.ndarray) -> float:
    """Pairs within the knot count twice, but a rigid move leaves them as they are."""
    mass = 0.0
    for slot in members:
        mass += part_mass(stars.dyads, point, slot)
    return mass


@subroutine
def _mirror(rim: Rim, work: _Work, members: np.ndarray, lift: float) -> None:
    """Reflect, slide along the mirror, and lift off it. The opposite slide leads back."""
    positions, slide = work.point.positions, work.before[-1]
    for m, slot in enumerate(members):
        t = rim.slots.period[slot]
        across = lift - 2 * _height(positions, work.axes, t, slot)
        for k in range(len(positions)):
            across -= slide[k] * work.axes[t, k]
        for k in range(len(positions)):
            work.before[m, k] = positions[k, slot]
            positions[k, slot] += slide[k] + across * work.axes[t, k]


@subroutine
def _prior_change(target: Target, work: _Work, members: np.ndarray, sign: float) -> float:
    change = 0.0
    for m, slot in enumerate(members):
        for k in range(work.before.shape[1]):
            step = sign * (work.point.positions[k, slot] - work.before[m, k])
            change += displace(target.dynamics, work.field, slot, k, step)
    return change


@subroutine
def _attempt(
    target: Target,
    stars: Stars,
    rim: Rim,
    work: _Work,
    knot: tuple[int, float, int, int],
    state: np.ndarray,
    rng: np.random.Generator,
) -> None:
    members = work.members[0][: _gather(rim, work, knot, work.members[0])]
    (dimensions, slots), positions = work.point.positions.shape, work.point.positions
    mass = _knot_mass(stars, work.point, members)
    for _ in range(_TRIES if len(members) else 0):
        jitter = _JITTER / np.sqrt(len(members))
        for k in range(dimensions):
            work.before[-1, k] = jitter * rng.standard_normal()
        _mirror(rim, work, members, jitter * rng.standard_normal())
        proposed = _knot_mass(stars, work.point, members)
        change = target.likelihood.weight * (proposed - mass)
        accepted = early_share(change) > -rng.standard_exponential()
        # The way back is the same proposal, so it must gather the same knot.
        accepted = accepted and _gather(rim, work, knot, work.members[1]) == len(members)
        for m in range(len(members)):
            accepted = accepted and members[m] == work.members[1, m]
        if accepted:
            change += _prior_change(target, work, members, 1.0) - early_share(change)
            accepted = change > -rng.standard_exponential()
            if not accepted:
                _prior_change(target, work, members, -1.0)
        mass = proposed if accepted else mass
        for m, slot in enumerate(members):
            for k in range(dimensions):
                if accepted:
                    state[k * slots + slot] = positions[k, slot]
                else:
                    positions[k, slot] = work.before[m, k]


@compiled
def _prepare(target: Target, rim: Rim, state: np.ndarray) -> _Work:
    likelihood, dynamics = target
    point, field = empty_point(likelihood, 1), empty_field(dynamics, likelihood.dimensions)
    fill_point(likelihood, state, point)
    fill_field(dynamics, state, point.positions, field)
    members = np.empty((2, _MOST_MEMBERS), np.int64)
    before = np.empty((_MOST_MEMBERS + 1, likelihood.dimensions))
    return _Work(point, field, _mirrors(rim, point.positions), members, before)


@compiled
def _flip_knots(
    target: Target,
    stars: Stars,
    rim: Rim,
    seeds: np.ndarray,
    state: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Try mirroring each of these slots, alone or with its knot, changing the state in place."""
    work = _prepare(target, rim, state)
    for seed in seeds:
        first = last = rim.slots.period[seed]
        radius = 0.0
        if rng.random() < 0.5:
            radius = _WIDEST * rng.random()
            while first > 0 and rng.random() < _LONGER:
                first -= 1
            while last < len(work.axes) - 1 and rng.random() < _LONGER:
                last += 1
        _attempt(target, stars, rim, work, (seed, radius, first, last), state, rng)


@compiled
def _mirror_chances(
    target: Target, stars: Stars, rim: Rim, seeds: np.ndarray, state: np.ndarray
) -> np.ndarray:
    """For each slot well off the axis, the chance that its ties would accept its image; else 0."""
    work, chances = _prepare(target, rim, state), np.empty(len(seeds))
    work.before.fill(0.0)
    for i in range(len(seeds)):
        alone, t = seeds[i : i + 1], rim.slots.period[seeds[i]]
        change = -_knot_mass(stars, work.point, alone)
        _mirror(rim, work, alone, 0.0)
        change += _knot_mass(stars, work.point, alone)
        _mirror(rim, work, alone, 0.0)
        is_far = abs(_height(work.point.positions, work.axes, t, seeds[i])) > 2 * _OFF_AXIS
        chances[i] = is_far * np.exp(min(target.likelihood.weight * change, 0.0))
    return chances


def flip_chances(target: Target, stars: Stars, rim: Rim, state: np.ndarray) -> np.ndarray:
    """Each period's mean chance of a flip, which is nil where the map has no thin core."""
    seeds = np.flatnonzero(rim.movable)
    seeds = seeds[:: len(seeds) // _MOST_SEEDS + 1].copy()
    period, count = rim.slots.period[seeds], len(rim.slots.of)
    sums = np.bincount(period, _mirror_chances(target, stars, rim, seeds, state), count)
    return sums / np.bincount(period, minlength=count).clip(1)


def flip_rim(
    target: Target,
    stars: Stars,
    rim: Rim,
    chances: np.ndarray,
    state: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Try flips in place, in each period as often as its chance makes worth while."""
    sizes = np.diff(rim.slots.starts)
    # In a small map the barriers between modes are low, and trajectories cross them unaided.
    effort = _SEEDS * (np.minimum(chances / _WORTH_IT, 1) * np.minimum(sizes / _LARGE, 1)) ** 2
    expected = effort @ sizes
    # A call has a cost of its own, so a few flips are saved up for a later iteration.
    if rng.random() * _LEAST_SEEDS < expected:
        seeds = np.flatnonzero(rim.movable)
        effort *= np.clip(expected, _LEAST_SEEDS, _MOST_SEEDS) / expected
        tries = rng.poisson(effort[rim.slots.period[seeds]])
        _flip_knots(target, stars, rim, rng.permutation(seeds.repeat(tries)), state, rng)
