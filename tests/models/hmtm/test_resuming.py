"""A fit that is killed, interrupted or extended ends as one that was left alone."""

import numpy as np
import pytest
import xarray as xr
from support.killing import kill_after_a_save

import hemicycle as hc
from hemicycle.inference import checkpoints, sampling
from hemicycle.models.hmtm import breaks
from hemicycle.models.hmtm.scoring import Scorer

PLAN = {"seed": 2, "chains": 2, "warmup": 20, "draws": 230}


@pytest.fixture(scope="module")
def network():
    return hc.simulate_regimes("split", periods=6, within=0.9, turnover=0.3, seed=4).network


@pytest.fixture(scope="module")
def whole(network):
    return hc.HMTM().fit(network, **PLAN)


def assert_same(one, other):
    for group in ("posterior", "latent", "periods", "partitions", "ties"):
        xr.testing.assert_equal(one.tree[group].to_dataset(), other.tree[group].to_dataset())


def forbid_searching(monkeypatch):
    monkeypatch.setattr(Scorer, "scores", lambda *_: pytest.fail("A segment was scored again."))
    monkeypatch.setattr(breaks, "assess", lambda *_: pytest.fail("WAIC was computed again."))


def test_a_fit_killed_at_random_moments_resumes_to_the_same_result(network, whole, tmp_path):
    network.save(tmp_path / "network.nc")
    path = tmp_path / "checkpoint"
    script = f"""
import time, hemicycle as hc
from hemicycle.inference import checkpoints, sampling
checkpoints._SECONDS_BETWEEN_SAVES, sampling._ROUND_SECONDS = 0.005, 0
network = hc.load({str(tmp_path / "network.nc")!r})
def stall(step):
    if step.stage == "Sampling" and step.done > 200:
        time.sleep(60)
    time.sleep(0.002)
hc.HMTM().fit(network, checkpoint={str(path)!r}, progress=stall, **{PLAN})
"""
    for earliest in 0.0, 0.3:
        assert kill_after_a_save(script, path, earliest + np.random.default_rng().uniform(0, 0.4))
    assert_same(hc.HMTM().fit(network, **PLAN | {"seed": None}, checkpoint=path), whole)


def test_an_interrupted_fit_repeats_no_stage(network, whole, tmp_path, monkeypatch):
    def interrupt(step):
        if step.stage == "Warming up":
            monkeypatch.setattr(checkpoints, "_SECONDS_BETWEEN_SAVES", 0)
        if step.stage == "Sampling":
            raise KeyboardInterrupt

    options, steps = PLAN | {"checkpoint": tmp_path / "checkpoint"}, []
    with pytest.raises(KeyboardInterrupt):
        hc.HMTM().fit(network, **options, progress=interrupt)
    with pytest.raises(hc.HemicycleError, match="unfinished fit with other"):
        hc.HMTM(rank=1).fit(network, **options)
    forbid_searching(monkeypatch)
    assert_same(hc.HMTM().fit(network, **options, progress=steps.append), whole)
    assert "Warming up" not in [step.stage for step in steps]


def test_a_saved_fit_is_carried_on_from_where_it_stopped(network, whole, tmp_path, monkeypatch):
    hc.HMTM().fit(network, **PLAN | {"draws": 229}).save(tmp_path / "short.nc")
    forbid_searching(monkeypatch)
    short, steps = hc.load(tmp_path / "short.nc"), []
    longer = short.extend(1, progress=steps.append)
    assert_same(longer, whole)
    assert [step.done for step in steps if step.stage == "Sampling"] == [229, 230]
    assert (longer.run["sampling"], short.run["draws"]) == (whole.run["sampling"], 229)


def test_a_result_without_its_chains_is_extended_by_fitting_again(network, whole):
    short = hc.HMTM().fit(network, **PLAN | {"draws": 30})
    assert_same(type(short)(short.tree.drop_nodes("sampler")).extend(200), whole)


@pytest.mark.parametrize("rank", [1, 3])
def test_the_length_of_rounds_changes_no_digit(rank, monkeypatch):
    network = hc.simulate_regimes("constant", periods=9, turnover=0.3, seed=1).network
    model, plan = hc.HMTM(rank=rank, errors="student"), PLAN | {"draws": 15}
    fit = model.fit(network, **plan)
    monkeypatch.setattr(sampling, "_ROUND_SECONDS", 0)
    assert_same(model.fit(network, **plan), fit)
