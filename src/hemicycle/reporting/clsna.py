"""The report of a CLSNA fit."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import pandas as pd

from hemicycle.inference.sentences import in_series
from hemicycle.plot.clsna import forces, forces_over_time, persistence
from hemicycle.plot.posterior import breaks
from hemicycle.reporting import latent, sampled
from hemicycle.reporting.content import Block, Chart, Content, Section, Table
from hemicycle.reporting.data import network_line

if TYPE_CHECKING:
    from hemicycle.models.clsna.result import CLSNAResult

REFERENCE = (
    "Zhu and colleagues, “Disentangling positive and negative partisanship in social media "
    "interactions using a coevolving latent space network with attractors model”."
)
_MEANINGS = {
    "alpha": "the baseline level of ties",
    "delta": "the persistence of a tie",
    "gamma_within": "the pull of one's own group",
    "gamma_between": "the pull of other groups",
    "beta": "a covariate's coefficient",
    "tau": "the SD of first positions",
    "tau_entry": "the SD of newcomers' positions",
    "sigma": "the SD of each later step",
}
_MOST_UNFOLDED_ROWS = 16


def content(result: "CLSNAResult", truth: Mapping[str, float] | None = None) -> Content:
    """The page's content. `truth` marks the known forces of a simulation."""
    has_breaks = result.model.breaks or result.model.breaks_at
    forecast, tables = latent.forecast_parts(result)
    return Content(
        title="Attraction and repulsion" if _has_forces(result) else "A latent map over time",
        subtitle=network_line(result.network),
        notice=sampled.convergence_notice(result),
        checks=latent.trust_checks(result),
        sections=[
            _estimates(result, truth),
            *([_change_points(result)] if has_breaks else []),
            latent.map_section(result),
            latent.distance_section(result),
            *forecast,
            latent.fit_section(result),
        ],
        methods=[_method(result), latent.sampling_method(result)],
        tables=tables,
        references=[REFERENCE, sampled.CONVERGENCE_REFERENCE],
    )


def _has_forces(result: "CLSNAResult") -> bool:
    return any(name.startswith("gamma") for name in result.draws())


def _estimates(result: "CLSNAResult", truth: Mapping[str, float] | None) -> Section:
    summary = sampled.summary_table(result, [sampled.glossary(result, _MEANINGS)])
    if not _has_forces(result):
        return Section("Estimates", [summary])
    reading = (
        "A force is the share of the way that a node moves in one period toward the mean position "
        "of those it was tied to: in its own group (within), or in others (between). A positive "
        "force is attraction, and a negative one repulsion."
    )
    caption = (
        "Posterior means, with 50% (thick) and 95% (thin) intervals. A mean is hollow if its 95% "
        "interval spans zero."
    )
    chart = Chart("forces", forces(result, truth), caption)
    return Section("Forces", [reading, chart, summary, _contrasts(result)])


def _contrasts(result: "CLSNAResult") -> Table:
    table = result.contrasts()
    stretch = ["stretch"] * (table["stretch"].nunique() > 1)
    caption = (
        "Contrasts. Each is above zero if its hypothesis holds; a 95% interval that spans zero "
        "leaves the question open."
    )
    by_chain = [] if result.converged else ["probability_lowest", "probability_highest"]
    if by_chain:
        caption += " The lowest and highest chain show how far the chains differ on a probability."
    shown = table[[*stretch, "statement", "probability", *by_chain, "mean", "lower", "upper"]]
    shown = shown.rename(columns={"statement": "hypothesis"})
    return Table(shown, caption, _is_folded(shown, result))


def _is_folded(table: pd.DataFrame, result: "CLSNAResult") -> bool:
    return len(table) > _MOST_UNFOLDED_ROWS or not result.converged


def _change_points(result: "CLSNAResult") -> Section:
    blocks: list[Block] = []
    averaged = ", averaged over where the breaks may lie" if result.model.breaks else ""
    if result.model.breaks:
        caption = "The posterior probability that a new stretch begins in each period."
        blocks += [
            Chart("breaks", breaks(result), caption),
            Table(result.break_counts(), "The probability of each number of breaks", folded=True),
        ]
    if _has_forces(result):
        caption = f"The forces by period, with 95% intervals{averaged}."
        blocks.append(Chart("forces_over_time", forces_over_time(result), caption))
    if result.model.persistence:
        caption = f"The persistence of ties by period, with its 95% interval{averaged}."
        blocks.append(Chart("persistence", persistence(result), caption))
    if len(changes := result.changes()):
        caption = "Each parameter's change at each break, with 95% intervals."
        blocks.append(Table(changes, caption, _is_folded(changes, result)))
    return Section("Change points", blocks)


def _method(result: "CLSNAResult") -> str:
    model = result.model
    lag = ["a term for the same pair's tie in the period before (delta)"] * model.persistence
    moved = "moves each node toward or away from those it was last tied to"
    movement = {
        "none": "Forces were switched off, so positions follow a normal random walk.",
        "shared": f"Each period {moved}, by one force for each group's own members and one "
        "between groups, and adds normal noise.",
        "pairwise": f"Each period {moved}, by a force for each ordered pair of groups, and adds "
        "normal noise.",
    }[model.forces]
    twice = model.pair_weight(result.network) > 1
    times = "once in each direction" if result.network.directed else "twice" if twice else "once"
    sigma = "estimated" if model.sigma is None else f"fixed at {model.sigma:g}"
    priors = "those of the paper" if model.priors == "published" else "Hemicycle's defaults"
    sentences = [
        "We fitted the coevolving latent space network with attractors (Zhu and colleagues).",
        latent.tie_method(result, *lag),
        movement,
        f"The SD of each step (sigma) was {sigma}, each pair entered the likelihood {times}, and "
        f"the priors were {priors}.",
    ]
    if twice:
        sentences.append("Counting pairs twice, as the paper does, makes intervals too narrow.")
    if model.breaks_at:
        sentences.append(f"Parameters were free to change at {in_series(model.breaks_at)}.")
    elif model.breaks:
        sought = "number and places" if model.breaks == "auto" else "places"
        sentences.append(f"The {sought} of change points were sampled with the other parameters.")
    return " ".join(sentences)
