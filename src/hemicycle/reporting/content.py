"""What a report is made of. Each kind of result has a module whose `content` returns these.

All text is plain: the page escapes it.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any

import pandas as pd
from threadpoolctl import threadpool_limits

from hemicycle.errors import InputError
from hemicycle.inference.result import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_HOMES = {
    "clsna": "clsna",
    "hmtm": "hmtm",
    "key_figures": "key_figures",
    "latent_path": "latent_path",
    "spectrum": "spectrum",
}


@dataclass(frozen=True)
class Chart:
    """A figure. `--figures` saves it under `name`."""

    name: str
    figure: "Figure"
    caption: str


@dataclass(frozen=True)
class Table:
    """A table with no index. A `folded` one opens on a click."""

    frame: pd.DataFrame
    caption: str
    folded: bool = False


@dataclass(frozen=True)
class AnimatedMap:
    """Positions over time, as made by `reporting.latent_map.animated_map`."""

    data: dict[str, Any]
    caption: str


@dataclass(frozen=True)
class Link:
    """A way to another page, by its path from this one."""

    path: str
    text: str


Block = str | Chart | Table | AnimatedMap | Link


@dataclass(frozen=True)
class Section:
    """A heading and what stands under it. A string is a paragraph."""

    title: str
    blocks: Sequence[Block]


@dataclass(frozen=True)
class Check:
    """One answer to whether the result can be trusted. `passed` is None for a plain note."""

    title: str
    text: str
    passed: bool | None = None


@dataclass(frozen=True, kw_only=True)
class Content:
    """Everything on a page but the finding and the command, which the result itself holds.

    `tables` are answers on the page that the result's own tables lack, by their files' stems.
    """

    title: str
    subtitle: str
    checks: Sequence[Check]
    sections: Sequence[Section]
    methods: Sequence[str]
    references: Sequence[str]
    notice: str = ""
    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)

    def blocks(self) -> Iterator[Block]:
        """The blocks of all sections, in order."""
        return (block for section in self.sections for block in section.blocks)


@dataclass(frozen=True)
class Digest:
    """A page that sums up several fits.

    `overview` is the table to show in a terminal, and `results` are saved under their keys.
    """

    content: Content
    finding: Sequence[str]
    overview: pd.DataFrame
    record: Mapping[str, Any] = field(default_factory=dict)
    results: Mapping[str, Result] = field(default_factory=dict)


def content_of(result: Result) -> Content:
    """The report's content, from the module for the result's kind."""
    if not isinstance(result, Result) or result.kind not in _HOMES:
        raise InputError(
            f"A report needs the result of an analysis, and not a {type(result).__name__}. "
            "Fit a model first, and give its result.nc."
        )
    module = import_module(f"hemicycle.reporting.{_HOMES[result.kind]}")
    # On a busy machine, BLAS threads make many small products ten times slower.
    with threadpool_limits(limits=1):
        return module.content(result)
