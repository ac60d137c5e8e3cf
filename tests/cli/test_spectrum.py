import json

import numpy as np
import pandas as pd
import pytest

import hemicycle as hc
from hemicycle.models.spectrum.simulation import simulate_spectrum

MARKUP = "<b>$x$</b>"


@pytest.fixture
def files(tmp_path):
    made = simulate_spectrum(20, groups=[MARKUP] * 11 + ["R"] * 9, items=80, followers=400, seed=1)
    words = np.array(["", "Za", "Przeciw", "", "Nieobecny"])[made.votes.choices]
    votes = pd.DataFrame(words, made.votes.nodes).stack().rename_axis(["mp", "item"])
    votes = votes.reset_index(name="vote")
    votes.assign(year=2010 + votes["item"] // 40).to_csv(tmp_path / "votes.csv", index=False)
    follows = made.follows.edge_table().rename(columns={"source": "node", "target": "follower"})
    follows["follower"] = follows["follower"].str.replace("follower ", "private")
    follows[["follower", "node"]].to_csv(tmp_path / "follows.csv", index=False)
    members = made.votes.members.node_table()[["node", "group"]]
    members.assign(truth=made.positions.to_numpy()).to_csv(tmp_path / "members.csv", index=False)


def test_from_files_to_a_folder_that_names_no_follower(run, files, tmp_path):
    outcome = run(
        "spectrum --votes votes.csv --follows follows.csv --nodes members.csv --columns node=mp "
        "--codes yea=Za,nay=Przeciw,absent=Nieobecny --against truth --period year --dimensions 2 "
        "--left R --draws 50 --seed 3 --out out"
    )
    assert outcome.status == 0, outcome.err
    folder = tmp_path / "out"
    spectrum = pd.read_csv(folder / "spectrum.csv")
    assert list(spectrum)[:7] == ["basis", "node", "label", "group", "position", "lower", "upper"]
    assert (spectrum[spectrum["group"] == "R"].groupby("basis")["position"].mean() < 0).all()
    assert list(pd.read_csv(folder / "partisanship.csv"))[:4] == [
        "degree",
        "followers",
        "divergence",
        "z",
    ]
    overall = pd.read_csv(folder / "agreement.csv").query("group == '(all)'")
    assert overall["second"].tolist() == ["follows", "truth", "truth"]
    assert (overall["tau"] > 0.5).all()
    assert set(pd.read_csv(folder / "spectrum_by_period.csv")["time"]) == {2010, 2011}
    record = json.loads((folder / "run.json").read_text())
    assert (record["seed"], len(record["inputs"])) == (3, 3)

    page = (folder / "report.html").read_text()
    assert MARKUP not in page
    assert "&lt;b&gt;$x$&lt;/b&gt;" in page
    assert "private" not in page + outcome.out + outcome.err + json.dumps(record)
    assert hc.load(folder / "result.nc").table("followers")["follower"].str.match("private").all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("", "Give --votes FILE"),
        ("--votes votes.csv --columns node=mp", "--codes"),
        ("--follows follows.csv --against age", "--against takes a column"),
        ("--follows follows.csv --min-follows 50", "needs at least 3 members"),
        ("--follows follows.csv --period year", "no column 'time'"),
        ("--follows follows.csv --wide", "--wide applies to --votes"),
    ],
)
def test_errors_say_what_to_do_and_write_nothing(run, files, tmp_path, options, message):
    outcome = run(f"spectrum {options} --out out")
    assert outcome.status == 1
    assert message in outcome.err
    assert not (tmp_path / "out").exists()
