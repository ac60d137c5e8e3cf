"""The likelihood of all ties, whether every pair is visited or only those nearby.

A period's gradient touches nothing of another's, and masses are added in the order of periods.
So any number of threads can share the periods, and the numbers are the same to the last bit.
"""

from contextlib import AbstractContextManager
from functools import partial
from typing import NamedTuple

import numpy as np

from hemicycle.engine.compilation import by_type, compiled, subroutine
from hemicycle.engine.crew import Crew, count_up, peek, post
from hemicycle.engine.dyads import Dyads, Point, add_gradient_of_rows, mass_of_rows
from hemicycle.engine.lanes import clear
from hemicycle.engine.nearby import (
    NearbyDyads,
    ShiftedStars,
    add_nearby_gradient,
    nearby_mass,
    shifted_star_mass,
)

_NEXT, _DONE, _NEED_MASS, _DISMISSED = range(4)

# (dyads, point, part): the log mass of a period's dyads, or of a slot's, without the normaliser.
part_mass = by_type(
    {Dyads: mass_of_rows, NearbyDyads: nearby_mass, ShiftedStars: shifted_star_mass}
)
_add_period = by_type({Dyads: add_gradient_of_rows, NearbyDyads: add_nearby_gradient})


class Bench(NamedTuple):
    """Where a gradient is worked out, by one thread or by several."""

    point: Point
    slope: Point
    masses: np.ndarray  # (period,)
    counters: np.ndarray


@compiled
def new_bench(point: Point, slope: Point) -> Bench:
    periods, counters = len(point.coefficients), np.empty(4, np.int64)
    counters.fill(0)
    counters[_NEXT] = periods
    return Bench(point, slope, np.empty(periods), counters)


@subroutine
def _take_periods(dyads: Dyads | NearbyDyads, bench: Bench, scratch: np.ndarray) -> None:
    shared, counters, periods = bench.point, bench.counters, len(bench.masses)
    point = Point(shared.positions, shared.effects, shared.coefficients, scratch)
    while peek(counters, _NEXT) < periods:
        ticket = count_up(counters, _NEXT, 1)
        if ticket < periods:
            # Neighbouring periods share cache lines, so they are not handed out together.
            period = ticket // 2 + ticket % 2 * ((periods + 1) // 2)
            scratch[0], scratch[1] = shared.scratch[0], shared.scratch[1]
            need_mass = counters[_NEED_MASS] > 0
            bench.masses[period] = _add_period(dyads, point, period, bench.slope, need_mass)
            count_up(counters, _DONE, 1)


@subroutine
def set_slope(dyads: Dyads | NearbyDyads, bench: Bench, need_mass: bool) -> float:
    """Overwrite `bench.slope` with the gradient of the log mass, and return that if needed."""
    clear(bench.slope.positions)
    clear(bench.slope.effects)
    clear(bench.slope.coefficients)
    bench.counters[_NEED_MASS], bench.counters[_DONE] = need_mass, 0
    post(bench.counters, _NEXT, 0)
    _take_periods(dyads, bench, bench.point.scratch)
    while peek(bench.counters, _DONE) < len(bench.masses):
        pass
    mass = 0.0
    for period in range(len(bench.masses)):
        mass += bench.masses[period]
    return mass


@compiled
def _assist(dyads: Dyads | NearbyDyads, bench: Bench) -> None:
    scratch = np.empty(len(bench.point.scratch), np.float32)
    while not peek(bench.counters, _DISMISSED):
        _take_periods(dyads, bench, scratch)


def assisted(dyads: Dyads | NearbyDyads, bench: Bench, crew: Crew) -> AbstractContextManager:
    """Inside, the crew takes its share of every `set_slope` on this bench."""
    dismiss = partial(bench.counters.put, _DISMISSED, 1)
    return crew.running(partial(_assist, dyads, bench), dismiss, len(bench.masses) - 1)
