"""The parts of a report that every sampled model shares."""

from collections.abc import Mapping, Sequence

import numpy as np

from hemicycle.inference.diagnostics import LARGEST_R_HAT, LEAST_ESS
from hemicycle.inference.sampled import SampledResult
from hemicycle.inference.sentences import in_series
from hemicycle.plot.posterior import traces
from hemicycle.reporting.content import Chart, Check, Table

CONVERGENCE_METHOD = (
    "Intervals are central 95% posterior intervals. A fit counts as converged when each global "
    f"parameter has a rank-normalised split R-hat of at most {LARGEST_R_HAT}, and bulk and tail "
    f"effective sample sizes of at least {LEAST_ESS} (Vehtari and colleagues)."
)
CONVERGENCE_REFERENCE = (
    "Vehtari, Gelman, Simpson, Carpenter and Bürkner, “Rank-normalization, folding, and "
    "localization: an improved R-hat for assessing convergence of MCMC”."
)
PROVISIONAL = "Every estimate on this page is provisional. Do not cite it."

_MOST_UNFOLDED_ROWS = 24


def convergence_check(result: SampledResult) -> Check:
    """Whether the chains converged."""
    return Check("Convergence", result.convergence(), result.converged)


def convergence_notice(result: SampledResult) -> str:
    """A warning for the top of the page, or nothing."""
    return "" if result.converged else PROVISIONAL


def glossary(result: SampledResult, meanings: Mapping[str, str]) -> str:
    """A sentence on what the fitted parameters are, from `meanings` by name."""
    fitted = {name.partition("[")[0] for name in result.draws()}
    return (
        f"Here {'; '.join(f'{name} is {meanings[name]}' for name in meanings if name in fitted)}."
    )


def summary_table(result: SampledResult, glossary: Sequence[str] = ()) -> Table:
    """The global parameters. `glossary` has a sentence on what each name means."""
    summary, draws = result.summary(), result.draws()
    fixed = {name: values.flat[0] for name, values in draws.items() if not np.ptp(values)}
    held = [f"{name} at {value:g}" for name, value in fixed.items()]
    note = [f"Fixed, and not estimated: {in_series(held)}."] if fixed else []
    caption = " ".join(["Posterior means and 95% intervals.", *glossary, *note])
    summary = summary[~summary["parameter"].isin(fixed)]
    return Table(summary, caption, folded=len(summary) > _MOST_UNFOLDED_ROWS)


def trace_chart(result: SampledResult) -> Chart:
    """The chains' draws."""
    caption = "Draws after warm-up, a colour a chain. Chains that agree overlap, with no drift."
    return Chart("traces", traces(result), caption)
