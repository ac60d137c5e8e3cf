"""Between the sampler's columns of numbers and labelled draws in ArviZ's schema."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import xarray as xr


class Quantity(NamedTuple):
    """One scalar: a variable, and its label along each of that variable's dimensions."""

    variable: str
    labels: tuple[tuple[str, str], ...] = ()

    @property
    def name(self) -> str:
        """As in a summary table: `alpha`, or `gamma_within[D]`."""
        inside = ", ".join(label for _, label in self.labels)
        return f"{self.variable}[{inside}]" if self.labels else self.variable


def quantity(variable: str, **labels: str) -> Quantity:
    return Quantity(variable, tuple(labels.items()))


def label_draws(quantities: Sequence[Quantity], values: np.ndarray) -> xr.Dataset:
    """A dataset from (chain, draw, quantity) values. A combination never sampled is NaN."""
    chains, draws, _ = values.shape
    axes: dict[str, dict[str, int]] = {}
    for _, labels in quantities:
        for dimension, label in labels:
            axis = axes.setdefault(dimension, {})
            axis.setdefault(label, len(axis))
    variables: dict[str, tuple[list[str], np.ndarray]] = {}
    for column, (variable, labels) in enumerate(quantities):
        if variable not in variables:
            dimensions = [dimension for dimension, _ in labels]
            shape = chains, draws, *(len(axes[dimension]) for dimension in dimensions)
            variables[variable] = ["chain", "draw", *dimensions], np.full(shape, np.nan)
        place = tuple(axes[dimension][label] for dimension, label in labels)
        np.moveaxis(variables[variable][1], (0, 1), (-2, -1))[place] = values[:, :, column]
    coordinates = {dimension: list(axis) for dimension, axis in axes.items()}
    return xr.Dataset(variables, {"chain": range(chains), "draw": range(draws), **coordinates})


def scalar_draws(dataset: xr.Dataset) -> dict[Quantity, np.ndarray]:
    """The (chain, draw) values of each quantity: the inverse of `label_draws`."""
    scalars = {}
    for variable, array in dataset.data_vars.items():
        dimensions, values = [str(dimension) for dimension in array.dims[2:]], array.values
        axes = [[str(label) for label in array[dimension].values] for dimension in dimensions]
        for place in np.ndindex(values.shape[2:]):
            if not np.isnan(draws := values[:, :, *place]).all():
                labels = (axis[i] for axis, i in zip(axes, place, strict=True))
                scalars[Quantity(str(variable), tuple(zip(dimensions, labels, strict=True)))] = (
                    draws
                )
    return scalars
