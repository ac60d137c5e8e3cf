from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
import xarray as xr
from support.killing import kill_after_a_save

import hemicycle as hc
from hemicycle.inference import checkpoints, sampling
from hemicycle.inference.diagnostics import falls_short, mixing
from hemicycle.inference.draws import label_draws, quantity, scalar_draws
from hemicycle.models.latent import specification

MODEL = hc.CLSNA(breaks="auto")
PLAN = {"seed": 2, "chains": 2, "warmup": 60, "draws": 260}


@pytest.fixture(scope="module")
def network():
    return hc.simulate_clsna(nodes=20, periods=5, seed=4).network


@pytest.fixture(scope="module")
def whole(network):
    return MODEL.fit(network, **PLAN)


def assert_same_draws(one, other):
    for group in ("posterior", "sample_stats", "latent"):
        xr.testing.assert_identical(one.tree[group].to_dataset(), other.tree[group].to_dataset())


def test_extending_a_saved_fit_equals_asking_for_more(network, whole, tmp_path):
    MODEL.fit(network, **PLAN | {"draws": 90}).save(tmp_path / "short.nc")
    assert_same_draws(hc.load(tmp_path / "short.nc").extend(170), whole)


def test_other_processes_give_the_same_draws(network, whole):
    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        assert_same_draws(MODEL.fit(network, **PLAN, executor=executor), whole)


def test_a_fit_killed_at_random_moments_resumes_to_the_same_draws(network, whole, tmp_path):
    network.save(tmp_path / "network.nc")
    path = tmp_path / "checkpoint"
    script = f"""
import time, hemicycle as hc
from hemicycle.inference import checkpoints, sampling
checkpoints._SECONDS_BETWEEN_SAVES, sampling._ROUND_SECONDS = 0, 0.01
network = hc.load({str(tmp_path / "network.nc")!r})
hc.CLSNA(breaks="auto").fit(network, checkpoint={str(path)!r}, **{PLAN})
"""
    rng = np.random.default_rng()
    for _ in range(3):
        kill_after_a_save(script, path, rng.uniform(0, 0.4))
    stages = []
    resumed = MODEL.fit(network, **PLAN | {"seed": None}, checkpoint=path, progress=stages.append)
    assert ("Warming up", 0, 60) not in stages
    assert_same_draws(resumed, whole)


def test_a_checkpoint_of_another_job_is_neither_used_nor_overwritten(
    network, tmp_path, monkeypatch
):
    monkeypatch.setattr(checkpoints, "_SECONDS_BETWEEN_SAVES", 0)
    path, short = tmp_path / "checkpoint", PLAN | {"draws": 10}
    MODEL.fit(network, **short, checkpoint=path)
    before = path.read_bytes()
    for model, options in [(hc.CLSNA(), short), (MODEL, short | {"seed": 3})]:
        with pytest.raises(hc.HemicycleError, match="unfinished fit with other"):
            model.fit(network, **options, checkpoint=path)
    assert path.read_bytes() == before


def test_sampling_stops_when_converged_or_at_the_limit_and_says_which(network):
    enough = hc.CLSNA().fit(network, seed=1, warmup=200)
    assert enough.converged
    assert enough.run["draws"] < enough.run["sampling"]["max_draws"]
    assert "The chains converged" in " ".join(enough.finding())
    cut = hc.CLSNA().fit(network, seed=1, warmup=50, max_draws=30)
    assert (cut.converged, cut.run["draws"]) == (False, 30)
    assert "have not converged" in cut.finding()[0]
    assert "evidence" not in str(cut)


def test_chains_in_different_modes_are_told_from_short_ones(whole):
    tree = whole.to_datatree()
    alpha = tree["posterior"]["alpha"]
    alpha[:] = (
        np.random.default_rng(0).normal(size=alpha.shape) + 3 * alpha["chain"].values[:, None, None]
    )
    assert "different modes" in type(whole)(tree).convergence()
    # A parameter that merely drifts, though with a higher R-hat, does not hide the modes.
    tau = tree["posterior"]["tau"]
    tau[:] = np.arange(tau.size).reshape(tau.shape)
    message = type(whole)(tree).convergence()
    assert "(tau)" in message
    assert "different modes, whose means of alpha" in message


def test_chains_in_different_modes_start_again_with_a_longer_warmup(network, monkeypatch, tmp_path):
    def advance(posterior, chain, *arguments, **keywords):
        """As if a short warm-up left each chain in a mode of its own."""
        chain, draws = real(posterior, chain, *arguments, **keywords)
        if chain.warmup == 30:
            mode = chain.random_state["state"]["inc"] % 97
            draws.observed[:, 0] = mode + np.sin(1e6 * draws.observed[:, 0])
        return chain, draws

    real, model, plan = sampling.advance, hc.CLSNA(), {"seed": 1, "chains": 2, "max_draws": 600}
    monkeypatch.setattr(sampling, "advance", advance)
    monkeypatch.setattr(specification, "WARMUP", 30)
    monkeypatch.setattr(checkpoints, "_SECONDS_BETWEEN_SAVES", 0.5)
    fit = model.fit(network, **plan, checkpoint=tmp_path / "checkpoint")
    asked = model.fit(network, **plan, warmup=120)
    assert fit.run["sampling"]["warmup"] == 120
    assert (fit.run["restarted"], asked.run["restarted"]) == (True, False)
    assert fit.run["gradient_evaluations"] > asked.run["gradient_evaluations"]
    assert_same_draws(fit, asked)
    assert_same_draws(model.fit(network, **plan, checkpoint=tmp_path / "checkpoint"), asked)
    assert "different modes" in model.fit(network, **plan, warmup=30).convergence()


def test_the_standard_of_convergence():
    draws = np.random.default_rng(0).normal(size=(4, 1000))
    assert not falls_short(mixing(draws))
    assert not falls_short(mixing(np.ones((4, 10))))
    assert falls_short(mixing(draws + 0.3 * np.arange(4)[:, None]))
    assert falls_short(mixing(draws[:, :50]))


@pytest.mark.parametrize("plan", [{"chains": 0}, {"warmup": 5}, {"draws": 2.5}])
def test_impossible_plans_are_refused(plan):
    with pytest.raises(hc.HemicycleError, match="whole number"):
        sampling.Plan(**plan)


def test_labels_with_commas_survive_and_gaps_stay_out():
    names = [quantity("a"), quantity("g", of="x, y", to="z"), quantity("g", of="z", to="x, y")]
    values = np.arange(12.0).reshape(2, 2, 3)
    scalars = scalar_draws(label_draws(names, values))
    assert list(scalars) == names
    np.testing.assert_array_equal(np.stack(list(scalars.values()), axis=2), values)
