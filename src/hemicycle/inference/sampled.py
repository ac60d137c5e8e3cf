"""What every result that comes from Markov chains has."""

from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd

from hemicycle.data.wording import counted
from hemicycle.inference.diagnostics import (
    LARGEST_R_HAT,
    LEAST_ESS,
    falls_short,
    held_apart,
    summarise,
)
from hemicycle.inference.draws import Quantity, scalar_draws
from hemicycle.inference.result import Result


class SampledResult(Result):
    """A result whose tree has a `posterior` group of global quantities."""

    # Variables of the posterior with no place in a summary, and those of them that must converge.
    unsummarised: ClassVar[tuple[str, ...]] = ()
    also_diagnosed: ClassVar[tuple[str, ...]] = ()

    @cached_property
    def _scalars(self) -> dict[Quantity, np.ndarray]:
        posterior = self.tree["posterior"].to_dataset()
        return scalar_draws(posterior.drop_vars(self.unsummarised, errors="ignore"))

    @cached_property
    def _summary(self) -> pd.DataFrame:
        return summarise(self.draws())

    @cached_property
    def _other_draws(self) -> dict[str, np.ndarray]:
        posterior = self.tree["posterior"].to_dataset()
        chosen = posterior[[name for name in self.also_diagnosed if name in posterior]]
        return {quantity.name: values for quantity, values in scalar_draws(chosen).items()}

    @cached_property
    def _diagnosed(self) -> pd.DataFrame:
        return pd.concat([self._summary, summarise(self._other_draws)], ignore_index=True)

    def draws(self) -> dict[str, np.ndarray]:
        """The (chain, draw) values of each row of the summary."""
        return {quantity.name: values.copy() for quantity, values in self._scalars.items()}

    def summary(self) -> pd.DataFrame:
        """Each global parameter's mean, SD, 95% interval, effective sample sizes and R-hat."""
        return self._summary.copy()

    @property
    def converged(self) -> bool:
        """Whether R-hat is at most 1.01, and both ESS at least 400, for every parameter."""
        return not any(falls_short(row) for row in self._diagnosed.to_dict("records"))

    def convergence(self) -> str:
        """Whether the chains converged, in words."""
        summary, sizes = self._diagnosed, self.tree["posterior"].sizes
        ess = summary[["ess_bulk", "ess_tail"]].min(axis=1)
        highest, lowest = summary["r_hat"].idxmax(), ess.idxmin()
        effort = f"{counted(sizes['chain'], 'chain')} of {counted(sizes['draw'], 'draw')}"
        names = summary["parameter"]
        figures = (
            f"the largest R-hat is {summary['r_hat'][highest]:.3f} ({names[highest]}) and the "
            f"least effective sample size {ess[lowest]:,.0f} ({names[lowest]})"
        )
        if self.converged:
            return f"The chains converged: over {effort}, {figures}."
        return (
            f"The chains have not converged: after {effort}, {figures}, where at most "
            f"{LARGEST_R_HAT} and at least {LEAST_ESS} are needed. {self._remedy()}"
        )

    def _remedy(self) -> str:
        gaps = {
            name: np.ptp(draws.mean(axis=1)) / draws.std()
            for name, draws in (self.draws() | self._other_draws).items()
            if held_apart(draws)
        }
        if gaps:
            worst, gap = max(gaps.items(), key=lambda item: item[1])
            return (
                f"They have settled in different modes, whose means of {worst} differ by up to "
                f"{gap:.1f} posterior SDs. The estimates pool those modes equally. A longer "
                "--warmup may bring them to the same one, and more --chains make the estimates "
                "depend less on the seed; more draws may not help."
            )
        return "Sample for longer, with --max-draws or --draws."
