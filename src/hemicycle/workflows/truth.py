"""Each analysis of the simulated legislature, beside the truth that made it."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.spatial import procrustes

from hemicycle.data.periods import period_around
from hemicycle.data.wording import counted
from hemicycle.models.clsna.result import CLSNAResult
from hemicycle.models.hmtm.result import HMTMResult
from hemicycle.models.key_figures.result import KeyFiguresResult
from hemicycle.models.latent_path.coherence import OVERALL, coherence, party_of
from hemicycle.models.latent_path.result import LatentPathResult
from hemicycle.models.spectrum.result import SpectrumResult
from hemicycle.workflows.legislature import Legislature


class Beside(NamedTuple):
    """How the estimates fared, in words and in a table."""

    text: str
    table: pd.DataFrame
    caption: str
    caveat: str = ""  # what must not be missed by a reader of the finding alone


def forces(result: CLSNAResult, legislature: Legislature) -> Beside:
    table = result.summary()[["parameter", "mean", "lower", "upper"]]
    table = _with_truth(table, table["parameter"].map(legislature.ties.truth))
    text = (
        f"The model saw only the ties and the parties. {table['covered'].sum()} of its "
        f"{len(table)} intervals hold the true value; in the long run, 19 of 20 should."
    )
    return Beside(text, table, "True values beside posterior means and 95% intervals.")


def paths(result: LatentPathResult, legislature: Legislature) -> Beside:
    truth, party = legislature.ties.positions, party_of(result.network)
    levels = result.coherence()
    table = levels.loc[levels["group"] == OVERALL, ["time", "mean", "lower", "upper"]]
    table = _with_truth(table, coherence(truth[None], party, 0 * party, 1).value[0, :, 0])
    misfit = procrustes(truth[result.network.present], result.positions()[["x1", "x2"]])[2]
    text = (
        f"Once turned and scaled, the fitted positions correlate {np.sqrt(1 - misfit):.2f} with "
        f"the true ones, and {table['covered'].sum()} of the {len(table)} intervals for coherence "
        "hold the true value. They need not: members here take random steps and ties persist, "
        "while this model draws straight paths and takes each period's ties as new."
    )
    return Beside(text, table, "The parties' true coherence beside its estimate and 95% interval.")


def _with_truth(table: pd.DataFrame, truth: pd.Series | np.ndarray) -> pd.DataFrame:
    table = table.copy()
    table.insert(1, "truth", truth)
    return table.assign(covered=table["truth"].between(table["lower"], table["upper"]))


def regimes(result: HMTMResult, legislature: Legislature) -> Beside:
    breaks, truth = result.breaks(), legislature.ties.positions
    party = party_of(result.network)[0]
    gaps = truth[:, party == 0].mean(axis=1) - truth[:, party == 1].mean(axis=1)
    distance = np.linalg.norm(gaps, axis=1)
    table = breaks.assign(true_distance=distance[1:])
    text = (
        "No break was planted in the ties: the same forces act throughout, and take the distance "
        f"between the parties' centres from {distance[0]:.1f} to {distance[-1]:.1f}. The model "
        f"selects {counted(int(breaks['selected'].sum()), 'break')}. It has only steps to describe "
        "a change with, so a break here would mark a stage in that drift, and not an event."
    )
    caption = "The probability of a break, beside the true distance between the parties."
    return Beside(text, table, caption, "In truth no break was planted: the parties drift apart.")


def spectrum(result: SpectrumResult, legislature: Legislature) -> Beside:
    truth, rows = legislature.chamber.positions, []
    for basis in result.bases:
        found = result.positions(basis).set_index("node")["position"]
        rows.append((basis, len(found), found.corr(truth), found.corr(truth, method="spearman")))
    table = pd.DataFrame(rows, columns=["basis", "members", "correlation", "rank_correlation"])
    text = (
        "Members vote, and are followed, by their last true positions along the line between the "
        "parties. The spectra correlate with those positions as follows."
    )
    return Beside(text, table, "Each spectrum's correlation with the true positions.")


def key_figures(result: KeyFiguresResult, legislature: Legislature) -> Beside:
    found, planted = set(result.summary()["name"]), set(legislature.in_the_news)
    week, breaks = period_around(legislature.news_change, "week").label, result.breaks()
    selected = ", ".join(breaks.loc[breaks["selected"], "time"]) or "none"
    rows = [
        ("people in the news", str(len(planted)), str(len(found))),
        ("first week of the new circles", week, selected),
    ]
    text = (
        f"The articles name {len(planted)} members, who appear with their own party at first, and "
        f"in two circles across the parties from {week}. From the text alone, "
        f"{len(found & planted)} of them were found as key figures, with "
        f"{counted(len(found - planted), 'false name')}."
    )
    table = pd.DataFrame(rows, columns=["quantity", "truth", "found"])
    return Beside(text, table, "What was planted in the news, and what was found.")
