"""How often `breaks="auto"` is right on simulated networks, and how often it cries wolf.

    python benchmarks/regimes.py [STUDY...]

The studies are recovery, nulls, power and limits. Unless a row says otherwise a network has 30
nodes and 30 periods, with ties at 0.6 within blocks and 0.1 between.
"""

import sys
from collections.abc import Callable
from functools import partial
from itertools import count

import numpy as np
import pandas as pd
from scipy import sparse

from hemicycle import HMTM, Network, simulate_regimes
from hemicycle.models.hmtm.fitting import Fitting
from hemicycle.models.hmtm.simulation import SimulatedRegimes
from hemicycle.progress import silent
from hemicycle.tasks import workers

Maker = Callable[..., SimulatedRegimes]


def simulate_news(*, seed: int, articles: int, breaks: bool = False) -> SimulatedRegimes:
    """Co-occurrence of 50 people on three beats. Volumes and articles' sizes have long tails."""
    rng, nodes, periods = np.random.default_rng(seed), 50, 20
    fame, beats, ties = rng.lognormal(0, 1, nodes), np.tile(np.arange(nodes) % 3, (periods, 1)), []
    if breaks:
        beats[periods // 2 :] = rng.permutation(beats[0])
    for beat in beats:
        size = int(articles * rng.lognormal(0, 1.3)), 1
        chance = fame * np.where(beat == rng.integers(3, size=size), 8, 1)
        chance *= rng.lognormal(1.2, 0.6, size) / chance.sum(axis=1, keepdims=True)
        named = (rng.random(chance.shape) < chance).astype(float)
        ties.append(sparse.csr_array(named.T @ named * (1 - np.eye(nodes))))
    network = Network(nodes=range(nodes), periods=range(1, periods + 1), ties=tuple(ties))
    return SimulatedRegimes(network, (str(periods // 2 + 1),) * breaks, beats)


def _case(scenario: str, **settings: object) -> Maker:
    return partial(simulate_regimes, scenario, **settings)


_COUNTS = {"counts": True, "within": 6, "between": 1}
# For each study: the number of networks a row, and the rows.
STUDIES: dict[str, tuple[int, dict[str, Maker]]] = {
    "recovery": (
        12,
        {
            **{s: _case(s) for s in ("constant", "merge", "split", "merge-split", "split-merge")},
            "merge at 6": _case("merge", breaks_at=[6]),
            "split at 25": _case("split", breaks_at=[25]),
            "split-merge at 6 and 14": _case("split-merge", breaks_at=[6, 14]),
            "reshuffle, one-period regime": _case("reshuffle", breaks_at=[12, 13]),
            "reshuffle, two one-period regimes": _case("reshuffle", breaks_at=[8, 9, 10, 22]),
            "merge-split, one-period regime, counts": _case(
                "merge-split", breaks_at=[12, 13], **_COUNTS
            ),
            "split-merge, one-period regime, counts": _case(
                "split-merge", breaks_at=[12, 13], **_COUNTS
            ),
        },
    ),
    "nulls": (
        40,
        {
            "three blocks": _case("constant"),
            "no blocks": _case("constant", within=0.3, between=0.3),
            "85% carry over": _case("constant", persistence=0.85),
            "volume x10": _case("constant", growth=10),
            "volume x10, uneven counts": _case("constant", growth=10, activity_sd=0.8, **_COUNTS),
            "85% carry over, volume x10": _case("constant", persistence=0.85, growth=10),
            "turnover and hidden pairs": _case("constant", turnover=0.5, unobserved=0.2),
            "news, 10 articles a period": partial(simulate_news, articles=10),
            "news, 60 articles a period": partial(simulate_news, articles=60),
        },
    ),
    "power": (
        12,
        {
            "split, 85% carry over, 60 nodes": _case("split", persistence=0.85, nodes=60),
            "merge, 85% carry over, 60 nodes": _case("merge", persistence=0.85, nodes=60),
            "reshuffle, 85% carry over": _case("reshuffle", persistence=0.85),
            "split, 85% carry over, abrupt": _case("split", persistence=0.85, abrupt=True),
            "split, volume x10, counts": _case("split", growth=10, **_COUNTS),
            "split, volume x10, 60 nodes": _case("split", growth=10, nodes=60),
            "reshuffle, volume x10": _case("reshuffle", growth=10),
            "news, 60 articles a period": partial(simulate_news, articles=60, breaks=True),
        },
    ),
    "limits": (
        12,
        {
            "split, 85% carry over": _case("split", persistence=0.85),
            "split, volume x10": _case("split", growth=10),
            "merge, ties at 0.5 and 0.25": _case("merge", within=0.5, between=0.25),
            "merge-split, one-period regime": _case("merge-split", breaks_at=[12, 13]),
            "merge-split, one-period regime, 90 nodes": _case(
                "merge-split", breaks_at=[12, 13], nodes=90
            ),
            "news, 20 articles a period": partial(simulate_news, articles=20, breaks=True),
        },
    ),
}


def found_breaks(network: Network) -> np.ndarray:
    """The periods, from 1, that `HMTM().fit` selects. Only the search decides them."""
    with workers() as pool:
        fitting = Fitting(HMTM(), network, pool, silent)
        partitions = fitting.search()
    return np.array(fitting.starts(partitions, partitions.likeliest), int) + 1


def study(name: str) -> pd.DataFrame:
    networks, cases = STUDIES[name]
    seeds, rows = count(1000 * (1 + list(STUDIES).index(name))), {}
    for case, make in cases.items():
        rows[case] = dict.fromkeys(["networks", "number right", "within 1", "within 3"], 0)
        for _ in range(networks):
            network, breaks, _blocks = make(seed=next(seeds))
            found, true = found_breaks(network), np.array(breaks, int)
            error = np.abs(found - true).max(initial=0) if len(found) == len(true) else np.inf
            hits = True, np.isfinite(error), error <= 1, error <= 3
            for column, hit in zip(rows[case], hits, strict=True):
                rows[case][column] += int(hit)
    table = pd.DataFrame(rows).T
    table.loc["all"] = table.sum()
    return table


def main() -> None:
    for name in sys.argv[1:] or STUDIES:
        print(f"\n{name}\n{study(name).to_string()}", flush=True)


if __name__ == "__main__":
    main()
