"""Dated spells: joining them, and laying them over periods."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from hemicycle.data import limits
from hemicycle.data.wording import natural_sorted


class Overlaps(NamedTuple):
    """Each meeting of a spell with a period, and the days that they share."""

    spell: np.ndarray
    period: np.ndarray
    days: np.ndarray


def overlaps(start: np.ndarray, end: np.ndarray, first: np.ndarray, last: np.ndarray) -> Overlaps:
    """Lay spells [start, end] over ordered periods [first, last], all on one numeric scale."""
    since = np.searchsorted(np.maximum.accumulate(last), start)
    count = np.maximum(np.searchsorted(first, end, side="right") - since, 0)
    limits.check_limit(
        count.sum(), limits.MAX_NODE_PERIODS, "node-periods", "Choose a longer --period."
    )
    spell = np.repeat(np.arange(len(start)), count)
    period = since[spell] + np.arange(len(spell)) - np.repeat(np.cumsum(count) - count, count)
    days = np.minimum(end[spell], last[period]) - np.maximum(start[spell], first[period]) + 1
    return Overlaps(spell[days > 0], period[days > 0], days[days > 0])


def join_spells(spells: pd.DataFrame) -> pd.DataFrame:
    """Make one spell of those in one group that overlap or touch. Sort by node and start."""
    spells = spells.sort_values(["node", "group", "start"], ignore_index=True)
    keys = [spells["node"], spells["group"]]
    reached = spells["end"].groupby(keys).cummax().groupby(keys).shift()
    continues = spells["start"] <= reached + pd.Timedelta(days=1)
    joined = spells.groupby((~continues).cumsum()).agg(
        {"node": "first", "group": "first", "start": "min", "end": "max"}
    )
    rank = pd.Index(natural_sorted(joined["node"])).get_indexer(joined["node"])
    ordered = joined.assign(rank=rank).sort_values(["rank", "start", "end", "group"])
    return ordered.drop(columns="rank").reset_index(drop=True)
