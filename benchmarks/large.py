"""Large sparse networks, and many cores. Needs Linux, and an idle machine.

    python benchmarks/large.py recovery iteration gradient agreement cores

The networks have the paper's polarizing forces over 10 periods, spread out to a mean degree of 20.
"""

import os
import resource
import sys
import time
from dataclasses import replace
from functools import cache

import numpy as np

import hemicycle as hc
from hemicycle.engine.chain import Chain, advance
from hemicycle.engine.posterior import measure_curvature
from hemicycle.inference.sampling import Plan, sample
from hemicycle.models.latent.likelihood import mass_and_slope
from hemicycle.models.latent.packing import pack_pairs
from hemicycle.tasks import random_stream

SAME_DEGREE = {1000: 8.35, 10_000: None}  # more of a small map is edge, so it is drawn tighter


@cache
def simulated(nodes, periods=10, seed=11, spread=None):
    spread = {"tau": spread or (nodes / 12.5) ** 0.5}
    simulation = hc.simulate_clsna(nodes=nodes, periods=periods, parameters=spread, seed=seed)
    degree = sum(ties.nnz for ties in simulation.network.ties) / nodes / periods
    print(f"{nodes:,} nodes over {periods} periods, mean degree {degree:.1f}", flush=True)
    return simulation


def peak_gigabytes():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def least_seconds(function, repeats=5):
    seconds = []
    for _ in range(repeats + 1):
        began = time.perf_counter()
        function()
        seconds.append(time.perf_counter() - began)
    return min(seconds)


def gradient():
    """At the true positions of periods 5 and 6. The exact kernel has no room for all ten."""
    whole, truth, positions = simulated(10_000)
    network, model = whole.between("5", "6"), hc.CLSNA(kernel="sparse")
    posterior = model.bind(network)
    slots, state = posterior.slots, posterior.blank_state()
    state[: posterior.position_count] = positions[4 + slots.period, slots.node].T.ravel()
    state[posterior.likelihood.coefficient_at[0]] = truth["alpha"], truth["delta"]
    every_pair = pack_pairs(network, slots, model.terms(network), posterior.family)
    point, seconds = (state, posterior.positions(state)), []
    for name, dyads in {"sparse": posterior.ties.pairs, "exact": every_pair}.items():
        likelihood = posterior.likelihood._replace(dyads=dyads)
        seconds.append(least_seconds(lambda: mass_and_slope(likelihood, *point, False)))  # noqa: B023
        mass = mass_and_slope(likelihood, *point, True)[0]
        print(f"{name}: {500 * seconds[-1]:.1f} ms a period, log likelihood {mass:.1f}")
    print(f"ratio {seconds[1] / seconds[0]:.1f}x", flush=True)


def fitted(nodes, kernel, **plan):
    network, truth, _ = simulated(nodes)
    began = time.perf_counter()
    fit = hc.CLSNA(kernel=kernel).fit(network, seed=1, **plan)
    print(f"{kernel}: {time.perf_counter() - began:.0f} s, peak {peak_gigabytes():.2f} GB")
    summary = fit.summary().set_index("parameter").assign(truth=truth)
    print(summary.round(4).to_string(), flush=True)
    return fit, summary


def agreement():
    exact, sparse = (
        fitted(1000, k, chains=2, warmup=200, draws=500)[1] for k in ("exact", "sparse")
    )
    gaps = (sparse["mean"] - exact["mean"]) / exact["sd"]
    errors = (1 / exact["ess_bulk"] + 1 / sparse["ess_bulk"]) ** 0.5
    print(gaps.to_frame("gap in SDs").assign(error=errors).round(3).to_string(), flush=True)


def iteration():
    """From the true state, after the last stretch of a warm-up."""
    seconds = []
    for nodes in (1000, 10_000):
        network, truth, positions = simulated(nodes, spread=SAME_DEGREE[nodes])
        posterior = hc.CLSNA().bind(network)
        state, slots = posterior.blank_state(), posterior.slots
        places = positions[slots.period, slots.node].T * (slots.node >= 0)
        state[: posterior.position_count] = places.ravel()
        state[posterior.parameters.first :] = [truth[q.name] for q in posterior.quantities]
        state[posterior.scale_at] = np.log(state[posterior.scale_at])
        random_state = random_stream(1).bit_generator.state
        curvature = measure_curvature(posterior, state)
        chain = Chain(state, (), curvature, random_state, 45, 31, np.log(0.5 * nodes**-0.24))
        warm, _ = advance(posterior, chain, 45)
        chain, draws = advance(posterior, warm, 55)
        seconds.append((chain.cpu_seconds - warm.cpu_seconds) / 10)
        print(f"{seconds[-1]:.3f} CPU s an iteration, of {draws.statistics[:, 2].mean():.0f} steps")
    print(f"ten times the nodes cost {seconds[1] / seconds[0]:.1f} times as much", flush=True)


def recovery():
    fit, _ = fitted(10_000, "auto", chains=1, warmup=150, draws=50)
    began = time.perf_counter()
    fit.tables()
    print(
        f"tables: {time.perf_counter() - began:.0f} s, peak {peak_gigabytes():.2f} GB", flush=True
    )


def cores():
    """Sampling alone. The best of three, taken in turns, since a machine's pace varies."""
    everything = sorted(os.sched_getaffinity(0))
    for nodes, chains, length in (60, 4, 300), (200, 4, 80), (1000, 1, 20):
        simulation = simulated(nodes) if nodes > 500 else hc.simulate_clsna(nodes=nodes, seed=11)
        posterior, plan = hc.CLSNA().bind(simulation.network), Plan(chains, 20, length)
        warm, seconds = sample(posterior, replace(plan, draws=10), 1, 0), {1: [], 2: []}
        for count in (1, 2) * 3:
            os.sched_setaffinity(0, everything[:count])
            began = time.perf_counter()
            sample(posterior, plan, 1, 0, resume=warm)
            seconds[count].append(time.perf_counter() - began)
        one, two = map(min, seconds.values())
        print(f"{nodes} nodes, {chains} chains: two cores take {two / one:.2f} of the time of one")
        print(f"  {np.round(seconds[1], 1)} s and {np.round(seconds[2], 1)} s", flush=True)


if __name__ == "__main__":
    for study in sys.argv[1:] or ["recovery", "iteration", "gradient", "agreement", "cores"]:
        globals()[study]()
