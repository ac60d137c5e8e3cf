"""What the results of all latent space models offer."""

from abc import abstractmethod
from collections.abc import Iterable
from concurrent.futures import Executor
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
import xarray as xr

from hemicycle import __version__
from hemicycle.data.groups import group_names
from hemicycle.data.network import Network
from hemicycle.data.wording import counted, with_near_matches
from hemicycle.engine.alignment import sharpen
from hemicycle.errors import ModelError
from hemicycle.inference.checkpoints import longer_plan, run_from_dataset
from hemicycle.inference.diagnostics import interval, standard_error
from hemicycle.inference.sampled import SampledResult
from hemicycle.inference.sampling import sample
from hemicycle.models.latent.assessment import Pointwise, auc_table, pointwise
from hemicycle.models.latent.checks import predictive_checks
from hemicycle.models.latent.distances import group_distances
from hemicycle.models.latent.forecast import forecast_ties
from hemicycle.models.latent.labelling import result_tree
from hemicycle.models.latent.orientation import anchor
from hemicycle.models.latent.prediction import Predictor, assessed, observed_pairs, spaced
from hemicycle.models.latent.specification import LatentModel
from hemicycle.models.latent.turns import centrality
from hemicycle.progress import Progress, silent
from hemicycle.tasks import CHECKING, FORECASTING, random_stream


def coordinate_columns(draws: np.ndarray, letter: str) -> dict[str, np.ndarray]:
    """x1, x2, ... and x1_sd, x2_sd, ... from (draw, row, dimension)."""
    moments = {"": draws.mean(0, float), "_sd": draws.std(0, float)}
    return {
        f"{letter}{k + 1}{suffix}": column
        for suffix, values in moments.items()
        for k, column in enumerate(values.T)
    }


class LatentResult(SampledResult):
    """Global draws in `posterior`, thinned and aligned positions in `latent`, and the network."""

    model_type: ClassVar[type[LatentModel]]
    # If one period's map can turn or flip against the next, a plain mean would blur it flat.
    periods_turn_freely: ClassVar[bool] = False

    @cached_property
    def network(self) -> Network:
        """The data that were fitted, with the record of how they were prepared."""
        return Network.from_datatree(self.tree.children["network"])

    @cached_property
    def model(self) -> Any:
        """The specification that was fitted."""
        return self.model_type(**self.run["settings"])

    @cached_property
    def latent(self) -> xr.Dataset:
        """Draws of `position` (chain, draw, time, node, dimension), and of the other terms."""
        return self.tree["latent"].to_dataset()

    def positions(self) -> pd.DataFrame:
        """Each present node's mean position and its SDs, by period.

        `radius` is its mean distance from that period's centre. It is much longer than the mean
        position when the data say how far out a node is, but not on which side.
        """
        return self._positions.copy()

    def orientation(self) -> str:
        """The rule by which the map was turned, in words."""
        return anchor(self.network, self.model.left)[1]

    def sociality(self) -> pd.DataFrame:
        """Each node's effect on the predictor: one `role` if undirected, else two."""
        if "effect" not in self.latent:
            raise ModelError("This model has no sociality effects. Fit it with sociality=True.")
        network, draws = self.network, spaced(self.latent["effect"].values)
        roles = ["sender", "receiver"] if network.directed else ["sociality"]
        nodes = {"node": network.nodes, "label": network.labels}
        tables = [
            pd.DataFrame({**nodes, "role": role, **interval(draws[:, index].astype(float))})
            for index, role in enumerate(roles)
        ]
        return pd.concat(tables, ignore_index=True)

    def distances(self) -> pd.DataFrame:
        """Mean latent distances by period: overall, within each group and between groups."""
        return self._distances.copy()

    def auc(self) -> pd.DataFrame:
        """How well each pair's mean expected tie tells ties from non-ties, in sample."""
        return self._auc.copy()

    def criteria(self) -> pd.DataFrame:
        """DIC and WAIC as deviances (lower is better), with their effective parameters.

        DIC's penalty is half the deviance's variance, and its `error` is Monte Carlo error.
        WAIC's `error` is the standard error over dyads.
        """
        waic, penalty = self.pointwise_waic(), self._dyad_weight * self._pointwise.variance.sum()
        rows = [("DIC", *self._dic), ("WAIC", waic.sum(), waic.std() * len(waic) ** 0.5, penalty)]
        return pd.DataFrame(rows, columns=["criterion", "value", "error", "effective_parameters"])

    def pointwise_waic(self) -> np.ndarray:
        """Each observed dyad's share of WAIC, in an order that depends on the network alone."""
        terms = self._pointwise
        return -2 * self._dyad_weight * (terms.log_score - terms.variance)

    def dyads_used(self) -> np.ndarray:
        """(3, dyad): the period and the two nodes of each dyad in the likelihood, as indices."""
        return np.array([self._predictor.period, self._predictor.source, self._predictor.target])

    @property
    def dic(self) -> float:
        """The deviance information criterion."""
        return self._dic[0]

    def checks(self) -> pd.DataFrame:
        """Statistics of the real network beside those of networks drawn from the fit."""
        return self._checks.copy()

    def forecast(self, nodes: Iterable[str] | None = None) -> pd.DataFrame:
        """Each pair's expected tie in the next period (its probability, for binary ties).

        The last period's members, groups, covariates and parameters are taken to carry on.
        `nodes` limits the table to pairs among those ids. Without it, a network with more than
        1,500 nodes in a period gives the pairs among a sample.
        """
        network, among = self.network, self._assessed[-1]
        if nodes is not None:
            among = network.present[-1] & self._marked(nodes)
        positions = self._next_positions(random_stream(self.run["seed"], *FORECASTING))
        return forecast_ties(self.model, network, self.latent, positions, among)

    def extend(
        self, draws: int, *, executor: Executor | None = None, progress: Progress = silent
    ) -> Self:
        """A new result with `draws` more in each chain, as if they had been asked for at first."""
        plan = longer_plan(self.run, draws)
        if self.run["version"] != __version__:
            raise ModelError(
                f"This result was made by Hemicycle {self.run['version']}, and only that version "
                "can carry its chains on. Fit the model again with more draws."
            )
        run, seed = run_from_dataset(self.tree["sampler"].to_dataset()), self.run["seed"]
        posterior = self.model.bind(self.network)
        run = sample(posterior, plan, seed, 0, resume=run, executor=executor, progress=progress)
        return type(self)(result_tree(posterior, plan, seed, run))

    def describe_fit(self) -> str:
        """What was fitted, how well, and whether the chains converged, in words."""
        network, auc = self.network, self.auc()["auc"].iloc[-1]
        size = (
            f"{counted(len(network.nodes), 'node')} over {counted(len(network.periods), 'period')}"
        )
        quality = f", with an in-sample AUC of {auc:.3f}" if np.isfinite(auc) else ""
        return f"The model places {size}{quality}. {self.convergence()}"

    def notes(self) -> list[str]:
        """What the model made of data that it could not use as they stand."""
        (observed, total), notes = self._pair_counts, []
        if observed < total:
            notes.append(
                "The fit used every node. AUC, WAIC, mean distances, predictive checks and "
                f"forecasts use a sample of {self._assessed.any(axis=0).sum():,} nodes."
            )
        if left_out := observed - len(self._predictor.ties):
            notes.append(
                f"{counted(left_out, 'observed pair')} did not enter the likelihood, because a "
                "covariate or the same pair's tie in the period before is missing."
            )
        return notes

    def tables(self) -> dict[str, pd.DataFrame]:
        effects = {"sociality": self.sociality()} if self.model.sociality else {}
        return {
            "summary": self.summary(),
            "positions": self.positions(),
            "density": self.network.density(),
            "distances": self.distances(),
            "auc": self.auc(),
            "criteria": self.criteria(),
            "checks": self.checks(),
            **effects,
        }

    @abstractmethod
    def _next_positions(self, rng: np.random.Generator) -> np.ndarray:
        """(chain, draw, node, dimension), one period after the last."""

    @property
    def _period_labels(self) -> np.ndarray:
        return np.array([period.label for period in self.network.periods], object)

    def _marked(self, nodes: Iterable[str]) -> np.ndarray:
        chosen, known = (
            {nodes} if isinstance(nodes, str) else set(map(str, nodes)),
            self.network.nodes,
        )
        if unknown := sorted(chosen - set(known)):
            raise ModelError(f"The network has no node {with_near_matches(unknown, known)}.")
        return np.array([node in chosen for node in known])

    def _node_columns(self, period: np.ndarray, node: np.ndarray) -> pd.DataFrame:
        network = self.network
        return pd.DataFrame(
            {
                "node": np.array(network.nodes, object)[node],
                "label": np.array(network.labels, object)[node],
                "group": group_names(network.groups)[network.membership[period, node]],
            }
        )

    @cached_property
    def _positions(self) -> pd.DataFrame:
        network, weights = self.network, centrality(self.network)
        period, node = np.nonzero(network.present)
        points, radii = spaced(self.latent["position"].values)[:, period, node], np.empty(len(node))
        for t in np.unique(period):
            here, weight = points[:, period == t], weights[t, network.present[t]]
            centre = np.average(here, axis=1, weights=weight, keepdims=True)
            radii[period == t] = np.linalg.norm(here - centre, axis=2).mean(axis=0)
            if self.periods_turn_freely:
                points[:, period == t] = sharpen(here, weight)
        table = self._node_columns(period, node).assign(**coordinate_columns(points, "x"))
        table.insert(0, "time", self._period_labels[period])
        return table.assign(radius=radii)

    @cached_property
    def _predictor(self) -> Predictor:
        return Predictor(self.model, self.network, self._assessed)

    @cached_property
    def _assessed(self) -> np.ndarray:
        return assessed(self.network)

    @cached_property
    def _pair_counts(self) -> tuple[int, int]:
        return observed_pairs(self.network, self._assessed)

    @property
    def _dyad_weight(self) -> float:
        """How many of the likelihood's terms each assessed dyad stands for."""
        return self.model.pair_weight(self.network) * self._pair_counts[1] / self._pair_counts[0]

    @cached_property
    def _auc(self) -> pd.DataFrame:
        return auc_table(self._predictor, self._pointwise.expected)

    @cached_property
    def _dic(self) -> tuple[float, float, float]:
        """Its value, its Monte Carlo error and its effective parameters."""
        deviance = -2 * self.tree["sample_stats"].to_dataset()["log_likelihood"].values
        terms = deviance + 0.5 * (deviance - deviance.mean()) ** 2
        return float(terms.mean()), standard_error(terms), 0.5 * deviance.var()

    @cached_property
    def _pointwise(self) -> Pointwise:
        return pointwise(self._predictor, self.latent)

    @cached_property
    def _distances(self) -> pd.DataFrame:
        return group_distances(self.network, spaced(self.latent["position"].values), self._assessed)

    @cached_property
    def _checks(self) -> pd.DataFrame:
        rng = random_stream(self.run["seed"], *CHECKING)
        return predictive_checks(self._predictor, self.latent, rng)
