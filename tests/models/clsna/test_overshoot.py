"""Where groups flock, chains cross between forces that stop short and forces that overshoot."""

from dataclasses import replace

import numpy as np
import pytest

import hemicycle as hc
from hemicycle.engine.chain import advance, begin
from hemicycle.engine.posterior import evaluate
from hemicycle.models.clsna import posterior as clsna
from hemicycle.models.clsna.overshoot import _Regression


@pytest.mark.parametrize(
    ("settings", "data"),
    [
        ({}, {}),
        ({"dimensions": 3, "forces": "pairwise", "priors": "published"}, {"turnover": 0.5}),
        ({"dimensions": 1, "breaks_at": [3, 5]}, {"turnover": 0.3}),
        ({"breaks": 2}, {}),
    ],
)
def test_the_evidence_is_that_of_the_whole_density(settings, data, monkeypatch):
    network = hc.simulate_clsna(nodes=14, periods=6, seed=1, **data).network
    posterior, spans = hc.CLSNA(**settings).bind(network), []
    start, structure = posterior.start(rng := np.random.default_rng(0))
    posterior.detour_chance = 1.0
    monkeypatch.setattr(clsna, "overshoot", lambda span, *_: spans.append(span))
    for _ in range(4):
        posterior.detour(start, structure, None, rng)

    def height(span, hold, turned):
        """With the same noise, a Gaussian's draws are all as far below its top."""
        state = start.copy()
        span.positions(state)[:] *= span.by_slot(np.cumprod(1 - 2 * turned * span.turned))
        _Regression(span, state).draw(hold, state, np.random.default_rng(1))
        ending = evaluate(posterior._under(span.holding(hold)), state)
        gaps = state[posterior.parameters.first :] - span.prior.mean
        return ending.log_density - gaps @ span.prior.precision @ gaps / 2

    for span in spans:
        stages = [(1.0, False), (0.4, False), (0.1, True), (1.0, True)]
        evidence = [_Regression(span, start).evidence(*stage) for stage in stages]
        heights = [height(span, *stage) for stage in stages]
        np.testing.assert_allclose(np.diff(evidence), np.diff(heights), rtol=1e-3, atol=0.02)


def test_a_chain_among_overshooting_forces_finds_its_way_out():
    network = hc.simulate_clsna("flocking", seed=11).network
    posterior, held = (hc.CLSNA().bind(network) for _ in range(2))
    held.detour_chance = 0.0
    chain, _ = advance(posterior, begin(posterior, 300, np.random.default_rng(1)), 300)
    state = chain.state.copy()
    state[: posterior.position_count] *= np.tile((-1) ** posterior.slots.period, 2)
    state[posterior._force_at] = 1.1, 1.1, 0.75
    chain, trapped = advance(held, replace(chain, state=state), 500)
    _, freed = advance(posterior, chain, 1100)
    assert trapped.observed[-100:, 2].mean() > 0.9
    assert freed.observed[-100:, 2].mean() == pytest.approx(0.3, abs=0.2)
