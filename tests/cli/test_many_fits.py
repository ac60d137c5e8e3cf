import json
from pathlib import Path

import pandas as pd
import pytest

import hemicycle as hc

SHORT = "--chains 2 --warmup 30 --draws 12 --seed 1"


@pytest.fixture(autouse=True)
def counts(run):
    assert (
        run("simulate paths --nodes 14 --periods 4 --family poisson --seed 1 --out s").status == 0
    )


def test_variants_are_ranked_and_their_saved_fits_rank_the_same(run):
    options = "--family poisson --compare shape=constant,linear --holdout 0.2"
    outcome = run(f"paths s/network.nc {options} {SHORT} --out both")
    assert "no verdict" in outcome.out
    table = pd.read_csv("both/comparison.csv")
    for row in table.itertuples():
        assert row.model == f"shape={hc.load(f'both/{row.file}').model.shape}"

    assert run("compare both/fit-1.nc both/fit-2.nc --holdout 0.2 --out again").status == 0
    again = pd.read_csv("again/comparison.csv")
    assert again["model"].tolist() == table["file"].tolist()
    assert again["holdout"].tolist() == pytest.approx(table["holdout"].tolist())
    record = json.loads(Path("again/run.json").read_text())
    assert (record["seed"], len(record["inputs"])) == (1, 2)


def test_thresholds_give_conclusions_by_thresholds(run):
    assert run(f"polarization s/network.nc --thresholds mean,0 {SHORT}").status == 0
    table = pd.read_csv("hemicycle-robustness/conclusions.csv", index_col="conclusion")
    assert table.columns.tolist() == ["above mean", "above 0"]
    assert table.loc["The groups repel each other"].tolist() == ["no verdict"] * 2


def test_the_scan_tries_every_change_point_and_none(run):
    assert run(f"polarization s/network.nc --threshold 0 --scan-breaks 1 {SHORT}").status == 0
    table = pd.read_csv("hemicycle-scan/scan.csv", dtype={"breaks_at": str})
    assert sorted(table["breaks_at"].fillna("")) == ["", "3"]
    assert table["dic"].is_monotonic_increasing
    assert (table["dic_error"] > 0).all()


@pytest.mark.parametrize(
    ("design", "parameter"), [("clsna --set sigma=0.7", "sigma"), ("paths --tau 0.7", "tau")]
)
def test_a_study_sets_each_fit_against_the_design(run, design, parameter):
    assert run(f"simulate {design} --nodes 12 --periods 3 --study 2 {SHORT}").status == 0
    rows = pd.read_csv("hemicycle-study/replicates.csv").query("parameter == @parameter")
    summary = pd.read_csv("hemicycle-study/study.csv", index_col="parameter")
    assert rows["seed"].nunique() == 2
    assert summary.loc[parameter, "bias"] == pytest.approx(rows["mean"].mean() - 0.7)


def test_a_network_has_no_chains_to_extend(run):
    assert "no chains" in run("extend s/network.nc --draws 10").err
