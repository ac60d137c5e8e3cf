"""Tables for people: rounded for reading, and as Markdown or LaTeX."""

import re
from math import floor, log10
from typing import NamedTuple

import numpy as np
import pandas as pd

from hemicycle.inference.result import Result

_HEADINGS = {
    "auc": "AUC",
    "dic": "DIC",
    "dic_error": "DIC error",
    "dic_gap": "DIC gap",
    "dic_gap_error": "Gap error",
    "ess_bulk": "Bulk ESS",
    "ess_tail": "Tail ESS",
    "holdout": "Held-out deviance",
    "holdout_auc": "Held-out AUC",
    "holdout_auc_error": "AUC error",
    "holdout_converged": "Refit converged",
    "holdout_error": "Held-out error",
    "holdout_gap": "Held-out gap",
    "holdout_gap_error": "Gap error",
    "p_value": "p",
    "posterior_sd": "Posterior SD",
    "probability_grew": "P(grew)",
    "probability_highest": "Highest chain",
    "probability_lowest": "Lowest chain",
    "probability_rose": "P(rose)",
    "r_hat": "R-hat",
    "sd": "SD",
    "se": "SE",
    "waic": "WAIC",
    "waic_error": "WAIC error",
    "waic_gap": "WAIC gap",
    "waic_gap_error": "Gap error",
}
_DECIMALS = {"auc": 3, "ess_bulk": 0, "ess_tail": 0, "r_hat": 3}
_LATEX = {
    **{character: "\\" + character for character in "&%$#_{}"},
    **{character: "{" + character + "}" for character in "[]*"},  # these would extend a `\\`
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "−": "$-$",
    "–": "--",
    "\N{REPLACEMENT CHARACTER}": "?",  # damaged text, which would stop LaTeX
}


class Cells(NamedTuple):
    """A table as text."""

    headings: list[str]
    rows: list[tuple[str, ...]]
    numeric: list[bool]


def number(value: float, decimals: int | None = None) -> str:
    """A number for reading: three decimals, fewer when it is large and more when it is tiny."""
    if pd.isna(value):
        return "–"
    if decimals is None:
        size = floor(log10(abs(value))) if value and np.isfinite(value) else 0
        decimals = min(max(3 - size, 0), 3) if not 0 < abs(value) < 0.0005 else min(1 - size, 8)
    return f"{value:z,.{decimals}f}".replace("-", "−")


def cells(frame: pd.DataFrame) -> Cells:
    """Headings and rounded values. Every format of a table starts here."""
    names = [str(name) for name in frame.columns]
    columns = [_as_text(frame.iloc[:, at], name) for at, name in enumerate(names)]
    headings = [
        _HEADINGS.get(name, name[:1].upper() + name[1:].replace("_", " ")) for name in names
    ]
    numeric = [dtype.kind in "iuf" for dtype in frame.dtypes]
    return Cells(headings, list(zip(*columns, strict=True)), numeric)


def _as_text(column: pd.Series, name: str) -> list[str]:
    if column.dtype.kind == "b":
        return ["–" if pd.isna(value) else "yes" if value else "no" for value in column]
    if column.dtype.kind == "f" and name.startswith("probability"):
        # No finite number of draws shows a probability of 0 or 1.
        return ["> 0.999" if p > 0.999 else "< 0.001" if p < 0.001 else number(p) for p in column]
    if column.dtype.kind in "iuf":
        decimals = _DECIMALS.get(name) if column.dtype.kind == "f" else 0
        return [number(value, decimals) for value in column]
    return ["–" if pd.isna(value) else " ".join(str(value).split()) for value in column]


def _cells_of(table: Result | pd.DataFrame) -> Cells:
    frame = table.summary() if isinstance(table, Result) else table
    return cells(frame.reset_index() if any(frame.index.names) else frame)


def to_markdown(table: Result | pd.DataFrame) -> str:
    """A result's summary, or any of its tables, as a Markdown table."""
    headings, rows, numeric = _cells_of(table)
    lines = [
        [re.sub(r"([\\`*_\[\]<>|&$~@^])", r"\\\1", cell) for cell in row]
        for row in [headings, *rows]
    ]
    lines.insert(1, ["---:" if right else "---" for right in numeric])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def to_latex(table: Result | pd.DataFrame) -> str:
    """A result's summary, or any of its tables, as a `tabular` for the booktabs package."""
    headings, rows, numeric = _cells_of(table)
    escapes = str.maketrans(_LATEX)
    head, *body = (
        " & ".join(cell.translate(escapes) for cell in row) + r" \\" for row in [headings, *rows]
    )
    alignment = "".join("r" if right else "l" for right in numeric)
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\toprule", head, r"\midrule", *body]
    return "\n".join([*lines, r"\bottomrule", r"\end{tabular}", ""])
