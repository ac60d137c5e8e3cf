"""One Markov chain: a model's own moves, then a Hamiltonian trajectory, over and over.

A chain is a record that goes in and comes out. Everything it does depends on its iteration
count alone, so the draws are the same however a run is cut into pieces.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from hemicycle.engine.compilation import working_time
from hemicycle.engine.crew import Crew
from hemicycle.engine.hamiltonian import Course, Ending
from hemicycle.engine.metric import Metric, banded_factor, dense_factor
from hemicycle.engine.posterior import Curvature, Posterior, Structure, measure_curvature

_ACCEPTANCE = 0.75
_DURATION = 3.2  # of a trajectory, in units where a well-fitted direction has period 2π
# Kicks alternate in size, as in the two-stage integrator of Blanes, Casas and Sanz-Serna,
# "Numerical integrators for the Hybrid Monte Carlo method".
_OUTER_KICK = 0.21
_ZOOM_SD = 0.05
_TETHER_SD = 0.25
_FIRST_POWER = 0.15  # of the likelihood: a flatter posterior lets chains leave poor modes
_ANNEALING = 0.65  # the share of warm-up over which that power rises to 1
_SETTLING = 0.1  # the share of warm-up in which a model may hold a scale still
_TUNING = 0.85  # the share in which the mass matrix still changes
_FORGIVEN = 0.2
_MEMORY = 0.3  # the weight of each new measurement of curvature, after annealing


@dataclass(frozen=True)
class Chain:
    """All that is needed to go on."""

    state: np.ndarray
    structure: Structure
    curvature: Curvature
    random_state: dict[str, Any]
    warmup: int
    iteration: int = 0
    log_step: float = np.log(0.1)
    log_step_sum: float = 0.0  # over the last stretch of warm-up, whose mean is then kept
    gradient_evaluations: int = 0
    cpu_seconds: float = 0.0


class Draws(NamedTuple):
    """What a stretch of a chain recorded after warm-up."""

    observed: np.ndarray  # (draw, quantity)
    statistics: np.ndarray  # (draw, STATISTICS)
    states: np.ndarray  # (kept draw, coordinate) float32: draws whose number divides by the stride


STATISTICS = ("log_likelihood", "acceptance_rate", "n_steps", "step_size")


def begin(posterior: Posterior, warmup: int, rng: np.random.Generator) -> Chain:
    """A chain at the model's own random start."""
    began = working_time()
    state, structure = posterior.start(rng)
    curvature = measure_curvature(posterior.tempered(_FIRST_POWER), state)
    return Chain(
        state,
        structure,
        curvature,
        dict(rng.bit_generator.state),
        warmup,
        gradient_evaluations=len(curvature.dense) + 1,
        cpu_seconds=working_time() - began,
    )


def advance(
    posterior: Posterior, chain: Chain, until: int, stride: int = 1, threads: int = 1
) -> tuple[Chain, Draws]:
    """Run up to iteration `until`, warm-up included. The number of threads changes no draw."""
    began = working_time()
    walker = _Walker(posterior, chain, Crew(threads - 1))
    observed, statistics, states = [], [], []
    for iteration in range(chain.iteration, until):
        outcome = walker.iterate(iteration)
        if iteration < chain.warmup:
            walker.adapt(iteration, acceptance=outcome[1])
            continue
        observed.append(posterior.observe(walker.state, walker.structure))
        statistics.append(outcome)
        if (iteration - chain.warmup) % stride == 0:
            states.append(walker.state.astype(np.float32))
    quantities = len(posterior.observe(walker.state, walker.structure))
    draws = Draws(
        np.reshape(observed, (len(observed), quantities)),
        np.reshape(statistics, (-1, len(STATISTICS))),
        np.array(states, np.float32).reshape(-1, len(walker.state)),
    )
    return replace(
        chain,
        state=walker.state,
        structure=walker.structure,
        curvature=walker.curvature,
        random_state=dict(walker.rng.bit_generator.state),
        iteration=max(until, chain.iteration),
        log_step=walker.log_step,
        log_step_sum=walker.log_step_sum,
        gradient_evaluations=chain.gradient_evaluations + walker.gradient_evaluations,
        cpu_seconds=chain.cpu_seconds + working_time() - began + walker.crew.cpu_seconds,
    ), draws


class _Walker:
    """A chain's working copy, for the length of one call to `advance`."""

    def __init__(self, posterior: Posterior, chain: Chain, crew: Crew) -> None:
        self.posterior = self.untempered = posterior
        self.crew = crew
        self.layout, self.warmup = posterior.layout, chain.warmup
        self.state, self.structure = chain.state.copy(), chain.structure
        self.curvature = chain.curvature
        self.log_step, self.log_step_sum = chain.log_step, chain.log_step_sum
        self.rng = np.random.default_rng(0)
        self.rng.bit_generator.state = chain.random_state
        self.gradient_evaluations = 0
        self.dense_blocks: dict[tuple[Structure, bool], tuple[np.ndarray, ...]] = {}

    def iterate(self, iteration: int) -> tuple[float, float, float, float]:
        """One iteration; returns its `STATISTICS`."""
        self.posterior = self.untempered
        if iteration < self.warmup:
            remaining = max(1 - iteration / (_ANNEALING * self.warmup), 0.0)
            self.posterior = self.untempered.tempered(_FIRST_POWER**remaining)
        self.structure = self.posterior.move(self.state, self.structure, self.curvature, self.rng)

        def relax(posterior: Posterior, state: np.ndarray) -> np.ndarray:
            return self._step(posterior, state, iteration)[0]

        self.state = self.posterior.detour(self.state, self.structure, relax, self.rng)
        self.state, statistics = self._step(self.posterior, self.state, iteration)
        return statistics

    def _step(
        self, posterior: Posterior, state: np.ndarray, iteration: int
    ) -> tuple[np.ndarray, tuple[float, float, float, float]]:
        """One trajectory and its verdict: the next state, and the `STATISTICS`."""
        step = np.exp(self.log_step) * self.rng.uniform(0.8, 1.2)
        steps = min(
            2 * int(_DURATION * self.rng.uniform(0.3, 0.7) / step + 1), self.layout.most_steps
        )
        ending = self._travel(posterior, state, step, steps, iteration)
        self.gradient_evaluations += steps + 1
        finite = np.isfinite(ending.log_acceptance)
        acceptance = float(np.exp(min(ending.log_acceptance, 0.0))) if finite else 0.0
        if self.rng.random() < acceptance:
            return ending.state, (ending.log_likelihood, acceptance, steps, step)
        return state, (ending.first_log_likelihood, acceptance, steps, step)

    def adapt(self, iteration: int, acceptance: float) -> None:
        """Tune the step size and the mass matrix. Both are frozen when warm-up ends."""
        averaging_from = int(_TUNING * self.warmup)
        gain = max(0.1, 3 / (iteration + 3) ** 0.7)
        self.log_step = min(self.log_step + gain * (acceptance - _ACCEPTANCE), 0.0)
        if iteration >= averaging_from:
            self.log_step_sum += self.log_step
            if iteration == self.warmup - 1:
                self.log_step = self.log_step_sum / (self.warmup - averaging_from)
        elif iteration < 10 or iteration % (5 if iteration < 60 else 15) == 0:
            fresh = measure_curvature(self.posterior, self.state)
            self.gradient_evaluations += len(fresh.dense) + 1
            share = 0.7 if iteration < _ANNEALING * self.warmup + 15 else _MEMORY
            pairs = zip(self.curvature, fresh, strict=True)
            self.curvature = Curvature(*((1 - share) * old + share * new for old, new in pairs))
            self.dense_blocks.clear()

    def _travel(
        self, posterior: Posterior, state: np.ndarray, step: float, steps: int, iteration: int
    ) -> Ending:
        layout, rng = self.layout, self.rng
        settling, climbing = (iteration < share * self.warmup for share in (_SETTLING, _ANNEALING))
        dense, mean, precision = self._dense_block(settling)
        scales = state[len(state) - len(layout.units) + layout.scales]
        centres = mean.copy()
        centres[layout.scales] = tethers = rng.normal(scales, _TETHER_SD)
        multipliers = np.append(1.0, np.exp(-2 * tethers))
        factor = banded_factor(layout.links, self.curvature.bands, multipliers)

        extended = np.append(state, rng.normal(0.0, _ZOOM_SD))
        extended[: layout.zoomed] *= np.exp(-extended[-1])
        kicks, drifts = np.full(steps + 1, 4 * _OUTER_KICK * step), np.full(steps, step)
        kicks[1::2] = 2 * step - kicks[0]
        kicks[0] = kicks[-1] = kicks[0] / 2
        metric = Metric(layout.links, factor, dense)
        course = Course(
            metric, centres, precision, layout.zoomed, layout.zoomed_count, kicks, drifts
        )
        momentum = rng.standard_normal(factor.shape[1] + dense.shape[1])
        ending = posterior.integrate(course, extended, momentum, self.crew)
        if not climbing:
            return ending
        # Far from the posterior's bulk, a large model's error in energy is large at any useful
        # step. So early in warm-up it is forgiven a share of a gain that chance cannot explain.
        gain = (momentum @ momentum - len(momentum)) / 2 - 3 * len(momentum) ** 0.5
        return ending._replace(log_acceptance=ending.log_acceptance + _FORGIVEN * max(gain, 0.0))

    def _dense_block(self, settling: bool) -> tuple[np.ndarray, ...]:
        """The globals' factor, and the Gaussian on them, with tethers and zoom added."""
        key = self.structure, settling
        if key not in self.dense_blocks:
            subspace = self.posterior.subspace(self.structure, settling)
            directions, precision = (
                np.pad(subspace.directions, (0, 1)),
                np.pad(subspace.precision, (0, 1)),
            )
            directions[-1, -1] = 1.0
            precision[-1, -1] = _ZOOM_SD**-2
            precision[self.layout.scales, self.layout.scales] = _TETHER_SD**-2
            dense = dense_factor(self.curvature.dense + precision, directions)
            self.dense_blocks[key] = dense, np.append(subspace.mean, 0.0), precision
        return self.dense_blocks[key]
