"""Verdicts follow the evidence in the tables."""

import pandas as pd
import pytest
from reporting.fits import awkward_network, membership_fit

import hemicycle as hc
from hemicycle.reporting.comparison import comparison_page
from hemicycle.reporting.sensitivity import robustness_page, scan_page
from hemicycle.reporting.study import counted_rows, study_page


@pytest.mark.parametrize(
    ("gap", "converged", "words"),
    [(21, True, "“a” fits best"), (19, True, "do not settle"), (99, False, "not converged: 'b'")],
)
def test_a_model_wins_only_by_two_standard_errors_between_converged_fits(gap, converged, words):
    table = pd.DataFrame({"model": ["a", "b"], "converged": [True, converged]})
    table = table.assign(waic=[100, 100 + gap], waic_gap=[0, gap], waic_gap_error=[0, 10])
    digest = comparison_page(table, {"a": membership_fit()}, None)
    assert words in digest.finding[0]
    assert bool(digest.content.notice) != converged


@pytest.mark.parametrize(("gap", "words"), [(11, "DIC is lowest with a"), (9, "The scan does not")])
def test_the_scan_counts_the_monte_carlo_error_of_both_fits(gap, words):
    table = pd.DataFrame({"breaks": [1, 0], "breaks_at": ["2012", ""], "converged": True})
    digest = scan_page(table.assign(dic=[50, 50 + gap], dic_error=[3.0, 4.0]), awkward_network())
    assert digest.finding[0].startswith(words)


def test_a_conclusion_is_robust_only_under_every_threshold():
    table = pd.DataFrame(
        {
            "threshold": ["mean", "mean", "0", "0"],
            "statement": ["x", "y"] * 2,
            "verdict": ["holds", "holds", "holds", "open"],
        }
    ).assign(stretch="all", converged=True, probability=0.5, mean=0.0, lower=0.0, upper=0.0)
    assert robustness_page(table, awkward_network()).finding[1:] == [
        "Holds under every threshold: “x”.",
        "Depends on the threshold: “y”.",
    ]


def test_a_refit_that_has_not_converged_withholds_the_held_out_verdict():
    table = pd.DataFrame({"model": ["a", "b"], "converged": True, "holdout": [100, 200]})
    table = table.assign(holdout_gap=[0, 100], holdout_gap_error=1, holdout_converged=[False, True])
    digest = comparison_page(table, {"a": membership_fit()}, 0.1)
    assert "not converged: 'a (refit)'" in digest.finding[0]
    assert digest.overview["converged"].tolist() == [False, True]


@pytest.mark.parametrize(("failures", "words"), [(1, "19 of 19 intervals"), (6, "not converged")])
def test_a_study_leaves_out_a_few_unconverged_fits_but_not_many(failures, words):
    rows = pd.DataFrame({"parameter": "alpha", "seed": range(20), "mean": [0.9, 1.1] * 10})
    rows = rows.assign(truth=1.0, sd=0.1, lower=0.5, upper=1.5, converged=rows["seed"] >= failures)
    rows.loc[~rows["converged"], ["mean", "lower", "upper"]] += 9
    summary = hc.recovery_summary(counted_rows(rows))
    digest = study_page(summary, rows, awkward_network(), hc.CLSNA())
    assert words in digest.finding[0]
    assert ("leaves out 1 of the 20" in digest.finding[-1]) == (failures == 1)
    assert not digest.content.checks[0].passed


def test_a_study_points_out_the_parameter_that_is_not_recovered():
    good = pd.DataFrame({"parameter": "alpha", "seed": range(20), "mean": [0.9, 1.1] * 10})
    rows = pd.concat(
        [good, good.assign(parameter="delta", mean=good["mean"] + 1)], ignore_index=True
    )
    rows = rows.assign(truth=1.0, sd=0.1, lower=rows["mean"] - 0.2, upper=rows["mean"] + 0.2)
    rows = rows.assign(converged=True)
    finding = study_page(hc.recovery_summary(rows), rows, awkward_network(), hc.CLSNA()).finding
    assert "20 of 40 intervals" in finding[0]
    assert [text.rpartition(" for ")[2] for text in finding[1:3]] == ["delta."] * 2
