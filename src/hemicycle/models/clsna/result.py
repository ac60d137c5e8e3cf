"""A fitted CLSNA."""

from collections import Counter
from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from hemicycle.data.wording import counted, listed
from hemicycle.engine.families import Family
from hemicycle.inference.diagnostics import interval
from hemicycle.inference.draws import Quantity, quantity
from hemicycle.models.clsna.attractors import expected_positions, force_names
from hemicycle.models.clsna.contrasts import Stretch, contrast_table
from hemicycle.models.clsna.finding import finding
from hemicycle.models.clsna.model import CLSNA
from hemicycle.models.clsna.stretches import stretch_labels, stretch_of_periods, stretch_starts
from hemicycle.models.latent.result import LatentResult

_VARYING = ("alpha", "delta", "gamma_within", "gamma_between")


class CLSNAResult(LatentResult):
    """The forces within and between groups, and the map on which they act."""

    kind = "clsna"
    model_type = CLSNA
    periods_turn_freely = True
    unsummarised = ("is_break",)

    def finding(self) -> list[str]:
        return finding(self)

    def contrasts(self) -> pd.DataFrame:
        """Is there repulsion, which group attracts more, and which force dominates for each?

        `probability` is that of the row's `statement`, which holds if `contrast` is above zero.
        `probability_lowest` and `probability_highest` are its range over the chains taken singly.
        If they are far apart, the answer depends on the mode that a chain is in.
        """
        return contrast_table(self.stretches(), self.tree["posterior"].sizes["chain"])

    def stretches(self) -> dict[str, Stretch]:
        """Pooled draws of alpha, delta and the forces between the given or selected breaks."""
        bounds = [0, *self._selected, len(self._starts)]
        labels = stretch_labels([self._starts[cell] for cell in bounds[:-1]], self.network)
        return {
            label: {name: draws[first:stop].mean(axis=0) for name, draws in self._by_cell.items()}
            for label, (first, stop) in zip(labels, pairwise(bounds), strict=True)
        }

    def by_period(self) -> pd.DataFrame:
        """alpha, delta and the forces in each period, averaged over where breaks may lie."""
        cells = stretch_of_periods(self._starts, len(self.network.periods))
        rows = [
            {"time": period.label, "parameter": name.name, **interval(draws[cell])}
            for name, draws in self._by_cell.items()
            for period, cell in zip(self.network.periods, cells, strict=True)
        ]
        return pd.DataFrame(rows)

    def breaks(self) -> pd.DataFrame:
        """The probability that each period begins a new stretch.

        `selected` marks the most probable partition among those with the most probable number
        of breaks.
        """
        cells = range(1, len(self._starts))
        return pd.DataFrame(
            {
                "time": pd.array([self._time(cell) for cell in cells], "str"),
                "probability": self._is_break.mean(axis=0),
                "selected": np.isin(cells, self._selected),
            }
        )

    def break_counts(self) -> pd.DataFrame:
        """The probability of each number of breaks, from none."""
        counts = np.bincount(self._is_break.sum(axis=1))
        return pd.DataFrame({"breaks": range(len(counts)), "probability": counts / counts.sum()})

    def changes(self) -> pd.DataFrame:
        """Each parameter's change at each given or selected break, given a break there."""
        rows = []
        for cell in self._selected:
            for name, draws in self._by_cell.items():
                change = (draws[cell] - draws[cell - 1])[self._is_break[:, cell - 1]]
                rose = float(np.mean(change > 0))
                rows.append((self._time(cell), name.name, *interval(change).values(), rose))
        columns = ["time", "parameter", "mean", "sd", "lower", "upper", "probability_rose"]
        return pd.DataFrame(rows, columns=columns)

    def notes(self) -> list[str]:
        network, notes = self.network, super().notes()
        loose = int((network.present & (network.membership < 0)).any(axis=0).sum())
        if loose and self.model.forces != "none":
            notes.append(
                f"{counted(loose, 'node')} had no group in some period, and then neither felt "
                "nor exerted a force."
            )
        forces = force_names(network.groups, self.model.forces)
        if idle := [force.name for force in forces if force not in self._by_cell]:
            notes.append(
                f"No tie could show {listed(idle)}, so the model leaves it out. A very small "
                "group can be joined to another with --merge-groups."
            )
        return notes

    def tables(self) -> dict[str, pd.DataFrame]:
        tables = super().tables() | {"contrasts": self.contrasts()}
        if len(self._starts) > 1:
            tables |= {"by_period": self.by_period(), "changes": self.changes()}
        if self.model.breaks:
            tables |= {"breaks": self.breaks(), "break_counts": self.break_counts()}
        return tables

    def _time(self, cell: int) -> str:
        return self.network.periods[self._starts[cell]].label

    @cached_property
    def _starts(self) -> list[int]:
        return stretch_starts(self.model, self.network)

    @cached_property
    def _by_cell(self) -> dict[Quantity, np.ndarray]:
        """(cell, pooled draw) for each parameter that can change."""
        cells: dict[Quantity, list[np.ndarray]] = {}
        for (variable, labels), draws in self._scalars.items():
            if variable in _VARYING:
                own = tuple(label for label in labels if label[0] != "stretch")
                cells.setdefault(Quantity(variable, own), []).append(draws.ravel())
        return {name: np.array(draws) for name, draws in cells.items()}

    @cached_property
    def _is_break(self) -> np.ndarray:
        """(pooled draw, cell after the first). A given break is there in every draw."""
        shape = self._by_cell[quantity("alpha")].shape[1], len(self._starts) - 1
        if not self.model.breaks:
            return np.ones(shape, bool)
        return self.tree["posterior"].to_dataset()["is_break"].values.reshape(shape) > 0

    @cached_property
    def _selected(self) -> list[int]:
        counts = self._is_break.sum(axis=1)
        likeliest = self._is_break[counts == np.bincount(counts).argmax()]
        partitions = Counter(tuple((np.flatnonzero(row) + 1).tolist()) for row in likeliest)
        return list(partitions.most_common(1)[0][0])

    def _next_positions(self, rng: np.random.Generator) -> np.ndarray:
        network, last = self.network, self.latent["position"].values[:, :, -1]
        sigma = self._scalars[quantity("sigma")]

        def kept(draws: np.ndarray) -> np.ndarray:
            return draws.reshape(sigma.shape)[:, self.latent["draw"].values]

        forces = force_names(network.groups, self.model.forces)
        # Left out of the model, a force acts no more in the future than it did in the past.
        strengths = [kept(self._by_cell.get(force, [0 * sigma])[-1]) for force in forces]
        expected = expected_positions(
            np.nan_to_num(last).transpose(2, 0, 1, 3),
            network.ties[-1],
            network.membership[-1],
            np.array(strengths),
            len(network.groups),
            self.model.forces,
            Family[self.model.family],
        )
        return rng.normal(expected.transpose(1, 2, 0, 3), kept(sigma)[:, :, None, None])
