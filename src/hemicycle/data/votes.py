"""Roll calls: how each member voted on each item."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from scipy import sparse

from hemicycle import storage
from hemicycle.data.network import Network
from hemicycle.data.wording import counted, listed
from hemicycle.errors import InputError, StorageError

if TYPE_CHECKING:
    import xarray as xr

CHOICES = ("unseated", "yea", "nay", "abstain", "absent")
UNSEATED, YEA, NAY, ABSTAIN, ABSENT = range(len(CHOICES))
USUAL_SCORE = "nominate_dim1"  # read and compared with, wherever a table of members has it


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Votes:
    """A chamber's roll calls. Methods return new votes.

    Attributes
    ----------
    members
        Who sat, as a network without ties: ids, labels, periods, groups and attributes.
    items
        The ids of the roll calls.
    choices
        Members x items, as indices into `CHOICES`. A member with no record was not seated.
    item_periods
        Each item's index into the periods.
    """

    members: Network
    items: tuple[str, ...]
    choices: np.ndarray
    item_periods: np.ndarray = field(default_factory=lambda: np.zeros(1, int))

    kind: ClassVar[str] = "votes"

    def __post_init__(self) -> None:
        items, shape = tuple(map(str, self.items)), (len(self.nodes), len(self.items))
        if np.shape(self.choices) != shape:
            raise InputError(f"`choices` has shape {np.shape(self.choices)}, and needs {shape}.")
        if not items or len(set(items)) < len(items):
            raise InputError("Votes need at least one item, and each item an id of its own.")
        object.__setattr__(self, "items", items)
        limits = {"choices": len(CHOICES), "item_periods": len(self.members.periods)}
        for (name, limit), size in zip(limits.items(), (shape, shape[1:]), strict=True):
            given = np.broadcast_to(getattr(self, name), size)
            if given.dtype.kind not in "iu" or given.min() < 0 or given.max() >= limit:
                raise InputError(f"`{name}` must hold whole numbers from 0 to {limit - 1}.")
            array = given.astype(np.int8 if name == "choices" else np.int32, order="C")
            array.flags.writeable = False
            object.__setattr__(self, name, array)

    @property
    def nodes(self) -> tuple[str, ...]:
        """The members' ids."""
        return self.members.nodes

    @property
    def provenance(self) -> Mapping[str, Any]:
        """The inputs with their checksums, the steps of preparation, and notes."""
        return self.members.provenance

    @property
    def notes(self) -> list[str]:
        """Plain sentences that count whatever was merged or dropped."""
        return self.members.notes

    def after(self, step: str, record: Mapping[str, Any]) -> Votes:
        """A copy with the step and its `record` in the provenance."""
        return replace(self, members=self.members.after(step, record))

    def merge_groups(self, merges: Mapping[str, str]) -> Votes:
        """Move the members of each key into its value, as in `{"I": "D"}`."""
        return replace(self, members=self.members.merge_groups(merges))

    def between(self, first: object = None, last: object = None) -> Votes:
        """Keep the periods from `first` to `last`, inclusive: labels, dates, or None for open."""
        members = self.members.between(first, last)
        place = {period: index for index, period in enumerate(members.periods)}
        periods = np.array([place.get(p, -1) for p in self.members.periods])[self.item_periods]
        kept = np.flatnonzero(periods >= 0)
        rows = np.isin(self.nodes, members.nodes)
        return Votes(
            members=members,
            items=tuple(self.items[item] for item in kept),
            choices=self.choices[rows][:, kept],
            item_periods=periods[kept],
        )

    def to_datatree(self) -> "xr.DataTree":
        """The stored form, which can also be a child of a result's tree."""
        import xarray as xr

        variables = {
            "item_id": ("votes_item", np.array(self.items, dtype=object)),
            "item_period": ("votes_item", self.item_periods),
            "choice": (("votes_member", "votes_item"), self.choices),
        }
        own = xr.Dataset(variables, attrs={"kind": self.kind, "choices": json.dumps(CHOICES)})
        return xr.DataTree(own, {"members": self.members.to_datatree()})

    @classmethod
    def from_datatree(cls, tree: "xr.DataTree") -> Votes:
        """The inverse of `to_datatree`."""
        stored = tree.to_dataset(inherit=False)
        try:
            return cls(
                members=Network.from_datatree(tree.children["members"]),
                items=tuple(stored["item_id"].values),
                choices=stored["choice"].values,
                item_periods=stored["item_period"].values,
            )
        except KeyError as error:
            raise StorageError(f"This is not a whole saved set of votes: {error}") from error

    def save(self, path: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Write one NetCDF file, which `hemicycle.load` opens."""
        storage.write(self.to_datatree(), path, overwrite=overwrite)

    def __repr__(self) -> str:
        yeas, nays = (int(np.sum(self.choices == choice)) for choice in (YEA, NAY))
        lines = [
            f"Votes of {counted(len(self.nodes), 'member')} on "
            f"{counted(len(self.items), 'roll call')}: {counted(yeas, 'yea')} and "
            f"{counted(nays, 'nay')}."
        ]
        if self.members.groups:
            lines.append(f"Groups: {listed(self.members.groups)}.")
        return "\n".join([*lines, *(f"- {note}" for note in self.notes)])


def without_ties(**fields: Any) -> Network:
    """Labelled nodes over periods, as a network that has no ties."""
    nobody = sparse.csr_array((len(fields["nodes"]),) * 2)
    return Network(**fields, ties=(nobody,) * len(fields["periods"]))
