"""Measure polarization, realignment and regime change in political records."""

from importlib import import_module
from typing import Any

__version__ = "0.3.0"

# Names load on first use, so that `hemicycle --help` imports no numerical library.
_HOMES = {
    "Articles": "data.articles",
    "CLSNA": "models.clsna.model",
    "HMTM": "models.hmtm.model",
    "HemicycleError": "errors",
    "LatentPath": "models.latent_path.model",
    "Network": "data.network",
    "Spectrum": "models.spectrum.model",
    "Votes": "data.votes",
    "agreement": "models.spectrum.agreement",
    "compare": "workflows.comparison",
    "example": "workflows.examples",
    "export_network": "io.export",
    "fit_all": "workflows.comparison",
    "from_networkx": "io.graphs",
    "key_figures": "workflows.key_figures",
    "load": "workflows.loading",
    "read_articles": "io.articles",
    "read_edges": "io.edges",
    "read_events": "io.events",
    "read_follows": "io.follows",
    "read_matrices": "io.matrices",
    "read_memberships": "io.memberships",
    "read_votes": "io.votes",
    "recovery_study": "workflows.studies",
    "recovery_summary": "workflows.studies",
    "report": "reporting.page",
    "robustness": "workflows.sensitivity",
    "scan_breaks": "workflows.sensitivity",
    "simulate_articles": "models.key_figures.simulation",
    "simulate_clsna": "models.clsna.simulation",
    "simulate_paths": "models.latent_path.simulation",
    "simulate_regimes": "models.hmtm.simulation",
    "simulate_spectrum": "models.spectrum.simulation",
    "to_latex": "reporting.tables",
    "to_markdown": "reporting.tables",
    "to_networkx": "io.graphs",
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
