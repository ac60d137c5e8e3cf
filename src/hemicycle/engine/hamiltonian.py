"""One trajectory of Hamiltonian dynamics, for any compiled log density.

Two auxiliary variables, redrawn exactly before each trajectory, leave the posterior as it is:

- The **zoom** s. The sampler moves u and s, where positions are z = eˢ·u. Stretching the whole
  map, which the intercept and the scales all hang on, is then one coordinate with its own mass.
- A **tether** for each log scale: a noisy copy, held fixed during the trajectory. The mass
  matrix may depend on it, and so follows a scale that wanders over orders of magnitude.

Both are Gaussian terms on the dense block, whose last coordinate is the zoom. The Gaussian
prior of the coefficients joins them there, so a model's density leaves it out.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from hemicycle.engine.compilation import subroutine, template
from hemicycle.engine.metric import Metric, drift, kick


class Course(NamedTuple):
    """Everything about a trajectory but its target and where it starts."""

    metric: Metric
    centres: np.ndarray  # (global + 1,): the mean of the Gaussian on the dense block
    precision: np.ndarray
    zoomed: int  # the leading coordinates that are positions
    zoomed_count: int  # those of them that are not padding
    kicks: np.ndarray  # the step of each momentum update
    drifts: np.ndarray  # the step of the position update between each two of them


class Ending(NamedTuple):
    state: np.ndarray  # in the model's own coordinates, with no zoom
    gradient: np.ndarray  # in the sampler's coordinates, zoom included
    log_acceptance: float
    log_density: float  # of the model alone
    first_log_likelihood: float
    log_likelihood: float


@subroutine
def _remove_zoom(course: Course, extended: np.ndarray, state: np.ndarray) -> None:
    zoom = np.exp(extended[-1])
    for i in range(len(state)):
        state[i] = extended[i] * zoom if i < course.zoomed else extended[i]


@subroutine
def _add_auxiliaries(
    course: Course, extended: np.ndarray, state: np.ndarray, gradient: np.ndarray
) -> float:
    """Carry the gradient over to the sampler's coordinates, and return the extra log density."""
    zoom, stretch = np.exp(extended[-1]), 0.0
    for i in range(course.zoomed):
        stretch += state[i] * gradient[i]
        gradient[i] *= zoom
    gradient[-1] = stretch + course.zoomed_count
    extra = course.zoomed_count * extended[-1]
    first = len(extended) - len(course.centres)
    for i in range(len(course.centres)):
        pull = 0.0
        for j in range(len(course.centres)):
            pull += course.precision[i, j] * (extended[first + j] - course.centres[j])
        gradient[first + i] -= pull
        extra -= 0.5 * pull * (extended[first + i] - course.centres[i])
    return extra


@subroutine
def _kinetic_energy(momentum: np.ndarray) -> float:
    energy = 0.0
    for i in range(len(momentum)):
        energy += 0.5 * momentum[i] * momentum[i]
    return energy


@template
def integrate(
    log_density: Callable[..., tuple[float, float]],
    target: Any,
    workspace: Any,
    course: Course,
    extended: np.ndarray,
    momentum: np.ndarray,
) -> Ending:
    """Move `extended` (u, the other parameters, the zoom) and its whitened momentum in place.

    `log_density(target, workspace, state, gradient, need_value)` overwrites the gradient and
    returns the log prior and the log likelihood. Only the two ends need those values.
    """
    state, gradient = np.empty(len(extended) - 1), np.empty(len(extended))
    last = len(course.drifts)
    log_acceptance = _kinetic_energy(momentum)
    prior = likelihood = first_likelihood = 0.0
    for stage in range(last + 1):
        _remove_zoom(course, extended, state)
        prior, likelihood = log_density(
            target, workspace, state, gradient, stage == 0 or stage == last
        )
        joint = prior + likelihood + _add_auxiliaries(course, extended, state, gradient)
        if stage == 0:
            first_likelihood = likelihood
            log_acceptance -= joint
        if stage == last:
            log_acceptance += joint
        if last > 0:
            kick(course.metric, gradient, course.kicks[stage], momentum)
        if stage < last:
            drift(course.metric, momentum, course.drifts[stage], extended, gradient)
    log_acceptance -= _kinetic_energy(momentum)
    return Ending(state, gradient, log_acceptance, prior + likelihood, first_likelihood, likelihood)
