"""The breaks as the labelled groups of a result."""

from collections.abc import Iterator
from itertools import repeat

import numpy as np
import xarray as xr

from hemicycle.inference.checkpoints import Checkpoint
from hemicycle.models.hmtm.criteria import assess, draws_for
from hemicycle.models.hmtm.distinctive import distinctive_ties
from hemicycle.models.hmtm.fitting import Fitting
from hemicycle.models.hmtm.partitions import Partitions, average_loss
from hemicycle.models.hmtm.scoring import Segment
from hemicycle.models.hmtm.search import SHOWN_BREAKS
from hemicycle.progress import Step
from hemicycle.tasks import random_stream


def find_breaks(fitting: Fitting, kept: Checkpoint) -> dict[str, xr.Dataset]:
    """The groups of the result that more draws would not change."""
    partitions = fitting.search(kept)
    count = fitting.model.breaks if isinstance(fitting.model.breaks, int) else partitions.likeliest
    starts = sorted(fitting.labels.index(str(label)) for label in fitting.model.breaks_at)
    starts = starts or fitting.starts(partitions, count)
    return {
        "ties": distinctive_ties(fitting.network, fitting.layers, fitting.segments(starts)),
        "periods": _periods(fitting, partitions, count, starts),
        "partitions": _partitions(fitting, partitions, count, kept),
    }


def _by_period(fitting: Fitting, by_step: np.ndarray) -> np.ndarray:
    spread = np.zeros((*by_step.shape[:-1], len(fitting.labels)))
    spread[..., fitting.period_of_step] = by_step
    return spread


def _periods(fitting: Fitting, partitions: Partitions, count: int, starts: list[int]) -> xr.Dataset:
    times = np.arange(len(fitting.labels))
    by_count = np.array([places.sum(axis=0) for places in partitions.places])
    given = fitting.model.breaks != "auto" and not fitting.model.breaks_at
    chance = by_count[count] if given else partitions.count_probabilities() @ by_count
    begun = _by_period(fitting, partitions.places[count]).cumsum(axis=1)
    if fitting.model.breaks_at:
        begun = times >= np.array(starts)[:, None]
    begun = np.vstack([np.ones(len(times)), begun, np.zeros(len(times))])
    persistence = np.full(len(times), np.nan)
    persistence[fitting.layers.periods[1:]] = fitting.series.persistence[1:]
    variables = {
        "regime_of": ("time", np.searchsorted(starts, times, "right") + 1),
        "break_probability": ("time", _by_period(fitting, chance).clip(0, 1)),
        "regime_probability": (("regime", "time"), (begun[:-1] - begun[1:]).clip(0, 1)),
        "has_ties": ("time", np.isin(times, fitting.layers.periods)),
        "has_news": ("time", np.isin(times, fitting.period_of_step)),
        "persistence": ("time", persistence),
    }
    return xr.Dataset(
        variables, {"time": fitting.labels}, {"dispersion": fitting.series.dispersion}
    )


def _partitions(
    fitting: Fitting, partitions: Partitions, count: int, kept: Checkpoint
) -> xr.Dataset:
    chances = partitions.count_probabilities()
    shown = min(len(chances), max(SHOWN_BREAKS, count, partitions.likeliest + 2) + 1)
    starts = [fitting.starts(partitions, number) for number in range(shown)]
    cuts = [fitting.segments(periods) for periods in starts]
    segments = sorted({segment for cut in cuts for segment in cut})

    def assess_each(left: list[Segment]) -> Iterator[tuple[float, float]]:
        return fitting.pool.map(
            assess,
            [fitting.regime(segment, 1.0) for segment in left],
            repeat(fitting.model.rank),
            repeat(draws_for(fitting.layers.stack.values.size)),
            [random_stream(kept.seed, 0, *segment) for segment in left],
        )

    outcomes = kept.map("criteria", assess_each, segments)
    assessed = {}
    for done, (segment, outcome) in enumerate(zip(segments, outcomes, strict=True), 1):
        assessed[segment] = outcome
        fitting.progress(Step("Comparing numbers of breaks", done, len(segments)))
    totals = np.array([np.sum([assessed[segment] for segment in cut], axis=0) for cut in cuts])
    columns = {
        "probability": chances[:shown],
        "log_marginal_likelihood": partitions.log_marginal[:shown] - partitions.log_marginal[0],
        "log_likelihood": totals[:, 0],
        "waic": totals[:, 1],
        "average_loss": [
            average_loss(p, fitting.period_of_step) for p in partitions.places[:shown]
        ],
    }
    begins = np.array([np.isin(range(len(fitting.labels)), periods) for periods in starts])
    return xr.Dataset(
        {name: ("breaks", column) for name, column in columns.items()}
        | {"begins": (("breaks", "time"), begins)},
        {"breaks": range(shown), "time": fitting.labels},
    )
