import numpy as np
import pandas as pd
import pytest

from hemicycle.reporting.tables import cells, number, to_latex, to_markdown


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (0.4934, "0.493"),
        (-0.155, "−0.155"),
        (125.763, "125.8"),
        (53221.4, "53,221"),
        (0.0000123, "0.000012"),
        (-1e-15, "0.00000000"),
        (0.0, "0.000"),
        (np.nan, "–"),
    ],
)
def test_numbers_are_rounded_for_reading(value, text):
    assert number(value) == text


def test_each_kind_of_column_has_its_own_format():
    frame = pd.DataFrame({"time": ["2010"], "ess_bulk": [1234.6], "n": [7], "selected": [True]})
    assert cells(frame) == (
        ["Time", "Bulk ESS", "N", "Selected"],
        [("2010", "1,235", "7", "yes")],
        [False, True, True, False],
    )


def test_markdown_keeps_labels_as_text():
    frame = pd.DataFrame({"parameter": ["a_b[x|y]\n<i>"], "mean": [-1.5]})
    assert to_markdown(frame).splitlines() == [
        "| Parameter | Mean |",
        "| --- | ---: |",
        r"| a\_b\[x\|y\] \<i\> | −1.500 |",
    ]


def test_latex_keeps_labels_as_text():
    frame = pd.DataFrame({"parameter": [r"[R&D]_5% \x"], "mean": [-1.5]})
    assert to_latex(frame).splitlines() == [
        r"\begin{tabular}{lr}",
        r"\toprule",
        r"Parameter & Mean \\",
        r"\midrule",
        r"{[}R\&D{]}\_5\% \textbackslash{}x & $-$1.500 \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]


def test_a_probability_is_never_shown_as_certain():
    rows = cells(pd.DataFrame({"probability": [0.0, 0.5, 0.9996]})).rows
    assert rows == [("< 0.001",), ("0.500",), ("> 0.999",)]
