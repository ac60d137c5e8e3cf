"""A fitted hidden Markov tensor model."""

import json
from concurrent.futures import Executor
from dataclasses import asdict
from functools import cached_property

import numpy as np
import pandas as pd
import xarray as xr

from hemicycle import __version__
from hemicycle.data.groups import group_names
from hemicycle.data.network import Network
from hemicycle.data.pairs import possible_pairs
from hemicycle.data.wording import counted, listed
from hemicycle.engine.compilation import announcing_compilation
from hemicycle.errors import InputError
from hemicycle.inference.checkpoints import Checkpoint, longer_plan, run_from_dataset
from hemicycle.inference.diagnostics import interval
from hemicycle.inference.sampled import SampledResult
from hemicycle.models.hmtm.blocks import NO_BLOCK
from hemicycle.models.hmtm.chains import GibbsChain
from hemicycle.models.hmtm.finding import finding
from hemicycle.models.hmtm.fitting import Fitting
from hemicycle.models.hmtm.maps import draw_maps
from hemicycle.models.hmtm.model import HMTM
from hemicycle.models.hmtm.scoring import LEAST_EVIDENCE
from hemicycle.progress import Progress, silent
from hemicycle.tasks import workers


class HMTMResult(SampledResult):
    """The breaks, and each regime's map, blocks and ties. Regimes and blocks count from 1."""

    kind = "hmtm"

    @cached_property
    def network(self) -> Network:
        """The data that were fitted, with the record of how they were prepared."""
        return Network.from_datatree(self.tree.children["network"])

    @cached_property
    def model(self) -> HMTM:
        """The specification that was fitted."""
        return HMTM(**self.run["settings"])

    def finding(self) -> list[str]:
        return finding(self)

    def breaks(self) -> pd.DataFrame:
        """The probability that each period begins a new regime, and whether it was `selected`.

        Probabilities are averaged over the number of breaks, unless that was given.
        """
        return pd.DataFrame(
            {
                "time": pd.array(self._times[1:], "str"),
                "probability": self._periods["break_probability"].values[1:],
                "selected": np.diff(self._regime_of) > 0,
            }
        )

    def break_counts(self) -> pd.DataFrame:
        """For each number of breaks: its probability, its best partition, and the diagnostics.

        `log_marginal_likelihood` is measured from that of no breaks. `log_likelihood` and `waic`
        take all ties as independent, as the paper does, so they favour too many breaks.
        """
        partitions = self.tree["partitions"].to_dataset()
        table = partitions.drop_dims("time").to_dataframe().reset_index()
        begins = partitions["begins"].values.astype(bool)
        table.insert(2, "best_partition", [", ".join(self._times[row]) for row in begins])
        return table

    def regimes(self) -> pd.DataFrame:
        """A row a regime: its `first` and `last` periods, dates, blocks and most distinctive ties.

        `evidence` is the log Bayes factor for any `structure` in it, against none.
        """
        ties, rows = self.distinctive_ties(), []
        for m, blocks in enumerate(self._latent["block"].values):
            periods = [self.network.periods[t] for t in np.flatnonzero(self._regime_of == m)]
            own, evidence = (
                ties[ties["regime"] == m + 1].head(3),
                self._latent["evidence"].values[m],
            )
            rows.append(
                {
                    "regime": m + 1,
                    "first": periods[0].label,
                    "last": periods[-1].label,
                    "start": periods[0].start,
                    "end": periods[-1].end,
                    "periods": len(periods),
                    "nodes": np.count_nonzero(blocks != NO_BLOCK),
                    "blocks": len(set(blocks) - {NO_BLOCK}),
                    "structure": evidence >= LEAST_EVIDENCE,
                    "evidence": evidence,
                    "ties": "; ".join(own["source_label"] + " – " + own["target_label"]),
                }
            )
        return pd.DataFrame(rows)

    def regime_probabilities(self) -> pd.DataFrame:
        """The probability of each regime in each period, given the number of regimes."""
        chances = self._periods["regime_probability"].values.T
        period, regime = np.indices(chances.shape).reshape(2, -1)
        return pd.DataFrame(
            {"time": self._times[period], "regime": regime + 1, "probability": chances.ravel()}
        )

    def blocks(self) -> pd.DataFrame:
        """Each node's position and block in each regime, with the probability of that block.

        `group` is the node's in the last period of the regime in which it was present.
        """
        regime, node = np.nonzero(self._latent["block"].values != NO_BLOCK)
        present = self.network.present[:, node] & (self._regime_of[:, None] == regime)
        period = len(present) - 1 - present[::-1].argmax(axis=0)
        return self._placed(period, node).drop(columns="time")

    def positions(self) -> pd.DataFrame:
        """Each present node's position by period, which is that of the period's regime."""
        placed = self._latent["block"].values[self._regime_of] != NO_BLOCK
        return self._placed(*np.nonzero(self.network.present & placed))

    def block_changes(self) -> pd.DataFrame:
        """Who is in another block after each break, between regimes that both have structure.

        `probability` is that of being in both the blocks named.
        """
        blocks, regimes = self.blocks(), self.regimes().set_index("regime")
        blocks = blocks[blocks["regime"].map(regimes["structure"])]
        earlier = blocks.assign(regime=blocks["regime"] + 1)
        both = blocks.merge(earlier, on=["regime", "node"], suffixes=("", "_before"))
        moved = both[both["block"] != both["block_before"]].reset_index(drop=True)
        return moved[["regime", "node", "label", "group"]].assign(
            time=moved["regime"].map(regimes["first"]),
            from_block=moved["block_before"],
            to_block=moved["block"],
            probability=moved["block_probability"] * moved["block_probability_before"],
        )

    def weights(self) -> pd.DataFrame:
        """Each dimension's weight in each period with ties. Above zero, like ties with like."""
        draws = self._pooled("weight")
        period, dimension = np.nonzero(~np.isnan(draws[0]))
        place = {"time": self._times[period], "regime": self._regime_of[period] + 1}
        estimates = interval(draws[:, period, dimension])
        return pd.DataFrame({**place, "dimension": dimension + 1, **estimates})

    def distinctive_ties(self) -> pd.DataFrame:
        """For each regime, the pairs that are most above their level in the other regimes.

        `excess` allows for each period's volume, and the two means are in the data's own units.
        """
        ties = pd.DataFrame({name: array.values for name, array in self.tree["ties"].items()})
        nodes, labels = np.array(self.network.nodes, object), np.array(self.network.labels, object)
        ends = {end: ties.pop(end).to_numpy(int) for end in ("source", "target")}
        names = {end: pd.array(nodes[index], "str") for end, index in ends.items()}
        names |= {f"{end}_label": pd.array(labels[index], "str") for end, index in ends.items()}
        return pd.DataFrame({"regime": ties.pop("regime").astype(int), **names, **ties})

    def mean_ties(self, regime: int) -> np.ndarray:
        """Each pair's mean tie over a regime, in the order of the nodes. NaN if unseen."""
        network, periods = self.network, np.flatnonzero(self._regime_of == regime - 1).tolist()
        if not periods:
            raise InputError(f"The regimes run from 1 to {self._regime_of[-1] + 1}, not {regime}.")
        seen = sum(possible_pairs(network, t) & ~network.unobserved[t].toarray() for t in periods)
        return sum(network.ties[t].toarray() for t in periods) / np.where(seen, seen, np.nan)

    def periods(self) -> pd.DataFrame:
        """Each period's regime, and the share of the period before that carried over into it."""
        names = "persistence", "has_ties", "has_news"
        columns = {name: self._periods[name].values for name in names}
        table = pd.DataFrame({"time": self._times, "regime": self._regime_of + 1, **columns})
        return table.astype({"has_ties": bool, "has_news": bool})

    def notes(self) -> list[str]:
        """What the model made of data that it could not use as they stand."""
        periods = self.periods()
        faults = {
            "no ties, or none that differ once degree is allowed for": ~periods["has_ties"],
            "the same ties as the period before": periods["has_ties"] & ~periods["has_news"],
        }
        return [
            f"{counted(int(chosen.sum()), 'period')} had {fault}, so no break was sought there: "
            f"{listed(periods['time'][chosen], 5)}."
            for fault, chosen in faults.items()
            if chosen.any()
        ]

    def underfitted(self) -> list[int]:
        """The regimes whose data support at least one more dimension than the model has."""
        further = self._latent["further_evidence"].values
        return (1 + np.flatnonzero(further >= LEAST_EVIDENCE)).tolist()

    def extend(
        self, draws: int, *, executor: Executor | None = None, progress: Progress = silent
    ) -> HMTMResult:
        """A new result with `draws` more in each chain, as if they had been asked for at first.

        A result that holds no chains of this version is fitted again from the start.
        """
        record, plan = self.run, longer_plan(self.run, draws)
        model, network, seed = self.model, self.network, record["seed"]
        if "sampler" not in self.tree or record["version"] != __version__:
            options = {"executor": executor, "progress": progress, **asdict(plan)}
            return model.fit(network, seed=seed, **options)
        kept = Checkpoint(None, model, network, plan, seed)
        kept.run = run_from_dataset(self.tree["sampler"].to_dataset(), GibbsChain)
        with announcing_compilation(progress), workers(executor) as pool:
            groups = draw_maps(Fitting(model, network, pool, progress), self._regime_of, plan, kept)
        record |= {"sampling": asdict(plan), "draws": plan.draws}
        record["sampling_cpu_seconds"] += kept.cpu_seconds
        record.pop("command", None)  # it would give the shorter fit
        root = xr.Dataset(attrs={"run": json.dumps(record)})
        return HMTMResult(xr.DataTree.from_dict({"/": root, **self.tree.children, **groups}))

    def tables(self) -> dict[str, pd.DataFrame]:
        names = "summary breaks regimes break_counts regime_probabilities periods positions blocks"
        names += " block_changes weights distinctive_ties"
        return {name: getattr(self, name)() for name in names.split()}

    def _placed(self, period: np.ndarray, node: np.ndarray) -> pd.DataFrame:
        network, regime, draws = self.network, self._regime_of[period], self._pooled("position")
        table = {
            "time": self._times[period],
            "node": np.array(network.nodes, object)[node],
            "label": np.array(network.labels, object)[node],
            "group": group_names(network.groups)[network.membership[period, node]],
        }
        for suffix, values in {"": draws.mean(axis=0), "_sd": draws.std(axis=0)}.items():
            table |= {f"x{k + 1}{suffix}": x for k, x in enumerate(values[regime, node].T)}
        table["regime"] = regime + 1
        for name in "block", "block_probability":
            table[name] = self._latent[name].values[regime, node]
        return pd.DataFrame(table)

    def _pooled(self, name: str) -> np.ndarray:
        return np.concatenate(self._latent[name].values, dtype=float)

    @cached_property
    def _latent(self) -> xr.Dataset:
        return self.tree["latent"].to_dataset()

    @cached_property
    def _periods(self) -> xr.Dataset:
        return self.tree["periods"].to_dataset()

    @cached_property
    def _regime_of(self) -> np.ndarray:
        return self._periods["regime_of"].values - 1

    @cached_property
    def _times(self) -> np.ndarray:
        return np.array([period.label for period in self.network.periods], object)
