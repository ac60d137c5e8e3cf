"""What the posteriors of all latent space models share: everything but the prior on positions."""

from abc import ABC, abstractmethod
from copy import copy
from typing import Any, Self

import numpy as np

from hemicycle.data.network import Network
from hemicycle.engine.crew import Crew
from hemicycle.engine.families import Family
from hemicycle.engine.hamiltonian import Course, Ending
from hemicycle.engine.kernel import Bench, assisted
from hemicycle.engine.metric import chained_links
from hemicycle.engine.nearby import NearbyDyads
from hemicycle.engine.posterior import Curvature, Layout, Relax, Structure, Subspace
from hemicycle.inference.draws import Quantity, quantity
from hemicycle.models.latent.likelihood import Likelihood, empty_bench, mass_and_slope
from hemicycle.models.latent.packing import Slots
from hemicycle.models.latent.parameters import Parameters, half_t
from hemicycle.models.latent.sociality import add_effect_scales, place_effects
from hemicycle.models.latent.specification import LatentModel
from hemicycle.models.latent.start import generalised_scaling
from hemicycle.models.latent.ties import pack_ties
from hemicycle.models.latent.turns import looseness, stars_of

COEFFICIENT_SD = 10.0
SCALE_WIDTH = 5.0
_LEAST_SHARED = 100_000  # dyads; with fewer, more threads do not pay


class LatentPosterior(ABC):
    """A latent space model bound to a network.

    The state is the model's position coordinates, then sociality effects, then the globals.
    A subclass calls `__init__`, adds its own parameters, and ends with `complete`.
    """

    turned_share = 0.33  # of the nodes, in each iteration

    def __init__(
        self, model: LatentModel, network: Network, slots: Slots, position_count: int
    ) -> None:
        self.model, self.network, self.slots = model, network, slots
        self.position_count = position_count
        self.family = model.family_for(network)
        self.ties = pack_ties(model, network, slots, self.family)
        self.stars = stars_of(network, slots, self.ties.stars)
        self._looseness = looseness(self.stars)
        # Real-valued ties lend their units to the whole model; otherwise those are log odds.
        is_real = self.family is Family.normal
        self.level, self.unit = (self.ties.mean, self.ties.sd) if is_real else (0.0, 1.0)

        self.effect_of = (
            place_effects(network, position_count)
            if model.sociality
            else np.zeros((0, len(network.nodes)), int)
        )
        self.parameters = Parameters(max(position_count, int(self.effect_of.max(initial=0)) + 1))
        self.shrunk: list[tuple[int, int, int]] = []

    def complete(
        self, own_at: np.ndarray, previous: np.ndarray, bands: int, scales: list[int]
    ) -> None:
        """Add the shared parameters.

        `own_at` places the intercept and the model's own covariates for each period, `previous`
        links the position coordinates along paths, and `scales` are those of their prior.
        """
        parameters, slot_nodes = self.parameters, self.slots.node
        self.beta_at = [
            parameters.coefficient(quantity("beta", covariate=name), *self.coefficient_prior(0.0))
            for name in self.model.covariates
        ]
        prior = half_t(SCALE_WIDTH * self.unit / 2)
        self.effect_blocks = add_effect_scales(self.network, self.effect_of, parameters, prior)
        spread_at = -1
        if self.family.has_spread:
            name = "tie_sd" if self.family is Family.normal else "size"
            spread_at = parameters.scale(quantity(name), half_t(SCALE_WIDTH * self.unit))
        beta_at = np.broadcast_to(np.array(self.beta_at, int), (len(own_at), len(self.beta_at)))
        effect_at = np.where(slot_nodes >= 0, self.effect_of[:, slot_nodes], -1)
        self.likelihood = Likelihood(
            self.ties.pairs,
            self.model.pair_weight(self.network),
            self.model.dimensions,
            len(slot_nodes),
            np.ascontiguousarray(np.hstack([own_at, beta_at])),
            effect_at.flatten(),
            spread_at,
            np.array([*self.shrunk, *self.effect_blocks], int).reshape(-1, 3),
            np.array(list(parameters.scale_priors), int),
            np.array(list(parameters.scale_priors.values()), float),
        )
        self.scale_at = np.array([*scales, *(at for _, _, at in self.effect_blocks)])
        unlinked = np.full(parameters.first - self.position_count, -1)
        self.layout = Layout(
            self.position_count,
            self.free_position_count(),
            chained_links(np.append(previous, unlinked), bands),
            self.scale_at - parameters.first,
            np.array(parameters.units),
            # Steps shrink as a model grows. With a tight cap, an iteration's cost stays linear.
            36 if isinstance(self.ties.pairs, NearbyDyads) else 96,
        )

    def coefficient_prior(self, mean: float) -> tuple[float, float, float]:
        """The mean, SD and unit of a term of the predictor."""
        return mean, COEFFICIENT_SD * self.unit, self.unit

    @abstractmethod
    def start(self, rng: np.random.Generator) -> tuple[np.ndarray, Structure]: ...

    @abstractmethod
    def travel(self, bench: Bench, *course: Any) -> Ending:
        """The model's compiled trajectory, given the other arguments of `integrate`."""

    @abstractmethod
    def move(
        self,
        state: np.ndarray,
        structure: Structure,
        curvature: Curvature,
        rng: np.random.Generator,
    ) -> Structure: ...

    @abstractmethod
    def positions(self, state: np.ndarray) -> np.ndarray:
        """(dimension, slot) float32."""

    @abstractmethod
    def fill_position_bands(
        self, state: np.ndarray, information: np.ndarray, bands: np.ndarray
    ) -> None:
        """Write the position coordinates' `Curvature.bands`, given each slot's information."""

    def integrate(
        self, course: Course, extended: np.ndarray, momentum: np.ndarray, crew: Crew
    ) -> Ending:
        bench = empty_bench(self.likelihood)
        if not crew.helpers or self.ties.counts.sum() < _LEAST_SHARED:
            return self.travel(bench, course, extended, momentum)
        with assisted(self.ties.pairs, bench, crew):
            return self.travel(bench, course, extended, momentum)

    def detour(
        self, state: np.ndarray, structure: Structure, relax: Relax, rng: np.random.Generator
    ) -> np.ndarray:
        return state

    def free_position_count(self) -> int:
        return self.position_count

    @abstractmethod
    def own_curvature(self, state: np.ndarray, information: np.ndarray) -> np.ndarray:
        """`Curvature.own`, given each slot's information."""

    def curvatures(self, state: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        bands = np.zeros((1 + len(self.scale_at), *self.layout.links.shape))
        information = self._information(state)
        by_slot = information.reshape(2, -1).sum(axis=0) / self.model.dimensions
        self.fill_position_bands(state, by_slot, bands[:, :, : self.position_count])
        effect_at = self.likelihood.effect_at
        np.add.at(
            bands[0, 0], effect_at[effect_at >= 0], information[: len(effect_at)][effect_at >= 0]
        )
        for part, (first, stop, _) in enumerate(self.effect_blocks, -len(self.effect_blocks)):
            bands[part, 0, first:stop] = 1.0
        return bands, self.own_curvature(state, by_slot)

    def subspace(self, structure: Structure, settling: bool) -> Subspace:
        parameters = self.parameters
        held = [at - parameters.first for at in self.held(settling) if at >= 0]
        directions = np.delete(np.eye(len(parameters.means)), held, axis=1)
        return Subspace(directions, np.array(parameters.means), np.diag(parameters.precisions))

    def held(self, settling: bool) -> list[int]:
        """The globals that trajectories leave alone."""
        return [self.likelihood.spread_at]

    @property
    def quantities(self) -> list[Quantity]:
        """The names of what `observe` returns."""
        return self.parameters.quantities

    @property
    def judged(self) -> int:
        """How many of the leading quantities decide convergence."""
        return len(self.quantities)

    def own_latent_draws(
        self, states: np.ndarray, centres: np.ndarray, rotations: np.ndarray
    ) -> dict[str, tuple[tuple[str, ...], np.ndarray]]:
        """More variables to keep beside the aligned positions, with their dimensions."""
        return {}

    def observe(self, state: np.ndarray, structure: Structure) -> np.ndarray:
        return self.in_user_units(state)[self.parameters.first :]

    def in_user_units(self, state: np.ndarray) -> np.ndarray:
        """The state with scales exponentiated, and coefficients for the covariates as given."""
        state = state.astype(float)
        state[self.likelihood.scale_at] = np.exp(state[self.likelihood.scale_at])
        if self.beta_at:
            state[self.beta_at] /= self.ties.covariate_sds
            intercepts = np.unique(self.likelihood.coefficient_at[:, 0])
            state[intercepts] -= state[self.beta_at] @ self.ties.covariate_means
        return state

    def normaliser(self, log_spread: float) -> float:
        """What the kernel leaves out of the log likelihood."""
        terms = self.family.normaliser(self.ties.values, np.exp(log_spread))
        return self.likelihood.weight * float(terms @ self.ties.counts)

    def blank_state(self) -> np.ndarray:
        """A state with neutral values of the shared parameters, for a start to fill in."""
        state = np.append(np.zeros(self.parameters.first), self.parameters.means)
        state[self.likelihood.scale_at] = np.log(self.unit)
        return state

    def scattered_start(self, rng: np.random.Generator) -> np.ndarray:
        """(dimension, slot) by generalised scaling, in a way and at a size of the chain's own."""
        memory, backward = rng.uniform(0.2, 0.9), bool(rng.random() < 0.5)
        scaled = generalised_scaling(
            self.network, self.slots, self.model.dimensions, memory, backward
        )
        jittered = rng.normal(scaled, 0.3) * (self.slots.node >= 0)
        size = rng.uniform(1, 3) * self.unit
        if isinstance(self.ties.pairs, NearbyDyads):
            # In a cramped start every pair would be nearby. Ties are about two units long.
            ends = self.ties.pairs.listed.ends
            length = np.median(np.linalg.norm(scaled[:, ends[0]] - scaled[:, ends[1]], axis=0))
            return (0.8 * scaled + 0.2 * jittered) * size**0.5 * 1.5 / max(length, 0.2)
        return jittered * size

    def tempered(self, power: float) -> Self:
        other = copy(self)
        other.turned_share = 1.0  # freeing trapped nodes is the slowest part of warm-up
        other.likelihood = self.likelihood._replace(weight=power * self.likelihood.weight)
        return other

    def nodes_to_turn(self, rng: np.random.Generator) -> np.ndarray:
        return np.flatnonzero(
            rng.random(len(self.stars.slots)) < self.turned_share * self._looseness
        )

    def _information(self, state: np.ndarray) -> np.ndarray:
        """Each slot's summed Fisher weights, as sender then as receiver.

        That is how fast the gradient in its effect falls as the intercept rises.
        """
        likelihood = self.likelihood
        if not len(likelihood.effect_at):
            likelihood = likelihood._replace(effect_at=np.full(2 * likelihood.slots, -1))
        raised, step, positions = state.copy(), 0.02 * self.unit, self.positions(state)
        raised[likelihood.coefficient_at[:, 0]] += step
        low, high = (mass_and_slope(likelihood, s, positions, False)[1] for s in (state, raised))
        return likelihood.weight * np.maximum(low.effects - high.effects, 0.0) / step

    def intercepts(self) -> tuple[np.ndarray, np.ndarray]:
        """All that must shift with the intercept, and those of them whose prior feels it."""
        places = np.unique(self.likelihood.coefficient_at[:, 0])
        return places, places
