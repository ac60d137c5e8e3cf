"""How a tie's value depends on its linear predictor.

The compiled half gives each family's score and the part of its log mass that involves the
predictor. `Family` holds the rest, which no inner loop needs.
"""

from enum import IntEnum

import numpy as np
from scipy.special import expit, gammaln

from hemicycle.engine.compilation import inlined
from hemicycle.engine.lanes import Lanes, exp, logistic, softplus, where_known

BERNOULLI, POISSON, NEGATIVE_BINOMIAL, NORMAL = range(4)
LARGEST_LOG_COUNT = 40.0  # a 64-bit count can hold little more


@inlined
def link(family: int, predictor: Lanes, log_spread: Lanes) -> Lanes:
    """The one costly function of the predictor, which the score and the log mass share."""
    if family == BERNOULLI:
        return logistic(predictor)
    if family == POISSON:
        return exp(predictor)
    if family == NEGATIVE_BINOMIAL:
        return logistic(predictor - log_spread)
    return predictor


@inlined
def expected_tie(family: int, predictor: Lanes) -> Lanes:
    return link(POISSON if family == NEGATIVE_BINOMIAL else family, predictor, predictor)


@inlined
def score(family: int, tie: Lanes, linked: Lanes, spread: Lanes) -> Lanes:
    """The derivative of the log mass in the predictor; zero for an unobserved (NaN) tie."""
    if family == NEGATIVE_BINOMIAL:
        slope = tie - (tie + spread) * linked
    elif family == NORMAL:
        slope = (tie - linked) / (spread * spread)
    else:
        slope = tie - linked
    return where_known(tie, slope)


@inlined
def log_mass(
    family: int, tie: Lanes, predictor: Lanes, linked: Lanes, spread: Lanes, log_spread: Lanes
) -> Lanes:
    """The log mass less `Family.normaliser`; zero for an unobserved (NaN) tie."""
    if family == BERNOULLI:
        mass = tie * predictor - softplus(predictor, linked)
    elif family == POISSON:
        mass = tie * predictor - linked
    elif family == NEGATIVE_BINOMIAL:
        odds = predictor - log_spread
        mass = tie * odds - (tie + spread) * softplus(odds, linked)
    else:
        error = (tie - predictor) / spread
        mass = -0.5 * error * error
    return where_known(tie, mass)


class Family(IntEnum):
    """A distribution of ties. Its spread is the negative binomial's size, or the normal's SD."""

    bernoulli = BERNOULLI
    poisson = POISSON
    negative_binomial = NEGATIVE_BINOMIAL
    normal = NORMAL

    @property
    def has_spread(self) -> bool:
        return self in (Family.negative_binomial, Family.normal)

    @property
    def is_count(self) -> bool:
        return self in (Family.poisson, Family.negative_binomial)

    def normaliser(self, ties: np.ndarray, spread: float) -> np.ndarray:
        """The part of each tie's log mass that is free of the predictor."""
        if self is Family.poisson:
            return -gammaln(ties + 1.0)
        if self is Family.negative_binomial:
            return gammaln(ties + spread) - gammaln(spread) - gammaln(ties + 1.0)
        constant = -np.log(spread * np.sqrt(2 * np.pi)) if self is Family.normal else 0.0
        return np.full(ties.shape, constant)

    def mean(self, predictor: np.ndarray) -> np.ndarray:
        if self is Family.bernoulli:
            return expit(predictor)
        return np.exp(np.minimum(predictor, LARGEST_LOG_COUNT)) if self.is_count else predictor

    def draw(self, predictor: np.ndarray, spread: float, rng: np.random.Generator) -> np.ndarray:
        mean = self.mean(predictor)
        if self is Family.bernoulli:
            return (rng.random(mean.shape) < mean).astype(float)
        if self is Family.normal:
            return rng.normal(mean, spread)
        if self is Family.negative_binomial:
            mean = mean * rng.gamma(spread, 1 / spread, mean.shape)
        return rng.poisson(mean).astype(float)

    def lagged(self, ties: np.ndarray) -> np.ndarray:
        """Last period's tie as it enters this period's predictor."""
        return np.log1p(ties) if self.is_count else ties
