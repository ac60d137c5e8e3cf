"""Checks of what a model is given, so that every model refuses in the same words."""

from collections.abc import Collection
from numbers import Integral

from hemicycle.data.network import Network
from hemicycle.errors import ModelError


def whole_number(name: str, value: object, least: int, otherwise: str = "") -> int:
    """The value as a plain int. `otherwise` names what else would have been taken."""
    if not isinstance(value, Integral) or int(value) < least:
        other = f", or {otherwise}" if otherwise else ""
        raise ModelError(f"{name} must be a whole number, {least} or more{other}, not {value!r}.")
    return int(value)


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    """The choice, in which a hyphen may stand for an underscore."""
    if (choice := str(value).replace("-", "_")) not in choices:
        raise ModelError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
    return choice


def require_network(network: object) -> None:
    if not isinstance(network, Network):
        raise ModelError(
            f"fit needs a Network, not a {type(network).__name__}. Read one with read_edges, "
            "read_matrices, read_events or read_memberships."
        )
