"""The pages of CLSNA refitted under other thresholds, and with other change points."""

import numpy as np
import pandas as pd

from hemicycle.data.network import Network
from hemicycle.data.wording import counted
from hemicycle.inference.sentences import capitalised, in_series
from hemicycle.plot.comparison import gaps
from hemicycle.reporting import clsna
from hemicycle.reporting.content import Block, Chart, Digest, Table
from hemicycle.reporting.several import digest_of

_NO_VERDICT = "no verdict"
_MOST_SHOWN = 15
_MOST_NAMED = 4


def robustness_page(table: pd.DataFrame, counts: Network) -> Digest:
    """From the table that `robustness` gives: conclusions by thresholds."""
    table = table.assign(verdict=table["verdict"].where(table["converged"], _NO_VERDICT))
    stretch = " (" + table["stretch"] + ")" if table["stretch"].nunique() > 1 else ""
    named = table.assign(conclusion=table["statement"] + stretch, cut="above " + table["threshold"])
    grid = named.pivot_table("verdict", "conclusion", "cut", aggfunc="first", sort=False)
    converged = named.groupby("cut", sort=False)["converged"].first()
    overview = grid.rename(index=capitalised).rename_axis(columns=None).reset_index()
    caption = (
        "Conclusions by the threshold that makes a weight a tie. One holds, or is reversed, if its "
        "95% interval leaves out zero, and is otherwise open. An unconverged fit gives no verdict."
    )
    estimates = named[["conclusion", "threshold", "probability", "mean", "lower", "upper"]]
    blocks = [Table(overview, caption), Table(estimates, "The contrasts behind them", folded=True)]
    method = (
        "We fitted the coevolving latent space network with attractors (Zhu and colleagues) once "
        "for each threshold. A pair is tied if its weight is strictly above the threshold. The "
        "mean is each period's own, over all present, observed pairs."
    )
    return digest_of(
        "Do the conclusions depend on the threshold?",
        counts,
        converged,
        verdict=lambda: _robust(grid),
        overview=overview,
        blocks=blocks,
        methods=[method],
        references=[clsna.REFERENCE],
        tables={"robustness": table, "conclusions": overview},
    )


def _robust(grid: pd.DataFrame) -> list[str]:
    same = grid.eq(grid.iloc[:, 0], axis=0).all(axis=1)
    paragraphs = [
        f"Of {counted(len(grid), 'conclusion')}, {same.sum()} "
        f"{'has' if same.sum() == 1 else 'have'} the same verdict under all {grid.shape[1]} "
        "thresholds."
    ]
    for opening, chosen in {
        "Holds under every threshold": grid.eq("holds").all(axis=1),
        "Reversed under every threshold": grid.eq("reversed").all(axis=1),
        "Open under every threshold": grid.eq("open").all(axis=1),
        "Depends on the threshold": ~same,
    }.items():
        if chosen.any():
            paragraphs.append(
                f"{opening}: {'; '.join(f'“{text}”' for text in grid.index[chosen])}."
            )
    return paragraphs


def scan_page(table: pd.DataFrame, network: Network) -> Digest:
    """From the table that `scan_breaks` gives, best first."""
    error = np.hypot(table["dic_error"], table["dic_error"].iloc[0])
    table = table.assign(
        dic_gap=table["dic"] - table["dic"].iloc[0], dic_gap_error=error.where(table.index > 0, 0)
    )
    names = ("a change at " + table["breaks_at"].str.replace(", ", " and ")).where(
        table["breaks"] > 0, "no change"
    )
    overview = table[["dic", "dic_error", "dic_gap", "dic_gap_error", "converged"]]
    overview = pd.concat([names.rename("model"), overview], axis=1)
    head, converged = overview.head(_MOST_SHOWN), overview.set_index("model")["converged"]
    shown = f"The {len(head)} lowest of {len(table)} fits" if len(head) < len(table) else "Each fit"
    label = "Gap in DIC (lower is better)"
    blocks: list[Block] = [
        Chart(
            "scan",
            gaps(head["model"], head["dic_gap"], head["dic_gap_error"], head["converged"], label),
            f"{shown}, with two Monte Carlo errors on either "
            "side. A hollow mark is a fit that has not converged.",
        ),
        Table(overview, "Every fit. Errors are Monte Carlo errors.", len(table) > _MOST_SHOWN),
    ]
    method = (
        "As Zhu and colleagues do, we fitted their model with every choice of change points that "
        "leaves at least two periods in the first and the last stretch, and ranked the fits by "
        "DIC. A change point is named by the first period after it. Monte Carlo error says how "
        "much a DIC would differ under another seed, and not under other data; --breaks auto gives "
        "the probability of each change point in one fit."
    )
    return digest_of(
        "A scan of change points",
        network,
        converged,
        verdict=lambda: _lowest(overview),
        overview=overview,
        blocks=blocks,
        methods=[method],
        references=[clsna.REFERENCE],
        tables={"scan": table},
    )


def _lowest(ranked: pd.DataFrame) -> list[str]:
    best, others = ranked["model"].iloc[0], ranked.iloc[1:]
    close = list(others.loc[others["dic_gap"] <= 2 * others["dic_gap_error"], "model"])
    if not close:
        second = others.iloc[0]
        return [
            f"DIC is lowest with {best}. The next, with {second['model']}, is higher by "
            f"{second['dic_gap']:,.1f} (Monte Carlo error {second['dic_gap_error']:,.1f})."
        ]
    more = [f"{len(close) - _MOST_NAMED} more"] if len(close) > _MOST_NAMED else []
    rivals = in_series([*(f"“{name}”" for name in close[:_MOST_NAMED]), *more])
    return [
        f"The scan does not settle the change points. DIC is lowest with {best}, but its lead "
        f"over {rivals} is within two Monte Carlo errors."
    ]
