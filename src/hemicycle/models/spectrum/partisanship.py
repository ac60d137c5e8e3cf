"""How one-sided each follower's choices are, against choosing at random."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import gammaln, kl_div, xlog1py, xlogy

from hemicycle.data.groups import NOT_GROUPS
from hemicycle.models.spectrum.job import Job


def measure_partisanship(
    job: Job, accounts: pd.DataFrame, matrix: sparse.csr_array, followers: pd.DataFrame
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The table by degree, and entries for the record. Adds own values to `followers`."""
    parties = pd.get_dummies(accounts["group"]).drop(columns=list(NOT_GROUPS), errors="ignore")
    sizes = parties.sum().to_numpy(int)
    counts = matrix @ parties.to_numpy(np.float32).astype(float)
    degrees = counts.sum(axis=1).astype(int)
    scored = (degrees >= job.model.min_follows) & (len(sizes) > 1)
    if not scored.any():
        columns = {"degree": int, "followers": int, "divergence": float, "z": float}
        return pd.DataFrame(columns=list(columns)).astype(columns), {}
    divergence = divergences(counts[scored], sizes)
    table = by_degree(degrees[scored], divergence, sizes, job.model.null)
    moments = table.set_index("degree").loc[degrees[scored]]
    z = (divergence - moments["expected"]) / moments["sd"].where(moments["sd"] > 0)
    followers["party_degree"] = degrees
    followers.loc[scored, "divergence"] = divergence
    followers.loc[scored, "z"] = z.to_numpy()
    entries: dict[str, Any] = {"party_accounts": int(sizes.sum()), "scored": int(z.count())}
    if z.count() > 1:
        entries |= {"mean_z": float(z.mean()), "mean_z_se": float(z.sem())}
    return table, entries


def divergences(counts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """D = Σ p log(p/P) for (follower, party) counts of follows, and the parties' sizes."""
    with np.errstate(invalid="ignore"):
        shares = counts / counts.sum(axis=1, keepdims=True)
    return kl_div(shares, sizes / sizes.sum()).sum(axis=1)


def null_moments(degree: int, sizes: np.ndarray, null: str) -> tuple[float, float]:
    """The exact mean and SD of D for a follower who picks `degree` accounts at random.

    The parties' counts are independent binomials (without replacement) or Poissons (with it),
    given that they sum to the degree. D is a sum over parties, so three polynomials in the
    running total carry the mass and both moments through the parties, one convolution at a time.
    """
    mass, first, second = np.ones(1), np.zeros(1), np.zeros(1)
    for size in sizes:
        share = size / sizes.sum()
        chance = _count_chances(degree, size, sizes.sum(), null)
        # These terms sum to D as well, and none is negative, so nothing cancels.
        term = kl_div(np.arange(len(chance)) / degree, share)
        weighted, kept = chance * term, slice(degree + 1)
        second = (
            np.convolve(second, chance)
            + 2 * np.convolve(first, weighted)
            + np.convolve(mass, weighted * term)
        )[kept]
        first = (np.convolve(first, chance) + np.convolve(mass, weighted))[kept]
        mass = np.convolve(mass, chance)[kept]
    mean, square = first[degree] / mass[degree], second[degree] / mass[degree]
    variance = square - mean**2
    return float(mean), float(np.sqrt(variance)) if variance > 1e-12 * square + 1e-28 else 0.0


def _count_chances(degree: int, size: int, accounts: int, null: str) -> np.ndarray:
    """One party's chances of each count, up to a constant."""
    if null == "multinomial":
        count = np.arange(degree + 1)
        logs = xlogy(count, degree * size / accounts) - gammaln(count + 1)
    else:
        count, rate = np.arange(min(degree, size) + 1), degree / accounts
        logs = xlogy(count, rate) + xlog1py(size - count, -rate)
        logs -= gammaln(count + 1) + gammaln(size - count + 1)
    chances = np.exp(logs - logs.max())
    return chances / chances.sum()


def by_degree(
    degrees: np.ndarray, divergence: np.ndarray, sizes: np.ndarray, null: str
) -> pd.DataFrame:
    """The mean D at each degree, and its Z. Z is NaN where chance allows only one value of D."""
    table = (
        pd.DataFrame({"degree": degrees, "divergence": divergence})
        .groupby("degree", as_index=False)["divergence"]
        .agg(followers="size", divergence="mean")
    )
    expected, sd = np.array([null_moments(k, sizes, null) for k in table["degree"]]).T
    z = (table["divergence"] - expected) / np.where(sd > 0, sd, np.nan)
    return table.assign(z=z, expected=expected, sd=sd)
