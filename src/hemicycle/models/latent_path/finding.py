"""A latent path result in plain words. An interval that spans zero is never called an effect."""

from typing import TYPE_CHECKING

import pandas as pd

from hemicycle.inference.sentences import in_series, probability
from hemicycle.models.latent_path.coherence import OVERALL

if TYPE_CHECKING:
    from hemicycle.models.latent_path.result import LatentPathResult

_CLEAR = 0.95
_MOST_NAMED = 5


def finding(result: "LatentPathResult") -> list[str]:
    if not result.converged:
        return [result.convergence(), "Until they do, the estimates support no finding."]
    moving = result.probability_of_movement()
    paragraphs = [_coherence(result), _movement(result, moving), result.describe_fit()]
    return [paragraph for paragraph in paragraphs if paragraph]


def _movement(result: "LatentPathResult", moving: float) -> str:
    if result.model.shape == "constant":
        return "Positions were held constant, so this is a static map."
    if moving < 0.5:
        return (
            f"Nobody moves, as far as the data can tell: a still map has {probability(1 - moving)}."
        )
    if moving < _CLEAR:
        return f"The data do not settle whether anyone moves ({probability(moving)})."
    network, moved = result.network, result.movement().query("lower > 0").head(_MOST_NAMED)
    kinds = dict(zip(network.nodes, network.is_actor, strict=True))
    named = [
        f"{'group ' * (row.label in network.groups and not kinds[row.node])}{row.label} "
        f"({row.distance:.1f})"
        for row in moved.itertuples()
    ]
    lead = "Those who moved most are" if len(named) > 1 else "The one certain move is that of"
    farthest = f"{lead} {in_series(named)}." if named else "No single move is certain."
    return f"Positions change over time ({probability(moving)}). {farthest}"


def _coherence(result: "LatentPathResult") -> str:
    if not result.network.groups:
        return ""
    levels, growth = result.coherence().query("group == @OVERALL"), result.coherence_growth()
    if levels.empty:
        return "Coherence needs two groups in one period, and there never are."
    first, last = levels.iloc[0], levels.iloc[-1]
    if len(levels) == 1:
        return f"From 0 to 1, the groups' coherence is {first['mean']:.2f} {_bounds(first)}."
    overall = growth.set_index("group").loc[OVERALL]
    verdict = "shows no clear trend"
    if overall["lower"] > 0 or overall["upper"] < 0:
        verdict = "grew" if overall["mean"] > 0 else "fell"
    sentences = [
        f"The groups' coherence {verdict}: on a scale from 0 to 1 it was {first['mean']:.2f} in "
        f"period {first['time']} and {last['mean']:.2f} in {last['time']}. Its trend changes by "
        f"{overall['mean']:+.3f} {_bounds(overall)}."
    ]
    groups = growth[growth["group"] != OVERALL]
    for verb, clear in (("grew", groups["lower"] > 0), ("fell", groups["upper"] < 0)):
        if names := list(groups["group"][clear]):
            more = [f"{len(names) - _MOST_NAMED} more"] if len(names) > _MOST_NAMED else []
            sentences.append(f"It {verb} for {in_series([*names[:_MOST_NAMED], *more])}.")
    return " ".join(sentences)


def _bounds(row: pd.Series) -> str:
    return f"(95% interval {row['lower']:.3f} to {row['upper']:.3f})"
