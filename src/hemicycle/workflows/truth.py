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
    blocks, faction = result.blocks(), legislature.faction
    last = blocks[blocks["regime"] == blocks["regime"].max()].set_index("node")["block"]
    theirs = set(last.index[last == last[list(faction)].mode()[0]])
    text = (
        f"Members cosponsor bills mostly within their party, until {len(faction)} of them break "
        f"with party {result.network.groups[0]} in {legislature.split}. The model saw only the "
        f"monthly ties, and ends with {len(theirs.intersection(faction))} of those members "
        f"in a block of {len(theirs)}."
    )
    rows = [
        ("first month of the new regime", legislature.split, _selected(result.breaks())),
        ("members in the breakaway block", str(len(faction)), str(len(theirs))),
    ]
    return Beside(text, _planted(rows), "What was planted in the ties, and what was found.")


def _selected(breaks: pd.DataFrame) -> str:
    return ", ".join(breaks.loc[breaks["selected"], "time"]) or "none"


def _planted(rows: list[tuple[str, str, str]]) -> pd.DataFrame:
    return pd.DataFrame(rows, columns=["quantity", "truth", "found"])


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
    week = period_around(legislature.news_change, "week").label
    rows = [
        ("people in the news", str(len(planted)), str(len(found))),
        ("first week of the new circles", week, _selected(result.breaks())),
    ]
    text = (
        f"The articles name {len(planted)} members, who appear with their own party at first, and "
        f"in two circles across the parties from {week}. From the text alone, "
        f"{len(found & planted)} of them were found as key figures, with "
        f"{counted(len(found - planted), 'false name')}."
    )
    return Beside(text, _planted(rows), "What was planted in the news, and what was found.")
