"""The paper's log likelihood and WAIC, which take every pair in every period as independent."""

import numpy as np

from hemicycle.engine.compilation import compiled
from hemicycle.models.hmtm.gibbs import Priors, Regime, State, advance, first_state
from hemicycle.models.hmtm.matrices import add_products

_WARMUP = 50
_LEAST_DRAWS, _MOST_DRAWS = 20, 200
_PAIR_DRAWS = 20_000_000  # in a whole network, which sets the number of draws between those


def draws_for(pairs: int) -> int:
    return int(np.clip(_PAIR_DRAWS // pairs, _LEAST_DRAWS, _MOST_DRAWS))


def assess(regime: Regime, rank: int, count: int, rng: np.random.Generator) -> tuple[float, float]:
    """The mean log likelihood of a regime, and its WAIC as a deviance, from one short chain."""
    draws = advance(regime, Priors(), first_state(regime, rank, rng), _WARMUP + count, rng)
    return pointwise_totals(regime, State(*(array[_WARMUP:] for array in draws)))


@compiled
def pointwise_totals(regime: Regime, draws: State) -> tuple[float, float]:
    """Summed over observed pairs: the mean log density, and −2 (log mean density − variance)."""
    stack, count = regime.stack, len(draws.noise)
    pairs, rank = stack.values.shape[1], draws.positions.shape[1]
    log_likelihood = waic = 0.0
    logs = np.empty((count, pairs))
    for t in range(len(stack.values)):
        mean = np.zeros(pairs)
        for draw in range(count):
            row = logs[draw]
            row[:] = draws.weights[draw, t, rank]
            for r in range(rank):
                add_products(row, draws.weights[draw, t, r], draws.positions[draw, r])
            precision = draws.precision[draw, t] / (draws.noise[draw, 0] * regime.variance[t])
            constant = 0.5 * np.log(precision / (2 * np.pi))
            for pair in range(pairs):
                row[pair] = constant - 0.5 * precision * (stack.values[t, pair] - row[pair]) ** 2
                mean[pair] += row[pair] / count
        for pair in range(pairs):
            if stack.masks[stack.mask_of[t], pair]:
                top, density, squares = -np.inf, 0.0, 0.0
                for draw in range(count):
                    top = max(top, logs[draw, pair])
                    squares += (logs[draw, pair] - mean[pair]) ** 2
                for draw in range(count):
                    density += np.exp(logs[draw, pair] - top)
                log_likelihood += mean[pair]
                waic -= 2 * (top + np.log(density / count) - squares / (count - 1))
    return log_likelihood, waic
