"""Networks whose blocks merge, split or reshuffle at known times."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from hemicycle.data.network import Network
from hemicycle.data.periods import Period
from hemicycle.errors import ModelError
from hemicycle.tasks import random_stream, resolve_seed

# The block of each third of the nodes, regime by regime.
_APART, _LAST_JOINED, _FIRST_JOINED = (0, 1, 2), (0, 1, 1), (0, 0, 1)
SCENARIOS = {
    "constant": (_APART,),
    "merge": (_APART, _LAST_JOINED),
    "split": (_LAST_JOINED, _APART),
    "merge-split": (_APART, _LAST_JOINED, _APART),
    "split-merge": (_LAST_JOINED, _APART, _FIRST_JOINED),
    "reshuffle": (_APART, _APART),
}


class SimulatedRegimes(NamedTuple):
    """A network, the labels of the periods that begin a new regime, and (period, node) blocks."""

    network: Network
    breaks: tuple[str, ...]
    blocks: np.ndarray

    def tables(self) -> dict[str, pd.DataFrame]:
        """The `truth`, a row a regime, and each present node's block in each period."""
        firsts = [1, *map(int, self.breaks)]
        lasts = [first - 1 for first in firsts[1:]] + [len(self.blocks)]
        counts = [len(set(self.blocks[first - 1])) for first in firsts]
        period, node = np.nonzero(self.network.present)
        nodes = np.array(self.network.nodes)[node]
        truth = {
            "regime": range(1, len(firsts) + 1),
            "first": firsts,
            "last": lasts,
            "blocks": counts,
        }
        blocks = {"time": period + 1, "node": nodes, "block": self.blocks[period, node] + 1}
        return {"truth": pd.DataFrame(truth), "blocks": pd.DataFrame(blocks)}


def simulate_regimes(
    scenario: str = "split",
    *,
    nodes: int = 30,
    periods: int = 30,
    breaks_at: Sequence[int] | None = None,
    within: float = 0.6,
    between: float = 0.1,
    counts: bool = False,
    persistence: float = 0.0,
    abrupt: bool = False,
    growth: float = 1.0,
    activity_sd: float = 0.0,
    turnover: float = 0.0,
    unobserved: float = 0.0,
    seed: int | None = None,
) -> SimulatedRegimes:
    """Simulate a block model with breaks.

    Parameters
    ----------
    scenario
        "constant", "merge", "split", "merge-split", "split-merge", or "reshuffle", which deals
        the nodes into three new blocks at each of any number of breaks.
    breaks_at
        The periods, numbered from 1, that begin a new regime. By default they are evenly spaced.
    within, between
        The chance of a tie within and between blocks, or with `counts` its Poisson mean.
    persistence
        The chance that a pair keeps last period's value. A new regime then takes hold by degrees,
        unless it is `abrupt`: pairs whose blocks have changed are then all drawn afresh.
    growth
        The last period's volume over the first's. `within` and `between` are the last period's.
    activity_sd
        The SD of the logarithm of each node's own multiplier.
    turnover, unobserved
        The shares of nodes that enter late or leave early, and of pairs hidden at random.

    Examples
    --------
    >>> simulate_regimes("merge", breaks_at=[8], seed=1).breaks
    ('8',)
    """
    if nodes < 3 or periods < 1:
        raise ModelError("A simulated network needs at least three nodes and one period.")
    shares = [persistence, turnover, unobserved, *([] if counts else [within, between])]
    if not all(0 <= share <= 1 for share in shares):
        raise ModelError("Chances and shares must lie between 0 and 1. For rates, ask for counts.")
    if not (growth > 0 and min(within, between, activity_sd) >= 0):
        raise ModelError("growth must be above zero, and no rate or SD below it.")
    seed = resolve_seed(seed)
    rng, starts = random_stream(seed), _starts(scenario, breaks_at, periods)
    thirds = np.arange(nodes) * 3 // nodes
    if scenario == "reshuffle":
        by_regime = [thirds, *(rng.permutation(thirds) for _ in starts)]
    else:
        by_regime = [np.array(blocks)[thirds] for blocks in SCENARIOS[scenario]]
    blocks = np.array(by_regime)[np.searchsorted(starts, np.arange(1, periods + 1), "right")]
    present = np.ones((periods, nodes), bool)
    for node in rng.permutation(nodes)[: round(turnover * nodes) * (periods > 1)]:
        cut = rng.integers(1, periods)
        present[slice(cut) if rng.random() < 0.5 else slice(cut, None), node] = False
    activity = rng.lognormal(-(activity_sd**2) / 2, activity_sd, nodes)
    ties, hidden = [], []
    values, was_together = np.zeros((2, nodes, nodes))
    for period, volume in enumerate(np.geomspace(1, 1 / growth, periods)[::-1]):
        together = blocks[period, :, None] == blocks[period]
        rate = volume * np.outer(activity, activity) * np.where(together, within, between)
        fresh = rng.poisson(rate) if counts else rng.random(rate.shape) < rate
        kept = rng.random(rate.shape) < persistence * (period > 0)
        values = np.where(kept & ~(abrupt & (together != was_together)), values, fresh)
        was_together, possible = together, np.triu(np.outer(present[period], present[period]), 1)
        unseen = possible & (rng.random(rate.shape) < unobserved)
        seen = values * (possible & ~unseen)
        ties.append(sparse.csr_array(seen + seen.T))
        hidden.append(sparse.csr_array(unseen | unseen.T))
    network = Network(
        nodes=tuple(f"member_{node + 1}" for node in range(nodes)),
        periods=tuple(Period(str(period + 1)) for period in range(periods)),
        ties=tuple(ties),
        unobserved=tuple(hidden),
        present=present,
    )
    record = {"scenario": scenario, "seed": seed, "notes": ["These data are simulated."]}
    return SimulatedRegimes(network.after("simulate", record), tuple(map(str, starts)), blocks)


def _starts(scenario: str, breaks_at: Sequence[int] | None, periods: int) -> list[int]:
    if scenario not in SCENARIOS:
        raise ModelError(f"There is no scenario {scenario!r}. Choose from {', '.join(SCENARIOS)}.")
    regimes = len(SCENARIOS[scenario])
    if breaks_at is None:
        breaks_at = [periods * k // regimes + 1 for k in range(1, regimes)]
    starts = sorted(set(map(int, breaks_at)))
    if not all(2 <= start <= periods for start in starts):
        raise ModelError(f"A new regime can begin only in periods 2 to {periods}.")
    if scenario != "reshuffle" and len(starts) != regimes - 1:
        raise ModelError(
            f"The number of breaks in {scenario!r} is {regimes - 1}, not {len(starts)}."
        )
    return starts
