import json
from pathlib import Path

import pandas as pd
import pytest
from reporting.fits import spells

import hemicycle as hc

SHORT = "--chains 2 --warmup 30 --draws 12 --seed 1"
MEMBERSHIPS = "paths spells.csv --from memberships --period year"


@pytest.fixture(autouse=True)
def memberships(run):
    spells().to_csv("spells.csv", index=False)


def test_memberships_are_described_and_an_extension_keeps_what_was_asked(run):
    asked = "--subset-periods 3 --event 2011-06-01=Election --forecast"
    assert run(f"{MEMBERSHIPS} {asked} {SHORT} --out fit").status == 0
    assert pd.read_csv("fit/switching.csv")["switches"].tolist() == [0, 1, 0]
    assert pd.read_csv("fit/switches_by_day.csv").to_numpy().tolist() == [["2011-03-01", 1]]
    assert "Alpha was fixed at 3" in Path("fit/report.html").read_text(encoding="utf-8")

    assert run("extend fit/result.nc --draws 10 --out fit --overwrite").status == 0
    fit, record = hc.load("fit/result.nc"), json.loads(Path("fit/run.json").read_text("utf-8"))
    assert set(record["subset"]) == set(spells()["node"]) - {"m1"}
    assert record["events"] == {"2011-06-01": "Election"}
    assert record["command"].endswith("--seed 1 --draws 22")
    at_once = fit.model.fit(fit.network, seed=1, chains=2, warmup=30, draws=22)
    for name, table in {
        "summary": at_once.summary(),
        "forecast": at_once.forecast(),
        "subset_coherence": at_once.coherence(record["subset"]),
    }.items():
        assert pd.read_csv(f"fit/{name}.csv")["mean"].tolist() == pytest.approx(list(table["mean"]))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--subset m1,m99", "no actor 'm99'"),
        ("--subset-periods 1", "nothing to compare"),
        ("--subset m1 --subset-periods 2", "not both"),
        ("--shape spline", "at least 4 periods"),
        ("--compare shape=linear,spline", "at least 4 periods"),
    ],
)
def test_a_question_with_no_answer_is_refused_before_sampling(run, options, message):
    outcome = run(f"{MEMBERSHIPS} {options}")
    assert outcome.status == 1
    assert message in outcome.err
    assert outcome.err.splitlines()[:-1] == ["Reading the data"]
    assert [path.name for path in Path().iterdir()] == ["spells.csv"]


def test_one_period_of_directed_counts_with_no_groups_gives_a_static_map(run):
    design = "--nodes 10 --periods 1 --shape constant --directed --family poisson"
    run(f"simulate paths {design} --seed 1")
    options = f"--directed --family poisson --shape constant {SHORT}"
    outcome = run(f"paths hemicycle-simulation/edges.csv {options}")
    assert outcome.status == 0, outcome.err
    page = Path("hemicycle-paths/report.html").read_text(encoding="utf-8")
    assert "figure-positions" in page
    assert not any(f"figure-{name}" in page for name in ("coherence", "movement", "trajectories"))
    assert len(pd.read_csv("hemicycle-simulation/true_positions.csv")) == 10
