"""What a report says about its data."""

from collections.abc import Iterable

from hemicycle.data.network import Network
from hemicycle.reporting.content import Check


def network_line(network: Network) -> str:
    """The network's size, span and groups, for a subtitle."""
    return " ".join(line for line in repr(network).splitlines() if not line.startswith("- "))


def data_check(notes: Iterable[str]) -> Check:
    """What was merged or dropped on the way from the files to the fit."""
    return Check("Data", " ".join(notes) or "Nothing was merged or dropped.")
