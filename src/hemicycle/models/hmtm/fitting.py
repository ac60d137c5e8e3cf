"""The stages of a fit, from layers to the labelled tree that is a result."""

from collections.abc import Iterator
from concurrent.futures import Executor
from itertools import pairwise, repeat
from typing import TYPE_CHECKING

import numpy as np
import xarray as xr

from hemicycle.data.network import Network
from hemicycle.data.wording import counted
from hemicycle.errors import ModelError
from hemicycle.inference.checkpoints import Checkpoint, run_to_dataset
from hemicycle.inference.draws import label_draws, quantity
from hemicycle.inference.sampling import Plan, run_chains
from hemicycle.models.hmtm.blocks import find_blocks, renumbered
from hemicycle.models.hmtm.chains import RegimeChains
from hemicycle.models.hmtm.criteria import assess, draws_for
from hemicycle.models.hmtm.distinctive import distinctive_ties
from hemicycle.models.hmtm.gibbs import Regime
from hemicycle.models.hmtm.identified import GLOBALS, Maps, aligned_maps
from hemicycle.models.hmtm.layers import prepare
from hemicycle.models.hmtm.noise import information_share, layer_variances, measure_noise
from hemicycle.models.hmtm.partitions import Partitions, average_loss
from hemicycle.models.hmtm.scoring import Segment, structure_evidence
from hemicycle.models.hmtm.search import SHOWN_BREAKS, Search
from hemicycle.progress import Progress, Step
from hemicycle.tasks import random_stream

if TYPE_CHECKING:
    from hemicycle.models.hmtm.model import HMTM

LEAST_EVIDENCE = 3.0  # the log Bayes factor from which a regime is said to have structure


class Fitting:
    """One model and one network. Periods with ties are layers, and layers with news are steps."""

    def __init__(self, model: "HMTM", network: Network, pool: Executor, progress: Progress) -> None:
        self.model, self.network, self.pool, self.progress = model, network, pool, progress
        self.labels = [period.label for period in network.periods]
        progress(Step("Preparing layers"))
        self.layers = prepare(network, model.correction)
        if len(self.layers.periods) < (2 if model.breaks else 1):
            raise ModelError(
                "Finding breaks needs at least two periods with ties that differ between pairs, "
                f"and the network has {len(self.layers.periods)}. Choose a shorter --period, or a "
                "lower --threshold. To describe a single period, give --breaks 0."
            )
        self.series = measure_noise(
            self.layers.stack,
            model.rank,
            persistent=model.persistence,
            dispersion=model.dispersion,
            jitter=model.jitter,
        )
        self.variance = layer_variances(self.layers.stack)
        self.period_of_step = self.layers.periods[self.series.layer_of]

    def search(self, checkpoint: Checkpoint | None = None) -> Partitions:
        """Weigh the partitions of the steps."""
        model, steps = self.model, len(self.period_of_step)
        asked = model.breaks if isinstance(model.breaks, int) else 0
        if asked >= steps:
            raise ModelError(
                f"There is room for at most {counted(steps - 1, 'break')}, not {asked}: only "
                f"{counted(steps, 'period')} have ties and differ from the one before."
            )
        search = Search(self.series, model.rank, model.stay, self.pool, self.progress, checkpoint)
        return search.run(asked)

    def find_breaks(self, kept: Checkpoint) -> dict[str, xr.Dataset]:
        """The groups of the result that more draws would not change."""
        partitions = self.search(kept)
        chances = partitions.count_probabilities()
        count = self.model.breaks if isinstance(self.model.breaks, int) else int(chances.argmax())
        starts = sorted(self.labels.index(str(label)) for label in self.model.breaks_at)
        starts = starts or self.period_of_step[list(partitions.best[count])].tolist()
        return {
            "ties": distinctive_ties(self.network, self.layers, self._segments(starts)),
            "periods": self._periods(partitions, count, starts),
            "partitions": self._partitions(partitions, count, kept),
        }

    def draw_maps(
        self, regime_of: np.ndarray, plan: Plan, kept: Checkpoint
    ) -> dict[str, xr.Dataset]:
        """The groups that hold draws, given each period's regime. Chains go on from `kept.run`."""
        segments = self._segments((np.flatnonzero(np.diff(regime_of)) + 1).tolist())
        regimes = [self._regime(s, information_share(self.series, *s)) for s in segments]
        chains = RegimeChains(regimes, self.model.rank, plan.warmup, kept.seed)
        run = run_chains(
            chains.sampler(), plan, kept.run, self.pool, self.progress, kept.save_if_due
        )
        states = chains.unpacked(np.concatenate(run.stacked("states")))
        names = [quantity(g, regime=str(m + 1)) for m in range(len(regimes)) for g in GLOBALS]
        return {
            "posterior": label_draws(names, run.stacked("observed")),
            "latent": self._latent(list(map(aligned_maps, regimes, states)), segments, plan.chains),
            "sampler": run_to_dataset(run),
        }

    def _segments(self, starts: list[int]) -> list[Segment]:
        """The layers of each regime, given the periods that begin a new one."""
        bounds = np.searchsorted(self.layers.periods, [0, *starts, len(self.labels)]).tolist()
        for start, (first, stop) in zip([0, *starts], pairwise(bounds), strict=True):
            if first == stop:
                raise ModelError(
                    f"The regime that begins in {self.labels[start]} has no ties. Move or drop one "
                    "of the breaks around it."
                )
        return list(pairwise(bounds))

    def _regime(self, segment: Segment, power: float) -> Regime:
        freedom = self.model.freedom if self.model.errors == "student" else np.inf
        rows = self.layers.stack.rows(*segment)
        return Regime.of(rows, self.variance[slice(*segment)], power, freedom)

    def _by_period(self, by_step: np.ndarray) -> np.ndarray:
        spread = np.zeros((*by_step.shape[:-1], len(self.labels)))
        spread[..., self.period_of_step] = by_step
        return spread

    def _periods(self, partitions: Partitions, count: int, starts: list[int]) -> xr.Dataset:
        times = np.arange(len(self.labels))
        by_count = np.array([places.sum(axis=0) for places in partitions.places])
        given = self.model.breaks != "auto" and not self.model.breaks_at
        chance = by_count[count] if given else partitions.count_probabilities() @ by_count
        begun = self._by_period(partitions.places[count]).cumsum(axis=1)
        if self.model.breaks_at:
            begun = times >= np.array(starts)[:, None]
        begun = np.vstack([np.ones(len(times)), begun, np.zeros(len(times))])
        persistence = np.full(len(times), np.nan)
        persistence[self.layers.periods[1:]] = self.series.persistence[1:]
        variables = {
            "regime_of": ("time", np.searchsorted(starts, times, "right") + 1),
            "break_probability": ("time", self._by_period(chance).clip(0, 1)),
            "regime_probability": (("regime", "time"), (begun[:-1] - begun[1:]).clip(0, 1)),
            "has_ties": ("time", np.isin(times, self.layers.periods)),
            "has_news": ("time", np.isin(times, self.period_of_step)),
            "persistence": ("time", persistence),
        }
        return xr.Dataset(variables, {"time": self.labels}, {"dispersion": self.series.dispersion})

    def _partitions(self, partitions: Partitions, count: int, kept: Checkpoint) -> xr.Dataset:
        chances = partitions.count_probabilities()
        shown = min(len(chances), max(SHOWN_BREAKS, count, int(chances.argmax()) + 2) + 1)
        starts = [self.period_of_step[list(best)].tolist() for best in partitions.best[:shown]]
        cuts = [self._segments(periods) for periods in starts]
        segments = sorted({segment for cut in cuts for segment in cut})

        def assess_each(left: list[Segment]) -> Iterator[tuple[float, float]]:
            return self.pool.map(
                assess,
                [self._regime(segment, 1.0) for segment in left],
                repeat(self.model.rank),
                repeat(draws_for(self.layers.stack.values.size)),
                [random_stream(kept.seed, 0, *segment) for segment in left],
            )

        outcomes = kept.map("criteria", assess_each, segments)
        assessed = {}
        for done, (segment, outcome) in enumerate(zip(segments, outcomes, strict=True), 1):
            assessed[segment] = outcome
            self.progress(Step("Comparing numbers of breaks", done, len(segments)))
        totals = np.array([np.sum([assessed[segment] for segment in cut], axis=0) for cut in cuts])
        columns = {
            "probability": chances[:shown],
            "log_marginal_likelihood": partitions.log_marginal[:shown] - partitions.log_marginal[0],
            "log_likelihood": totals[:, 0],
            "waic": totals[:, 1],
            "average_loss": [
                average_loss(p, self.period_of_step) for p in partitions.places[:shown]
            ],
        }
        begins = np.array([np.isin(range(len(self.labels)), periods) for periods in starts])
        return xr.Dataset(
            {name: ("breaks", column) for name, column in columns.items()}
            | {"begins": (("breaks", "time"), begins)},
            {"breaks": range(shown), "time": self.labels},
        )

    def _latent(self, maps: list[Maps], segments: list[Segment], chains: int) -> xr.Dataset:
        positions = _oriented(np.array([own.positions for own in maps]))
        weights = np.full((positions.shape[1], len(self.labels), self.model.rank), np.nan)
        weights[:, self.layers.periods] = np.concatenate([own.weights for own in maps], axis=1)
        ranks = self.model.rank, self.model.rank + 1
        evidence, further = np.array(
            [structure_evidence(self.series, ranks, s) for s in segments]
        ).T
        found = [
            find_blocks(draws, self.model.blocks if support >= LEAST_EVIDENCE else 1)
            for draws, support in zip(positions, evidence, strict=True)
        ]
        blocks, certainty = map(np.array, zip(*found, strict=True))
        back = np.argsort(self.layers.order)

        def by_chain(draws: np.ndarray) -> np.ndarray:
            return draws.reshape(chains, -1, *draws.shape[1:]).astype(np.float32)

        variables = {
            "position": (
                ("chain", "draw", "regime", "node", "dimension"),
                by_chain(positions[:, :, back].swapaxes(0, 1)),
            ),
            "weight": (("chain", "draw", "time", "dimension"), by_chain(weights)),
            "block": (("regime", "node"), renumbered(blocks)[:, back]),
            "block_probability": (("regime", "node"), certainty[:, back]),
            "evidence": ("regime", evidence),
            "further_evidence": ("regime", further - evidence),
        }
        return xr.Dataset(variables, {"time": self.labels, "node": list(self.network.nodes)})


def _oriented(positions: np.ndarray) -> np.ndarray:
    """Point each axis as in the regime before, and in the first along its longer tail."""
    means = np.nan_to_num(positions.mean(axis=1))
    guide = means[0] ** 2
    for draws, mean in zip(positions, means, strict=True):
        signs = np.where(np.sum(mean * guide, axis=0) < 0, -1.0, 1.0)
        draws *= signs
        guide = mean * signs
    return positions
