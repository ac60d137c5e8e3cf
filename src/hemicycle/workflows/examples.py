"""Published data sets by name, each with the recipe that prepares it as its paper did."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hemicycle.errors import InputError
from hemicycle.workflows.preparation import Preparation, prepare

if TYPE_CHECKING:
    from hemicycle.data.network import Network


@dataclass(frozen=True)
class Example:
    """Files at a pinned address, by name and SHA-256. One of them is the nodes table."""

    folder: str
    address: str
    checksums: Mapping[str, str]
    nodes: str
    recipe: Preparation

    def fetch(self) -> tuple[list[Path], Preparation]:
        """The record files, and the recipe with its nodes table.

        They come from the folder that HEMICYCLE_DATA names if it is set. Otherwise they are
        downloaded once, into the user's cache.
        """
        local = os.environ.get("HEMICYCLE_DATA")
        paths = {
            name: self._local(Path(local), name) if local else self._download(name)
            for name in self.checksums
        }
        recipe = replace(self.recipe, nodes=paths.pop(self.nodes))
        return list(paths.values()), recipe

    def _local(self, root: Path, name: str) -> Path:
        from hemicycle.io.files import open_file

        path = root / self.folder / name
        advice = "Put the published file there, or unset HEMICYCLE_DATA to download it."
        if not path.is_file():
            raise InputError(f"HEMICYCLE_DATA is set, but there is no {path}. {advice}")
        if open_file(path).sha256 != self.checksums[name]:
            raise InputError(f"{path} differs from the published file. {advice}")
        return path

    def _download(self, name: str) -> Path:
        import platformdirs
        import pooch

        cache = platformdirs.user_cache_path("hemicycle") / self.folder
        try:
            found = pooch.retrieve(self.address + name, self.checksums[name], name, cache)
        except ValueError as error:
            raise InputError(f"{self.address}{name} does not match its checksum.") from error
        except OSError as error:
            raise InputError(
                f"Could not download {self.address}{name} ({type(error).__name__}). Try again, or "
                f"put the files in a folder {self.folder} and set HEMICYCLE_DATA to its parent."
            ) from error
        return Path(found)


_HASHTAG_YEARS = {
    2: "91bde13a71681d5122923c651090a8fc156fb428ae5e56292a662f14aa4415b7",
    3: "9f146b31e3b03d75a14a926e36844a691682e110e7c6df5c2b268fb4ed4ad6b9",
    4: "9b616ec286ae99ee9935f4de17839b97c96fde0537ac20c831b1e95070cc5c6f",
    5: "99e7248e92e6fb5955fc64de45e36a2ef4467fd230b9cbe06d1ea47c48019216",
    6: "d3d8ff68936aed9c04b5b7f5cf79bc90047bc27293fc4b3ca2ece4855aa46187",
    7: "9193e0935fbad51a3fefbddf0115247c891a167ef23a46a68f616c2c4f368c60",
    8: "87fd2dbe2a0a3b50c860759c3a6b726510fe7b884cd579e24be60057c3a8de8d",
    9: "81140fe661d955dcb559f250b67c9b58f83a969d97a672ccc024885f0ace871e",
    10: "d9d4624989952ccf33e9789a2e340559286f8ee13a8fe17655cb06ca751be0a6",
    11: "b437d1a676cb769a1be910a0763202ad82f8c64cf6274c49b6802531c64653f8",
    12: "7507d5083cef5c8053bdcb45754fe3b69fa04be9ed8432c18c2cf21bce49cfb5",
}

EXAMPLES = {
    "congress-hashtags": Example(
        # Hashtags shared by members of the US Congress, collected by Zhu, Pan and colleagues.
        folder="congress_hashtags",
        address="https://raw.githubusercontent.com/KolaczykResearch/SGD4CLSNA/"
        "a7abb32e7d0db4267d0f08592b7a50c63f4ac84e/X/yearly/",
        checksums={
            "network_features.csv": (
                "fe786d50eddfb7c7226b8b660001e34ec70309634b9ca6b10ed69fa1e179ebbe"
            ),
            **{
                f"aggregated_network_hashtag_intersection_year_{year}.csv": checksum
                for year, checksum in _HASHTAG_YEARS.items()
            },
        },
        nodes="network_features.csv",
        recipe=Preparation(
            source="matrices",
            columns=("node=screen_name", "group=party_id", "label=real_name"),
            merge_groups=("I=D",),
            period_labels="2010..2020",
            min_periods="all",
            threshold="mean",
        ),
    ),
}


def example(name: str, **options: Any) -> "Network":
    """A published network, prepared as in its paper.

    Options of `Preparation` replace those of the recipe, and `"none"` removes one:
    `example("congress-hashtags", threshold="none", min_periods=1)` has every member's raw counts.
    """
    if name not in EXAMPLES:
        raise InputError(f"There is no example {name!r}. The examples are: {', '.join(EXAMPLES)}.")
    files, recipe = EXAMPLES[name].fetch()
    return prepare(files, Preparation(**options).over(recipe))
