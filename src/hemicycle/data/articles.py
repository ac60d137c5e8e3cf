"""Dated articles. Their texts wait in a temporary file, so a corpus need not fit in memory."""

import json
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from os import SEEK_END, PathLike
from threading import Lock
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
import pandas as pd

from hemicycle import storage
from hemicycle.data.wording import counted

if TYPE_CHECKING:
    import xarray as xr


class TextStore:
    """Texts in a file that goes when the store does. `add` returns the place that `get` takes."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._lock = Lock()
        weakref.finalize(self, self._file.close)

    def add(self, content: bytes) -> tuple[int, int]:
        """Keep a text's UTF-8 bytes, and give their offset and size."""
        with self._lock:
            offset = self._file.seek(0, SEEK_END)
            return offset, self._file.write(content)

    def get(self, offset: int, size: int) -> bytes:
        """The bytes at a place."""
        with self._lock:
            self._file.seek(offset)
            return self._file.read(size)


@dataclass(frozen=True, eq=False, repr=False)
class Articles:
    """Articles in order of date, as `read_articles` gives them.

    Attributes
    ----------
    index
        A row an article: `date`, `title`, `outlet`, and the `offset` and `size` of its text.
    provenance
        `inputs` with their checksums, preparation `steps`, `notes`, and the articles `dropped`
        for each reason.
    """

    index: pd.DataFrame
    store: TextStore
    provenance: Mapping[str, Any] = field(default_factory=dict)

    kind: ClassVar[str] = "articles"

    def __len__(self) -> int:
        return len(self.index)

    @property
    def notes(self) -> list[str]:
        """Plain sentences that count whatever was dropped."""
        return list(self.provenance.get("notes", ()))

    @property
    def dropped(self) -> dict[str, int]:
        """How many articles were dropped for each reason."""
        return dict(self.provenance.get("dropped", {}))

    def texts(self, rows: Iterable[int] | None = None) -> Iterator[str]:
        """The texts of all articles, or of those in `rows`, one at a time."""
        places = self.index[["offset", "size"]].to_numpy()
        for row in range(len(self)) if rows is None else rows:
            yield self.store.get(*places[row].tolist()).decode()

    def headed_texts(self, rows: Iterable[int] | None = None) -> Iterator[str]:
        """The same, each with its title as a first line."""
        rows = range(len(self)) if rows is None else list(rows)
        titles = self.index["title"].tolist()
        return (f"{titles[r]}\n{text}" for r, text in zip(rows, self.texts(rows), strict=True))

    def table(self) -> pd.DataFrame:
        """The date, title, outlet and text of every article, all in memory."""
        return self.index[["date", "title", "outlet"]].assign(text=list(self.texts()))

    def to_datatree(self) -> "xr.DataTree":
        """The stored form, texts included."""
        import xarray as xr

        content = b"".join(text.encode() for text in self.texts())
        columns = {
            "day": self.index["date"].to_numpy("datetime64[D]").astype(np.int64),
            "title": self.index["title"].to_numpy(object),
            "outlet": self.index["outlet"].to_numpy(object),
            "size": self.index["size"].to_numpy(),
        }
        variables = {name: ("article", column) for name, column in columns.items()}
        variables["text"] = ("byte", np.frombuffer(content, np.uint8))
        attributes = {"kind": self.kind, "provenance": json.dumps(self.provenance)}
        return xr.DataTree(xr.Dataset(variables, attrs=attributes))

    @classmethod
    def from_datatree(cls, tree: "xr.DataTree") -> Articles:
        """The inverse of `to_datatree`."""
        data = tree.to_dataset()
        store, sizes = TextStore(), data["size"].values
        store.add(data["text"].values.tobytes())
        index = {
            "date": data["day"].values.astype("datetime64[D]").astype("datetime64[s]"),
            "title": pd.array(data["title"].values, "str"),
            "outlet": pd.array(data["outlet"].values, "str"),
            "offset": sizes.cumsum() - sizes,
            "size": sizes,
        }
        return cls(pd.DataFrame(index), store, json.loads(tree.attrs["provenance"]))

    def save(self, path: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Write one NetCDF file, which `hemicycle.load` opens. It holds the full texts."""
        storage.write(self.to_datatree(), path, overwrite=overwrite)

    def __repr__(self) -> str:
        dates, outlets = self.index["date"], self.index["outlet"]
        sources = outlets[outlets != ""].nunique()
        origin = f" from {counted(sources, 'outlet')}" if sources else ""
        span = f"{dates.min():%Y-%m-%d} to {dates.max():%Y-%m-%d}"
        return "\n".join([f"{counted(len(self), 'article')}{origin}, {span}.", *self.notes])
