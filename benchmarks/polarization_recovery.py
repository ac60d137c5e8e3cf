"""Simulation studies of CLSNA: coverage of its intervals, and finding change points.

python benchmarks/polarization_recovery.py coverage breaks cost
"""

import sys
from collections import Counter
from functools import partial
from itertools import product

import numpy as np

import hemicycle as hc
from hemicycle.progress import silent
from hemicycle.workflows.many import fit_alone, run_many


def varied_network(seed):
    """Either setting, sigma from 0.2 to 1.5, unequal groups, and a size of its own."""
    rng = np.random.default_rng(seed)
    share = rng.uniform(0.55, 0.75)
    return hc.simulate_clsna(
        rng.choice(["polarization", "flocking"]),
        nodes=int(rng.integers(50, 81)),
        periods=int(rng.integers(5, 9)),
        groups={"A": share, "B": 1 - share},
        parameters={"sigma": rng.uniform(0.2, 1.5)},
        seed=seed,
    )


def coverage():
    rows = hc.recovery_study(varied_network, hc.CLSNA(), 48, seed=1, max_draws=1000)
    print(hc.recovery_summary(rows).drop(columns="power").round(3).to_string(index=False))
    covered = rows["truth"].between(rows["lower"], rows["upper"])
    print(f"pooled coverage {covered.mean():.3f} of {len(rows)} intervals", flush=True)


def changing_network(changes, seed):
    """The setting of the paper's supplement, section 5: 100 nodes, and a change at period 6."""
    before = {"gamma_within[A]": 0.6, "gamma_within[B]": 0.6, "gamma_between": -0.2}
    after = {"gamma_within[A]": 0.8, "gamma_within[B]": 0.2, "gamma_between": -0.5}
    planted = {6: after} if changes else {}
    return hc.simulate_clsna(seed=seed + 100 * changes, parameters=before, changes=planted).network


def search(changes, seed):
    short = {"seed": 1, "chains": 2, "warmup": 250, "draws": 250}
    fit = fit_alone(hc.CLSNA(breaks="auto"), changing_network(changes, seed), **short)
    return ",".join(fit.breaks().query("selected")["time"]) or "none"


def breaks():
    for changes in (True, False):
        selected = Counter(run_many(partial(search, changes), range(20), "", None, silent))
        print(f"{'change at 6' if changes else 'no change'}: selected {dict(selected)}", flush=True)


def cost():
    """Default fits, each until it converges."""
    for changes, seed in product((True, False), range(4)):
        network = changing_network(changes, seed)
        auto, plain = (hc.CLSNA(breaks=b).fit(network, seed=1).run for b in ("auto", 0))
        print(
            f"change {changes}: auto took {auto['draws']} draws and a plain fit {plain['draws']}; "
            f"{auto['sampling_cpu_seconds'] / plain['sampling_cpu_seconds']:.2f} times the CPU",
            flush=True,
        )


if __name__ == "__main__":
    for study in sys.argv[1:] or ["coverage", "breaks", "cost"]:
        globals()[study]()
