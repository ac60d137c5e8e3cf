"""How well a fit describes ties: AUC, and the pointwise terms of WAIC and of held-out scores."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from hemicycle.engine.families import Family
from hemicycle.models.latent.prediction import Predictor


class Pointwise(NamedTuple):
    """Averages over draws, for each observed dyad."""

    expected: np.ndarray
    log_score: np.ndarray  # the log of the mean mass
    variance: np.ndarray  # of the log mass


def pointwise(predictor: Predictor, latent: xr.Dataset) -> Pointwise:
    count, first = 0, None
    expected, mass, gap, squares = np.zeros((4, len(predictor.ties)))
    for draw in predictor.draws(latent):
        # Sums are taken about the first draw, so that neither overflows nor cancels.
        first = draw.log_mass if first is None else first
        centred = draw.log_mass - first
        expected += predictor.family.mean(draw.predictor)
        mass += np.exp(np.minimum(centred, 80.0))
        gap += centred
        squares += centred * centred
        count += 1
    variance = (squares - gap * gap / count) / (count - 1)
    return Pointwise(expected / count, first + np.log(mass / count), variance)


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
    parts = [*map(slice, predictor.bounds, predictor.bounds[1:]), slice(None)]
    areas = [area_under_curve(tied[part], expected[part]) for part in parts]
    return pd.DataFrame({"time": [*labels, "overall"], "auc": areas})
