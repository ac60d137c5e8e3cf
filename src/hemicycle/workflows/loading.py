"""Opening whatever Hemicycle has saved."""

from importlib import import_module
from os import PathLike
from typing import Any

from hemicycle import storage
from hemicycle.errors import StorageError

# A file names its kind and never a class, so opening one cannot run code of its choosing.
_CLASSES = {
    "articles": ("data.articles", "Articles"),
    "clsna": ("models.clsna.result", "CLSNAResult"),
    "hmtm": ("models.hmtm.result", "HMTMResult"),
    "key_figures": ("models.key_figures.result", "KeyFiguresResult"),
    "latent_path": ("models.latent_path.result", "LatentPathResult"),
    "network": ("data.network", "Network"),
    "spectrum": ("models.spectrum.result", "SpectrumResult"),
    "votes": ("data.votes", "Votes"),
}


def load(path: str | PathLike[str]) -> Any:
    """Open a saved network, set of votes or articles, or result."""
    tree = storage.read(path)
    kind = str(tree.attrs["kind"])
    if kind == "checkpoint":
        raise StorageError(f"{path} is an unfinished fit. Repeat its command to finish it.")
    if kind not in _CLASSES:
        raise StorageError(
            f"{path} holds a {kind!r}, which this version of Hemicycle cannot open. Upgrade it."
        )
    module, name = _CLASSES[kind]
    return getattr(import_module(f"hemicycle.{module}"), name).from_datatree(tree)
