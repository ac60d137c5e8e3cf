"""The latent path model bound to a network: what the sampler needs of it."""

from typing import TYPE_CHECKING, Any

import numpy as np

from hemicycle.data.network import Network
from hemicycle.engine.hamiltonian import Ending
from hemicycle.engine.kernel import Bench
from hemicycle.engine.posterior import Curvature, Structure, evaluate
from hemicycle.inference.draws import Quantity, quantity
from hemicycle.models.latent.moves import rescale, shared_moves
from hemicycle.models.latent.packing import assign_slots, structural_order
from hemicycle.models.latent.parameters import half_t
from hemicycle.models.latent.posterior import SCALE_WIDTH, LatentPosterior
from hemicycle.models.latent_path.clusters import clusters_of, reflect_clusters
from hemicycle.models.latent_path.coherence import coherence, party_of
from hemicycle.models.latent_path.density import (
    Design,
    Target,
    fill_positions,
    trajectory,
    turn_paths,
)

if TYPE_CHECKING:
    from hemicycle.models.latent_path.model import LatentPath

PATH_WIDTH = 2.5  # of the half-t prior on how far paths reach
_CLUSTER_TRIES = 60
_SPIN_CHANCE = 0.3


class PathPosterior(LatentPosterior):
    """Position coordinates are (term, dimension, node), with nodes in structural order."""

    def __init__(self, model: "LatentPath", network: Network) -> None:
        slots, self.basis = assign_slots(network, network.present), model.basis(network)
        self.order = structural_order(network)
        layer = model.dimensions * len(self.order)
        super().__init__(model, network, slots, self.basis.terms * layer)
        by_slot = self.basis.at(network.times)[slots.period, slots.node].T * (slots.node >= 0)
        owner = np.argsort(self.order)[slots.node].astype(np.uint32)
        self.design = Design(np.ascontiguousarray(by_slot), owner, len(self.order))

        parameters = self.parameters
        self.fixed_alpha = model.alpha_for(network)
        self.alpha_at = alpha_at = parameters.coefficient(
            quantity("alpha"), *self.coefficient_prior(self.level)
        )
        scale_at = [parameters.scale(quantity("tau"), half_t(SCALE_WIDTH * self.unit))]
        self.shrunk.append((0, layer, scale_at[0]))
        if self.basis.terms > 1:
            scale_at.append(parameters.scale(quantity("path_sd"), half_t(PATH_WIDTH * self.unit)))
            self.shrunk.append((layer, self.position_count, scale_at[1]))
        previous = np.maximum(np.arange(self.position_count) - layer, -1)
        self.complete(
            np.full((len(network.periods), 1), alpha_at), previous, self.basis.terms, scale_at
        )

        self.clusters = clusters_of(network, self.order) if (~network.is_actor).sum() > 1 else None
        self.party = party_of(network)
        sizes = [np.bincount(row[row >= 0], minlength=1) for row in self.party]
        self._rivalled = np.flatnonzero([s.max() > 1 and np.count_nonzero(s) > 1 for s in sizes])

    @property
    def target(self) -> Target:
        return Target(self.likelihood, self.design)

    @property
    def quantities(self) -> list[Quantity]:
        labels = [self.network.periods[t].label for t in self._rivalled]
        return [*super().quantities, *(quantity("coherence", time=label) for label in labels)]

    def observe(self, state: np.ndarray, structure: Structure) -> np.ndarray:
        positions, party = self.positions(state).T[self.slots.of], self.party
        overall = coherence(positions[None], party, 0 * party, 1).value[0, self._rivalled, 0]
        return np.append(super().observe(state, structure), overall)

    def own_latent_draws(
        self, states: np.ndarray, centres: np.ndarray, rotations: np.ndarray
    ) -> dict[str, tuple[tuple[str, ...], np.ndarray]]:
        paths = np.array([self._paths(state) for state in states]).transpose(0, 1, 3, 2)
        paths = paths[:, :, np.argsort(self.order)]
        paths[:, 0] -= centres
        return {"path": (("basis", "node", "dimension"), paths @ rotations[:, None])}

    def positions(self, state: np.ndarray) -> np.ndarray:
        positions = np.empty((self.model.dimensions, len(self.slots.node)), np.float32)
        fill_positions(self.design, np.asarray(state, float), positions)
        return positions

    def _paths(self, state: np.ndarray) -> np.ndarray:
        return state[: self.position_count].reshape(self.basis.terms, self.model.dimensions, -1)

    def _sum_by_node(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.design.owner, values, self.design.nodes)

    def start(self, rng: np.random.Generator) -> tuple[np.ndarray, Structure]:
        state, seen = self.blank_state(), self._sum_by_node(self.design.basis[0])
        paths = self._paths(state)
        paths[:] = rng.normal(0, 0.3 * self.unit, paths.shape)
        paths[0] += [
            self._sum_by_node(axis) / np.maximum(seen, 1) for axis in self.scattered_start(rng)
        ]
        if self.fixed_alpha is not None:
            state[self.alpha_at] = self.fixed_alpha
        for first, stop, at in self.shrunk:
            state[at] = np.log(state[first:stop].std())
        return state, ()

    def held(self, settling: bool) -> list[int]:
        # While the map is still a muddle, the scale of paths would collapse to nothing.
        early = [at for _, _, at in self.shrunk[1:] if settling]
        return [*super().held(settling), *early, *[self.alpha_at] * (self.fixed_alpha is not None)]

    def intercepts(self) -> tuple[np.ndarray, np.ndarray]:
        return super().intercepts() if self.fixed_alpha is None else (np.empty(0), np.empty(0))

    def travel(self, bench: Bench, *course: Any) -> Ending:
        return trajectory(self.target, bench, *course)

    def fill_position_bands(
        self, state: np.ndarray, information: np.ndarray, bands: np.ndarray
    ) -> None:
        basis = self.design.basis
        for band in range(len(basis)):
            by_term = self._paths(bands[0, band])
            for term in range(band, len(basis)):
                by_term[term] = self._sum_by_node(information * basis[term] * basis[term - band])
        for part, (first, stop, _) in enumerate(self.shrunk, 1):
            bands[part, 0, first:stop] = 1.0

    def own_curvature(self, state: np.ndarray, information: np.ndarray) -> np.ndarray:
        """What the ties say of a typical node's slope, as a multiple of what its prior does."""
        if self.basis.terms == 1:
            return np.zeros(1)
        by_node = self._sum_by_node(information * self.design.basis[1] ** 2)
        return np.median(by_node) * np.exp(2 * state[[self.shrunk[1][2]]])

    def move(
        self,
        state: np.ndarray,
        structure: Structure,
        curvature: Curvature,
        rng: np.random.Generator,
    ) -> Structure:
        shared_moves(self, state, rng)
        turn_paths(self.target, self.stars, self.nodes_to_turn(rng), state, rng)
        self._shift_together(state, rng)
        if self.clusters:
            reflect_clusters(self.target, self.clusters, _CLUSTER_TRIES, state, rng)
        if self.basis.terms > 1:
            # Rescaling pays only where the ties say little about any one node's path.
            if rng.random() * curvature.own[0] ** 2 < 1:
                rescale(self, state, *self.shrunk[1], rng)
            if rng.random() < _SPIN_CHANCE:
                self._spin(state, rng)
        return structure

    def _shift_together(self, state: np.ndarray, rng: np.random.Generator) -> None:
        """Gibbs on a path added to every node, which changes no distance."""
        paths, centres = self._paths(state), self.basis.centres[self.order]
        precisions = np.exp(-2 * state[[self.shrunk[min(k, 1)][2] for k in range(len(paths))]])
        for term in range(len(paths)):
            direction = np.zeros((len(paths), len(centres)))
            direction[0], direction[term] = centres[:, term], 1.0
            weighted = precisions[:, None] * direction
            curvature = np.sum(weighted * direction)
            shift = rng.normal(
                -np.einsum("kdn,kn->d", paths, weighted) / curvature, curvature**-0.5
            )
            paths += direction[:, None] * shift[:, None]

    def _spin(self, state: np.ndarray, rng: np.random.Generator) -> None:
        """Try a slow turning of the whole map, which changes distances only a little."""
        proposal, centres = state.copy(), self.basis.centres[self.order]
        paths, path_sd = self._paths(proposal), np.exp(state[self.shrunk[1][2]])
        fixed = paths[0] - np.einsum("kdn,nk->dn", paths, centres)  # this move leaves it alone
        twist, term = rng.standard_normal((len(fixed), len(fixed))), rng.integers(1, len(paths))
        step = 2 * 4 ** -rng.random() * path_sd / np.linalg.norm(fixed) * (twist - twist.T) @ fixed
        paths[term] += step
        paths[0] += step * centres[:, term]
        change = evaluate(self, proposal).log_density - evaluate(self, state).log_density
        if change > -rng.standard_exponential():
            state[:] = proposal
