"""Each Markov move keeps the joint distribution of data and parameters; a broken one does not."""

from copy import copy
from dataclasses import replace
from functools import cache, partial

import numpy as np
import pytest
from support.latent import drift_under

import hemicycle as hc
from hemicycle.engine.chain import Chain, advance
from hemicycle.engine.posterior import measure_curvature
from hemicycle.models.clsna import overshoot
from hemicycle.models.clsna import posterior as clsna
from hemicycle.models.clsna.dynamics import field_at
from hemicycle.models.clsna.flips import _flip_knots
from hemicycle.models.clsna.jumps import jump_nodes
from hemicycle.models.clsna.rigid import replace_periods
from hemicycle.models.latent import posterior as latent
from hemicycle.models.latent.moves import shared_moves
from hemicycle.models.latent.simulation import TieMaker

CASES = 250
LIMIT = 4.0  # standard errors; each test looks at a few dozen means
FORCES = ["gamma_within[A]", "gamma_within[B]", "gamma_between"]


def draw_case(variant, seed, patch):
    """Parameters from the prior, and a network from them; None if the data cannot be fitted."""
    rng = np.random.default_rng(seed)
    names, sds = ["alpha", "delta", *FORCES], np.array([1, 1, 0.3, 0.3, 0.3])
    # With many ties and forces near these, overshooting is as likely as stopping short.
    means = [3.5, 0, 0.45, 0.45, 0.45] if variant == "flocking" else [0] * 5
    values = dict(zip(names, rng.normal(means, sds), strict=True))
    scales = {name: abs(rng.standard_t(4)) for name in ("tau", "sigma")}
    settings, data, structure, cells = {}, {}, (), [values] * 4
    if variant == "extended":
        scales |= {"tau_entry": abs(rng.standard_t(4)), "size": abs(rng.standard_t(4))}
        scales["sociality_sd"] = abs(rng.standard_t(4)) / 2
        settings = {"family": "negative_binomial", "sociality": True}
        data = {"family": "negative_binomial", "turnover": 0.4, "spread": scales["size"]}
        data["sociality_sd"] = scales["sociality_sd"]
    if variant == "breaks":
        count = rng.choice(4, p=np.array([8, 4, 2, 1]) / 15)
        structure = tuple(sorted((1 + rng.permutation(3)[:count]).tolist()))
        drawn = [{n: rng.normal(v, 0.5 / 2**0.5) for n, v in values.items()} for _ in range(4)]
        cells = [drawn[np.searchsorted(structure, cell, "right")] for cell in range(4)]
        settings, data = {"breaks": "auto"}, {"changes": {c + 2: cells[c] for c in (1, 2, 3)}}

    makers, make = [], TieMaker.network
    patch.setattr(TieMaker, "network", lambda self, *a: makers.append(self) or make(self, *a))
    own_scales = {name: value for name, value in scales.items() if name.startswith(("tau", "sig"))}
    try:
        network, _, positions = hc.simulate_clsna(
            nodes=8, periods=5, seed=seed, parameters=cells[0] | own_scales, **data
        )
        posterior = hc.CLSNA(**settings).bind(network)
    except ValueError:
        return None
    finally:
        patch.setattr(TieMaker, "network", make)

    # Choosing cases by their data alone leaves each an exact draw from its posterior.
    expected = (25 if variant == "breaks" else 5) + len(scales)
    if len(posterior.parameters.quantities) < expected or posterior.ties.values.max() > 500:
        return None
    posterior.parameters.means[:5] = means
    state, first = posterior.blank_state(), posterior.parameters.first
    held = posterior.slots.of >= 0
    state[: posterior.position_count].reshape(2, -1)[:, posterior.slots.of[held]] = positions[
        held
    ].T
    if posterior.model.sociality:
        state[posterior.effect_of[0]] = makers[0].sender
    for name, value in scales.items():
        state[first + [q.name for q in posterior.parameters.quantities].index(name)] = np.log(value)
    if posterior.search:
        state[first + posterior.search.centre_at] = list(values.values())
        state[first + posterior.search.cell_at] = [list(cell.values()) for cell in cells]
    else:
        state[first : first + 5] = list(values.values())
    # The mass matrix must not know the true parameters.
    return posterior, state, structure, measure_curvature(posterior, posterior.start(rng)[0])


@cache
def cases(variant):
    with pytest.MonkeyPatch.context() as patch:
        # Narrow priors, so that tiny networks drawn from them are neither empty nor full.
        for module in (clsna, latent):
            patch.setattr(module, "COEFFICIENT_SD", 1.0)
            patch.setattr(module, "SCALE_WIDTH", 1.0)
        patch.setattr(clsna, "_FORCE_SD", 0.3)
        drawn = filter(None, (draw_case(variant, seed, patch) for seed in range(20 * CASES)))
        return [next(drawn) for _ in range(CASES)]


def trajectories(posterior, state, structure, curvature, rng, jacobian=True):
    alone = copy(posterior)
    alone.move = lambda state, structure, *_: structure
    if not jacobian:
        alone.layout = alone.layout._replace(zoomed_count=0)
    chain = Chain(state, structure, curvature, rng.spawn(1)[0].bit_generator.state, warmup=0)
    chain, _ = advance(alone, replace(chain, iteration=1, log_step=np.log(0.2)), 16)
    return chain.state, chain.structure


def overshoots(posterior, state, structure, curvature, rng, faithful=True):
    eager = copy(posterior)
    eager.detour_chance = 1.0

    def relax(under, state):
        under = copy(under if faithful else posterior)
        under.move, under.detour_chance = lambda state, structure, *_: structure, 0.0
        chain = Chain(state, structure, curvature, rng.spawn(1)[0].bit_generator.state, warmup=0)
        return advance(under, replace(chain, iteration=1, log_step=np.log(0.2)), 2)[0].state

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(overshoot, "_TOLERATED", 200.0)  # on data this thin it would seldom try
        return eager.detour(state, structure, relax, rng), structure


def node_jumps(posterior, state, structure, curvature, rng, power=1.0):
    for _ in range(10):
        nodes = np.arange(len(posterior.stars.slots))
        jump_nodes(posterior.tempered(power).target, posterior.stars, nodes, state, rng)
    return state, structure


def flips(posterior, state, structure, curvature, rng, power=1.0):
    seeds = rng.permutation(np.flatnonzero(posterior.rim.movable).repeat(60))
    _flip_knots(posterior.tempered(power).target, posterior.stars, posterior.rim, seeds, state, rng)
    return state, structure


def rigid_moves(posterior, state, structure, curvature, rng, stiffness=1.0):
    field = field_at(posterior.dynamics, state, 2)
    positions = state[: posterior.position_count].reshape(2, -1)
    anchored = np.arange(5) > 0
    precisions = stiffness * field.precisions
    replace_periods(positions, field.residuals, precisions, posterior.slots.starts, anchored, rng)
    return state, structure


def regrowth(posterior, state, structure, curvature, rng):
    for _ in range(3):
        posterior.regrowth_moves(state, posterior._tuning(curvature.own).regrowth, rng)
    return state, structure


def spread_and_sociality(posterior, state, structure, curvature, rng):
    for _ in range(5):
        shared_moves(posterior, state, rng)
    return state, structure


def break_moves(posterior, state, structure, curvature, rng, bias=0.0):
    biased, search = copy(posterior), posterior.search
    biased.search = search._replace(log_prior=search.log_prior + bias * np.arange(4))
    for _ in range(6):
        structure = biased.break_move(state, structure, curvature, rng)
    return state, structure


@pytest.mark.parametrize(
    ("variant", "move"),
    [
        ("plain", trajectories),
        ("plain", node_jumps),
        ("plain", flips),
        ("extended", flips),
        ("plain", rigid_moves),
        ("flocking", overshoots),
        ("plain", regrowth),
        ("extended", regrowth),
        ("breaks", regrowth),
        ("extended", trajectories),
        ("extended", node_jumps),
        ("extended", rigid_moves),
        ("extended", spread_and_sociality),
        ("breaks", trajectories),
        ("breaks", break_moves),
    ],
)
def test_move_keeps_the_joint_distribution(variant, move):
    assert drift_under(move, cases(variant)) < LIMIT


@pytest.mark.parametrize(
    ("variant", "move"),
    [
        ("plain", partial(trajectories, jacobian=False)),
        ("plain", partial(node_jumps, power=0.6)),
        ("plain", partial(flips, power=-1.0)),
        ("plain", partial(rigid_moves, stiffness=0.7)),
        ("flocking", partial(overshoots, faithful=False)),
        ("breaks", partial(break_moves, bias=0.7)),
    ],
)
def test_a_broken_move_is_caught(variant, move):
    assert drift_under(move, cases(variant)) > LIMIT
