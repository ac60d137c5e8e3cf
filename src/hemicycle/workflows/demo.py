"""The demo: a simulated legislature, and estimates beside the truth that made it."""

from dataclasses import replace

import pandas as pd

from hemicycle.models.clsna.result import CLSNAResult
from hemicycle.models.clsna.simulation import simulate_clsna
from hemicycle.models.latent.simulation import Simulation
from hemicycle.reporting import clsna
from hemicycle.reporting.content import Content, Section, Table

NOTICE = (
    "This legislature is simulated, so the true forces are known. Nothing here describes real "
    "politics."
)


def simulated_legislature(seed: int) -> Simulation:
    """Two parties of unequal size and cohesion, which repel each other."""
    return simulate_clsna(
        "polarization", nodes=80, periods=8, seed=seed, groups={"A": 0.55, "B": 0.45}
    )


def beside_truth(result: CLSNAResult, simulation: Simulation) -> pd.DataFrame:
    """Each estimate with its true value, and whether its 95% interval holds that value."""
    table = result.summary()[["parameter", "mean", "lower", "upper"]]
    table.insert(1, "truth", table["parameter"].map(simulation.truth))
    return table.assign(covered=table["truth"].between(table["lower"], table["upper"]))


def demo_content(result: CLSNAResult, simulation: Simulation) -> Content:
    """The usual report, opened by the comparison with the truth."""
    content, table = clsna.content(result, simulation.truth), beside_truth(result, simulation)
    tally = (
        f"The model saw only the ties and the parties. {table['covered'].sum()} of its "
        f"{len(table)} intervals hold the true value; in the long run, 19 of 20 should."
    )
    comparison = Table(table, "True values beside posterior means and 95% intervals.")
    return replace(
        content,
        title="Demo: a simulated legislature",
        notice=f"{NOTICE} {content.notice}".strip(),
        tables={"truth": table},
        sections=[Section("Estimates and truth", [tally, comparison]), *content.sections],
    )
