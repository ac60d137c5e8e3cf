"""The Gibbs sampler for one regime.

    layer_t[i, j] ~ N(β + Σ_r v_tr u_ir u_jr, σ² · variance_t / γ_t)
    u_ir ~ N(μ_r, ψ_r)      μ_r ~ N(0, ψ_r)      ψ_r ~ inverse gamma      and likewise v_tr

Positions enter twice, so they are drawn one at a time. Nothing is orthogonalised in the chain.
"""

from typing import NamedTuple

import numpy as np

from hemicycle.engine.compilation import compiled
from hemicycle.models.hmtm.layers import Stack
from hemicycle.models.hmtm.matrices import (
    add_products,
    add_scaled,
    copy_into,
    leading_pairs,
    unpack,
)


class Priors(NamedTuple):
    """Shape and scale of each inverse gamma, and the SD of β. Layers have a variance near 1."""

    position: tuple[float, float] = (5.0, 5.0)
    weight: tuple[float, float] = (2.0, 0.1)
    noise: tuple[float, float] = (1.0, 0.01)
    intercept: float = 1.0


class Regime(NamedTuple):
    """The data of one regime, and the likelihood's settings."""

    stack: Stack
    variance: np.ndarray
    squares: np.ndarray  # each layer's sum of squares
    power: float  # to which the likelihood is raised
    freedom: float  # of Student-t errors; infinite for normal ones

    @classmethod
    def of(cls, stack: Stack, variance: np.ndarray, power: float, freedom: float) -> Regime:
        squares = np.array([np.sum(layer.astype(float) ** 2) for layer in stack.values])
        return cls(stack, variance, squares, power, freedom)


class State(NamedTuple):
    """One draw, or with a leading axis several. The intercept is the last column of `weights`."""

    positions: np.ndarray  # (dimension, node)
    weights: np.ndarray  # (layer, dimension + 1)
    precision: np.ndarray  # γ, by layer
    noise: np.ndarray  # σ², as one element


def first_state(regime: Regime, rank: int, rng: np.random.Generator) -> State:
    """Positions scattered about the eigenvectors of the mean layer."""
    stack, shares = regime.stack, 1 / regime.variance
    mean = unpack((shares / shares.sum()).astype(np.float32) @ stack.values, stack.nodes)
    values, vectors = leading_pairs(mean, rank)
    positions = rng.normal(vectors.T * np.sqrt(stack.nodes), 0.3)
    weights = np.tile(np.append(values / stack.nodes, 0.0), (len(shares), 1))
    return State(np.ascontiguousarray(positions), weights, np.ones(len(shares)), np.ones(1))


def advance(
    regime: Regime, priors: Priors, state: State, iterations: int, rng: np.random.Generator
) -> State:
    """So many draws, of which the last is where the chain stands."""
    state = State(*(array.copy() for array in state))
    draws = State(*(np.empty((iterations, *array.shape)) for array in state))
    _iterate(regime, priors, state, draws, rng)
    return draws


@compiled
def _iterate(
    regime: Regime, priors: Priors, state: State, draws: State, rng: np.random.Generator
) -> None:
    stack, layers = regime.stack, len(regime.variance)
    sizes = np.dot(stack.masks, np.ones(stack.masks.shape[1], np.float32))
    counts, trust = np.empty(layers), np.empty(layers)
    for t in range(layers):
        counts[t] = regime.power * sizes[stack.mask_of[t]]
    for iteration in range(len(draws.noise)):
        for t in range(layers):
            trust[t] = regime.power * state.precision[t] / (state.noise[0] * regime.variance[t])
        _draw_positions(stack, trust, priors, state, rng)
        cross, gram = _products(stack, state.positions)
        _draw_weights(cross, gram, stack.mask_of, trust, priors, state.weights, rng)
        scale = priors.noise[1]
        for t in range(layers):
            misfit = regime.squares[t]
            for r in range(cross.shape[1]):
                misfit -= 2 * state.weights[t, r] * cross[t, r]
                for s in range(cross.shape[1]):
                    misfit += (
                        state.weights[t, r] * state.weights[t, s] * gram[stack.mask_of[t], r, s]
                    )
            misfit = regime.power * max(misfit, 0.0) / regime.variance[t]
            if np.isfinite(regime.freedom):
                rate = (regime.freedom + misfit / state.noise[0]) / 2
                state.precision[t] = rng.standard_gamma((regime.freedom + counts[t]) / 2) / rate
            scale += state.precision[t] * misfit / 2
        state.noise[0] = scale / rng.standard_gamma(priors.noise[0] + counts.sum() / 2)
        if np.isfinite(regime.freedom):
            # The data fix only σ² / γ, so draw their common scale, which the priors alone decide.
            _rescale_noise(regime.freedom, priors, state, rng)
        copy_into(draws.positions[iteration].ravel(), state.positions.ravel())
        copy_into(draws.weights[iteration].ravel(), state.weights.ravel())
        copy_into(draws.precision[iteration], state.precision)
        draws.noise[iteration, 0] = state.noise[0]


@compiled
def _rescale_noise(freedom: float, priors: Priors, state: State, rng: np.random.Generator) -> None:
    """Multiply σ² and every γ by one factor: a gamma proposal, and a Metropolis test."""
    shape = len(state.precision) * freedom / 2
    factor = rng.standard_gamma(shape) / (freedom * state.precision.sum() / 2)
    log_ratio = priors.noise[1] / state.noise[0] * (1 - 1 / factor)
    if np.log(rng.random()) < log_ratio - priors.noise[0] * np.log(factor):
        state.noise[0] *= factor
        add_scaled(state.precision, factor - 1, state.precision)


@compiled
def _draw_hierarchy(
    values: np.ndarray, prior: tuple[float, float], rng: np.random.Generator
) -> tuple[float, float]:
    """μ and ψ together, given values ~ N(μ, ψ)."""
    total, squares, count = 0.0, 0.0, len(values)
    for value in values:
        total, squares = total + value, squares + value * value
    scale = prior[1] + (squares - total**2 / (count + 1)) / 2
    variance = scale / rng.standard_gamma(prior[0] + count / 2)
    return total / (count + 1) + np.sqrt(variance / (count + 1)) * rng.standard_normal(), variance


@compiled
def _draw_positions(
    stack: Stack, trust: np.ndarray, priors: Priors, state: State, rng: np.random.Generator
) -> None:
    rank, pairs = len(state.positions), stack.values.shape[1]
    shares, by_mask = np.empty(len(trust), np.float32), np.empty(len(stack.masks), np.float32)
    packed = np.empty((4, pairs), np.float32)
    target, mass, overlap, term = packed[0], packed[1], packed[2], packed[3]
    for r in range(rank):
        for t in range(len(trust)):
            shares[t] = trust[t] * state.weights[t, r]
        np.dot(shares, stack.values, target)
        for s in range(rank + 1):
            by_mask[:] = 0.0
            for t in range(len(trust)):
                by_mask[stack.mask_of[t]] += shares[t] * state.weights[t, s]
            np.dot(by_mask, stack.masks, mass if s == r else overlap)
            if s != r:
                _fill_term(term, state.positions, s)
                for pair in range(pairs):
                    target[pair] -= overlap[pair] * term[pair]
        centre, variance = _draw_hierarchy(state.positions[r], priors.position, rng)
        _sweep(target, mass, centre, variance, state.positions[r], rng)


@compiled
def _sweep(
    target: np.ndarray,
    mass: np.ndarray,
    centre: float,
    variance: float,
    position: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Draw each node in turn. It reads its later partners, and passes its new value on to them."""
    nodes, narrow, first = len(position), position.astype(np.float32), 0
    square, pull, certainty = narrow * narrow, np.zeros_like(narrow), np.zeros_like(narrow)
    for i in range(nodes):
        stop = first + nodes - 1 - i
        if stop > first:
            pull[i] += np.dot(target[first:stop], narrow[i + 1 :])
            certainty[i] += np.dot(mass[first:stop], square[i + 1 :])
        precision = certainty[i] + 1 / variance
        mean = (pull[i] + centre / variance) / precision
        position[i] = mean + rng.standard_normal() / np.sqrt(precision)
        add_scaled(pull[i + 1 :], position[i], target[first:stop])
        add_scaled(certainty[i + 1 :], position[i] ** 2, mass[first:stop])
        first = stop


@compiled
def _products(stack: Stack, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Inner products of the terms u_r u_rᵀ and 1: with each layer, and together under each mask."""
    size, pairs = len(positions) + 1, stack.values.shape[1]
    terms, product = np.empty((size, pairs), np.float32), np.empty(pairs, np.float32)
    cross, gram = np.empty((size, len(stack.values))), np.empty((size, size, len(stack.masks)))
    # A product with one vector at a time is several times faster here than one with a thin matrix.
    for r in range(size):
        _fill_term(terms[r], positions, r)
        copy_into(cross[r], np.dot(stack.values, terms[r]))
        for s in range(r + 1):
            for pair in range(pairs):
                product[pair] = terms[r, pair] * terms[s, pair]
            copy_into(gram[r, s], np.dot(stack.masks, product))
            copy_into(gram[s, r], gram[r, s])
    return cross.T, gram.T


@compiled
def _fill_term(term: np.ndarray, positions: np.ndarray, r: int) -> None:
    """The packed u_r u_rᵀ, or all ones for the intercept, which comes after the dimensions."""
    term[:] = r == len(positions)
    if r < len(positions):
        add_products(term, 1.0, positions[r].astype(np.float32))


@compiled
def _draw_weights(
    cross: np.ndarray,
    gram: np.ndarray,
    mask_of: np.ndarray,
    trust: np.ndarray,
    priors: Priors,
    weights: np.ndarray,
    rng: np.random.Generator,
) -> None:
    """Draw β and all v together: eliminate each v_t, draw β, and substitute back."""
    layers, rank = len(weights), weights.shape[1] - 1
    system, pull = np.empty((layers, rank + 1, rank + 1)), np.empty((layers, rank + 1))
    for t in range(layers):
        for r in range(rank + 1):
            pull[t, r] = trust[t] * cross[t, r]
            for s in range(rank + 1):
                system[t, r, s] = trust[t] * gram[mask_of[t], r, s]
    for r in range(rank):
        centre, variance = _draw_hierarchy(weights[:, r].copy(), priors.weight, rng)
        for t in range(layers):
            # Rounding can take a pivot just below zero when two terms all but coincide.
            system[t, r, r] = max(system[t, r, r], 0.0) + 1 / variance
            pull[t, r] += centre / variance
            for s in range(r + 1, rank + 1):
                factor = system[t, s, r] / system[t, r, r]
                pull[t, s] -= factor * pull[t, r]
                add_scaled(system[t, s], -factor, system[t, r])
    total, certainty = 0.0, priors.intercept**-2
    for t in range(layers):
        total, certainty = total + pull[t, rank], certainty + max(system[t, rank, rank], 0.0)
    intercept = total / certainty + rng.standard_normal() / np.sqrt(certainty)
    for t in range(layers):
        weights[t, rank] = intercept
        for r in range(rank - 1, -1, -1):
            for s in range(r + 1, rank + 1):
                pull[t, r] -= system[t, r, s] * weights[t, s]
            pivot = system[t, r, r]
            weights[t, r] = pull[t, r] / pivot + rng.standard_normal() / np.sqrt(pivot)
