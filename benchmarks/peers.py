"""What the side-by-side sampler benchmarks share: one core, CPU time, one measure of ESS."""

import os
import time
from typing import NamedTuple

import numpy as np

from hemicycle.engine.chain import advance, begin
from hemicycle.inference.diagnostics import mixing
from hemicycle.tasks import random_stream


class Timing(NamedTuple):
    """One chain. Compilation is left out of both times, for every sampler."""

    draws: dict
    warmup_seconds: float
    sampling_seconds: float

    def least_ess(self):
        sizes = [mixing(values[None])["ess_bulk"] for values in self.draws.values()]
        return float(np.nanmin(sizes))


def use_one_core():
    """A peer's idle threads would otherwise spin, and be charged to it."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})


def time_hemicycle(model, network, warmup, draws, seed):
    """The timing, and the last positions as (period, node, dimension)."""
    posterior = model.bind(network)
    advance(posterior, begin(posterior, 20, random_stream(0)), 10)
    began = time.process_time()
    posterior = model.bind(network)
    chain, _ = advance(posterior, begin(posterior, warmup, random_stream(seed)), warmup)
    warmed = time.process_time()
    chain, kept = advance(posterior, chain, warmup + draws, stride=draws)
    ended = time.process_time()
    names = [quantity.name for quantity in posterior.quantities]
    named = dict(zip(names[: posterior.judged], kept.observed.T, strict=False))
    positions = posterior.positions(chain.state).T[posterior.slots.of]
    return Timing(named, warmed - began, ended - warmed), positions


def time_numpyro(model, start, names, warmup, draws, seed, warmup_depth=10):
    """NUTS at its defaults, in float32, stepped by one compiled function."""
    import jax
    from numpyro.infer import NUTS, init_to_value

    kernel = NUTS(
        model, init_strategy=init_to_value(values=start), max_tree_depth=(warmup_depth, 10)
    )
    state = kernel.init(jax.random.key(seed), warmup, model_args=(), model_kwargs={})
    step = jax.jit(lambda state: kernel.sample(state, (), {}))
    jax.block_until_ready(step(step(state)))
    began = time.process_time()
    for _ in range(warmup):
        state = jax.block_until_ready(step(state))
    warmed, kept = time.process_time(), []
    for _ in range(draws):
        state = jax.block_until_ready(step(state))
        kept.append({name: state.z[name] for name in names})
    ended = time.process_time()
    # Scales stay on the log scale, which changes no rank and so no ESS.
    columns = {name: np.array([draw[name] for draw in kept]).reshape(draws, -1) for name in names}
    named = {f"{name}{k}": column for name in names for k, column in enumerate(columns[name].T)}
    return Timing(named, warmed - began, ended - warmed)


def print_ratio(case, peer, ours, theirs, with_warmup):
    """Pool each side's chains, and print least ESS per CPU second."""
    rates = []
    for name, timings in (("Hemicycle", ours), (peer, theirs)):
        ess = sum(timing.least_ess() for timing in timings)
        seconds = sum(t.sampling_seconds + with_warmup * t.warmup_seconds for t in timings)
        rates.append(ess / seconds)
        print(f"  by chain {[round(timing.least_ess()) for timing in timings]}")
        print(
            f"{case}: {name} least ESS {ess:.0f} in {seconds:.1f} CPU s = {rates[-1]:.3g} a second"
        )
        means = {key: round(float(np.mean(value)), 3) for key, value in timings[0].draws.items()}
        print(f"  means {means}")
    print(f"{case}: ratio {rates[0] / rates[1]:.0f}x", flush=True)
