import json
import subprocess
import sys
import time

import numpy as np
import pytest

import hemicycle as hc
from hemicycle.inference.checkpoints import Checkpoint

FIT = "polarization s/network.nc --chains 2 --warmup 40 --draws 30 --seed 1"
LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture
def cluster(tmp_path):
    """A client of a scheduler, and the processes of its two workers."""
    distributed = pytest.importorskip("distributed")
    contact, processes = tmp_path / "scheduler.json", []

    def start(role, *options):
        program = [sys.executable, "-m", f"distributed.cli.dask_{role}", *LOOPBACK]
        processes.append(subprocess.Popen([*program, "--scheduler-file", contact, *options]))

    try:
        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--no-nanny", "--nthreads", "1", "--local-directory", tmp_path)
        deadline = time.monotonic() + 180
        while not (contact.exists() and contact.read_text().endswith("}")):
            assert time.monotonic() < deadline
            time.sleep(0.1)
        address = json.loads(contact.read_text())["address"]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=180)
            yield client, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_losing_a_worker_in_mid_run_changes_no_draw(run, cluster, monkeypatch):
    client, workers = cluster
    run("simulate clsna --nodes 14 --periods 3 --seed 1 --out s")
    assert run(f"{FIT} --out local").status == 0
    killed_at = []

    def kill_after_a_round(checkpoint, state):
        if not killed_at:
            used = client.run(lambda: "hemicycle.engine.chain" in sys.modules)
            killed_at.append((state.length, sum(used.values())))
            workers[0].kill()

    monkeypatch.setattr(Checkpoint, "save_if_due", kill_after_a_round)
    assert run(f"{FIT} --scheduler {client.scheduler.address} --out remote").status == 0
    assert killed_at == [(0, 2)]  # in warm-up, once both had been given work
    assert len(client.nthreads()) == 1
    local, remote = (hc.load(f"{name}/result.nc") for name in ("local", "remote"))
    for name, draws in local.draws().items():
        np.testing.assert_array_equal(remote.draws()[name], draws)
    assert remote.run["command"] == local.run["command"]


def test_without_dask_the_message_names_the_extra(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    outcome = run("simulate clsna --study 2 --scheduler tcp://127.0.0.1:1")
    assert outcome.status == 1
    assert "hemicycle[cluster]" in outcome.err
