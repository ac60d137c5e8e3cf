"""What the sampler asks of a model."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from hemicycle.engine.crew import ALONE, Crew
from hemicycle.engine.hamiltonian import Course, Ending
from hemicycle.engine.metric import Metric

Structure = tuple[int, ...]  # a model's discrete state, such as its change points
# The state after one trajectory, accepted or not, under a variant of the chain's posterior.
Relax = Callable[["Posterior", np.ndarray], np.ndarray]


class Layout(NamedTuple):
    """The shape of the state: local coordinates, positions first, then global parameters."""

    zoomed: int  # the leading coordinates that are positions
    zoomed_count: int  # those of them that are not padding
    links: np.ndarray  # see `Metric.links`
    scales: np.ndarray  # which globals are log scales of the local coordinates' prior
    units: np.ndarray  # a natural unit for each global
    most_steps: int  # in a trajectory


class Subspace(NamedTuple):
    """How trajectories may move the globals under one structure, and their Gaussian prior."""

    directions: np.ndarray  # (global, free); a global with a row of zeros is held
    mean: np.ndarray
    precision: np.ndarray


class Curvature(NamedTuple):
    """Minus the second derivatives of the log density, from which the mass matrix is built."""

    bands: np.ndarray  # (1 + scale, band, local): the likelihood's, then each scale's when it is 1
    dense: np.ndarray  # (global + 1, global + 1), the zoom last
    own: np.ndarray  # whatever the model's own moves are tuned by


class Posterior(Protocol):
    """A model bound to data. It is immutable, so chains in any thread or process can share it."""

    @property
    def layout(self) -> Layout: ...

    def start(self, rng: np.random.Generator) -> tuple[np.ndarray, Structure]:
        """A starting point, different for each stream."""

    def tempered(self, power: float) -> Posterior:
        """The same for warm-up, with the likelihood raised to a power."""

    def subspace(self, structure: Structure, settling: bool) -> Subspace:
        """`settling` is true early in warm-up, when a model may hold a scale still."""

    def integrate(
        self, course: Course, extended: np.ndarray, momentum: np.ndarray, crew: Crew
    ) -> Ending:
        """`hamiltonian.integrate`, compiled with this model's density."""

    def curvatures(self, state: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """`Curvature.bands` and `Curvature.own` at this state."""

    def move(
        self,
        state: np.ndarray,
        structure: Structure,
        curvature: Curvature,
        rng: np.random.Generator,
    ) -> Structure:
        """Apply the model's own moves to the state, in place. Each must keep the posterior."""

    def detour(
        self, state: np.ndarray, structure: Structure, relax: Relax, rng: np.random.Generator
    ) -> np.ndarray:
        """The state after any move that passes through other densities. It keeps this one."""

    def observe(self, state: np.ndarray, structure: Structure) -> np.ndarray:
        """The quantities to record at every iteration."""


def evaluate(posterior: Posterior, state: np.ndarray, zoom: float = 0.0) -> Ending:
    """The density and its gradient, without the Gaussian prior of the `Subspace`."""
    from_rest = _still_course(posterior.layout)
    return posterior.integrate(from_rest, np.append(state, zoom), np.zeros(0), ALONE)


def _still_course(layout: Layout) -> Course:
    size, nothing = len(layout.units) + 1, np.zeros(0)
    metric = Metric(layout.links, np.zeros((0, 0)), np.zeros((0, 0)))
    gaussian = np.zeros(size), np.zeros((size, size))
    return Course(metric, *gaussian, layout.zoomed, layout.zoomed_count, nothing, nothing)


def measure_curvature(posterior: Posterior, state: np.ndarray) -> Curvature:
    """The model's own bands, and the dense block by differences of the gradient."""
    steps = 1e-3 * np.append(posterior.layout.units, 1.0)
    size = len(steps)
    here = evaluate(posterior, state).gradient[-size:]
    dense = np.empty((size, size))
    for i, step in enumerate(steps):
        extended = np.append(state, 0.0)
        extended[i - size] += step
        dense[i] = (here - evaluate(posterior, extended[:-1], extended[-1]).gradient[-size:]) / step
    bands, own = posterior.curvatures(state)
    return Curvature(bands, (dense + dense.T) / 2, own)
