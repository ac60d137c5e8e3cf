import json
import re
import shlex
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

import hemicycle as hc
from hemicycle import storage
from hemicycle.inference.checkpoints import Checkpoint
from hemicycle.models.clsna.model import CLSNA

SHORT = "--chains 2 --warmup 30 --draws 12"


@pytest.fixture
def simulated(run):
    assert (
        run("simulate clsna --nodes 16 --periods 4 --set sigma=0.5 --seed 2 --out sim").status == 0
    )
    return hc.load("sim/network.nc")


def test_a_simulation_saves_its_truth(run):
    run("simulate clsna --nodes 12 --groups X=3,Y=1 --set sigma=0.5 --change 4:alpha=2")
    truth = pd.read_csv("hemicycle-simulation/truth.csv").set_index(["parameter", "from_period"])
    assert truth["value"][[("sigma", 1), ("alpha", 1), ("alpha", 4)]].tolist() == [0.5, 1, 2]
    members = pd.read_csv("hemicycle-simulation/nodes.csv").query("time == 1")
    assert members["group"].value_counts().to_dict() == {"X": 9, "Y": 3}


def test_polarization_writes_a_folder_that_its_own_command_reproduces(run, simulated, tmp_path):
    options = f"--nodes sim/nodes.csv --breaks-at 3 --dimensions 1 --figures pdf {SHORT}"
    outcome = run(f"polarization sim/edges.csv {options} --out {tmp_path}/first")
    assert outcome.status == 0
    assert "have not converged" in outcome.out

    fit, record = hc.load("first/result.nc"), json.loads(Path("first/run.json").read_text())
    assert fit.model == CLSNA(dimensions=1, breaks_at=["3"])
    assert fit.network.fingerprint() == simulated.fingerprint()
    expected = {f"{stem}.csv" for stem in fit.tables()} | {
        "forces.pdf",
        "summary.tex",
        "report.html",
    }
    assert expected <= set(record["files"])
    assert record["sampling_cpu_seconds"] > 0
    for name in ("run.json", "report.html"):
        assert str(tmp_path) not in Path("first", name).read_text(encoding="utf-8")

    assert (
        run(record["command"].removeprefix("hemicycle ").replace("--figures pdf", "")).status == 0
    )
    again = Path("hemicycle-polarization/summary.csv")
    assert again.read_text() == Path("first/summary.csv").read_text()

    assert run("report first/result.nc").status == 0
    assert record["command"] in Path("first/report-2.html").read_text(encoding="utf-8")


def test_a_taken_folder_is_refused_before_the_data_are_read(run, simulated):
    outcome = run("polarization missing.csv --out sim")
    assert outcome.status == 1
    assert "--overwrite" in outcome.err


def test_an_interrupted_fit_resumes_and_its_checkpoint_goes(run, simulated, monkeypatch):
    save = Checkpoint.save_if_due

    def save_and_interrupt(checkpoint, *state):
        checkpoint.saved_at = float("-inf")
        save(checkpoint, *state)
        raise KeyboardInterrupt

    line = f"polarization sim/network.nc --dimensions 1 {SHORT} --out fit"
    with monkeypatch.context() as patch:
        patch.setattr(Checkpoint, "save_if_due", save_and_interrupt)
        outcome = run(line)
    assert outcome.status == 130
    assert "same command again" in outcome.err
    assert sorted(path.name for path in Path().iterdir()) == ["fit.checkpoint", "sim"]
    seed = int(storage.read("fit.checkpoint").attrs["seed"])

    assert run(line).status == 0
    assert sorted(path.name for path in Path().iterdir()) == ["fit", "sim"]
    assert hc.load("fit/result.nc").run["seed"] == seed


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--breaks some", "whole number"),
        ("--breaks-at 1999", "no period '1999'"),
        ("--between 2..2", "two periods"),
        ("--covariates age", "age"),
    ],
)
def test_a_model_that_cannot_be_fitted_leaves_no_folder(run, simulated, options, message):
    outcome = run(f"polarization sim/network.nc {options}")
    assert outcome.status == 1
    assert message in outcome.err
    assert [path.name for path in Path().iterdir()] == ["sim"]


def test_a_network_survives_export_as_an_edge_list(run, simulated):
    assert run("network sim/network.nc --out ties.csv").status == 0
    assert run("network ties.csv --nodes ties.nodes.csv --out again.nc").status == 0
    assert hc.load("again.nc").fingerprint() == simulated.fingerprint()


@pytest.mark.parametrize(("suffix", "read"), [("graphml", nx.read_graphml), ("gexf", nx.read_gexf)])
def test_a_network_opens_in_other_programs(run, simulated, suffix, read):
    assert run(f"network sim/network.nc --out ties.{suffix}").status == 0
    assert set(read(f"ties.{suffix}")) == set(simulated.nodes)


def test_an_unknown_suffix_is_refused(run, simulated):
    outcome = run("network sim/network.nc --out ties.docx")
    assert outcome.status == 1
    assert ".graphml" in outcome.err


def test_the_papers_networks_are_rebuilt_from_the_raw_counts(run, real_data):
    folder = shlex.quote(str(real_data / "congress_hashtags"))
    counts = shlex.join(map(str, (real_data / "congress_hashtags").glob("aggregated_*.csv")))
    outcome = run(
        f"network {counts} --from matrices --nodes {folder}/network_features.csv "
        "--columns node=screen_name,group=party_id --merge-groups I=D --period-labels 2010..2020 "
        "--min-periods all --threshold mean --out congress.nc"
    )
    assert outcome.status == 0, outcome.err
    rows = [line.split() for line in outcome.out.splitlines() if re.match(r"\s*20\d\d ", line)]
    assert [row[2] for row in rows] == (
        [
            "70",
            "644",
            "1,375",
            "3,294",
            "4,110",
            "5,162",
            "6,865",
            "7,138",
            "6,736",
            "7,061",
            "7,215",
        ]
    )
    cuts = [0.01, 0.10, 0.26, 0.88, 1.49, 3.24, 4.97, 12.46, 14.28, 14.95, 11.24]
    assert [float(row[-1]) for row in rows] == pytest.approx(cuts, abs=0.006)


def test_the_demo_converges_says_it_is_simulated_and_finds_the_repulsion(run):
    outcome = run("demo")
    assert outcome.status == 0
    for text in (outcome.out, Path("hemicycle-demo/report.html").read_text(encoding="utf-8")):
        assert "legislature is simulated" in text
        assert "clear evidence that the groups repel each other" in text
        assert "Truth" in text
    table, fit = pd.read_csv("hemicycle-demo/truth.csv"), hc.load("hemicycle-demo/result.nc")
    assert ((table["mean"] - table["truth"]).abs() < 4 * fit.summary()["sd"]).all()

    folder = Path("hemicycle-demo")
    index = (folder / "index.html").read_text(encoding="utf-8")
    pages = re.findall(r'href="([^"#]+\.html)"', index)
    assert len(set(pages)) == 5
    for page in pages:
        assert "legislature is simulated" in (folder / page).read_text(encoding="utf-8")
    assert (pd.read_csv(folder / "spectrum/truth.csv")["correlation"] > 0.9).all()
    for analysis in ("regimes", "key-figures"):
        planted = pd.read_csv(folder / analysis / "truth.csv")
        assert planted["found"].tolist() == planted["truth"].tolist()
