"""`hemicycle simulate clsna`"""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from hemicycle.cli.options import Family, named_numbers
from hemicycle.cli.simulate.saving import save_simulation
from hemicycle.errors import InputError


def clsna(
    *,
    setting: Literal["polarization", "flocking"] = "polarization",
    nodes: int = 100,
    periods: int = 10,
    groups: str = "A=0.5,B=0.5",
    dimensions: int = 2,
    family: Family = "bernoulli",
    forces: Literal["shared", "pairwise", "none"] = "shared",
    directed: bool = False,
    parameters: Annotated[list[str] | None, Parameter(name="--set")] = None,
    change: list[str] | None = None,
    turnover: float = 0.0,
    switching: float = 0.0,
    unobserved: float = 0.0,
    seed: int | None = None,
    out: Path | None = None,
    overwrite: bool = False,
) -> None:
    """Simulate groups that polarize or flock together, and save the network with its truth.

    ```
    hemicycle simulate clsna --nodes 60 --set sigma=0.5 --seed 1 --out simulated
    hemicycle polarization simulated/network.nc
    ```

    Parameters
    ----------
    setting
        Whether the groups repel or attract each other.
    nodes
        How many members.
    periods
        How many periods, labelled from 1.
    groups
        Each group's share of the members.
    dimensions
        Of the latent space.
    family
        The distribution of a tie.
    forces
        One force between groups, one for each ordered pair, or no forces.
    directed
        Draw each direction of a tie by itself.
    parameters
        True values by their names in a summary, as in `sigma=0.5,gamma_between=-0.2`.
    change
        New values from a period on, as in `6:gamma_between=0.3`. May be repeated.
    turnover
        The share of members who enter late or leave early.
    switching
        The chance in each period that a member moves to a group drawn at random.
    unobserved
        The share of pairs that are hidden.
    seed
        The same seed gives the same network.
    out
        The folder to write. By default a new `hemicycle-simulation`.
    overwrite
        Replace an earlier simulation in that folder.
    """
    import pandas as pd

    from hemicycle.models.clsna.simulation import simulate_clsna
    from hemicycle.tasks import resolve_seed

    seed, changes = resolve_seed(seed), _changes(change or [], periods)
    shares = named_numbers("--groups", groups)
    if not shares or min(shares.values()) <= 0:
        raise InputError("--groups needs shares above zero, as in A=0.6,B=0.4.")
    simulation = simulate_clsna(
        setting,
        nodes=nodes,
        periods=periods,
        seed=seed,
        groups=shares,
        dimensions=dimensions,
        forces=forces,
        parameters=named_numbers("--set", ",".join(parameters or [])),
        changes=changes,
        switching=switching,
        family=family,
        directed=directed,
        turnover=turnover,
        unobserved=unobserved,
    )
    stages = [(1, simulation.truth), *sorted(changes.items())]
    rows = [(name, value, period) for period, values in stages for name, value in values.items()]
    truth = pd.DataFrame(rows, columns=["parameter", "value", "from_period"])
    save_simulation(
        simulation.network,
        {"truth": truth},
        seed=seed,
        out=out,
        overwrite=overwrite,
        analysis="polarization",
    )


def _changes(texts: list[str], periods: int) -> dict[int, dict[str, float]]:
    changes: dict[int, dict[str, float]] = {}
    for text in texts:
        period, _, values = text.partition(":")
        if not (period.isdecimal() and 2 <= int(period) <= periods and values):
            raise InputError(
                f"--change takes a period from 2 to {periods} and new values, as in "
                f"2:gamma_between=0.3, and not {text!r}."
            )
        changes.setdefault(int(period), {}).update(named_numbers("--change", values))
    return changes
