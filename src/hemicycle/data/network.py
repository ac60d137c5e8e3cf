"""The one network type."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
import pandas as pd
from scipy import sparse

from hemicycle import storage
from hemicycle.data import description, selection, serialization, transforms
from hemicycle.data.groups import UNAFFILIATED, UNKNOWN
from hemicycle.data.periods import Period, period_times
from hemicycle.data.provenance import extended
from hemicycle.data.validation import check_consistent, normal_fields

if TYPE_CHECKING:
    import xarray as xr

__all__ = ["UNAFFILIATED", "UNKNOWN", "Network"]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Network:
    """Labelled nodes and their ties over ordered periods. Methods return a new network.

    Three states stay apart: a node is *absent*, a tie is *unobserved*, or there is *no tie*.

    Attributes
    ----------
    nodes, labels
        Ids, and names for display (by default the ids).
    ties, unobserved
        A sparse nodes x nodes matrix a period, with no diagonal, symmetric unless `directed`.
    present, membership
        Arrays of periods x nodes. `membership` indexes `groups`, or is UNKNOWN or UNAFFILIATED.
    is_item
        Marks the second mode of a bipartite network, such as bills or parties.
    node_covariates, dyad_covariates
        By name. NaN, or "" in a text covariate, is missing.
    spells
        The dated memberships (node, group, start, end) that the network was read from.
    provenance
        `inputs` with their checksums, preparation `steps`, and `notes` on what was merged
        or dropped.
    """

    nodes: tuple[str, ...]
    periods: tuple[Period, ...]
    ties: tuple[sparse.csr_array, ...]
    labels: tuple[str, ...] = ()
    unobserved: tuple[sparse.csr_array, ...] = ()
    present: np.ndarray = field(default_factory=lambda: np.empty(0))
    groups: tuple[str, ...] = ()
    membership: np.ndarray = field(default_factory=lambda: np.empty(0))
    directed: bool = False
    is_item: np.ndarray | None = None
    node_covariates: Mapping[str, np.ndarray] = field(default_factory=dict)
    dyad_covariates: Mapping[str, tuple[sparse.csr_array, ...]] = field(default_factory=dict)
    spells: pd.DataFrame | None = None
    provenance: Mapping[str, Any] = field(default_factory=dict)

    kind: ClassVar[str] = "network"

    def __post_init__(self) -> None:
        for name, value in normal_fields(self).items():
            object.__setattr__(self, name, value)
        check_consistent(self)

    @property
    def times(self) -> np.ndarray:
        """Each period's place in time: its midpoint in years, its label's number, or its rank."""
        return period_times(self.periods)

    @property
    def bipartite(self) -> bool:
        """Whether ties join actors to items."""
        return self.is_item is not None

    @property
    def is_actor(self) -> np.ndarray:
        """Marks the nodes that are not items: all of them in a one-mode network."""
        return np.ones(len(self.nodes), bool) if self.is_item is None else ~self.is_item

    @property
    def weighted(self) -> bool:
        """Whether some tie is not 1."""
        return any(np.any(layer.data != 1) for layer in self.ties)

    @property
    def notes(self) -> list[str]:
        """Plain sentences that count whatever was merged or dropped."""
        return list(self.provenance["notes"])

    def project(self) -> Network:
        """Tie the actors of a bipartite network by the number of distinct items they share."""
        return transforms.project(self)

    def threshold(self, cut: float | str) -> Network:
        """Keep, as 1, the ties strictly above a number or above each period's `"mean"`.

        The mean is over all present, observed pairs, zeros included.
        """
        return transforms.threshold(self, cut)

    def symmetrize(self, rule: Literal["max", "min", "sum", "mean"] = "max") -> Network:
        """Drop direction. A pair is unobserved if either of its directions is."""
        return transforms.symmetrize(self, rule)

    def merge_groups(self, merges: Mapping[str, str]) -> Network:
        """Move the members of each key into its value, as in `{"I": "D"}`."""
        return transforms.merge_groups(self, merges)

    def with_covariate(self, name: str, other: Network) -> Network:
        """Add another network's ties as a covariate of pairs, matched by id and period label.

        A network of one period serves for all. Pairs that it does not observe are missing.
        """
        return transforms.with_covariate(self, name, other)

    def keep_nodes(
        self, nodes: Iterable[str] | None = None, *, min_periods: int | str | None = None
    ) -> Network:
        """Keep the actors named, or those present in `min_periods` periods or in `"all"`."""
        return selection.keep_nodes(self, nodes, min_periods)

    def between(self, first: object = None, last: object = None) -> Network:
        """Keep the periods from `first` to `last`, inclusive: labels, dates, or None for open."""
        return selection.between(self, first, last)

    def with_presence(self, rule: Literal["span", "active"]) -> Network:
        """Count a node present only from its first tie to its last, or only when it has one."""
        return selection.with_presence(self, rule)

    def with_period_labels(self, labels: str | Sequence[object]) -> Network:
        """Rename the periods, as in `"2010..2020"`. Their own labels in a new order sort them."""
        return selection.with_period_labels(self, labels)

    def after(self, step: str, record: Mapping[str, Any], **changes: Any) -> Network:
        """A copy with fields changed, and with the step and its `record` in the provenance."""
        return replace(self, provenance=extended(self.provenance, step, **record), **changes)

    def density(self) -> pd.DataFrame:
        """Ties over observed pairs by period: `overall`, `within` each group, `between groups`."""
        return description.density(self)

    def edge_table(self) -> pd.DataFrame:
        """The edge list: time, source, target, weight (NaN if unobserved) and covariates."""
        return description.edge_table(self)

    def node_table(self) -> pd.DataFrame:
        """A row for each node in each period in which it is present."""
        return description.node_table(self)

    def fingerprint(self, *, covariates: bool = True) -> str:
        """A hash of the data alone: not of display names, nor of where the data came from."""
        return serialization.fingerprint(self, covariates=covariates)

    def to_datatree(self) -> "xr.DataTree":
        """The stored form, which can also be a child of a result's tree."""
        return serialization.to_datatree(self)

    @classmethod
    def from_datatree(cls, tree: "xr.DataTree") -> Network:
        """The inverse of `to_datatree`."""
        return cls(**serialization.stored_fields(tree))

    def save(self, path: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Write one NetCDF file, which `hemicycle.load` opens."""
        storage.write(self.to_datatree(), path, overwrite=overwrite)

    def __repr__(self) -> str:
        return description.in_words(self)
