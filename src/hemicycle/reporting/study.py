"""The page of a recovery study."""

import numpy as np
import pandas as pd
from scipy.special import bdtr, stdtrit

from hemicycle.data.network import Network
from hemicycle.inference.sentences import in_series
from hemicycle.models.clsna.model import CLSNA
from hemicycle.models.latent.specification import LatentModel
from hemicycle.reporting import clsna, latent_path
from hemicycle.reporting.content import Digest, Table
from hemicycle.reporting.several import digest_of

_NOMINAL = 0.95
_LEAST_CONVERGED = 0.75  # below this share, the fits that converge may be the easy ones
_METHOD = (
    "We drew each network from the design, and fitted the model that made it, with a seed of its "
    "own. The line under the title describes one such network. The study says how well this design "
    "recovers a truth that the model describes exactly, which real data will not do."
)


def counted_rows(rows: pd.DataFrame) -> pd.DataFrame:
    """The rows of the fits that converged. If those are too few for a verdict, all the rows."""
    converged = rows.groupby("seed")["converged"].first()
    is_enough = converged.sum() >= max(2, _LEAST_CONVERGED * len(converged))
    return rows[rows["converged"]] if is_enough else rows


def study_page(
    summary: pd.DataFrame, rows: pd.DataFrame, example: Network, model: LatentModel
) -> Digest:
    """From a study's rows, the summary of its `counted_rows`, and one network of the design."""
    converged = rows.groupby("seed", sort=False)["converged"].first().rename("seed {}".format)
    counted = counted_rows(rows)
    overview, count = summary.drop(columns="converged"), counted["seed"].nunique()
    left_out = len(converged) - count
    omission = (
        f"This leaves out {left_out} of the {len(converged)} networks, whose fit did not converge. "
        "If such networks are harder than the rest, the design does somewhat worse than it seems."
    )
    caption = (
        "Bias is the mean error of the posterior mean, beside its standard error. Coverage is the "
        "share of 95% intervals that hold the truth. Power is the share that leave out zero on "
        f"the truth's side; scales and true zeros have none. Over {count} networks, a share has a "
        f"standard error of up to {0.5 / np.sqrt(count):.2f}."
    )
    return digest_of(
        "How well would this design recover the truth?",
        example,
        converged,
        verdict=lambda: [*_verdict(summary, counted, count), *[omission] * (left_out > 0)],
        overview=overview,
        blocks=[Table(overview, caption)],
        methods=[_METHOD],
        references=[(clsna if isinstance(model, CLSNA) else latent_path).REFERENCE],
        tables={"study": summary.assign(converged=converged.mean()), "replicates": rows},
        failures_left_out=left_out > 0,
    )


def _verdict(summary: pd.DataFrame, rows: pd.DataFrame, count: int) -> list[str]:
    covered = rows["truth"].between(rows["lower"], rows["upper"])
    paragraphs = [
        f"Over {count} simulated networks, {covered.sum():,} of {len(rows):,} intervals "
        f"({covered.mean():.0%}) hold the true value, where {_NOMINAL:.0%} should."
    ]
    # Each parameter is a test, so they share the 5% chance of a false alarm.
    level = (1 - _NOMINAL) / len(summary)
    hits = (summary["coverage"] * count).round().astype(int)
    limit = stdtrit(count - 1, 1 - level / 2) * summary["bias_error"]
    for opening, flagged in {
        "Coverage is lower than chance explains for": bdtr(hits, count, _NOMINAL) < level,
        "The mean error is larger than chance explains for": summary["bias"].abs() > limit,
    }.items():
        if flagged.any():
            paragraphs.append(f"{opening} {in_series(list(summary['parameter'][flagged]))}.")
    if summary["power"].notna().any():
        weakest = summary.loc[summary["power"].idxmin()]
        paragraphs.append(
            f"The lowest power is {weakest['power']:.0%}, for {weakest['parameter']}, whose true "
            f"value is {weakest['truth']:g}."
        )
    return paragraphs
