"""`hemicycle simulate clsna`"""

from functools import partial
from typing import Annotated, Literal

from cyclopts import Parameter

from hemicycle.cli.options import named_numbers
from hemicycle.cli.simulate.latent import DEFAULT_DESIGN, DEFAULT_RUN, Design, Run, run_study
from hemicycle.cli.simulate.saving import save_simulation
from hemicycle.errors import InputError


def clsna(
    *,
    setting: Literal["polarization", "flocking"] = "polarization",
    forces: Literal["shared", "pairwise", "none"] = "shared",
    parameters: Annotated[list[str] | None, Parameter(name="--set")] = None,
    change: list[str] | None = None,
    switching: float = 0.0,
    design: Design = DEFAULT_DESIGN,
    run: Run = DEFAULT_RUN,
) -> None:
    """Simulate groups that polarize or flock together, and save the network with its truth.

    ```
    hemicycle simulate clsna --nodes 60 --set sigma=0.5 --seed 1 --out simulated
    hemicycle polarization simulated/network.nc
    hemicycle simulate clsna --nodes 60 --set gamma_between=-0.1 --study 40
    ```

    Parameters
    ----------
    setting
        Whether the groups repel or attract each other.
    forces
        One force between groups, one for each ordered pair, or no forces.
    parameters
        True values by their names in a summary, as in `sigma=0.5,gamma_between=-0.2`.
    change
        New values from a period on, as in `6:gamma_between=0.3`. May be repeated.
    switching
        The chance in each period that a member moves to a group drawn at random.
    """
    import pandas as pd

    from hemicycle.models.clsna.model import CLSNA
    from hemicycle.models.clsna.simulation import simulate_clsna
    from hemicycle.tasks import resolve_seed

    changes = _changes(change or [], design.periods)
    simulate = partial(
        simulate_clsna,
        setting=setting,
        forces=forces,
        parameters=named_numbers("--set", ",".join(parameters or [])),
        changes=changes,
        switching=switching,
        **design.arguments(),
    )
    if run.study is not None:
        if changes:
            raise InputError("A study needs one true value for each parameter, so no --change.")
        model = CLSNA(forces=forces, dimensions=design.dimensions, family=design.family)
        run_study(simulate, model, run)
        return
    seed = resolve_seed(run.seed)
    simulation = simulate(seed=seed)
    stages = [(1, simulation.truth), *sorted(changes.items())]
    rows = [(name, value, period) for period, values in stages for name, value in values.items()]
    truth = pd.DataFrame(rows, columns=["parameter", "value", "from_period"])
    save_simulation(
        simulation.network,
        {"truth": truth},
        seed=seed,
        out=run.out,
        overwrite=run.overwrite,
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
