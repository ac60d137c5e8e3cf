"""Keeping a run, so that it can go on after an interruption or be given more draws."""

import json
import time
from dataclasses import fields
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from hemicycle import __version__, storage
from hemicycle.engine.chain import Chain, Draws
from hemicycle.engine.posterior import Curvature
from hemicycle.errors import StorageError
from hemicycle.inference.sampling import Run

_SECONDS_BETWEEN_SAVES = 15.0
_SCALARS = [field.name for field in fields(Chain) if field.name not in ("state", "curvature")]


def run_to_dataset(run: Run) -> xr.Dataset:
    """The sampler's own state. It means nothing to another version of the package."""
    arrays = {field: run.stacked(field) for field in Draws._fields}
    arrays["state"] = np.array([chain.state for chain in run.chains])
    for field in Curvature._fields:
        arrays[field] = np.array([getattr(chain.curvature, field) for chain in run.chains])
    scalars = [{name: getattr(chain, name) for name in _SCALARS} for chain in run.chains]
    return xr.Dataset(
        {
            name: ([f"{name}_{axis}" for axis in range(array.ndim)], array)
            for name, array in arrays.items()
        },
        attrs={"chains": json.dumps(scalars), "stride": run.stride},
    )


def run_from_dataset(dataset: xr.Dataset) -> Run:
    chains, draws = [], []
    for index, scalars in enumerate(json.loads(dataset.attrs["chains"])):
        arrays = {name: np.array(array.values[index]) for name, array in dataset.items()}
        curvature = Curvature(*(arrays[field] for field in Curvature._fields))
        scalars["structure"] = tuple(scalars["structure"])
        chains.append(Chain(state=arrays["state"], curvature=curvature, **scalars))
        draws.append(Draws(*(arrays[field] for field in Draws._fields)))
    return Run(chains, draws, int(dataset.attrs["stride"]))


class Checkpoint:
    """A file that holds the latest state of one job, named by all that decides its draws."""

    def __init__(self, path: str | PathLike[str], job: dict[str, Any]) -> None:
        self.path = Path(path)
        self.job = json.dumps({**job, "version": __version__}, sort_keys=True)
        self.saved_at = time.monotonic()
        storage.check_destination(self.path, overwrite=True)

    def read(self, seed: int | None) -> tuple[Run | None, int | None]:
        """The run so far and its seed, if the file holds this job; else nothing, and `seed`."""
        if not self.path.exists():
            return None, seed
        tree = storage.read(self.path)
        if tree.attrs["kind"] != "checkpoint":
            raise StorageError(f"{self.path} is not a checkpoint, and would be overwritten.")
        if tree.attrs["job"] != self.job or seed not in (None, int(tree.attrs["seed"])):
            raise StorageError(
                f"{self.path} holds an unfinished fit with other data, settings or seed. Repeat "
                "that command to finish it, or delete the file to start afresh."
            )
        return run_from_dataset(tree.to_dataset()), int(tree.attrs["seed"])

    def save_if_due(self, seed: int, run: Run) -> None:
        if time.monotonic() - self.saved_at >= _SECONDS_BETWEEN_SAVES:
            tree = xr.DataTree(run_to_dataset(run))
            tree.attrs |= {"kind": "checkpoint", "job": self.job, "seed": str(seed)}
            storage.write(tree, self.path, overwrite=True)
            self.saved_at = time.monotonic()
