"""Jobs of many fits, each summed up in a page, its tables and its record."""

from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import asdict, replace
from functools import partial
from os.path import commonpath
from pathlib import Path
from typing import Any

from hemicycle.data.network import Network
from hemicycle.data.provenance import file_record
from hemicycle.errors import InputError
from hemicycle.models.clsna.model import CLSNA
from hemicycle.models.latent.simulation import Simulation
from hemicycle.models.latent.specification import LatentModel
from hemicycle.progress import Progress
from hemicycle.reporting.comparison import comparison_page
from hemicycle.reporting.content import Digest
from hemicycle.reporting.sensitivity import robustness_page, scan_page
from hemicycle.reporting.study import counted_rows, study_page
from hemicycle.workflows.comparison import compare, fit_all
from hemicycle.workflows.loading import load
from hemicycle.workflows.sensitivity import robustness, scan_breaks
from hemicycle.workflows.studies import recovery_study, recovery_summary


def saved_digest(paths: Sequence[Path], holdout: float | None, **running: Any) -> Digest:
    """Rank saved fits, each named by the part of its path that tells it from the others."""
    whole = [path.resolve() for path in paths]
    if len(set(whole)) < max(len(whole), 2):
        raise InputError("compare needs two or more different results.")
    shared = commonpath(whole)
    names = [path.relative_to(shared).as_posix().removesuffix("/result.nc") for path in whole]
    fits = dict(zip(names, map(load, paths), strict=True))
    digest = comparison_page(compare(fits, holdout=holdout, **running), fits, holdout)
    files = zip(names, paths, strict=True)
    inputs = [file_record("result", name, path.read_bytes()) for name, path in files]
    seed = fits[names[0]].run["seed"] if running.get("seed") is None else running["seed"]
    record = {"holdout": holdout, "seed": seed, "inputs": inputs, "fits": _runs(fits)}
    return replace(digest, record=record)


def variants_digest(
    models: Mapping[str, LatentModel],
    network: Network,
    *,
    holdout: float | None,
    seed: int,
    progress: Progress,
    executor: Executor | None = None,
    **sampling: Any,
) -> Digest:
    """Fit and rank the named models. The fits are kept, so that the best can be reported."""
    for model in models.values():
        model.bind(network)  # a model that cannot be fitted fails here, before any fit
    running: dict[str, Any] = {"seed": seed, "executor": executor, "progress": progress}
    fits = dict(zip(models, fit_all(models.values(), network, **running, **sampling), strict=True))
    files = {name: f"fit-{number}.nc" for number, name in enumerate(fits, 1)}
    table = compare(fits, holdout=holdout, **running)
    digest = comparison_page(table.assign(file=table["model"].map(files)), fits, holdout)
    record = {"holdout": holdout, **_origin(network), "fits": _runs(fits)}
    return replace(digest, record=record, results={files[name]: fit for name, fit in fits.items()})


def robustness_digest(
    model: CLSNA, thresholds: Sequence[str], counts: Network, **running: Any
) -> Digest:
    """Which conclusions hold under which threshold."""
    digest = robustness_page(robustness(model, counts, thresholds, **running), counts)
    record = {"thresholds": thresholds, **_plan(model, running), **_origin(counts)}
    return replace(digest, record=record)


def scan_digest(model: CLSNA, most: int, network: Network, **running: Any) -> Digest:
    """Every choice of up to `most` change points, ranked by DIC."""
    digest = scan_page(scan_breaks(model, network, most, **running), network)
    return replace(
        digest, record={"most_breaks": most, **_plan(model, running), **_origin(network)}
    )


def study_digest(
    simulate: partial[Simulation], model: LatentModel, replicates: int, **running: Any
) -> Digest:
    """Bias, coverage and power of the model on networks from `simulate(seed=...)`."""
    example = simulate(seed=running["seed"]).network
    rows = recovery_study(simulate, model, replicates, **running)
    record = {"replicates": replicates, "design": simulate.keywords, **_plan(model, running)}
    summary = recovery_summary(counted_rows(rows))
    return replace(study_page(summary, rows, example, model), record=record)


def _plan(model: LatentModel, running: Mapping[str, Any]) -> dict[str, Any]:
    counts = ("chains", "warmup", "draws", "max_draws")
    sampling = {name: running[name] for name in counts if name in running}
    return {"model": type(model).__name__, "settings": asdict(model), "sampling": sampling}


def _origin(network: Network) -> dict[str, Any]:
    return {"inputs": network.provenance["inputs"], "preparation": network.provenance["steps"]}


def _runs(fits: Mapping[str, Any]) -> dict[str, Any]:
    return {name: fit.run for name, fit in fits.items()}
