"""Figures of party memberships. No model enters them: each takes a network, or a fit of one."""

from collections.abc import Mapping
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from hemicycle.data import switching
from hemicycle.data.groups import group_names
from hemicycle.data.network import Network
from hemicycle.errors import InputError
from hemicycle.plot.colours import INK, MUTED
from hemicycle.plot.key import Key
from hemicycle.plot.labels import legend_above, shortened, time_axis
from hemicycle.plot.lines import band_line
from hemicycle.plot.network import network_of
from hemicycle.plot.style import one_panel, styled

_EVENT_COLOUR = "#882255"
_LABEL_ROOM = 0.02  # of the time axis
_GAP = 0.018  # between parties, as a share of the largest chamber


@styled
def switches(source: Network | Any, events: Mapping[str | date, str] | None = None) -> Figure:
    """Changes of party by day. `events` maps dates, such as those of elections, to labels."""
    network = network_of(source)
    table = switching.switches_by_day(network)
    marks = sorted((date2num(pd.Timestamp(day)), text) for day, text in (events or {}).items())
    assert network.spells is not None
    span = date2num([network.spells["start"].min(), network.spells["end"].max()])
    days = [*span, *(day for day, _ in marks)]
    figure, axes = one_panel(3.0)
    axes.vlines(date2num(table["date"]), 0, table["switches"], color=INK, lw=1.1, zorder=3)
    room, free = _LABEL_ROOM * max(np.ptp(days), 1), -np.inf
    for day, text in marks:
        axes.axvline(day, color=_EVENT_COLOUR, lw=0.8, linestyle="--")
        free = max(day + room / 4, free + room)
        style: dict[str, Any] = {"rotation": 90, "size": 7.5, "va": "top", "color": _EVENT_COLOUR}
        axes.text(free, 1, shortened(text), transform=axes.get_xaxis_transform(), **style)
    locator = AutoDateLocator()
    axes.xaxis.set(major_locator=locator, major_formatter=ConciseDateFormatter(locator))
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set_xlim(min(days) - room, max(*days, free) + room)
    axes.set(ylim=(0, 1.05 * max(table["switches"], default=1)), ylabel="Switches in a day")
    axes.grid(axis="y")
    return figure


@styled
def effective_parties(source: Network | Any) -> Figure:
    """The effective number of parties by period, beside the number that had any member."""
    network = network_of(source)
    table = switching.switching_by_period(network)
    figure, axes = one_panel(2.6)
    times = list(time_axis(axes, network.periods).values())
    lines = {
        "effective number": band_line(axes, times, table, "effective_parties", INK, marker="o"),
        "all parties": band_line(axes, times, table, "parties", MUTED, marker="s", linestyle=":"),
    }
    axes.set(ylim=(0, None), ylabel="Parties")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(axis="y")
    legend_above(figure, lines)
    return figure


@styled
def flows(source: Network | Any) -> Figure:
    """An alluvial plot: a bar for each party in each period, and ribbons for those who stay on.

    Members who enter or leave have no ribbon. Of many parties, the smaller are pooled.
    """
    network = network_of(source)
    if len(network.periods) < 2 or not network.groups:
        raise InputError("Flows need groups, and at least two periods.")
    key, names = Key(network), group_names(network.groups)
    figure, axes = one_panel(4.4)
    place = time_axis(axes, network.periods)
    half = 0.07 * np.diff(list(place.values())).min()
    seated = network.present & network.is_actor
    floors, seen = {}, set()
    for index, (label, time) in enumerate(place.items()):
        held = pd.Series(names[network.membership[index, seated[index]]]).map(key.entry)
        sizes = held.value_counts().reindex(key.entries).dropna()
        steps = sizes + _GAP * seated.sum(axis=1).max()
        floors[label] = steps.cumsum() - steps
        axes.bar(time, sizes, 2 * half, floors[label], color=sizes.index.map(key.colour), zorder=3)
        seen |= set(sizes.index)
    for (before, after), moves in _ribbons(network, key).groupby(["time", "next_time"]):
        starts, ends = floors[before].copy(), floors[after].copy()
        for _, _, left, joined, members in moves.itertuples(index=False):
            corners = (place[before] + half, starts[left]), (place[after] - half, ends[joined])
            _ribbon(axes, *corners, members, key.colour(left), 0.2 if left == joined else 0.65)
            starts[left] += members
            ends[joined] += members
    axes.invert_yaxis()
    axes.set(yticks=[], ylabel="Members")
    axes.spines[:].set_visible(False)
    entries = [entry for entry in key.entries if entry in seen]
    legend_above(figure, {key.name(entry): Patch(color=key.colour(entry)) for entry in entries})
    return figure


def _ribbons(network: Network, key: Key) -> pd.DataFrame:
    """Flows between the entries of the key, in its order, so that few ribbons cross."""
    table = switching.flows(network)
    table = table[(table["from"] != "(absent)") & (table["to"] != "(absent)")]
    ends = {end: pd.Categorical(table[end].map(key.entry), key.entries) for end in ("from", "to")}
    return table.assign(**ends).groupby(["time", "next_time", *ends], as_index=False).sum()


def _ribbon(
    axes: Axes,
    start: tuple[float, float],
    end: tuple[float, float],
    height: float,
    colour: str,
    opacity: float,
) -> None:
    share = np.linspace(0, 1, 24)
    floor = start[1] + (end[1] - start[1]) * share**2 * (3 - 2 * share)
    times = start[0] + (end[0] - start[0]) * share
    axes.fill_between(times, floor, floor + height, color=colour, alpha=opacity, lw=0)
