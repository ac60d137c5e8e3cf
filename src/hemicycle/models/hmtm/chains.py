"""A chain over all regimes at once, as a record that can be saved and carried on."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

from hemicycle.engine.chain import Draws
from hemicycle.inference.sampling import Sampler
from hemicycle.models.hmtm.gibbs import Priors, Regime, State, advance, first_state
from hemicycle.models.hmtm.identified import GLOBALS, global_values
from hemicycle.tasks import random_stream


@dataclass(frozen=True)
class GibbsChain:
    """All that is needed to go on. Each regime has a stretch of `state`, and its own generator."""

    state: np.ndarray
    random_states: list[dict[str, Any]]
    iteration: int = 0


@dataclass(frozen=True)
class RegimeChains:
    """The chains of these regimes, which observe the `GLOBALS` of each in turn."""

    regimes: Sequence[Regime]
    rank: int
    warmup: int
    seed: int

    def sampler(self) -> Sampler[GibbsChain]:
        return Sampler(self.begin, self.advance, len(self.regimes) * len(GLOBALS))

    def begin(self, index: int) -> GibbsChain:
        parts, random_states = [], []
        for m, regime in enumerate(self.regimes):
            rng = random_stream(self.seed, index, m)
            parts += [array.ravel() for array in first_state(regime, self.rank, rng)]
            random_states.append(dict(rng.bit_generator.state))
        return GibbsChain(np.concatenate(parts), random_states)

    def advance(self, chain: GibbsChain, until: int, stride: int) -> tuple[GibbsChain, Draws]:
        """Run up to iteration `until`, warm-up included."""
        number = np.arange(chain.iteration, until) - self.warmup
        kept = (number >= 0) & (number % stride == 0)
        observed, states, ends, random_states = [], [], [], []
        starts = zip(self.regimes, self.unpacked(chain.state), chain.random_states, strict=True)
        for regime, state, random_state in starts:
            rng = np.random.default_rng(0)
            rng.bit_generator.state = random_state
            draws = advance(regime, Priors(), state, len(number), rng)
            observed.append(global_values(regime, draws)[number >= 0])
            for start, drawn in zip(state, draws, strict=True):
                states.append(drawn[kept].reshape(-1, start.size).astype(np.float32))
                ends.append((drawn[-1] if len(drawn) else start).ravel())
            random_states.append(dict(rng.bit_generator.state))
        values = np.hstack(observed)
        recorded = Draws(values, values[:, :0], np.hstack(states))
        return GibbsChain(np.concatenate(ends), random_states, until), recorded

    def unpacked(self, flat: np.ndarray) -> list[State]:
        """Each regime's part of one flat state, or of a row of them for each draw."""
        states, first = [], 0
        for regime in self.regimes:
            layers, arrays = len(regime.variance), []
            for shape in (self.rank, regime.stack.nodes), (layers, self.rank + 1), (layers,), (1,):
                part = flat[..., first : (first := first + prod(shape))]
                arrays.append(part.reshape(*flat.shape[:-1], *shape).astype(float))
            states.append(State(*arrays))
        return states
