"""What every step of a fit is handed."""

from collections.abc import Sequence
from concurrent.futures import Executor
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from hemicycle.data.wording import counted
from hemicycle.errors import ModelError
from hemicycle.progress import Progress

if TYPE_CHECKING:
    from hemicycle.models.spectrum.model import Spectrum

FEWEST_MEMBERS = 3


class Job(NamedTuple):
    """The settings, this part's own random stream, where tasks run, and who is listening."""

    model: "Spectrum"
    rng: np.random.Generator
    executor: Executor | None
    progress: Progress
    only: frozenset[str] | None = None  # the members whom the other basis has, if that is asked

    def check_size(self, members: int, units: int, unit: str, notes: Sequence[str]) -> None:
        """Raise if too little is left to place, and say where the rest went."""
        least = self.model.dimensions + FEWEST_MEMBERS - 1
        if members < least or units < least - 1:
            raise ModelError(
                f"A spectrum in {counted(self.model.dimensions, 'dimension')} needs at least "
                f"{least} members and {counted(least - 1, unit)}, and these data leave "
                + " ".join([f"{members:,} and {units:,}.", *notes])
            )
