"""Studies of the latent path model, and its speed beside NumPyro's NUTS.

python benchmarks/paths.py speed recovery holdout stillness switching
"""

import sys
from functools import partial

import numpy as np
import pandas as pd
from peers import print_ratio, time_hemicycle, time_numpyro, use_one_core
from scipy.spatial import procrustes

import hemicycle as hc
from hemicycle.models.latent.holdout import hide_ties, score_hidden
from hemicycle.progress import silent
from hemicycle.tasks import random_stream
from hemicycle.workflows.many import fit_alone, run_many

SHORT = {"seed": 1, "chains": 1, "warmup": 250, "draws": 400}
KINDS = {"undirected": {}, "directed": {"directed": True}, "bipartite": {"items": 50}}


def each(function, tasks):
    return run_many(function, list(tasks), "", None, silent)


def numpyro_model(network):
    """The model, and the map from positions to its paths."""
    import jax.numpy as jnp
    import numpyro
    from numpyro import distributions as d
    from polarization import half_t, jax_likelihood, time_jax

    seconds = time_jax(network)
    likelihood = jax_likelihood(network, min(seconds, key=seconds.get))
    basis = hc.LatentPath().basis(network).at(network.times)[:, 0].astype("f")

    def model():
        alpha = numpyro.sample("alpha", d.Normal(0, 10))
        scales = jnp.array([half_t("tau", 5), half_t("path_sd", 2.5)])[:, None, None]
        paths = numpyro.sample("paths", d.Normal(0, scales).expand([2, len(network.nodes), 2]))
        numpyro.factor("ties", likelihood(jnp.tensordot(basis, paths, 1), alpha, 0.0))

    return model, lambda positions: {"paths": np.tensordot(np.linalg.pinv(basis), positions, 1)}


def speed():
    use_one_core()
    network = hc.simulate_paths(nodes=100, periods=10, seed=7).network
    model, paths_of = numpyro_model(network)
    names, ours, theirs = ["alpha", "tau", "path_sd"], [], []
    for seed in range(1, 5):
        timing, positions = time_hemicycle(hc.LatentPath(), network, 500, 1000, seed)
        ours.append(timing._replace(draws={name: timing.draws[name] for name in names}))
        start = {name: timing.draws[name][-1] for name in names} | paths_of(positions)
        theirs.append(time_numpyro(model, start, names, 500, 1000, seed))
    print_ratio("paths 100 x 10", "NumPyro", ours, theirs, with_warmup=True)


def recover(task):
    family, kind, seed = task
    settings = {"family": family, "spread": 1.0 if family == "normal" else 3.0, **KINDS[kind]}
    network, truth, positions = hc.simulate_paths(
        turnover=1 / 3, dyad_effect=0.5, seed=seed, **settings
    )
    fit = fit_alone(hc.LatentPath(family=family, covariates=["x"]), network, **SHORT)
    summary = fit.summary().set_index("parameter")
    covered = pd.Series(truth)[summary.index].between(summary["lower"], summary["upper"])
    disparity = procrustes(positions[network.present], fit.positions()[["x1", "x2"]])[2]
    scores = {
        "correlation": np.sqrt(1 - disparity),
        "covered": covered.sum(),
        "intervals": len(covered),
    }
    return {"family": family, "kind": kind, **scores, **covered.add_prefix("covers ")}


def recovery(replicates=5):
    families = ("bernoulli", "poisson", "negative_binomial", "normal")
    cells = [(family, kind) for family in families for kind in KINDS for _ in range(replicates)]
    rows = pd.DataFrame(each(recover, [(*cell, seed) for seed, cell in enumerate(cells)]))
    print(rows.groupby(["family", "kind"])["correlation"].agg(["mean", "min"]).round(3))
    for margin in ("family", "kind"):
        print(rows.groupby(margin)[["covered", "intervals"]].sum())
    print(rows.filter(like="covers").astype(float).mean().round(3).to_string(), flush=True)


def held_out(seed):
    whole = hc.simulate_paths(turnover=1 / 3, seed=seed).network
    network, static = hide_ties(whole, 0.1, random_stream(seed, 1)), hc.LatentPath(shape="constant")
    labels = [period.label for period in whole.periods]
    apart = [
        score_hidden(fit_alone(static, network.between(t, t), **SHORT), whole.between(t, t))
        for t in labels
    ]
    scores = {
        "paths": score_hidden(fit_alone(hc.LatentPath(), network, **SHORT), whole),
        "pooled": score_hidden(fit_alone(static, network, **SHORT), whole),
        "apart": type(apart[0])(*map(np.concatenate, zip(*apart, strict=True))),
    }
    return [(seed, name, score.auc, score.log_score.mean()) for name, score in scores.items()]


def holdout():
    rows = [row for rows in each(held_out, range(5)) for row in rows]
    table = pd.DataFrame(rows, columns=["seed", "model", "auc", "log_score"]).set_index("model")
    print(table.groupby("model").mean().drop(columns="seed").round(4))
    print("best on each network:", table.groupby("seed")["log_score"].idxmax().tolist(), flush=True)


def movement(path_sd, seed):
    network = hc.simulate_paths(
        nodes=60, periods=8, path_sd=path_sd, turnover=1 / 3, seed=seed
    ).network
    return fit_alone(hc.LatentPath(), network, **SHORT | {"draws": 1000}).probability_of_movement()


def stillness():
    for path_sd in (0.0, 0.3):
        chances = np.array(each(partial(movement, path_sd), range(20)))
        verdicts = {"nobody moves": int(sum(chances < 0.5)), "movement": int(sum(chances >= 0.95))}
        print(f"path_sd {path_sd}, of 20 networks: {verdicts}", flush=True)


def switching_at_random(rates, seed):
    """120 members of four parties, each of whom moves to a party drawn at random at these rates."""
    rng, party, rows = random_stream(seed), np.arange(120) % 4, []
    for term, rate in enumerate(rates):
        party = np.where(rng.random(len(party)) < rate, rng.integers(4, size=len(party)), party)
        rows += [(f"m{member}", "ABCD"[held], term) for member, held in enumerate(party)]
    network = hc.read_memberships(pd.DataFrame(rows, columns=["node", "group", "term"]))
    return fit_alone(hc.LatentPath(), network, **SHORT).coherence_growth().iloc[0]


def switching():
    for name, rates in {
        "5% a term": [0.05] * 6,
        "20% a term": [0.2] * 6,
        "falling from 50% to none": [0, 0.5, 0.3, 0.1, 0, 0],
    }.items():
        rows = pd.DataFrame(each(partial(switching_at_random, rates), range(100, 140)))
        verdicts = {"grew": sum(rows["lower"] > 0), "fell": sum(rows["upper"] < 0)}
        print(f"switching {name}, of 40 legislatures: {verdicts}", flush=True)


if __name__ == "__main__":
    for study in sys.argv[1:] or ["recovery", "holdout", "stillness", "switching", "speed"]:
        globals()[study]()
