"""Which periods the articles cover, and how well."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from hemicycle.data.periods import UNITS, Period, calendar_periods, period_around
from hemicycle.data.wording import counted
from hemicycle.errors import InputError

STRAY = -1
_STRAY_SHARE = 0.05
_LEAST_GAP_DAYS = 28
_THIN_SHARE = 0.1


@dataclass(frozen=True)
class Coverage:
    """The periods, and each article's place among them, or STRAY."""

    periods: tuple[Period, ...]
    period_of: np.ndarray
    notes: list[str]

    @property
    def labels(self) -> np.ndarray:
        """The periods' labels."""
        return np.array([period.label for period in self.periods], object)

    @property
    def volume(self) -> np.ndarray:
        """The number of articles in each period."""
        return np.bincount(self.period_of[self.period_of != STRAY], minlength=len(self.periods))

    @property
    def covered(self) -> int:
        """The periods in which a key figure can be expected to appear: not the nearly empty."""
        volume = self.volume
        return int(np.sum(volume >= _THIN_SHARE * volume[volume > 0].mean()))

    def by_outlet(self, outlets: pd.Series) -> pd.DataFrame:
        """Articles by period and outlet."""
        kept = self.period_of != STRAY
        rows = pd.DataFrame({"time": self.period_of[kept], "outlet": outlets.to_numpy()[kept]})
        table = rows.groupby(["time", "outlet"]).size().reset_index(name="articles")
        return table.assign(time=self.labels[table["time"]])


def cover(dates: pd.Series, unit: str, *, keep_strays: bool = False) -> Coverage:
    """Lay calendar periods over dates that are in order."""
    if unit not in UNITS:
        raise InputError(f"--period takes one of {', '.join(UNITS)}, and not {unit!r}.")
    days = dates.to_numpy("datetime64[D]")
    first, stop = (0, len(days)) if keep_strays else _bulk(days, unit)
    periods = calendar_periods(days[first].item(), days[stop - 1].item(), unit)
    starts = np.array([period.start for period in periods], "datetime64[D]")
    period_of = np.full(len(days), STRAY)
    period_of[first:stop] = np.searchsorted(starts, days[first:stop], "right") - 1
    notes = [
        f"Left out {counted(len(strays), 'stray article')} dated long {side} the rest "
        f"({strays[0]}{f' to {strays[-1]}' * bool(strays[0] != strays[-1])}). "
        "--keep-strays keeps them."
        for side, strays in (("before", days[:first]), ("after", days[stop:]))
        if len(strays)
    ]
    return Coverage(periods, period_of, notes)


def _bulk(days: np.ndarray, unit: str) -> tuple[int, int]:
    """The articles that remain once a few at either end, beyond a long silence, are cut off."""
    few = int(_STRAY_SHARE * len(days))
    one = period_around(days[len(days) // 2].item(), unit).days()
    assert one is not None
    inner = (days[-1 - few] - days[few]).astype(int)
    silence = max(_LEAST_GAP_DAYS, 2 * ((one[1] - one[0]).days + 1), inner / 4)
    cuts = np.flatnonzero(np.diff(days).astype(int) > silence) + 1
    first = max(cuts[cuts <= few], default=0)
    return int(first), int(min(cuts[cuts >= len(days) - few], default=len(days)))


def thin_periods(pairs: np.ndarray, figures: int) -> np.ndarray:
    """Mark periods with too few co-occurrences to show a structure.

    They have fewer than there are key figures, and under a tenth of what is typical: of the
    number in the period of the median co-occurrence.
    """
    ordered = np.sort(pairs)
    typical = ordered[np.searchsorted(ordered.cumsum(), ordered.sum() / 2)]
    return pairs < max(1, min(figures, _THIN_SHARE * typical))
