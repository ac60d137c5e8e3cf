"""What a report says about its data."""

from collections.abc import Iterable

from hemicycle.data.network import Network
from hemicycle.reporting.content import Check

_MOST_LISTED = 8


def network_line(network: Network) -> str:
    """The network's size, span and groups, for a subtitle."""
    lines = [line for line in repr(network).splitlines() if not line.startswith("- ")]
    groups = f"Groups: {', '.join(network.groups)}."
    if len(network.groups) > _MOST_LISTED:
        groups = f"There are {len(network.groups)} groups."
    return " ".join(groups if line.startswith("Groups: ") else line for line in lines)


def data_check(notes: Iterable[str]) -> Check:
    """What was merged or dropped on the way from the files to the fit."""
    return Check("Data", " ".join(notes) or "Nothing was merged or dropped.")
