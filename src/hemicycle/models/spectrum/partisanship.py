"""How one-sided each follower's choices are, against choosing at random."""

import numpy as np
import pandas as pd
from scipy.special import gammaln, kl_div, xlog1py, xlogy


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
