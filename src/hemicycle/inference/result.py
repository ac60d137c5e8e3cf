"""The shape of every result."""

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass
from os import PathLike
from textwrap import fill
from typing import Any, ClassVar, Self

import pandas as pd
import xarray as xr

from hemicycle import storage
from hemicycle.data.network import Network


@dataclass(frozen=True, eq=False, repr=False)
class Result(ABC):
    """An immutable, labelled result: a view on the tree that is also its stored form.

    The tree holds the data and how they were prepared, so a report needs nothing else.
    """

    tree: xr.DataTree
    kind: ClassVar[str]

    @property
    def run(self) -> dict[str, Any]:
        """How the result was made: version, settings, seed, inputs and fit statistics."""
        return json.loads(self.tree.attrs["run"])

    @abstractmethod
    def summary(self) -> pd.DataFrame:
        """The main estimates, one to a row."""

    @abstractmethod
    def tables(self) -> dict[str, pd.DataFrame]:
        """Every answer as a tidy table with no index, by the stem of its file name."""

    @abstractmethod
    def finding(self) -> list[str]:
        """The answer in plain words, a short paragraph an item, the headline first."""

    def built_networks(self) -> dict[str, Network]:
        """Networks that the analysis made for other commands to use, by the stem of their file."""
        return {}

    def save(self, path: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Write one NetCDF file, which `hemicycle.load` opens."""
        storage.write(self.to_datatree(), path, overwrite=overwrite)

    def to_datatree(self) -> xr.DataTree:
        """A copy of everything, with draws in ArviZ's schema."""
        tree = self.tree.copy(deep=True)
        tree.attrs["kind"] = self.kind
        return tree

    @classmethod
    def from_datatree(cls, tree: xr.DataTree) -> Self:
        """The inverse of `to_datatree`."""
        return cls(tree)

    def __repr__(self) -> str:
        return "\n\n".join(fill(paragraph, width=88) for paragraph in self.finding())
