"""CLSNA beside NumPyro's NUTS on the same posterior, and the kernel beside JAX.

    python benchmarks/polarization.py kernel simulated congress-fixed congress-default

The two congress cases need the example data, and take NumPyro a quarter of an hour or more each.
"""

import sys
import time
import timeit

import numpy as np
from peers import print_ratio, time_hemicycle, time_numpyro, use_one_core

import hemicycle as hc
from hemicycle.models.latent.likelihood import mass_and_slope
from hemicycle.tasks import random_stream


def jax_likelihood(network, form):
    """Either over the list of pairs or over whole matrices; the faster is the peer."""
    import jax.numpy as jnp

    ties = np.array([layer.toarray() for layer in network.ties], np.float32)
    lagged = np.concatenate([0 * ties[:1], ties[:-1]])
    i, j = np.triu_indices(ties.shape[1], 1)
    weight = np.triu(np.ones(ties.shape[1:], np.float32), 1)
    if form == "pairs":
        ties, lagged, weight = ties[:, i, j], lagged[:, i, j], 1.0

    def likelihood(z, alpha, delta):
        axes = [z[..., k] for k in range(z.shape[-1])]
        gaps = [x[:, i] - x[:, j] if form == "pairs" else x[:, :, None] - x[:, None] for x in axes]
        predictor = alpha + delta * lagged - jnp.sqrt(sum(gap * gap for gap in gaps) + 1e-12)
        return jnp.sum(weight * (ties * predictor - jnp.logaddexp(0.0, predictor)))

    return likelihood


def cpu_seconds_a_call(function, calls):
    """The best of ten batches."""
    function()
    return min(timeit.repeat(function, timer=time.process_time, number=calls, repeat=10)) / calls


def time_jax(network):
    """CPU seconds for the density and its gradient, in each form."""
    import jax

    z = jax.numpy.array(random_stream(0).normal(0, 2, (*network.present.shape, 2)))
    seconds = {}
    for form in ("pairs", "matrices"):
        both = jax.jit(jax.value_and_grad(jax_likelihood(network, form), argnums=(0, 1, 2)))
        seconds[form] = cpu_seconds_a_call(lambda f=both: jax.block_until_ready(f(z, 1.0, 1.0)), 10)
    return seconds


def half_t(name, width):
    import numpyro
    from numpyro import distributions as d

    value = numpyro.sample(name, d.ImproperUniform(d.constraints.positive, (), ()))
    numpyro.factor(f"{name}_prior", d.StudentT(4, 0, width).log_prob(value))
    return value


def numpyro_model(network, sigma):
    import jax.numpy as jnp
    import numpyro
    from numpyro import distributions as d

    seconds = time_jax(network)
    likelihood = jax_likelihood(network, min(seconds, key=seconds.get))
    group = network.membership[0]
    ties = np.array([layer.toarray() for layer in network.ties[:-1]], np.float32)
    same = group[:, None] == group
    operators = []
    for chosen in (ties * same, ties * ~same):
        count = chosen.sum(axis=2, keepdims=True)
        operators.append(
            chosen / np.maximum(count, 1) - np.eye(len(group), dtype="f") * (count > 0)
        )

    def model():
        alpha, delta = (numpyro.sample(name, d.Normal(0, 10)) for name in ("alpha", "delta"))
        gamma = numpyro.sample("gamma", d.Normal(0, 1).expand([len(network.groups) + 1]))
        tau, step = half_t("tau", 5), sigma or half_t("sigma", 5)
        z = numpyro.sample(
            "z", d.ImproperUniform(d.constraints.real, (), (*network.present.shape, 2))
        )
        within, between = (jnp.matmul(operator, z[:-1]) for operator in operators)
        expected = z[:-1] + gamma[group][:, None] * within + gamma[-1] * between
        prior = (
            d.Normal(0, tau).log_prob(z[0]).sum() + d.Normal(expected, step).log_prob(z[1:]).sum()
        )
        numpyro.factor("rest", prior + likelihood(z, alpha, delta))

    return model


def race(case, network, sigma, draws, peer_warmup, with_warmup, peer_chains=1, **peer):
    """Chains of equal length, since ESS within a chain falls with each change of mode that it sees.

    Ours are cheap, so four are pooled. Each of NumPyro's starts from the last draw of one of ours,
    which spares it the search for the posterior.
    """
    runs = [time_hemicycle(hc.CLSNA(sigma=sigma), network, 500, draws, seed) for seed in range(4)]
    model, theirs = numpyro_model(network, sigma), []
    names = ["alpha", "delta", "gamma", "tau", *([] if sigma else ["sigma"])]
    for seed, (timing, positions) in enumerate(runs[-peer_chains:], 1):
        last = {name: values[-1] for name, values in timing.draws.items()}
        forces = np.array([value for name, value in last.items() if name.startswith("gamma")])
        start = {**last, "gamma": forces, "z": positions}
        theirs.append(time_numpyro(model, start, names, peer_warmup, draws, seed, **peer))
    print_ratio(case, "NumPyro", [timing for timing, _ in runs], theirs, with_warmup)


def kernel():
    for nodes, periods in ((120, 8), (207, 11), (600, 11)):
        network = hc.simulate_clsna(nodes=nodes, periods=periods, seed=1).network
        posterior = hc.CLSNA().bind(network)
        state, _ = posterior.start(random_stream(0))
        arguments = posterior.likelihood, state, posterior.positions(state)
        both, gradient = (
            cpu_seconds_a_call(lambda a=(*arguments, value): mass_and_slope(*a), 50)
            for value in (True, False)
        )
        dyads, theirs = periods * nodes * (nodes - 1) / 2e9, min(time_jax(network).values())
        print(
            f"kernel {nodes} x {periods}: ns a dyad: JAX {theirs / dyads:.1f}; Hemicycle "
            f"{gradient / dyads:.2f} for the gradient ({theirs / gradient:.0f}x), "
            f"{both / dyads:.2f} with the density ({theirs / both:.1f}x)"
        )


def simulated():
    network = hc.simulate_clsna(nodes=120, periods=8, seed=7).network
    race("simulated 120 x 8", network, None, 1000, 500, with_warmup=True, peer_chains=4)


def congress(sigma):
    case, network = f"congress, sigma {sigma or 'free'}", hc.example("congress-hashtags")
    # With sigma free, the peer's untimed warm-up is kept to 255 steps, or it takes very long.
    draws, warmup, depth = (400, 150, 10) if sigma else (200, 100, 8)
    race(case, network, sigma, draws, warmup, with_warmup=False, warmup_depth=depth)


CASES = {
    "kernel": kernel,
    "simulated": simulated,
    "congress-fixed": lambda: congress(1.0),
    "congress-default": lambda: congress(None),
}


def main(cases=("kernel", "simulated")):
    use_one_core()
    for case in cases:
        CASES[case]()


if __name__ == "__main__":
    main(sys.argv[1:]) if sys.argv[1:] else main()
