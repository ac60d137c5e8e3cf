"""`hemicycle simulate paths`"""

from functools import partial
from typing import TYPE_CHECKING, Any

from hemicycle.cli.options import Shape
from hemicycle.cli.simulate.latent import DEFAULT_DESIGN, DEFAULT_RUN, Design, Run, run_study
from hemicycle.cli.simulate.saving import save_simulation
from hemicycle.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from hemicycle.models.latent.simulation import Simulation


def paths(
    *,
    shape: Shape = "linear",
    items: int = 0,
    alpha: float = 1.5,
    tau: float = 1.5,
    path_sd: float = 0.5,
    gathering: float = 0.0,
    design: Design = DEFAULT_DESIGN,
    run: Run = DEFAULT_RUN,
) -> None:
    """Simulate actors who move along paths, and save the network with its truth.

    ```
    hemicycle simulate paths --nodes 60 --gathering 0.5 --seed 1 --out simulated
    hemicycle paths simulated/network.nc
    hemicycle simulate paths --nodes 60 --periods 5 --study 40
    ```

    Parameters
    ----------
    shape
        Of each node's path.
    items
        The nodes of a second mode, such as bills, which makes the network bipartite.
    alpha
        The baseline level of ties.
    tau
        The SD of mean positions.
    path_sd
        The SD of the terms that move a node. At 0, nobody moves.
    gathering
        The share of its distance from its group's centre that each member closes over the span.
    """
    import pandas as pd

    from hemicycle.models.latent_path.model import LatentPath
    from hemicycle.models.latent_path.simulation import simulate_paths
    from hemicycle.tasks import resolve_seed

    if min(items, tau, path_sd) < 0:
        raise InputError("--items, --tau and --path-sd cannot be below zero.")
    truth: dict[str, Any] = {"alpha": alpha, "tau": tau, "path_sd": path_sd, "gathering": gathering}
    simulate = partial(simulate_paths, shape=shape, items=items, **truth, **design.arguments())
    if run.study is not None:
        if gathering:
            raise InputError(
                "--gathering changes the spread of positions and paths, so a study would have no "
                "true tau and path_sd to recover."
            )
        model = LatentPath(shape=shape, dimensions=design.dimensions, family=design.family)
        run_study(simulate, model, run)
        return
    seed = resolve_seed(run.seed)
    simulation = simulate(seed=seed)
    tables = {
        "truth": pd.DataFrame(simulation.truth.items(), columns=["parameter", "value"]),
        "true_positions": _positions(simulation),
    }
    save_simulation(
        simulation.network,
        tables,
        seed=seed,
        out=run.out,
        overwrite=run.overwrite,
        analysis="paths",
    )


def _positions(simulation: "Simulation") -> "pd.DataFrame":
    points = simulation.positions[simulation.network.present]
    columns = {f"x{axis}": column for axis, column in enumerate(points.T, 1)}
    return simulation.network.node_table()[["time", "node"]].assign(**columns)
