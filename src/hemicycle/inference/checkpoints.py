"""Keeping a run, so that it can go on after an interruption or be given more draws."""

import json
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, fields, replace
from os import PathLike
from pathlib import Path
from typing import Any, get_origin

import numpy as np
import xarray as xr

from hemicycle import __version__, storage
from hemicycle.data.network import Network
from hemicycle.engine.chain import Chain, Draws
from hemicycle.errors import ModelError, StorageError
from hemicycle.inference.sampling import Plan, Run
from hemicycle.tasks import resolve_seed

_SECONDS_BETWEEN_SAVES = 15.0


def run_to_dataset(run: Run) -> xr.Dataset:
    """The sampler's own state. It means nothing to another version of the package.

    A chain is a dataclass of arrays, named tuples of arrays, and values that JSON can hold.
    """
    arrays = {field: run.stacked(field) for field in Draws._fields}
    scalars: list[dict[str, Any]] = [{} for _ in run.chains]
    for field in fields(run.chains[0]):
        values = [getattr(chain, field.name) for chain in run.chains]
        if field.type is np.ndarray:
            arrays[field.name] = np.array(values)
        elif parts := getattr(field.type, "_fields", ()):
            arrays |= {part: np.array([getattr(v, part) for v in values]) for part in parts}
        else:
            for own, value in zip(scalars, values, strict=True):
                own[field.name] = value
    return xr.Dataset(
        {
            name: ([f"{name}_{axis}" for axis in range(array.ndim)], array)
            for name, array in arrays.items()
        },
        attrs={"chains": json.dumps(scalars), "stride": run.stride},
    )


def run_from_dataset(dataset: xr.Dataset, chain_type: Any = Chain) -> Run:
    chains, draws = [], []
    for index, values in enumerate(json.loads(dataset.attrs["chains"])):
        arrays = {name: np.array(array.values[index]) for name, array in dataset.items()}
        for field in fields(chain_type):
            kind: Any = field.type
            if kind is np.ndarray:
                values[field.name] = arrays[field.name]
            elif parts := getattr(kind, "_fields", ()):
                values[field.name] = kind(*(arrays[part] for part in parts))
            elif get_origin(kind) is tuple:
                values[field.name] = tuple(values[field.name])
        chains.append(chain_type(**values))
        draws.append(Draws(*(arrays[field] for field in Draws._fields)))
    return Run(chains, draws, int(dataset.attrs["stride"]))


def longer_plan(record: dict[str, Any], draws: int) -> Plan:
    """The plan of the fit with this record, had it asked for `draws` more in each chain."""
    if draws < 1:
        raise ModelError(f"Ask for one or more further draws, not {draws!r}.")
    return replace(Plan(**record["sampling"]), draws=record["draws"] + draws)


class Checkpoint:
    """The latest state of one fit: its `seed`, its `run` so far, and its other finished tasks.

    They are read from the file, if that holds this fit. With no `path`, nothing is saved.
    """

    def __init__(
        self,
        path: str | PathLike[str] | None,
        model: Any,
        network: Network,
        plan: Plan,
        seed: int | None,
        chain_type: Any = Chain,
    ) -> None:
        self.path = None if path is None else Path(path)
        self.seed = resolve_seed(seed)
        self.run: Run | None = None
        self.outcomes: dict[str, Any] = {}
        self.saved_at, self._cpu_origin = time.monotonic(), time.process_time()
        if self.path is None:
            return
        storage.check_destination(self.path, overwrite=True)
        job = {"model": asdict(model), "plan": asdict(plan), "data": network.fingerprint()}
        self._job = json.dumps({**job, "version": __version__}, sort_keys=True)
        if self.path.exists():
            self._resume(storage.read(self.path), seed, chain_type)

    @property
    def cpu_seconds(self) -> float:
        """What the fit has cost the processes that led it, this one and any before."""
        return time.process_time() - self._cpu_origin

    def save_if_due(self, run: Run | None = None) -> None:
        """Take note of the chains' latest state, and write the file if it is time to."""
        self.run = run or self.run
        if self.path and time.monotonic() - self.saved_at >= _SECONDS_BETWEEN_SAVES:
            tree = xr.DataTree(self.run and run_to_dataset(self.run))
            tree.attrs |= {"kind": "checkpoint", "job": self._job, "seed": str(self.seed)}
            tree.attrs |= {"outcomes": json.dumps(self.outcomes), "cpu_seconds": self.cpu_seconds}
            storage.write(tree, self.path, overwrite=True)
            self.saved_at = time.monotonic()

    def map[Task](
        self, name: str, work: Callable[[list[Task]], Iterable[Any]], tasks: Sequence[Task]
    ) -> Iterator[Any]:
        """Each task's outcome, where `work` is given only the tasks that were not yet done.

        A task is known by `name` and its text, and an outcome is anything that JSON can hold.
        """
        keys = [f"{name} {task}" for task in tasks]
        left = {key: t for key, t in zip(keys, tasks, strict=True) if key not in self.outcomes}
        fresh = iter(work(list(left.values())))
        for key in keys:
            if key not in self.outcomes:
                self.outcomes[key] = next(fresh)
                self.save_if_due()
            yield self.outcomes[key]

    def _resume(self, tree: xr.DataTree, seed: int | None, chain_type: Any) -> None:
        if tree.attrs["kind"] != "checkpoint":
            raise StorageError(f"{self.path} is not a checkpoint, and would be overwritten.")
        if tree.attrs["job"] != self._job or seed not in (None, int(tree.attrs["seed"])):
            raise StorageError(
                f"{self.path} holds an unfinished fit with other data, settings or seed. Repeat "
                "that command to finish it, or delete the file to start afresh."
            )
        self.seed = int(tree.attrs["seed"])
        self.outcomes = json.loads(tree.attrs.get("outcomes", "{}"))
        self._cpu_origin -= float(tree.attrs.get("cpu_seconds", 0))
        if "chains" in tree.attrs:
            self.run = run_from_dataset(tree.to_dataset(), chain_type)
