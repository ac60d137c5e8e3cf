"""Summaries of draws, and whether there are enough of them to trust."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

LARGEST_R_HAT = 1.01
LEAST_ESS = 400


def interval(draws: np.ndarray) -> dict[str, np.ndarray]:
    """The mean, SD and central 95% interval over the first axis."""
    lower, upper = np.quantile(draws, [0.025, 0.975], axis=0)
    return {"mean": draws.mean(axis=0), "sd": draws.std(axis=0), "lower": lower, "upper": upper}


def r_hat(draws: np.ndarray) -> float:
    """Rank-normalised split R-hat of (chain, draw) values. A lone chain is compared with itself."""
    from arviz_stats.base import array_stats

    compared = draws if len(draws) > 1 else draws[0, : draws.size // 2 * 2].reshape(2, -1)
    return float(array_stats.rhat(compared)) if np.ptp(draws) else np.nan


def mixing(draws: np.ndarray) -> dict[str, float]:
    """Rank-normalised ESS and split R-hat of (chain, draw) values; NaN for a constant."""
    from arviz_stats.base import array_stats

    if np.ptp(draws) == 0:
        return {"ess_bulk": np.nan, "ess_tail": np.nan, "r_hat": np.nan}
    return {
        "ess_bulk": float(array_stats.ess(draws, method="bulk")),
        "ess_tail": float(array_stats.ess(draws, method="tail", prob=(0.05, 0.95))),
        "r_hat": r_hat(draws),
    }


def standard_error(draws: np.ndarray) -> float:
    """The Monte Carlo error of the mean of (chain, draw) values."""
    from arviz_stats.base import array_stats

    return float(array_stats.mcse(draws, method="mean")) if np.ptp(draws) else 0.0


def summarise(draws: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """A row for each named set of (chain, draw) values."""
    rows = [
        {"parameter": name, **interval(values.ravel()), **mixing(values)}
        for name, values in draws.items()
    ]
    return pd.DataFrame(rows)


def falls_short(diagnostics: Mapping[str, float]) -> bool:
    """Whether a row of `mixing` misses the standard. A constant does not."""
    least = min(diagnostics["ess_bulk"], diagnostics["ess_tail"])
    return bool(diagnostics["r_hat"] > LARGEST_R_HAT or least < LEAST_ESS)


def held_apart(draws: np.ndarray, beyond: float = LARGEST_R_HAT) -> bool:
    """Whether chains that each mix well still disagree, and so are in modes and not just short."""
    if not r_hat(draws) > beyond:
        return False
    within = sum(mixing(chain[None])["ess_bulk"] for chain in draws)
    return within > max(4 * mixing(draws)["ess_bulk"], LEAST_ESS / 2)
