"""The report of a latent path fit.

The result's record may ask for more: a `subset` of ids, `events` by date, and a `forecast`.
"""

from typing import TYPE_CHECKING

import pandas as pd

from hemicycle.data.wording import counted
from hemicycle.models.latent_path.coherence import OVERALL
from hemicycle.plot.key import Key
from hemicycle.plot.paths import coherence, movement, paths
from hemicycle.reporting import latent, sampled
from hemicycle.reporting.content import Block, Chart, Check, Content, Section, Table
from hemicycle.reporting.data import network_line
from hemicycle.reporting.memberships import switching_section, switching_tables

if TYPE_CHECKING:
    from hemicycle.models.latent_path.result import LatentPathResult

REFERENCE = (
    "Morgan, “The Latent Path Model for Dynamic Social Networks with an Application to Party "
    "Switching in Poland”."
)
_MEANINGS = {
    "alpha": "the baseline level of ties",
    "beta": "a covariate's coefficient",
    "tau": "the SD of mean positions",
    "path_sd": "the SD of the terms that move a node",
}
_COHERENCE = (
    "Coherence is separation / (separation + spread). A group's spread is the root mean square "
    "distance of its members from its centre, and its separation the mean distance from that "
    "centre to those of the other groups. So it runs from 0 to 1, whatever the map's scale."
)
_CIRCULAR = (
    "Memberships are both the ties and the groups here, so coherence is high by construction. "
    "Read its changes and its differences, and not its level."
)
_MOST_UNFOLDED_GROUPS = 12


def content(result: "LatentPathResult") -> Content:
    """The page's content."""
    network, run = result.network, result.run
    forecast, tables = latent.forecast_parts(result)
    sections, checks = [], latent.trust_checks(result)
    if network.groups and len(result.coherence()):
        sections.append(_coherence(result))
        if network.spells is not None:
            checks.append(Check("Coherence", _CIRCULAR))
        if subset := run.get("subset"):
            tables["subset_coherence"] = result.coherence(subset)
            tables["subset_growth"] = result.coherence_growth(subset)
            sections.append(_subset(result, subset, tables["subset_growth"]))
    if result.model.shape != "constant":
        sections.append(_movement(result))
    sections.append(latent.map_section(result))
    if network.spells is not None:
        tables |= switching_tables(network)
        sections.append(switching_section(network, tables, run.get("events", {})))
    elif len(network.periods) > 1:
        sections.append(latent.distance_section(result))
    estimates = sampled.summary_table(result, [sampled.glossary(result, _MEANINGS)])
    return Content(
        title="A latent map" if result.model.shape == "constant" else "Latent paths",
        subtitle=network_line(network),
        notice=sampled.convergence_notice(result),
        checks=checks,
        sections=[
            *sections,
            *forecast,
            Section("Estimates", [estimates]),
            latent.fit_section(result),
        ],
        methods=[_method(result), latent.sampling_method(result)],
        tables=tables,
        references=[REFERENCE, sampled.CONVERGENCE_REFERENCE],
    )


def _coherence(result: "LatentPathResult") -> Section:
    caption = "Coherence by period, with 95% intervals."
    if len(leading := Key(result.network).leading) < len(result.network.groups):
        caption += f" The {len(leading)} largest groups have panels; coherence.csv has them all."
    blocks: list[Block] = [_COHERENCE, Chart("coherence", coherence(result), caption)]
    if len(growth := result.coherence_growth()):
        blocks.append(_growth_table(result, growth))
    levels = result.coherence().drop(columns=["sd", "r_hat"])
    return Section("Coherence", [*blocks, Table(levels, "Coherence by period", folded=True)])


def _growth_table(result: "LatentPathResult", growth: pd.DataFrame) -> Table:
    caption = (
        "The rise of the linear trend in coherence. It runs from a group's first period to its "
        "last; a 95% interval that spans zero leaves the direction open."
    )
    folded = not result.converged or (growth["group"] != OVERALL).sum() > _MOST_UNFOLDED_GROUPS
    return Table(growth.drop(columns="sd"), caption, bool(folded))


def _subset(result: "LatentPathResult", subset: list[str], growth: pd.DataFrame) -> Section:
    text = (
        f"The subset has {counted(len(subset), 'member')}. They and the rest are each measured "
        "from the centres of their own groups."
    )
    gap = growth[growth["group"] == "subset - rest"]
    if result.converged and len(gap):
        mean, lower, upper = gap[["mean", "lower", "upper"]].iloc[0]
        verdict = "The data do not settle whether its trend differs from that of the rest"
        if lower > 0 or upper < 0:
            verdict = f"Its trend is {'more' if mean > 0 else 'less'} upward than that of the rest"
        text += f" {verdict} ({mean:+.3f}, 95% interval {lower:.3f} to {upper:.3f})."
    caption = "Coherence of the subset and of the rest, with 95% intervals."
    chart = Chart("subset_coherence", coherence(result, subset), caption)
    table = [_growth_table(result, growth)] if len(growth) else []
    return Section("The subset and the rest", [text, chart, *table])


def _movement(result: "LatentPathResult") -> Section:
    network, blocks = result.network, list[Block]()
    if result.model.dimensions > 1:
        caption = "Each actor's posterior mean path, which ends in an arrowhead."
        if network.bipartite or network.groups:
            whose = f"each {Key(network).item_noun}" if network.bipartite else "each group's centre"
            caption += f" A bold path, which starts at a ring, is that of {whose}."
        caption += " Mean paths show no uncertainty: the next figure does."
        caption += latent.thinning_note(result)
        blocks.append(Chart("paths", paths(result), caption))
    caption = (
        "The longest mean moves, with 95% intervals, in the colour of the last group held. A mean "
        "is hollow if its interval spans zero: that node may not have moved that way at all."
    )
    return Section("Movement", [*blocks, Chart("movement", movement(result), caption)])


def _method(result: "LatentPathResult") -> str:
    model, network = result.model, result.network
    degree = model.basis(network).terms - 1
    shape = {
        "constant": "Each node keeps one position throughout.",
        "linear": "Each node moves along a straight line in time.",
        "polynomial": f"Each node moves along a polynomial of degree {degree} in time.",
        "spline": f"Each node moves along a spline in time, with {counted(degree, 'term')} "
        "beyond the constant.",
    }[model.shape]
    sentences = ["We fitted the latent path model (Morgan).", latent.tie_method(result), shape]
    if degree:
        sentences.append("Movement is shrunk toward none by a normal prior whose SD is estimated.")
    if (alpha := model.alpha_for(network)) is not None:
        reason = (
            ", because memberships tell ties from non-ties almost perfectly and it would otherwise "
            "grow without bound"
        )
        sentences.append(f"Alpha was fixed at {alpha:g}{reason if model.alpha is None else ''}.")
    if network.bipartite and network.spells is not None:
        sentences.append("A member is tied to every party held at any time in a period.")
    return " ".join(sentences)
