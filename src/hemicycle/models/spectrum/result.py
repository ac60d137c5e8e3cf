"""What `Spectrum.fit` returns."""

from functools import cached_property
from typing import ClassVar

import pandas as pd

from hemicycle.data.network import Network
from hemicycle.data.periods import Period
from hemicycle.data.votes import Votes
from hemicycle.errors import ModelError
from hemicycle.inference.result import Result
from hemicycle.inference.stored_tables import stored_table, table_names
from hemicycle.models.spectrum.finding import finding

_NEEDS = {
    "spectrum_by_period": "data read with a --period",
    "agreement": "both votes and follows, or a score named by --against",
    "differences": "both votes and follows, or a score named by --against",
}


class SpectrumResult(Result):
    """Members on a spectrum by votes, by followers or by both, and what follows from that."""

    kind: ClassVar[str] = "spectrum"

    @property
    def bases(self) -> tuple[str, ...]:
        """What the spectra rest on: "votes", "follows" or both."""
        return tuple(self.run["bases"])

    @property
    def notes(self) -> list[str]:
        """Plain sentences that count whatever was merged or left out, in reading and in fitting."""
        run = self.run
        return [
            *run["notes"],
            *(note for basis in run["bases"].values() for note in basis["notes"]),
        ]

    @cached_property
    def votes(self) -> Votes | None:
        """The votes that were fitted, if any."""
        return Votes.from_datatree(self.tree.children["votes"]) if "votes" in self.bases else None

    @cached_property
    def follows(self) -> Network | None:
        """The follower network that was fitted, if any."""
        if "follows" not in self.bases:
            return None
        return Network.from_datatree(self.tree.children["follows"])

    def periods(self, basis: str) -> tuple[Period, ...]:
        """The periods of that basis's data."""
        network = self.follows if basis == "follows" else self.votes and self.votes.members
        return network.periods if network else ()

    @property
    def table_names(self) -> list[str]:
        """The tables that this result has."""
        return table_names(self.tree)

    def table(self, name: str) -> pd.DataFrame:
        """One of `tables()`."""
        if name not in self.table_names:
            raise ModelError(
                f"This result has no table {name!r}, which needs {_NEEDS.get(name, 'follows')}. "
                f"It has {', '.join(self.table_names)}."
            )
        return stored_table(self.tree, name)

    def tables(self) -> dict[str, pd.DataFrame]:
        """Every answer as a tidy table with no index, by the stem of its file name."""
        return {name: self.table(name) for name in self.table_names} | {
            "groups": self.summary(),
            "fit": self.fit_statistics(),
        }

    def positions(self, basis: str | None = None, *, by_period: bool = False) -> pd.DataFrame:
        """Each member's position and rank with their 95% intervals, from left to right."""
        table = self.table("spectrum_by_period" if by_period else "spectrum")
        if basis is None:
            return table
        if basis not in self.bases:
            raise ModelError(f"This result rests on {' and '.join(self.bases)}, not {basis!r}.")
        return table[table["basis"] == basis].reset_index(drop=True)

    def summary(self) -> pd.DataFrame:
        """Each group's members, and its median, leftmost and rightmost position."""
        return (
            self.positions()
            .groupby(["basis", "group"], as_index=False, sort=False)["position"]
            .agg(members="size", median="median", leftmost="min", rightmost="max")
            .sort_values(["basis", "median"], ascending=[False, True], ignore_index=True)
        )

    def fit_statistics(self) -> pd.DataFrame:
        """For each basis: the method, what it rested on, and how much the first axis explains."""
        members = self.positions()["basis"].value_counts()
        return pd.DataFrame(
            {
                "basis": basis,
                "method": record["method"],
                "members": members[basis],
                "units": record["units"],
                "first_eigenvalue_share": record.get("eigenvalue_shares", [float("nan")])[0],
                "classified": record.get("classified", float("nan")),
                "strength": record["strength"],
                "structured": record["structured"],
            }
            for basis, record in self.run["bases"].items()
        )

    def finding(self) -> list[str]:
        """The answer in plain words, a short paragraph an item, the headline first."""
        return finding(self)
