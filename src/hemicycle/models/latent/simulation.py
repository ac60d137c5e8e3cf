"""What the simulators of latent space models share: members, and ties given positions."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from hemicycle.data.network import Network
from hemicycle.data.periods import Period
from hemicycle.engine.families import LARGEST_LOG_COUNT, Family
from hemicycle.errors import ModelError
from hemicycle.inference.settings import one_of

_BLOCK = 2**22  # pairs drawn at once


class Simulation(NamedTuple):
    """A simulated network and what made it."""

    network: Network
    truth: dict[str, float]  # by the names in a fit's summary
    positions: np.ndarray  # (period, node, dimension)


@dataclass(frozen=True, kw_only=True)
class TieSettings:
    """How simulated ties depend on positions, and how much of them is seen.

    Attributes
    ----------
    spread
        The negative binomial's size, or the normal's SD.
    dyad_effect, node_effect
        Coefficients of a standard normal dyad covariate `x`, and of a standard normal node
        attribute `w` (as `sender:w` if directed, else as `sum:w`).
    sociality_sd
        The SD of node effects; if directed, receivers get half of it.
    turnover
        The share of nodes that enter late or leave early.
    unobserved
        The share of pairs hidden at random.
    """

    family: str = "bernoulli"
    directed: bool = False
    spread: float = 2.0
    dyad_effect: float = 0.0
    node_effect: float = 0.0
    sociality_sd: float = 0.0
    turnover: float = 0.0
    unobserved: float = 0.0


class TieMaker:
    """Draws each period's ties, and gathers them into a network."""

    def __init__(
        self,
        settings: TieSettings,
        nodes: int,
        periods: int,
        rng: np.random.Generator,
        items: int = 0,
    ) -> None:
        family = one_of("family", settings.family, Family.__members__)
        if nodes < 2 or periods < 1:
            raise ModelError("A simulated network needs at least two nodes and one period.")
        if not (0 <= settings.turnover <= 1 and 0 <= settings.unobserved < 1):
            raise ModelError("turnover and unobserved are shares, between 0 and 1.")
        self.settings, self.family, self.rng = settings, Family[family], rng
        self.is_item, size = np.arange(nodes + items) >= nodes, nodes + items
        self.present = np.ones((periods, size), bool)
        for node in rng.permutation(nodes)[: round(settings.turnover * nodes) * (periods > 1)]:
            cut = rng.integers(1, periods)
            self.present[slice(cut) if rng.random() < 0.5 else slice(cut, None), node] = False
        self.attribute = rng.standard_normal(size)
        self.sender = rng.normal(0, settings.sociality_sd, size)
        self.receiver = rng.normal(0, settings.sociality_sd / 2, size)
        self.ties: list[sparse.csr_array] = []
        self.hidden: list[sparse.csr_array] = []
        self.covariates: list[sparse.csr_array] = []

    def draw(self, positions: np.ndarray, intercept: float, persistence: float = 0.0) -> None:
        """Add the next period. Every pair is drawn, a block of senders at a time."""
        size = len(positions)
        step = max(_BLOCK // size, 1)
        blocks = [
            self._block(slice(first, first + step), positions, intercept, persistence)
            for first in range(0, size, step)
        ]
        kept = self.ties, self.hidden, self.covariates
        for layers, parts in zip(kept, zip(*blocks, strict=True), strict=False):
            layer = sparse.vstack(parts, format="csr")
            layers.append(layer if self.settings.directed else layer + layer.T)

    def _block(
        self, rows: slice, positions: np.ndarray, intercept: float, persistence: float
    ) -> list[sparse.csr_array]:
        """These senders' ties, hidden pairs and covariate; above the diagonal if undirected."""
        settings, rng, nodes = self.settings, self.rng, np.arange(len(positions))
        columns = slice(0 if settings.directed else rows.start, None)
        own = self.sender + settings.node_effect * self.attribute
        other = self.receiver if settings.directed else own
        predictor = intercept + own[rows, None] + other[columns]
        predictor -= cdist(positions[rows], positions[columns])
        present, differ = (
            self.present[len(self.ties)],
            np.not_equal if settings.directed else np.less,
        )
        possible = (
            present[rows, None] & present[columns] & differ(nodes[rows, None], nodes[columns])
        )
        if self.is_item.any():
            possible &= self.is_item[rows, None] != self.is_item[columns]
        covariates = [rng.standard_normal(predictor.shape)] if settings.dyad_effect else []
        for covariate in covariates:
            predictor += settings.dyad_effect * covariate
        if self.ties:
            before = self.ties[-1][rows, columns].tocoo()
            predictor[before.coords] += persistence * self.family.lagged(before.data)
        if self.family.is_count and np.any(predictor[possible] > LARGEST_LOG_COUNT):
            raise ModelError(
                f"The counts explode in period {len(self.ties) + 1}. They are on a log scale, so "
                "lower the intercept, and keep any persistence (delta) below 1."
            )
        ties = self.family.draw(predictor, settings.spread, rng)
        hidden = rng.random(predictor.shape) < settings.unobserved
        skipped = sparse.csr_array((len(predictor), columns.start), dtype=bool)
        return [
            sparse.hstack([skipped, sparse.csr_array(values * possible)], format="csr")
            for values in (ties, hidden, *covariates)
        ]

    def truth(self) -> dict[str, float]:
        settings, directed = self.settings, self.settings.directed
        truth = {
            "beta[x]": settings.dyad_effect,
            "beta[sender:w]" if directed else "beta[sum:w]": settings.node_effect,
            "sender_sd" if directed else "sociality_sd": settings.sociality_sd,
            "receiver_sd": directed * settings.sociality_sd / 2,
            "popularity_sd": self.is_item.any() * settings.sociality_sd,
            "size": (self.family is Family.negative_binomial) * settings.spread,
            "tie_sd": (self.family is Family.normal) * settings.spread,
        }
        return {name: float(value) for name, value in truth.items() if value}

    def network(self, groups: Sequence[str], membership: np.ndarray, record: Mapping) -> Network:
        counts = np.cumsum(self.is_item), np.cumsum(~self.is_item)
        names = [
            f"item_{item}" if is_item else f"member_{member}"
            for is_item, item, member in zip(self.is_item, *counts, strict=True)
        ]
        attribute = np.broadcast_to(self.attribute, self.present.shape)
        network = Network(
            nodes=tuple(names),
            periods=tuple(Period(str(t + 1)) for t in range(len(self.ties))),
            ties=tuple(t - t * h for t, h in zip(self.ties, self.hidden, strict=True)),
            unobserved=tuple(self.hidden),
            present=self.present,
            groups=tuple(groups),
            membership=np.where(self.present & ~self.is_item, membership, -1),
            directed=self.settings.directed,
            is_item=self.is_item if self.is_item.any() else None,
            node_covariates={"w": attribute} if self.settings.node_effect else {},
            dyad_covariates={"x": tuple(self.covariates)} if self.covariates else {},
        )
        return network.after("simulate", {**record, "notes": ["These data are simulated."]})


def split_into_groups(nodes: int, shares: Sequence[float]) -> np.ndarray:
    """Each node's group, with sizes in proportion to the shares."""
    bounds = np.cumsum(shares) / np.sum(shares)
    return np.searchsorted(bounds, (np.arange(nodes) + 0.5) / nodes)
