"""The table of articles, with each text set aside in a store as soon as it is read."""

import hashlib
import re
from collections.abc import Collection, Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from hemicycle.data.articles import TextStore
from hemicycle.data.wording import tidy
from hemicycle.io import article_sources, reposts
from hemicycle.io.column import MISSING_MARKS
from hemicycle.io.sheets import Sheet, header_key
from hemicycle.io.table import Layout, Reading

LAYOUT = Layout(
    "articles",
    ("date", "text"),
    ("title", "outlet"),
    {
        "date": ("time", "day", "published", "timestamp", "datetime"),
        "text": ("body", "content", "article", "story"),
        "title": ("headline",),
        "outlet": ("source", "publication", "newspaper", "publisher", "url", "link"),
    },
)


_PARTS_OF_NAMES = {
    "date": ("date", "published"),
    "text": ("text", "body"),
    "title": ("title", "headline"),
    "outlet": ("outlet", "source", "url"),
}


class Text(NamedTuple):
    """What is kept in memory of a text."""

    offset: int
    size: int
    digest: bytes
    has_keyword: bool
    sketch: np.ndarray


class ArticleReading(Reading):
    """A reading whose `text` column holds numbers into `texts`, or a blank for an empty one."""

    def __init__(self, keywords: re.Pattern[str] | None, **options: Any) -> None:
        super().__init__(**options)
        self.keywords, self.store = keywords, TextStore()
        self.texts: list[Text] = []

    def sheet(self, source: Any, role: str, wanted: Collection[str] = ()) -> Sheet:
        path = Path(source).expanduser() if isinstance(source, str | PathLike) else None
        sheet = self._in_pieces(path, wanted) if path else None
        if path and sheet:
            digest = article_sources.checksum(path)
            self.inputs.append({"role": role, "name": path.resolve().name, "sha256": digest})
        return sheet or self._set_aside([super().sheet(source, role, wanted)])

    def _in_pieces(self, path: Path, wanted: Collection[str]) -> Sheet | None:
        if path.is_dir():
            return self._set_aside(article_sources.folder_pieces(path, self.encoding))
        is_large = path.is_file() and path.stat().st_size > article_sources.LARGE_BYTES
        if not is_large or self.encoding not in (None, "utf-8", "utf8"):
            return None
        try:
            return self._set_aside(article_sources.table_pieces(path, wanted))
        except article_sources.NotInPieces:
            return None

    def _set_aside(self, pieces: Iterable[Sheet]) -> Sheet:
        """The pieces as one sheet, without their texts."""
        frames, sheet = [], None
        for sheet in pieces:
            at = self._position("text", sheet.header)
            cells = [
                self._numbers(column, sheet.header[at]) if index == at else column.to_pandas()
                for index, column in enumerate(sheet.columns)
            ]
            # Pieces of JSON may differ in their columns, and a sheet may repeat a name.
            names = [(name, sheet.header[:i].count(name)) for i, name in enumerate(sheet.header)]
            frames.append(pd.DataFrame(dict(zip(names, cells, strict=True))))
        if sheet is None:
            raise article_sources.NotInPieces
        pa.default_memory_pool().release_unused()
        frame = pd.concat(frames, ignore_index=True).fillna("")
        header = [name for name, _ in frame.columns]
        columns = [pa.array(column, pa.string()) for _, column in frame.items()]
        for role in (*LAYOUT.required, *LAYOUT.optional):
            at = self._position(role, header)
            if (
                at >= 0
                and not self.asked_for(LAYOUT, role)
                and header_key(header[at]) not in LAYOUT.names_for(role)
            ):
                self.notes.append(f"Took the {role} from the column {header[at]!r}.")
                header, columns = [*header, role], [*columns, columns[at]]
        return sheet._replace(header=header, columns=columns)

    def _position(self, role: str, header: Sequence[str]) -> int:
        """The column with a role's name, or else the only one like `publication_date`, or -1."""
        if (usual := self.position(LAYOUT, role, header)) is not None:
            return usual
        keys = [header_key(name) for name in header]
        taken = {header_key(name) for name in self.columns.values()}
        for name in [] if self.asked_for(LAYOUT, role) else _PARTS_OF_NAMES[role]:
            like = [
                at for at, key in enumerate(keys) if name in key.split("_") and key not in taken
            ]
            if len(like) == 1:
                return like[0]
        return -1

    def _numbers(self, cells: pa.Array | pa.ChunkedArray, heading: str) -> pd.Series:
        numbers = []
        for cell in cells:
            text = tidy(cell.as_py().replace("\r\n", "\n").replace("\0", " "))
            if len(text) < 8 and text.lower() in MISSING_MARKS:
                numbers.append("")
            elif text == tidy(heading):  # a repeated header, which the table will skip
                numbers.append(heading)
            else:
                numbers.append(str(len(self.texts)))
                self.texts.append(self._stored(text))
        return pd.Series(numbers, dtype="str")

    def _stored(self, text: str) -> Text:
        content = text.encode()
        digest = hashlib.sha256(content).digest()[:12]
        has_keyword = bool(self.keywords and self.keywords.search(text))
        return Text(*self.store.add(content), digest, has_keyword, reposts.sketch(content))
