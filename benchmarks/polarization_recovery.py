"""Simulation studies of CLSNA: coverage of its intervals, and finding change points.

python benchmarks/polarization_recovery.py coverage breaks
"""

import sys
from functools import partial

import numpy as np
import pandas as pd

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


def search(changes, seed):
    """The setting of the paper's supplement, section 5: 100 nodes, and a change at period 6."""
    before = {"gamma_within[A]": 0.6, "gamma_within[B]": 0.6, "gamma_between": -0.2}
    after = {"gamma_within[A]": 0.8, "gamma_within[B]": 0.2, "gamma_between": -0.5}
    network = hc.simulate_clsna(
        seed=seed, parameters=before, changes={6: after} if changes else {}
    ).network
    fit = fit_alone(hc.CLSNA(breaks="auto"), network, seed=1)
    row = {
        "selected": ",".join(fit.breaks().query("selected")["time"]) or "none",
        "converged": fit.converged,
        "auto_seconds": fit.run["sampling_cpu_seconds"],
    }
    if seed % 4 == 0:
        row["plain_seconds"] = fit_alone(hc.CLSNA(), network, seed=1).run["sampling_cpu_seconds"]
    return row


def breaks():
    for changes in (True, False):
        seeds = range(100 * changes, 100 * changes + 20)
        rows = pd.DataFrame(run_many(partial(search, changes), seeds, "", None, silent))
        timed = rows.dropna()
        print(
            f"{'change at 6' if changes else 'no change'}: selected "
            f"{rows['selected'].value_counts().to_dict()}; {rows['converged'].sum()} converged; "
            f"auto took {timed['auto_seconds'].sum() / timed['plain_seconds'].sum():.2f} times a "
            f"plain fit's CPU time, on the {len(timed)} networks fitted both ways",
            flush=True,
        )


if __name__ == "__main__":
    for study in sys.argv[1:] or ["coverage", "breaks"]:
        {"coverage": coverage, "breaks": breaks}[study]()
