"""The runs of periods that have parameters of their own."""

from typing import TYPE_CHECKING

import numpy as np

from hemicycle.data.network import Network
from hemicycle.data.wording import counted, with_near_matches
from hemicycle.errors import ModelError

if TYPE_CHECKING:
    from hemicycle.models.clsna.model import CLSNA

# The first period has no past, so the first stretch needs a second to show any force.
_EARLIEST_BREAK = 2


def stretch_starts(model: "CLSNA", network: Network) -> list[int]:
    """The first period of each stretch. When breaks are sought, every candidate begins one."""
    labels = [period.label for period in network.periods]
    if model.breaks:
        wanted = 1 if model.breaks == "auto" else int(model.breaks)
        if len(labels) < _EARLIEST_BREAK + wanted:
            raise ModelError(
                f"Finding {counted(wanted, 'break')} needs at least {_EARLIEST_BREAK + wanted} "
                f"periods, and the network has {len(labels)}."
            )
        return [0, *range(_EARLIEST_BREAK, len(labels))]
    if unknown := [str(label) for label in model.breaks_at if label not in labels]:
        raise ModelError(
            f"There is no period {with_near_matches(unknown, labels)}. They run from {labels[0]} "
            f"to {labels[-1]}."
        )
    starts = sorted({labels.index(str(label)) for label in model.breaks_at})
    if starts and starts[0] < _EARLIEST_BREAK:
        raise ModelError(
            f"A break at {labels[starts[0]]} is too early: the first stretch needs two periods."
        )
    return [0, *starts]


def stretch_of_periods(starts: list[int], period_count: int) -> np.ndarray:
    return np.searchsorted(starts, np.arange(period_count), "right") - 1


def stretch_labels(starts: list[int], network: Network) -> list[str]:
    """`2010 to 2014`, or `2015` for one period."""
    labels = [period.label for period in network.periods]
    ends = [*starts[1:], len(labels)]
    return [
        " to ".join(dict.fromkeys([labels[first], labels[stop - 1]]))
        for first, stop in zip(starts, ends, strict=True)
    ]
