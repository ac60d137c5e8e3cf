"""The variational bound on a regime's marginal likelihood, beside annealed importance sampling.

python benchmarks/regimes_evidence.py
"""

from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.special import logsumexp

from hemicycle import simulate_regimes
from hemicycle.models.hmtm.evidence import SCALE, Run, log_evidence
from hemicycle.models.hmtm.layers import Stack, prepare
from hemicycle.models.hmtm.matrices import unpack
from hemicycle.models.hmtm.noise import layer_variances


def annealed(
    stack: Stack, run: Run, rank: int, *, steps: int, particles: int = 32, seed: int = 0
) -> tuple[float, float]:
    """The log evidence and its standard error, by Neal's method on plain square matrices."""
    rng, nodes = np.random.default_rng(seed), stack.nodes
    data = np.array([unpack(stack.values[row], nodes) for row in run.rows])
    masks = np.array([unpack(stack.observed(row), nodes) for row in run.rows])

    def draw(pull, certainty, centre, sd):
        certainty = certainty + sd**-2
        return rng.normal((pull + centre / sd**2) / certainty, certainty**-0.5)

    # The intercept is one more dimension, whose positions stay at 1.
    u, w = (
        rng.normal(size=(rank + 1, particles, nodes)),
        rng.normal(0, SCALE, (rank + 1, particles)),
    )
    u[rank] = 1
    a = rng.normal(run.loading, run.spread, (particles, len(run.rows)))
    log_weights, heats = np.zeros(particles), np.linspace(0, 1, steps + 1) ** 3
    for cooler, heat in pairwise(heats):
        terms = u[:, :, :, None] * u[:, :, None]
        mean = np.einsum("rp,rpij->pij", w, terms)
        match = run.precision * np.tensordot(mean, data, [(1, 2), (1, 2)]) / 2
        size = run.precision * np.tensordot(mean**2, masks, [(1, 2), (1, 2)]) / 2
        log_weights += (heat - cooler) * np.sum(a * match - a**2 * size / 2, axis=1)
        a = draw(heat * match, heat * size, run.loading, run.spread)
        mass = np.tensordot(heat * run.precision * a**2, masks, 1)
        rest = np.tensordot(heat * run.precision * a, data, 1) - mass * mean
        for r in range(rank + 1):
            rest += mass * terms[r] * w[r, :, None, None]
            pull, certainty = (
                np.sum(x, (1, 2)) / 2 for x in (rest * terms[r], mass * terms[r] ** 2)
            )
            w[r] = draw(pull, certainty, 0, SCALE)
            for i in range(nodes * (r < rank)):
                partner = w[r, :, None] * u[r]
                pull, certainty = (rest[:, i] * partner).sum(1), (mass[:, i] * partner**2).sum(1)
                u[r, :, i] = draw(pull, certainty, 0, 1.0)
            rest -= mass * w[r, :, None, None] * u[r, :, :, None] * u[r, :, None]
    estimate = logsumexp(log_weights) - np.log(particles)
    return float(estimate), float(np.exp(log_weights - estimate).std() / particles**0.5)


def segment(nodes: int, periods: int, **settings: float) -> tuple[Stack, Run]:
    """All periods of a simulated network as one regime."""
    network = simulate_regimes("constant", nodes=nodes, periods=periods, seed=1, **settings).network
    stack = prepare(network, "eigenvector").stack
    ones = np.ones(periods)
    return stack, Run(np.arange(periods), 1 / layer_variances(stack), ones, 0.3 * ones)


def main() -> None:
    strong = {"within": 0.8, "between": 0.1}
    cases = {
        "12 x 4, no blocks": (segment(12, 4, within=0.4, between=0.4), 2),
        "12 x 4, three blocks": (segment(12, 4, **strong), 2),
        "12 x 4, three blocks, rank 1": (segment(12, 4, **strong), 1),
        "18 x 1, three blocks": (segment(18, 1, **strong), 2),
        "18 x 6, with absent nodes": (segment(18, 6, turnover=0.3, unobserved=0.2, **strong), 2),
        "30 x 8, three blocks": (segment(30, 8), 2),
    }
    rows = {
        name: (log_evidence(*data, rank), *annealed(*data, rank, steps=1500))
        for name, (data, rank) in cases.items()
    }
    table = pd.DataFrame(rows, ["bound", "annealed", "error"]).T
    print(table.assign(gap=table["annealed"] - table["bound"]).round(1).to_string())


if __name__ == "__main__":
    main()
