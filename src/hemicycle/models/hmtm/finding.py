"""The regimes in plain words."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from hemicycle.data.wording import counted
from hemicycle.inference.sentences import in_series, probability

if TYPE_CHECKING:
    from hemicycle.models.hmtm.result import HMTMResult

_SURE = 0.9
_MOST_DESCRIBED = 8
_SLOW = 0.5, 0.95  # beyond that, too few ties are renewed for a gradual change to show at all


def finding(result: "HMTMResult") -> list[str]:
    regimes = result.regimes()
    paragraphs = [_headline(result, regimes)]
    slow = _SLOW[0] < result.periods()["persistence"].median() < _SLOW[1]
    if slow and len(regimes) > 1 and not result.model.breaks_at:
        paragraphs.append(
            "Ties here are slow to change. A regime that came by degrees is dated when it shows, "
            "which can be several periods after it began."
        )
    if not regimes["structure"].any():
        paragraphs.append(
            "No block structure was found: beyond how active each node is, the ties cannot be told "
            "from noise. The maps should not be read, and a change could have gone unseen."
        )
    elif not result.converged:
        paragraphs.append(
            "The chains that draw the maps have not converged, so nothing is said here about "
            "blocks. The breaks do not depend on them."
        )
    else:
        # Where the map lacks a dimension, blocks that it cannot tell apart merge by chance.
        doubtful = [regime + later for regime in result.underfitted() for later in (0, 1)]
        changes = result.block_changes()
        changes = changes[~changes["regime"].isin(doubtful)]
        rows = regimes.head(_MOST_DESCRIBED).to_dict("records")
        paragraphs += [_regime(row, changes, alone=len(regimes) == 1) for row in rows]
    return paragraphs


def span(first: str, last: str) -> str:
    return first if first == last else f"{first} to {last}"


def _headline(result: "HMTMResult", regimes: pd.DataFrame) -> str:
    model, breaks = result.model, result.breaks()
    chances, count = result.break_counts()["probability"].to_numpy(), len(regimes) - 1
    places = in_series([_place(breaks, int(row)) for row in np.flatnonzero(breaks["selected"])])
    chosen = breaks[breaks["selected"]]
    if count > 1 and chosen["probability"].min() > 0.99:
        places = f"{in_series(chosen['time'].tolist())} (each with {probability(1)})"
    if model.breaks == "auto" and not model.breaks_at:
        whole = span(regimes["first"].iloc[0], regimes["last"].iloc[-1])
        verdict = (
            "The structure broke" if chances[count] >= _SURE else "The structure may have broken"
        )
        times = {1: "once", 2: "twice"}.get(count, f"{count} times")
        text = (
            f"{verdict} {times} ({probability(chances[count])}). A new regime began in {places}."
            if count
            else f"No break was found: one regime covers {whole} ({probability(chances[0])})."
        )
        if chances[count] < _SURE and len(chances) > 1:
            rival = int(np.argsort(-chances)[1])
            text += f" The next likeliest is {_number(rival)} ({probability(chances[rival])})."
        return text
    if model.breaks_at:
        text = f"The breaks were given. With the data's own support for each, they are {places}."
    else:
        text = f"The model was set to {_number(count)}." + f" A new regime began in {places}." * (
            count > 0
        )
    best = int(chances.argmax())
    return f"{text} Left free, it favours {_number(best)} ({probability(chances[best])})."


def _number(count: int) -> str:
    return counted(count, "break") if count else "no breaks"


def _place(breaks: pd.DataFrame, row: int) -> str:
    """A break's period and probability, and the range around it if the date is in doubt."""
    times, chances = breaks["time"].tolist(), breaks["probability"].to_numpy()
    free = (chances >= 0.02) & ~breaks["selected"].to_numpy()
    first = last = row
    while first > 0 and free[first - 1]:
        first -= 1
    while last + 1 < len(free) and free[last + 1]:
        last += 1
    text = f"{times[row]} ({probability(chances[row])}"
    if chances[row] < _SURE and last > first:
        total = min(1.0, chances[first : last + 1].sum())
        text += f"; {probability(total)} for {span(times[first], times[last])}"
    return text + ")"


def _regime(row: dict, changes: pd.DataFrame, *, alone: bool) -> str:
    name = "The network" if alone else f"Regime {row['regime']} ({span(row['first'], row['last'])})"
    if not row["structure"]:
        return f"{name} shows no block structure."
    text = f"{name} has {counted(row['blocks'], 'block')} among {counted(row['nodes'], 'node')}."
    moved = changes[(changes["regime"] == row["regime"]) & (changes["probability"] >= _SURE)]
    if len(moved):
        text += f" {counted(len(moved), 'node')} clearly changed block as it began."
    if row["ties"]:
        text += f" The ties that most set it apart are {row['ties']}."
    return text
