"""How well a fit describes ties: AUC, and the pointwise terms of WAIC and of held-out scores."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from hemicycle.engine.compilation import compiled
from hemicycle.engine.families import Family, expected_tie
from hemicycle.engine.lanes import WIDTH, add_to, aligned_zeros, exp, load
from hemicycle.models.latent.prediction import Predictor


class Pointwise(NamedTuple):
    """Averages over draws, for each observed dyad."""

    expected: np.ndarray
    log_score: np.ndarray  # the log of the mean mass
    variance: np.ndarray  # of the log mass


@compiled
def _tally(
    family: int, predictors: np.ndarray, masses: np.ndarray, first: np.ndarray, sums: np.ndarray
) -> None:
    """Sums are taken about the first draw's log mass, so that they neither overflow nor cancel."""
    size = len(first)
    for j in range(0, size, WIDTH):
        centred = load(masses, j) - load(first, j)
        add_to(sums, j, expected_tie(family, load(predictors, j)))
        add_to(sums, size + j, exp(centred))
        add_to(sums, 2 * size + j, centred)
        add_to(sums, 3 * size + j, centred * centred)


def pointwise(predictor: Predictor, latent: xr.Dataset) -> Pointwise:
    sums, first = aligned_zeros(4, predictor.cell_count), aligned_zeros(predictor.cell_count)
    count = 0
    for count, draw in enumerate(predictor.draws(latent), 1):
        if count == 1:
            first[:] = draw.log_mass
        _tally(int(predictor.family), draw.predictor, draw.log_mass, first, sums)
    expected, mass, gap, squares = sums[:, predictor.observed].astype(float)
    variance = (squares - gap * gap / count) / (count - 1)
    return Pointwise(expected / count, first[predictor.observed] + np.log(mass / count), variance)


def are_ties(values: np.ndarray, family: Family, observed: np.ndarray) -> np.ndarray:
    """Which values count as a tie: any above zero, or for real values above the observed mean."""
    return values > (observed.mean() if family is Family.normal else 0)


def area_under_curve(tied: np.ndarray, scores: np.ndarray) -> float:
    """The chance that a tie scores above a non-tie; NaN if there are not both."""
    high, low = np.sort(scores[tied]), np.sort(scores[~tied])
    if not len(high) or not len(low):
        return np.nan
    beaten = np.searchsorted(low, high, "left") + np.searchsorted(low, high, "right")
    return float(beaten.mean() / (2 * len(low)))


def auc_table(predictor: Predictor, expected: np.ndarray) -> pd.DataFrame:
    tied = are_ties(predictor.ties, predictor.family, predictor.ties)
    labels = [period.label for period in predictor.network.periods]
    parts = [*predictor.parts, slice(None)]
    areas = [area_under_curve(tied[part], expected[part]) for part in parts]
    return pd.DataFrame({"time": [*labels, "overall"], "auc": areas})
