"""CLSNA bound to a network: what the sampler needs of it."""

from copy import copy
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from hemicycle.data.network import Network
from hemicycle.engine.blocks import to_blocks
from hemicycle.engine.hamiltonian import Ending
from hemicycle.engine.kernel import Bench
from hemicycle.engine.posterior import Curvature, Relax, Structure, Subspace, evaluate
from hemicycle.inference.draws import Quantity, quantity
from hemicycle.models.clsna.attractors import (
    ENTERING,
    INITIAL,
    MOVING,
    force_names,
    slot_pulls,
    span_of_presence,
)
from hemicycle.models.clsna.breaks import CHANGE_SD, BreakSearch, count_prior
from hemicycle.models.clsna.dynamics import Dynamics, Target, field_at, trajectory
from hemicycle.models.clsna.flips import flip_chances, flip_rim, rim_of
from hemicycle.models.clsna.jumps import jump_nodes
from hemicycle.models.clsna.overshoot import Span, overshoot
from hemicycle.models.clsna.regrowth import Priors, regrow
from hemicycle.models.clsna.rigid import replace_periods
from hemicycle.models.clsna.stretches import stretch_labels, stretch_of_periods, stretch_starts
from hemicycle.models.latent.moves import shared_moves
from hemicycle.models.latent.packing import assign_slots
from hemicycle.models.latent.parameters import half_t, inverse_gamma
from hemicycle.models.latent.posterior import COEFFICIENT_SD, SCALE_WIDTH, LatentPosterior
from hemicycle.models.latent.start import generalised_scaling

if TYPE_CHECKING:
    from hemicycle.models.clsna.model import CLSNA

_FORCE_SD = 1.0
_REGROWTH_TRIES = 12
# An isolate is usually alone, and has next to no information. Without a little more mass, its
# rare meetings with other nodes would set the step size for everyone.
_STRAY_INFORMATION = 0.04


class _Tuning(NamedTuple):
    """What warm-up measures for the moves."""

    regrowth: np.ndarray  # its curvature
    flip_chances: np.ndarray  # each period's mean
    step_precision: float  # 1 / sigma²


class CLSNAPosterior(LatentPosterior):
    """Positions are (dimension, slot). Each stretch has an alpha, a delta and forces."""

    model: "CLSNA"
    detour_chance = 0.05

    def __init__(self, model: "CLSNA", network: Network) -> None:
        starts = stretch_starts(model, network)
        slots = assign_slots(network, span_of_presence(network.present))
        count = len(slots.node)
        super().__init__(model, network, slots, model.dimensions * count)
        self.pulls = pulls = slot_pulls(network, slots, self.family, model.forces)

        # A force that no tie ever exerts would only echo its prior.
        exerted = np.unique(pulls.force_of[pulls.force_of >= 0])
        priors = self._stretch_priors(exerted)
        by_stretch = self._add_stretches(priors, stretch_labels(starts, network))
        cells = stretch_of_periods(starts, len(network.periods))
        by_period = by_stretch[cells]
        terms = len(priors) - len(exerted)
        force_at = by_period[
            slots.period, np.searchsorted(exerted, pulls.force_of) + terms - (pulls.force_of < 0)
        ]
        scale_at = self._add_scales()
        self.search = self._add_search(priors, by_stretch) if model.breaks else None

        offsets = count * np.arange(model.dimensions)[:, None]
        previous = np.where(pulls.previous >= 0, pulls.previous + offsets, -1).ravel()
        self.complete(by_period[:, :terms], previous, 2, scale_at)
        self.dynamics = Dynamics(
            to_blocks(pulls.matrix),
            np.ones(count, np.float32),
            np.where(pulls.force_of >= 0, force_at, -1).ravel(),
            pulls.scale_kind,
            np.array(scale_at),
        )
        self._force_at = by_stretch[:, terms:]
        self._regrown = self._regrowth_directions(self._force_at - self.parameters.first)
        self._shown = [
            i for i, q in enumerate(self.parameters.quantities) if q.variable != "centre"
        ]
        self._candidates = [network.periods[t].label for t in starts[1:]] if model.breaks else []
        self.rim = rim_of(slots, self.stars.weights)
        occupied = np.flatnonzero(np.diff(slots.starts))
        self._period_starts = np.append(slots.starts[occupied], count)
        self._anchored = pulls.scale_kind[slots.starts[occupied]] != INITIAL
        self._cells = cells[occupied]

    def _stretch_priors(self, exerted: np.ndarray) -> dict[Quantity, tuple[float, float, float]]:
        """The mean, SD and unit of each parameter that a stretch has."""
        priors = {quantity("alpha"): self.coefficient_prior(self.level)}
        if self.model.persistence:
            priors[quantity("delta")] = 0.0, COEFFICIENT_SD, 1.0
        forces = force_names(self.network.groups, self.model.forces)
        for force in (forces[index] for index in exerted):
            leaning = 0.5 if force.variable == "gamma_within" else -0.5
            published = self.model.priors == "published"
            priors[force] = (leaning, COEFFICIENT_SD, 1.0) if published else (0.0, _FORCE_SD, 1.0)
        return priors

    def _add_stretches(self, priors: dict, labels: list[str]) -> np.ndarray:
        """(stretch, parameter) places. Sought stretches get their prior from the search."""
        places = []
        for (variable, own), (mean, sd, unit) in priors.items():
            for label in labels:
                name = Quantity(variable, (*own, ("stretch", label)) if len(labels) > 1 else own)
                width = np.inf if self.model.breaks else sd
                places.append(self.parameters.coefficient(name, mean, width, unit))
        return np.reshape(places, (len(priors), len(labels))).T

    def _add_scales(self) -> list[int]:
        names = ["tau", "sigma", *(["tau_entry"] if ENTERING in self.pulls.scale_kind else [])]
        priors = dict.fromkeys(names, half_t(SCALE_WIDTH * self.unit))
        if self.model.priors == "published":
            scaled = generalised_scaling(self.network, self.slots, self.model.dimensions)
            variance = np.mean(scaled[:, self.pulls.scale_kind == INITIAL] ** 2)
            priors["tau"] = inverse_gamma(2.05, 1.05 * max(variance, 1e-3) * self.unit**2)
        return [self.parameters.scale(quantity(name), prior) for name, prior in priors.items()]

    def _add_search(self, priors: dict, by_stretch: np.ndarray) -> BreakSearch:
        centres = [
            self.parameters.coefficient(quantity("centre"), *prior) for prior in priors.values()
        ]
        return BreakSearch(
            by_stretch - self.parameters.first,
            np.array(centres) - self.parameters.first,
            CHANGE_SD / np.sqrt(2) * np.array([unit for _, _, unit in priors.values()]),
            count_prior(self.model.breaks, len(by_stretch)),
        )

    def _regrowth_directions(self, force_at: np.ndarray) -> np.ndarray:
        """(direction, global): each force in all stretches at once, and sigma if it is free."""
        identity = np.eye(len(self.parameters.means))
        if self.search:
            centres = self.search.centre_at[len(self.search.centre_at) - force_at.shape[1] :]
            force_at = np.vstack([force_at, centres])
        sigma = identity[[self.dynamics.scale_at[MOVING] - self.parameters.first]]
        return np.vstack([identity[force_at].sum(axis=0), sigma[: self.model.sigma is None]])

    @property
    def target(self) -> Target:
        return Target(self.likelihood, self.dynamics)

    @property
    def quantities(self) -> list[Quantity]:
        shown = [self.parameters.quantities[index] for index in self._shown]
        return [*shown, *(quantity("is_break", time=label) for label in self._candidates)]

    @property
    def judged(self) -> int:
        return len(self._shown)

    def observe(self, state: np.ndarray, structure: Structure) -> np.ndarray:
        is_break = [cell + 1 in structure for cell in range(len(self._candidates))]
        return np.append(super().observe(state, structure)[self._shown], is_break)

    def free_position_count(self) -> int:
        return self.model.dimensions * int((self.slots.node >= 0).sum())

    def positions(self, state: np.ndarray) -> np.ndarray:
        return self._positions(state).astype(np.float32)

    def _positions(self, state: np.ndarray) -> np.ndarray:
        return state[: self.position_count].reshape(self.model.dimensions, -1)

    def held(self, settling: bool) -> list[int]:
        # Left free from the start, sigma grows to excuse periods that are not yet lined up.
        fixed = settling or self.model.sigma is not None
        return [*super().held(settling), *([self.dynamics.scale_at[MOVING]] if fixed else [])]

    def tempered(self, power: float) -> Self:
        other = super().tempered(power)
        other.detour_chance = 0.3 * (power == 1)  # annealing can end in the lesser mode
        if self.search and power < 1:
            # A break moves most easily by a second appearing beside it, so warm-up allows extras.
            counts = count_prior("auto", len(self.search.cell_at))
            other.search = self.search._replace(log_prior=counts)
        return other

    def subspace(self, structure: Structure, settling: bool) -> Subspace:
        subspace = super().subspace(structure, settling)
        return self.search.restrict(subspace, structure) if self.search else subspace

    def intercepts(self) -> tuple[np.ndarray, np.ndarray]:
        moved, anchored = super().intercepts()
        if self.search:
            anchored = self.parameters.first + self.search.centre_at[:1]
            moved = np.append(moved, anchored)
        return moved, anchored

    def start(self, rng: np.random.Generator) -> tuple[np.ndarray, Structure]:
        state = self.blank_state()
        self._positions(state)[:] = positions = self.scattered_start(rng)
        state[self.dynamics.scale_at] = np.log(positions[:, self.pulls.scale_kind == INITIAL].std())
        state[self.dynamics.scale_at[MOVING]] = np.log(self.model.sigma or self.unit)
        return state, self.search.draw_structure(rng) if self.search else ()

    def travel(self, bench: Bench, *course: Any) -> Ending:
        return trajectory(self.target, bench, *course)

    def fill_position_bands(
        self, state: np.ndarray, information: np.ndarray, bands: np.ndarray
    ) -> None:
        pulls, count = self.pulls, len(self.slots.node)
        forces = field_at(self.dynamics, state, self.model.dimensions).forces
        rows = np.arange(len(forces))
        steps = (
            sparse.eye_array(count)
            - sparse.csr_array((forces, (rows % count, rows))) @ pulls.matrix
        )
        by_slot = bands.reshape(*bands.shape[:2], -1, count)
        stray = _STRAY_INFORMATION * self.likelihood.weight / self.unit**2
        by_slot[0, 0] = information + stray * (self.slots.node >= 0)
        squares = steps.power(2).T
        for kind in range(len(self.dynamics.scale_at)):
            by_slot[1 + kind, 0] = squares @ (pulls.scale_kind == kind)
        if len(moving := np.flatnonzero(pulls.previous >= 0)):
            by_slot[1 + MOVING, 1][:, moving] = steps[moving, pulls.previous[moving]]

    def own_curvature(self, state: np.ndarray, information: np.ndarray) -> np.ndarray:
        """A flat `_Tuning`."""
        regrowth = self._regrowth_curvature(state, information)
        chances = flip_chances(self.target, self.stars, self.rim, state)
        return np.concatenate([regrowth.ravel(), chances, [self._step_precision(state)]])

    def _tuning(self, own: np.ndarray) -> _Tuning:
        count = len(self._regrown)
        return _Tuning(own[: count**2].reshape(count, count), own[count**2 : -1], own[-1])

    def _step_precision(self, state: np.ndarray) -> float:
        return np.exp(-2 * state[self.dynamics.scale_at[MOVING]])

    def _regrowth_curvature(self, state: np.ndarray, information: np.ndarray) -> np.ndarray:
        """The likelihood's, along the directions of regrowth, by Gauss and Newton."""
        shifts = np.empty((len(self._regrown), self.position_count))
        for shift, direction in zip(shifts, self._regrown, strict=True):
            moved = state.copy()
            self._regrow(moved, 0.01 * direction[None], np.array([-np.inf]))
            shift[:] = (moved - state)[: self.position_count] / 0.01
        return (shifts * np.tile(information, self.model.dimensions)) @ shifts.T

    def _regrow(self, state: np.ndarray, steps: np.ndarray, thresholds: np.ndarray) -> None:
        parameters = self.parameters
        sigma = parameters.scale_priors[self.dynamics.scale_at[MOVING]]
        priors = Priors(*map(np.array, (parameters.means, parameters.precisions, sigma)))
        regrow(self.target, self.slots.starts, priors, state, steps, thresholds)

    def regrowth_moves(
        self, state: np.ndarray, curvature: np.ndarray, rng: np.random.Generator
    ) -> None:
        root = np.linalg.inv(np.linalg.cholesky(curvature + np.eye(len(curvature))))
        steps = rng.normal(0, 2.4 / np.sqrt(len(root)), (_REGROWTH_TRIES, len(root))) @ root
        self._regrow(state, steps @ self._regrown, -rng.standard_exponential(_REGROWTH_TRIES))

    def detour(
        self, state: np.ndarray, structure: Structure, relax: Relax, rng: np.random.Generator
    ) -> np.ndarray:
        if not self._force_at.size or rng.random() >= self.detour_chance:
            return state
        count = len(self._force_at)
        bounds = [0, *structure, count] if self.search else range(count + 1)
        chosen = rng.integers(len(bounds) - 1)
        first, stop = bounds[chosen], bounds[chosen + 1]
        span = Span(
            self.dynamics,
            self.model.dimensions,
            self._period_starts,
            self._anchored,
            self._anchored & (first <= self._cells) & (self._cells < stop),
            self._force_at[first:stop],
            self.subspace(structure, False),
        )
        return overshoot(span, state, lambda given, at: relax(self._under(given), at), rng)

    def _under(self, dynamics: Dynamics) -> Self:
        other = copy(self)
        other.dynamics = dynamics
        return other

    def move(
        self,
        state: np.ndarray,
        structure: Structure,
        curvature: Curvature,
        rng: np.random.Generator,
    ) -> Structure:
        shared_moves(self, state, rng)
        regrowth, chances, _ = self._tuning(curvature.own)
        jump_nodes(self.target, self.stars, self.nodes_to_turn(rng), state, rng)
        flip_rim(self.target, self.stars, self.rim, chances, state, rng)
        # Regrowth pays only where the ties hold a parameter far more loosely than positions do.
        held_by_positions = self._regrown @ curvature.dense[:-1, :-1] @ self._regrown.T
        if np.any(20 * np.diag(regrowth) < np.diag(held_by_positions)):
            self.regrowth_moves(state, regrowth, rng)
        field = field_at(self.dynamics, state, self.model.dimensions)
        replace_periods(
            self._positions(state),
            field.residuals,
            field.precisions,
            self._period_starts,
            self._anchored,
            rng,
        )
        return self.break_move(state, structure, curvature, rng)

    def break_move(
        self,
        state: np.ndarray,
        structure: Structure,
        curvature: Curvature,
        rng: np.random.Generator,
    ) -> Structure:
        if not self.search:
            return structure
        first, dense = self.parameters.first, curvature.dense.copy()
        # The forces' curvature follows sigma, which can be far from where that was measured.
        growth = self._step_precision(state) / self._tuning(curvature.own).step_precision
        dense[self._force_at - first] *= growth
        density = partial(self._given_positions, state.copy(), self.search.cell_at)
        return self.search.move(state[first:], structure, density, dense, rng)

    def _given_positions(
        self, state: np.ndarray, places: np.ndarray, values: np.ndarray
    ) -> tuple[float, np.ndarray]:
        state[self.parameters.first + places] = values
        ending = evaluate(self, state)
        return ending.log_density, ending.gradient[self.parameters.first + places]
