"""The parts of a report that all latent space models share."""

from typing import TYPE_CHECKING

import pandas as pd

from hemicycle.data.wording import counted
from hemicycle.inference.sentences import in_series
from hemicycle.plot import latent as figures
from hemicycle.plot import ties
from hemicycle.plot.extent import MOST_LINES
from hemicycle.plot.key import Key
from hemicycle.plot.network import densities
from hemicycle.plot.posterior import checks
from hemicycle.reporting.content import Block, Chart, Check, Section, Table
from hemicycle.reporting.data import data_check
from hemicycle.reporting.latent_map import animated_map
from hemicycle.reporting.sampled import CONVERGENCE_METHOD, convergence_check, trace_chart

if TYPE_CHECKING:
    from hemicycle.models.latent.result import LatentResult

# A sound model leaves about one statistic in twenty outside its 95% interval.
_TOLERATED_MISSES = 0.1
_MOST_FORECAST = 10
_TIES = {
    "bernoulli": "Each tie is a Bernoulli draw whose log odds",
    "poisson": "Each tie is a Poisson count whose log mean",
    "negative_binomial": "Each tie is a negative binomial count whose log mean",
    "normal": "Each tie is a normal draw whose mean",
}


def trust_checks(result: "LatentResult") -> list[Check]:
    """Convergence, predictive checks, and what was dropped."""
    return [
        convergence_check(result),
        _predictive_check(result),
        data_check([*result.network.notes, *result.notes()]),
    ]


def _predictive_check(result: "LatentResult") -> Check:
    table = result.checks()
    misses = table[~table["observed"].between(table["lower"], table["upper"])]
    passed = len(misses) <= _TOLERATED_MISSES * len(table)
    hits = len(table) - len(misses)
    text = (
        f"Of {len(table):,} statistics of the observed network, {hits:,} lie{'s' * (hits == 1)} "
        "within the 95% range of networks drawn from the fit."
    )
    if not passed:
        worst = misses["statistic"].value_counts().head(3)
        parts = [f"{name} ({counted(count, 'period')})" for name, count in worst.items()]
        size = (misses["mean"] / misses["observed"].where(misses["observed"] != 0) - 1).abs()
        text += f" More than one in ten lie outside, most often {in_series(parts)}."
        if size.notna().any():
            text += f" The median miss is {size.median():.1%} of the observed value."
    return Check("Predictive checks", text, passed)


def map_section(result: "LatentResult") -> Section:
    """The animated map, and its still versions."""
    table, dimensions = result.positions(), result.model.dimensions
    blocks: list[Block] = [f"The map's orientation is a convention. {result.orientation()}"]
    if dimensions > 2:
        blocks.append(f"The figures show the first two of {dimensions} dimensions.")
    if dimensions > 1:
        caption = (
            "Posterior mean positions. Faint nodes have no tie in the period, so the data say "
            "that they are far from the rest, but little about where."
        )
        blocks += [
            animated_map(table, result.network),
            Chart("positions", figures.positions(result), caption),
        ]
    if dimensions == 1 or len(result.network.periods) > 1:
        caption = "Each actor's mean position on the first dimension. "
        caption += (
            "Bold lines are group medians. Both they and the axis follow"
            if result.network.groups
            else "The axis follows"
        )
        caption += " the nodes that have ties in the period."
        caption += thinning_note(result)
        blocks.append(Chart("trajectories", figures.trajectories(result), caption))
    return Section("Map", blocks)


def thinning_note(result: "LatentResult") -> str:
    """For the caption of a figure with a line for each actor, if some are left out."""
    actors = int(result.network.is_actor.sum())
    return f" Of the {actors:,} actors, {MOST_LINES:,} have lines." * (actors > MOST_LINES)


def distance_section(result: "LatentResult") -> Section:
    """Observed densities beside latent distances."""
    observed = "The share of pairs that are tied, as observed. No model enters this figure."
    latent = "Mean latent distance between two actors, with 95% intervals."
    implied = (
        "The ties that the intercept and the distances alone imply. Rows and columns are nodes, by "
        f"group and then by position; at most {ties.MOST_ROWS} are drawn."
    )
    if len(leading := Key(result.network).leading) < len(result.network.groups):
        latent += f" Of the groups, the {len(leading)} largest are drawn."
    return Section(
        "Ties and distances",
        [
            Chart("densities", densities(result), observed),
            Chart("distances", figures.distances(result), latent),
            Chart("tie_probabilities", ties.tie_probabilities(result), implied),
        ],
    )


def fit_section(result: "LatentResult") -> Section:
    """Predictive checks, traces, AUC and information criteria."""
    caption = "Statistics of the observed network beside those of networks drawn from the fit."
    criteria = (
        "Information criteria, where lower is better. The error is Monte Carlo error for DIC, "
        "and the standard error over pairs for WAIC."
    )
    return Section(
        "Fit",
        [
            Chart("checks", checks(result), caption),
            trace_chart(result),
            Table(result.criteria(), criteria),
            Table(result.auc(), "In-sample AUC by period", folded=True),
        ],
    )


def forecast_parts(result: "LatentResult") -> tuple[list[Section], dict[str, pd.DataFrame]]:
    """The section and the table of a forecast, if the record asks for one."""
    if not result.run.get("forecast"):
        return [], {}
    table, network = result.forecast(), result.network
    index = pd.Index(network.nodes)
    ends = [index.get_indexer(table[end]) for end in ("source", "target")]
    new = table[network.ties[-1][ends[0], ends[1]] == 0] if len(table) else table
    labels = dict(zip(network.nodes, network.labels, strict=True))
    shown = new.nlargest(_MOST_FORECAST, "mean").drop(columns="sd")
    shown = shown.assign(source=shown["source"].map(labels), target=shown["target"].map(labels))
    text = (
        "Each pair's expected tie in the period after the last is in "
        "forecast.csv. For binary ties it is a probability. The last period's members, groups, "
        "covariates and parameters are taken to carry on."
    )
    caption = "The highest forecasts among pairs with no tie seen in the last period."
    section = Section("Forecast", [text, Table(shown, caption, folded=not result.converged)])
    return [section], {"forecast": table}


def tie_method(result: "LatentResult", *own_terms: str) -> str:
    """How ties depend on positions. `own_terms` are what the model adds to the predictor."""
    model = result.model
    terms = [*own_terms, *(f"the covariate {name}" for name in model.covariates)]
    terms += ["an effect for each of the two nodes"] * model.sociality
    return (
        f"{_TIES[model.family]} is an intercept (alpha), less the distance between its two nodes "
        f"in a latent space of {counted(model.dimensions, 'dimension')}"
        + (f", plus {in_series(terms)}." if terms else ".")
    )


def sampling_method(result: "LatentResult") -> str:
    """How the posterior was sampled."""
    run, remarks = result.run, ""
    if run.get("restarted"):
        remarks += "A shorter warm-up had left the chains in different modes. "
    if margin := run.get("sparse_margin"):
        remarks += f"The likelihood left out untied pairs with a predictor below −{margin:.1f}. "
    return (
        f"We sampled the posterior with Hamiltonian Monte Carlo in Hemicycle {run['version']}: "
        f"{counted(run['sampling']['chains'], 'chain')}, each with {run['sampling']['warmup']:,} "
        f"warm-up iterations and {counted(run['draws'], 'draw')}, from seed {run['seed']}. "
        f"{remarks}Positions were aligned across draws after sampling. {CONVERGENCE_METHOD}"
    )
