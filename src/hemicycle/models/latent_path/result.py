"""A fitted latent path model."""

from collections.abc import Iterable
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import stdtr

from hemicycle.data.wording import with_near_matches
from hemicycle.engine.families import Family
from hemicycle.errors import ModelError
from hemicycle.inference.diagnostics import interval, r_hat
from hemicycle.inference.draws import quantity
from hemicycle.models.latent.prediction import spaced
from hemicycle.models.latent.result import LatentResult, coordinate_columns
from hemicycle.models.latent_path.basis import Basis
from hemicycle.models.latent_path.coherence import OVERALL, Coherence, coherence, growth, party_of
from hemicycle.models.latent_path.finding import finding
from hemicycle.models.latent_path.model import LatentPath
from hemicycle.models.latent_path.posterior import PATH_WIDTH
from hemicycle.tasks import RESAMPLING, random_stream

_INTERVAL = ["mean", "sd", "lower", "upper"]


class LatentPathResult(LatentResult):
    """Each node's path, and what the paths say of the groups."""

    kind = "latent_path"
    model_type = LatentPath
    unsummarised = ("coherence",)
    also_diagnosed = ("coherence",)

    def finding(self) -> list[str]:
        return finding(self)

    def positions_at(self, time: float | str) -> pd.DataFrame:
        """Every node's position and its SDs at any time: a period's label, or a point on the
        scale of `network.times` (years, for dated periods)."""
        basis = self._basis.at(self._time(time))[0]
        return self._by_node(np.einsum("dknx,nk->dnx", self._paths, basis), "x")

    def velocities(self, time: float | str | None = None) -> pd.DataFrame:
        """Every node's velocity for each unit of time, by default in the middle of the span."""
        when = self._time(self.network.times.mean() if time is None else time)
        return self._by_node(
            np.einsum("dknx,nk->dnx", self._paths, self._basis.slope_at(when)[0]), "v"
        )

    def movement(self) -> pd.DataFrame:
        """Who moved most: the distance from each node's first position to its last, by rank.

        Uncertainty alone makes a drawn distance long. So `distance` is the length of the mean
        step, and its interval is that of the step along that direction, which can be negative.
        """
        network, draws = self.network, spaced(self.latent["position"].values)
        nodes, labels = np.flatnonzero(network.present.any(axis=0)), self._period_labels
        first = network.present.argmax(axis=0)[nodes]
        last = len(labels) - 1 - network.present[::-1].argmax(axis=0)[nodes]
        steps = (draws[:, last, nodes] - draws[:, first, nodes]).astype(float)
        mean = steps.mean(axis=0)
        direction = mean / np.maximum(np.linalg.norm(mean, axis=1, keepdims=True), 1e-12)
        columns = {"first": labels[first], "last": labels[last]}
        columns |= interval((steps * direction).sum(axis=2))
        table = (
            self._node_columns(last, nodes).assign(**columns).rename(columns={"mean": "distance"})
        )
        return table.sort_values("distance", ascending=False, kind="stable", ignore_index=True)

    def probability_of_movement(self) -> float:
        """That nodes move at all, against a still map, if both were equally likely beforehand.

        It is the Savage-Dickey ratio: how much denser the posterior of `path_sd` is near zero
        than its prior.
        """
        if self.model.shape == "constant":
            return 0.0
        draws, is_real = self._scalars[quantity("path_sd")], self.model.family == Family.normal.name
        near, width = draws.std() / 2, PATH_WIDTH * (self._predictor.ties.std() if is_real else 1)
        still = np.mean(draws < near) / (2 * stdtr(4, near / width) - 1)
        return float(1 / (1 + still))

    def coherence(self, subset: Iterable[str] | None = None) -> pd.DataFrame:
        """Each group's coherence by period, from 0 to 1, with the spread and separation behind it.

        With `subset`, the ids of some nodes, the rows are instead for those nodes and for the
        rest, each measured from the centres of their own groups.
        """
        names, measured = self._coherence(subset)
        chains, value, rows = self.latent.sizes["chain"], measured.value, []
        for part, period in np.argwhere(~np.isnan(value[0].T)):
            draws = value[:, period, part]
            behind = (array[:, period, part].mean() for array in measured)
            agreement = r_hat(draws.reshape(chains, -1))
            rows.append(
                (
                    self._period_labels[period],
                    names[part],
                    *interval(draws).values(),
                    *behind,
                    agreement,
                )
            )
        return pd.DataFrame(
            rows, columns=["time", "group", *_INTERVAL, "spread", "separation", "r_hat"]
        )

    def coherence_growth(self, subset: Iterable[str] | None = None) -> pd.DataFrame:
        """The rise of each group's linear trend in coherence over its periods.

        A few members who happen to switch early, and not late, give a real trend that means
        nothing. So each draw also reweights the members (a Bayesian bootstrap), and the interval
        covers that chance. With `subset`, a last row has the subset's rise less that of the rest.
        """
        names, measured = self._coherence(subset, resample=True)
        value, times = measured.value, self.network.times
        trends = {name: growth(value[:, :, part], times) for part, name in enumerate(names)}
        rises = {name: rise for name, rise in trends.items() if rise is not None}
        if subset is not None and len(rises) == 2:
            rises["subset - rest"] = rises["subset"] - rises["rest"]
        rows = [(name, *interval(rise).values(), np.mean(rise > 0)) for name, rise in rises.items()]
        return pd.DataFrame(rows, columns=["group", *_INTERVAL, "probability_grew"])

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = super().tables()
        if self.model.shape != "constant":
            tables |= {"movement": self.movement(), "velocities": self.velocities()}
        if self.network.groups:
            tables |= {"coherence": self.coherence(), "coherence_growth": self.coherence_growth()}
        return tables

    def _coherence(
        self, subset: Iterable[str] | None, resample: bool = False
    ) -> tuple[list[str], Coherence]:
        network, positions = self.network, spaced(self.latent["position"].values)
        party, weights = party_of(network), None
        if resample:
            rng = random_stream(self.run["seed"], *RESAMPLING)
            weights = rng.standard_exponential(positions.shape[::2])
        if subset is None:
            overall = coherence(positions, party, 0 * party, 1, weights)
            each = coherence(positions, party, party, len(network.groups), weights)
            joined = (np.concatenate(pair, axis=2) for pair in zip(overall, each, strict=True))
            return [OVERALL, *network.groups], Coherence(*joined)
        part = np.broadcast_to(~self._marked(subset), party.shape)
        return ["subset", "rest"], coherence(positions, party, part, 2, weights)

    @cached_property
    def _basis(self) -> Basis:
        return self.model.basis(self.network)

    @property
    def _paths(self) -> np.ndarray:
        return spaced(self.latent["path"].values)

    def _time(self, time: float | str) -> np.ndarray:
        if not isinstance(time, str):
            return np.array([float(time)])
        if time not in self._period_labels:
            raise ModelError(
                f"There is no period {with_near_matches([time], self._period_labels)}."
            )
        return self.network.times[self._period_labels == time]

    def _by_node(self, draws: np.ndarray, letter: str) -> pd.DataFrame:
        nodes = {"node": self.network.nodes, "label": self.network.labels}
        return pd.DataFrame(nodes | coordinate_columns(draws, letter))

    def _next_positions(self, rng: np.random.Generator) -> np.ndarray:
        times = self.network.times
        basis = self._basis.at(times[-1:] + (np.median(np.diff(times)) if len(times) > 1 else 0))
        return np.einsum("cdknx,nk->cdnx", self.latent["path"].values, basis[0])
