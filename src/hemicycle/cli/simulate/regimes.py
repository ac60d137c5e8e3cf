"""`hemicycle simulate regimes`"""

from pathlib import Path
from typing import Literal

from hemicycle.cli.options import comma_separated
from hemicycle.cli.simulate.saving import save_simulation
from hemicycle.errors import InputError

Scenario = Literal["constant", "merge", "split", "merge-split", "split-merge", "reshuffle"]


def regimes(
    *,
    scenario: Scenario = "split",
    nodes: int = 30,
    periods: int = 30,
    breaks_at: str | None = None,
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
    out: Path | None = None,
    overwrite: bool = False,
) -> None:
    """Simulate blocks that merge, split or reshuffle, and save the network with its truth.

    ```
    hemicycle simulate regimes --scenario merge-split --breaks-at 8,20 --seed 1 --out simulated
    hemicycle regimes simulated/network.nc
    ```

    Parameters
    ----------
    scenario
        What becomes of three blocks. `reshuffle` deals them anew at each of any number of breaks.
    nodes
        How many members.
    periods
        How many periods, labelled from 1.
    breaks_at
        The first period of each new regime, as in `8,20`. By default they are evenly spaced.
    within
        The chance of a tie within a block, or with --counts its mean.
    between
        The same between blocks.
    counts
        Draw Poisson counts instead of binary ties.
    persistence
        The chance that a pair keeps last period's value.
    abrupt
        At a break, draw afresh every pair whose blocks have changed.
    growth
        The last period's volume over the first's.
    activity_sd
        The SD of the logarithm of each member's own multiplier.
    turnover
        The share of members who enter late or leave early.
    unobserved
        The share of pairs that are hidden.
    seed
        The same seed gives the same network.
    out
        The folder to write. By default a new `hemicycle-simulation`.
    overwrite
        Replace an earlier simulation in that folder.
    """
    from hemicycle.models.hmtm.simulation import simulate_regimes
    from hemicycle.tasks import resolve_seed

    seed, starts = resolve_seed(seed), comma_separated(breaks_at)
    if not all(start.isdecimal() for start in starts):
        raise InputError(f"--breaks-at takes periods' numbers, as in 8,20, and not {breaks_at!r}.")
    simulation = simulate_regimes(
        scenario,
        nodes=nodes,
        periods=periods,
        breaks_at=list(map(int, starts)) or None,
        within=within,
        between=between,
        counts=counts,
        persistence=persistence,
        abrupt=abrupt,
        growth=growth,
        activity_sd=activity_sd,
        turnover=turnover,
        unobserved=unobserved,
        seed=seed,
    )
    save_simulation(
        simulation.network,
        simulation.tables(),
        seed=seed,
        out=out,
        overwrite=overwrite,
        analysis="regimes",
    )
