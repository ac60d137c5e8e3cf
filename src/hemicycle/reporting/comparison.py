"""The page that ranks several fits of one network."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import pandas as pd

from hemicycle.inference.sentences import in_series
from hemicycle.plot.comparison import gaps
from hemicycle.reporting import clsna, latent_path
from hemicycle.reporting.content import Chart, Digest, Table
from hemicycle.reporting.several import digest_of

if TYPE_CHECKING:
    from hemicycle.models.latent.result import LatentResult

_REFERENCES = {"clsna": clsna.REFERENCE, "latent_path": latent_path.REFERENCE}
_WAIC = (
    "WAIC estimates how well each model would predict a pair that it had not seen. It is rough "
    "when nodes have few ties, and held-out pairs (--holdout 0.1) are then the surer guide. DIC's "
    "penalty is half the variance of the deviance."
)


def comparison_page(
    table: pd.DataFrame, fits: Mapping[str, "LatentResult"], holdout: float | None
) -> Digest:
    """From the table that `compare` gives, best first."""
    score, title = ("waic", "WAIC") if holdout is None else ("holdout", "held-out deviance")
    network, sound = next(iter(fits.values())).network, table["converged"]
    converged = table.set_index("model")["converged"]
    if holdout is not None:
        refits = table.set_index("model")["holdout_converged"].rename("{} (refit)".format)
        converged, sound = pd.concat([converged, refits]), sound & table["holdout_converged"]
    gap, error = table[f"{score}_gap"], table[f"{score}_gap_error"]
    extra = [name for name in ("holdout_auc", "file") if name in table]
    overview = table[["model", "converged", score]].assign(converged=sound, gap=gap, se=error)
    overview = overview.join(table[extra])
    ranking = (
        f"Models by {title}, where lower is better. The gap is from the first, and its standard "
        "error is over pairs of nodes."
    )
    chart = Chart(
        "comparison",
        gaps(table["model"], gap, error, sound, f"Gap in {title} (lower is better)"),
        "Each model's gap from the lowest, with two standard errors on either side. A hollow mark "
        "is a fit that has not converged.",
    )
    criteria = "All criteria. DIC's error is Monte Carlo error; the others are over pairs of nodes."
    methods = [_WAIC]
    if holdout is not None:
        methods.insert(
            0,
            f"We hid the same {holdout:.0%} of pairs, chosen at random, from a refit of each model "
            "with the sampling plan of its full fit. Held-out deviance is −2 times the log "
            "predictive probability of those pairs. Both the fit and its refit must converge.",
        )
    return digest_of(
        "Which model fits best?",
        network,
        converged,
        verdict=lambda: _verdict(overview, title),
        overview=overview,
        blocks=[Table(overview, ranking), chart, Table(table, criteria, folded=True)],
        methods=methods,
        references=list(dict.fromkeys(_REFERENCES[fit.kind] for fit in fits.values())),
        tables={"comparison": table},
    )


def _verdict(ranked: pd.DataFrame, title: str) -> list[str]:
    best, others = ranked["model"].iloc[0], ranked.iloc[1:]
    if close := list(others.loc[others["gap"] <= 2 * others["se"], "model"]):
        rivals = in_series([f"“{name}”" for name in close])
        return [
            f"The data do not settle which model is best. “{best}” has the lowest {title}, but "
            f"its lead over {rivals} is within two standard errors."
        ]
    second = others.iloc[0]
    return [
        f"“{best}” fits best by {title}. It leads every other model by more than two standard "
        f"errors, and the next, “{second['model']}”, by {second['gap']:,.1f} (standard error "
        f"{second['se']:,.1f})."
    ]
