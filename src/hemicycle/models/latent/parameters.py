"""The global parameters of a model: their names, priors and places in the state vector."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from hemicycle.inference.draws import Quantity


class ScalePrior(NamedTuple):
    """log p(log s) = power · log s − rate / s² − tail · log(1 + s² / width²) + constant"""

    power: float
    rate: float
    tail: float
    width: float


def half_t(scale: float) -> ScalePrior:
    """A half Student t on s, with four degrees of freedom."""
    return ScalePrior(1.0, 0.0, 2.5, 2.0 * scale)


def inverse_gamma(shape: float, rate: float) -> ScalePrior:
    """An inverse gamma on s²."""
    return ScalePrior(-2.0 * shape, rate, 0.0, 1.0)


@dataclass
class Parameters:
    """Collects the globals, which follow `first` local coordinates in the state vector."""

    first: int
    quantities: list[Quantity] = field(default_factory=list)
    means: list[float] = field(default_factory=list)
    precisions: list[float] = field(default_factory=list)
    units: list[float] = field(default_factory=list)
    scale_priors: dict[int, ScalePrior] = field(default_factory=dict)

    def coefficient(self, quantity: Quantity, mean: float, sd: float, unit: float = 1.0) -> int:
        """Add a parameter with a normal prior, and return its place in the state."""
        self.quantities.append(quantity)
        self.means.append(mean)
        self.precisions.append(sd**-2)
        self.units.append(unit)
        return self.first + len(self.quantities) - 1

    def scale(self, quantity: Quantity, prior: ScalePrior) -> int:
        """Add a positive parameter, held as its log, and return its place in the state."""
        at = self.coefficient(quantity, 0.0, np.inf)
        self.scale_priors[at] = prior
        return at

    def quantity_at(self, at: int) -> Quantity:
        return self.quantities[at - self.first]
