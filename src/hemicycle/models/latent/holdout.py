"""Hiding some ties from a fit, and scoring it on them afterwards."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from hemicycle.data.network import Network
from hemicycle.errors import ModelError
from hemicycle.models.latent.assessment import are_ties, area_under_curve, pointwise
from hemicycle.models.latent.packing import tie_matrix
from hemicycle.models.latent.prediction import Predictor, assessed
from hemicycle.models.latent.result import LatentResult


class HeldOut(NamedTuple):
    """A value for each hidden dyad, in an order that depends on the network alone."""

    tied: np.ndarray
    expected: np.ndarray
    log_score: np.ndarray

    @property
    def auc(self) -> float:
        return area_under_curve(self.tied, self.expected)

    @property
    def auc_error(self) -> float:
        """The standard error of DeLong, DeLong and Clarke-Pearson."""
        sides = self.expected[self.tied], self.expected[~self.tied]
        if min(map(len, sides)) < 2:
            return np.nan
        shares = (np.searchsorted(np.sort(b), a) / len(b) for a, b in (sides, sides[::-1]))
        return float(np.sqrt(sum(share.var(ddof=1) / len(share) for share in shares)))


def hide_ties(network: Network, share: float, rng: np.random.Generator) -> Network:
    """The network with a random share of its assessed, observed dyads made unobserved."""
    if not 0 < share < 1:
        raise ModelError(f"The share of ties to hold out must be between 0 and 1, not {share!r}.")
    ties, unobserved = [], []
    for period, (layer, among) in enumerate(zip(network.ties, assessed(network), strict=True)):
        nodes = np.flatnonzero(among)
        chosen = ~np.isnan(tie_matrix(network, period, nodes))
        chosen &= rng.random(chosen.shape) < share
        rows, columns = np.nonzero(
            chosen if network.directed else np.triu(chosen) | np.triu(chosen).T
        )
        hidden = sparse.csr_array((np.ones(len(rows)), (nodes[rows], nodes[columns])), layer.shape)
        ties.append(layer - layer * hidden)
        unobserved.append((network.unobserved[period] + hidden).astype(bool))
    return replace(network, ties=tuple(ties), unobserved=tuple(unobserved))


def score_hidden(fit: LatentResult, whole: Network) -> HeldOut:
    """How a fit to `hide_ties(whole)` predicts what was hidden from it."""
    predictor = Predictor(fit.model, whole)
    hidden, terms = predictor.of(fit.network.unobserved), pointwise(predictor, fit.latent)
    tied = are_ties(predictor.ties, predictor.family, predictor.ties)
    return HeldOut(tied[hidden], terms.expected[hidden], terms.log_score[hidden])
