"""Do the 95% intervals of spectra cover the truth?

python benchmarks/spectrum_coverage.py [ideal] [scaling] [tau] [structure] [--repeats N]
"""

import argparse
from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy import sparse, stats

import hemicycle as hc
from hemicycle.data.votes import NAY
from hemicycle.models.spectrum import scaling, structure
from hemicycle.models.spectrum.simulation import simulate_spectrum


def clustered(rng: np.random.Generator) -> np.ndarray:
    """Three blocs of unequal size and width."""
    return np.repeat([-1.0, 0.2, 1.2], [60, 20, 40]) + rng.normal(0, 0.2, 120)


CHAMBERS: dict[str, Callable[[np.random.Generator], dict]] = {
    "two parties, 100 x 600": lambda rng: {"positions": 100, "items": 600},
    "the same, sharper votes": lambda rng: {"positions": 100, "items": 600, "sharpness": 7.0},
    "three blocs, 120 x 200, 30% absent": lambda rng: {
        "positions": clustered(rng),
        "items": 200,
        "absence": 0.3,
    },
    "no parties, 300 x 40": lambda rng: {"positions": rng.normal(size=300), "items": 40},
    "council, 25 x 60": lambda rng: {"positions": 25, "items": 60, "sharpness": 2.0},
    "court, 9 x 300": lambda rng: {"positions": 9, "items": 300},
}


def covered(members: pd.DataFrame, truth: pd.Series) -> dict[str, float]:
    """The shares of position and rank intervals that hold the truth, which is turned to match."""
    true = truth[members["node"]].to_numpy()
    true = true * np.sign(true @ members["position"])
    ranks = stats.rankdata(true)
    inside = ((members["lower"] <= true) & (true <= members["upper"])).to_numpy()
    outermost = np.abs(true) >= np.quantile(np.abs(true), 0.9)
    return {
        "position": inside.mean(),
        "outer tenth": inside[outermost].mean(),
        "rank": ((members["rank_lower"] <= ranks) & (ranks <= members["rank_upper"])).mean(),
    }


def ideal(repeats: int) -> list[dict]:
    rows = []
    for name, chamber in CHAMBERS.items():
        for seed in range(repeats):
            made = simulate_spectrum(**chamber(np.random.default_rng(seed)), followers=1, seed=seed)
            members = hc.Spectrum().fit(made.votes, seed=seed).positions()
            truth = made.positions[members["node"]]
            rows.append(
                {"case": name, **covered(members, (truth - truth.mean()) / truth.std(ddof=0))}
            )
    return rows


def population(held: sparse.sparray, nodes: pd.Index) -> pd.Series:
    """What the scaling tends to with unlimited votes or followers."""
    sets = scaling.Sets.open_to_all(sparse.csr_array(held, dtype=float))
    return pd.Series(scaling.scale(sets.counts(), sets, "kulczynski", 1)[0][:, 0], nodes)


def scalings(repeats: int) -> list[dict]:
    positions = simulate_spectrum(50, seed=0).positions
    audience = {"audience_lean": 0.3, "absence": 0.0}
    huge = simulate_spectrum(positions, items=100_000, followers=300_000, seed=10**6, **audience)
    follows = huge.follows.ties[0][50:, :50]
    truths = {
        "votes": population((huge.votes.choices == NAY).T, positions.index),
        "follows": population(follows, positions.index),
    }
    truths["follows"] *= np.sign(truths["follows"] @ positions)
    places = follows @ truths["follows"].to_numpy() / follows.sum(axis=1)
    divide = truths["follows"].groupby(positions > positions.mean()).median().mean()
    model = hc.Spectrum(method="scaling", scale_followers=False, draws=400, left="Left")
    rows = []
    for items, followers in ((60, 1000), (500, 8000)):
        for seed in range(repeats):
            made = simulate_spectrum(
                positions, items=items, followers=followers, seed=seed, **audience
            )
            fit = model.fit(made.votes, made.follows, seed=seed)
            for basis, name in (
                ("votes", f"nay sets, {items} votes"),
                ("follows", f"{followers:,} followers"),
            ):
                rows.append({"case": name, **covered(fit.positions(basis), truths[basis])})
            table = fit.table("audience").set_index("statistic")
            share = np.mean(
                (places > divide) == (fit.run["bases"]["follows"]["sides"][1] != "Left")
            )
            for statistic, true in {"mean": places.mean(), "minority_share": share}.items():
                lower, upper = table.loc[statistic, ["lower", "upper"]]
                rows[-1][f"audience {statistic}"] = float(lower <= true <= upper)
    return rows


def tau(repeats: int) -> list[dict]:
    rng, rows = np.random.default_rng(0), []
    for members, true in ((15, 0.4), (30, 0.7), (100, 0.8)):
        correlation = np.sin(np.pi * true / 2)
        for _ in range(10 * repeats):
            first, noise = rng.normal(size=(2, members))
            second = correlation * first + np.sqrt(1 - correlation**2) * noise
            found = hc.agreement(pd.Series(first), pd.Series(second)).table.iloc[0]
            inside = found["lower"] <= true <= found["upper"]
            rows.append({"case": f"tau {true}, {members} members", "tau": float(inside)})
    return rows


def false_alarms(repeats: int) -> list[dict]:
    rng, rows = np.random.default_rng(0), []
    for seed in range(5 * repeats):
        made = simulate_spectrum(40, items=100, followers=500, sharpness=0, homophily=0, seed=seed)
        yeas = np.array([np.nan, 1, 0, np.nan, np.nan], np.float32)[made.votes.choices]
        follows = made.follows.ties[0][40:, :40]
        verdicts = {
            "random votes": structure.structure_in_votes(yeas, rng),
            "random follows": structure.structure_in_follows(follows, "kulczynski", rng),
        }
        rows += [{"case": case, "false alarm": v["structured"]} for case, v in verdicts.items()]
    return rows


def main() -> None:
    parts = {"ideal": ideal, "scaling": scalings, "tau": tau, "structure": false_alarms}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; by default all")
    parser.add_argument("--repeats", type=int, default=20)
    options = parser.parse_args()
    for name in options.parts or parts:
        cases = pd.DataFrame(parts[name](options.repeats)).groupby("case", sort=False)
        shares = cases.mean().map("{:.3f}".format) + cases.sem().map(" ({:.3f})".format)
        table = shares.mask(cases.count() == 0, "").assign(runs=cases.size())
        print(table.to_string(), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
