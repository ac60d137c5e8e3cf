"""Measure polarization, realignment and regime change in political records."""

from importlib import import_module
from typing import Any

__version__ = "0.1.0"

# Names load on first use, so that `hemicycle --help` imports no numerical library.
_HOMES = {
    "CLSNA": "models.clsna.model",
    "HemicycleError": "errors",
    "Network": "data.network",
    "example": "workflows.examples",
    "load": "workflows.loading",
    "read_edges": "io.edges",
    "read_events": "io.events",
    "read_matrices": "io.matrices",
    "read_memberships": "io.memberships",
    "report": "reporting.page",
}
__all__ = [*_HOMES, "plot"]


def __getattr__(name: str) -> Any:
    if name == "plot":
        return import_module("hemicycle.plot")
    if name in _HOMES:
        return getattr(import_module(f"hemicycle.{_HOMES[name]}"), name)
    raise AttributeError(f"module 'hemicycle' has no attribute {name!r}")


def __dir__() -> list[str]:
    return sorted(__all__)
