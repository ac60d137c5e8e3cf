import json
from pathlib import Path

import pandas as pd

from hemicycle.inference.checkpoints import Checkpoint

SHORT = "--seed 1 --chains 2 --warmup 20 --draws 20"


def test_a_simulated_break_is_found_from_the_edge_list(run):
    simulate = "simulate regimes --scenario merge --periods 10 --breaks-at 4 --within 0.8 --seed 1"
    assert run(f"{simulate} --out made").status == 0
    assert pd.read_csv("made/truth.csv")["first"].tolist() == [1, 4]
    outcome = run(f"regimes made/edges.csv --nodes made/nodes.csv {SHORT} --out found")
    assert outcome.status == 0
    assert "A new regime began in 4" in " ".join(outcome.out.split())
    assert pd.read_csv("found/breaks.csv").query("selected")["time"].tolist() == [4]
    assert len(pd.read_csv("found/positions.csv")) == 300
    assert "The structure broke once" in Path("found/report.html").read_text(encoding="utf-8")


def test_direction_is_dropped_only_on_request(run):
    rows = [f"{t},{a},{b}" for t in (1, 2) for a, b in ("ab", "bc", "ca", "de", "ef")]
    Path("ties.csv").write_text("\n".join(["time,source,target", *rows]))
    refused = run("regimes ties.csv --directed")
    assert refused.status == 1
    assert "--symmetrize" in refused.err
    assert run(f"regimes ties.csv --directed --symmetrize max --rank 1 {SHORT} --out x").status == 0
    assert not pd.read_csv("x/breaks.csv")["selected"].any()


def test_an_interrupted_command_resumes_and_can_be_extended(run, monkeypatch):
    save = Checkpoint.save_if_due

    def save_and_interrupt(checkpoint):
        checkpoint.saved_at = float("-inf")
        save(checkpoint)
        raise KeyboardInterrupt

    run("simulate regimes --nodes 9 --periods 3 --seed 1 --out made")
    line = f"regimes made/network.nc {SHORT} --out found"
    with monkeypatch.context() as patch:
        patch.setattr(Checkpoint, "save_if_due", save_and_interrupt)
        assert "same command again" in run(line).err
    assert Path("found.checkpoint").exists()
    assert run(line).status == 0
    assert not Path("found.checkpoint").exists()
    assert run("extend found/result.nc --draws 5 --out longer").status == 0
    assert json.loads(Path("longer/run.json").read_bytes())["command"].endswith("--draws 25")
