"""One column of text, kept as its distinct values so that the work on each is done once."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NoReturn

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hemicycle.data.wording import tidy
from hemicycle.errors import InputError
from hemicycle.io.sheets import FORMULA_START

# Blank in a column of numbers or dates. In a column of names, `NA` is a name.
MISSING_MARKS = ("", ".", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "<na>", "\\n")


@dataclass(frozen=True)
class Column:
    """Row `i` holds `values[codes[i]]`. `place(i)` says where that is, for messages."""

    values: pd.Index
    codes: np.ndarray
    place: Callable[[int], str]

    @classmethod
    def from_cells(cls, cells: pa.Array | pa.ChunkedArray, place: Callable[[int], str]) -> Column:
        """Encode cells, trimmed and in one Unicode form."""
        encoded = pc.dictionary_encode(cells)
        if isinstance(encoded, pa.ChunkedArray):
            encoded = encoded.combine_chunks()
        raw = cls(pd.Index(encoded.dictionary, dtype="str"), encoded.indices.to_numpy(), place)
        texts = raw.values.str.strip()
        if not texts.str.isascii().all():
            texts = pd.Index([tidy(text) for text in texts.tolist()], dtype="str")
        return raw.with_values(texts.str.replace(f"^'({FORMULA_START})", r"\1", regex=True))

    def __len__(self) -> int:
        return len(self.codes)

    def texts(self) -> pd.Index:
        """The text of every row."""
        return self.values[self.codes]

    def with_values(self, texts: Any) -> Column:
        """Put a text in the place of each value. Those that become equal merge."""
        texts = pd.Index(texts, dtype="str")
        if texts.equals(self.values):
            return self
        codes, values = pd.factorize(texts)
        return replace(self, values=values, codes=codes.astype(np.int32)[self.codes])

    def renamed(self, names: Mapping[str, str]) -> Column:
        """Replace the values that the mapping has."""
        return self.with_values([names.get(v, v) for v in self.values.tolist()]) if names else self

    def mapped_to(self, other: Column) -> dict[str, str]:
        """Each value, and what another column holds beside it, which must be one thing."""
        mapping: dict[str, str] = {}
        for row, (old, new) in enumerate(zip(self.texts(), other.texts(), strict=True)):
            if mapping.setdefault(old, new) != new:
                self.fail(np.array([row]), "{} has another alias in an earlier row.")
        return mapping

    def take(self, rows: np.ndarray) -> Column:
        """The rows with these indices, and only the values that they hold."""
        codes = self.codes[rows]
        used = np.bincount(codes, minlength=len(self.values)) > 0
        renumbered = (np.cumsum(used, dtype=np.int32) - 1)[codes]
        return Column(self.values[used], renumbered, lambda row: self.place(rows[row]))

    def is_missing(self) -> np.ndarray:
        """For each value, whether it stands for a missing number or date."""
        return self.values.str.lower().isin(MISSING_MARKS)

    def refuse(self, faulty: np.ndarray, problem: str) -> None:
        """If any value is marked, raise for its first row. `{}` in the problem is the value."""
        if faulty.any():
            self.fail(np.flatnonzero(faulty[self.codes]), problem)

    def fail(self, rows: np.ndarray, problem: str) -> NoReturn:
        """Raise for the first of these rows, and count the others."""
        value = repr(self.values[self.codes[rows[0]]][:80])
        others = f" Other rows like it: {len(rows) - 1:,}." if len(rows) > 1 else ""
        raise InputError(f"{self.place(rows[0])}: {problem.replace('{}', value, 1)}{others}")

    def names(self) -> Column:
        """The column as names, which may be blank. A column of `7.0`s was once whole numbers."""
        self.refuse(
            self.values.str.contains("[\r\n\x00]"),
            "{} runs over several lines, or is not text. Look for a stray quotation mark.",
        )
        if self.values.str.fullmatch(r"(-?\d+[.,]0)?").all():
            return self.with_values(self.values.str.replace(r"[.,]0$", "", regex=True))
        return self

    def ids(self) -> Column:
        """The column as names, each of which must be there and be whole."""
        self.refuse(self.values == "", "the cell is blank. Fill it, or remove the row.")
        self.refuse(
            self.values.str.fullmatch(r"\d[.,]\d+[eE]\+\d\d"),
            "{} is a long id that lost digits when it was stored as a number. Export it as text.",
        )
        return self.names()
