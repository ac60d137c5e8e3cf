"""One self-contained HTML page for any result."""

import json
import re
from base64 import b64encode
from collections.abc import Mapping, Sequence
from functools import cache
from os import PathLike
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from hemicycle import __version__, storage
from hemicycle.inference.result import Result
from hemicycle.reporting.content import AnimatedMap, Content, content_of
from hemicycle.reporting.fonts import hangul_style
from hemicycle.reporting.tables import cells

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# The figures in brackets are set smaller, so that a finding reads as plain sentences.
_EVIDENCE = re.compile(r"(\([^()]*(?:probability|interval)[^()]*\))")
_OPTION = re.compile(r"(?<!\S)(--[a-z]+(?:-[a-z]+)*)")


def report(result: Result, path: str | PathLike[str], overwrite: bool = False) -> None:
    """Write the result's report: one HTML file that works offline.

    >>> hemicycle.report(fit, "report.html")  # doctest: +SKIP
    """
    with storage.atomic_file(path, overwrite=overwrite) as draft:
        page = render(content_of(result), result.finding(), result.run)
        draft.write_text(page, encoding="utf-8")


def render(content: Content, finding: Sequence[str], run: Mapping[str, Any]) -> str:
    """The page: finding, checks, sections, methods, and how to make it again."""
    has_map = any(isinstance(block, AnimatedMap) for block in content.blocks())
    template = _templates().get_template("page.html")
    page = template.render(
        content=content,
        finding=finding,
        split_evidence=_EVIDENCE.split,
        split_options=_OPTION.split,
        command=run.get("command"),
        record=json.dumps(run, indent=2, ensure_ascii=False),
        has_map=has_map,
        version=__version__,
    )
    return page.replace("</head>", f"{hangul_style(page)}</head>", 1)


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("hemicycle.reporting"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters.update(cells=cells, image=_image, kind=lambda block: type(block).__name__)
    return templates


def _image(figure: "Figure") -> str:
    from hemicycle.plot.layout import final_svg

    return "data:image/svg+xml;base64," + b64encode(final_svg(figure)).decode()
