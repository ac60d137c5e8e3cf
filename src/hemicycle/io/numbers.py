"""Numbers as people write them: decimal commas, grouped thousands, TRUE and FALSE."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from hemicycle.io.column import Column

_WORDS = {"true": "1", "false": "0", "yes": "1", "no": "0"}
_SPACES = "[ '’]"


def _pattern(decimal: str) -> str:
    grouping = "," if decimal == "." else r"\."
    whole = rf"(\d+|[1-9]\d{{0,2}}(({grouping}|{_SPACES})\d{{3}})+)"
    number = rf"[-+]?({whole}([{decimal}]\d*)?|[{decimal}]\d+)(e[-+]?\d+)?"
    return number.replace(r"\d", "[0-9]")  # and not the digits of other scripts


def _spelled(column: Column) -> pd.Index:
    texts = column.values.str.lower().str.replace("−", "-")
    for word, digit in _WORDS.items():
        texts = texts.where(texts != word, digit)
    return texts.where(~column.is_missing(), "0")


def looks_numeric(column: Column) -> np.ndarray:
    """For each value, whether it is a number or is missing."""
    return _spelled(column).str.fullmatch(f"({_pattern('.')}|{_pattern(',')})")


def read_numbers(column: Column, decimal: str | None = None, *, delimiter: str = "") -> np.ndarray:
    """A float for each row, NaN where it is missing.

    The whole column decides what its commas and points mean. If it cannot, it is refused.
    """
    texts = _spelled(column)
    fits = {mark: texts.str.fullmatch(_pattern(mark)) for mark in decimal or ".,"}
    mark = max(fits, key=lambda mark: fits[mark].sum())
    column.refuse(~fits[mark], f"{{}} is not a number with {mark!r} as its decimal mark.")
    if decimal is None and fits[","].all() and fits["."].all():
        # Semicolons come from places where a point may group thousands.
        column.refuse(
            texts.str.contains("[.,]" if delimiter == ";" else ","),
            "{} could have a decimal mark or a thousands mark. Give --decimal , or --decimal .",
        )
    plain = texts.str.replace(f"[^-+e0-9{mark}]", "", regex=True).str.replace(",", ".")
    numbers = np.asarray(pc.cast(pa.array(plain), pa.float64()))
    column.refuse(np.isinf(numbers), "{} is too large a number.")
    return np.where(column.is_missing(), np.nan, numbers)[column.codes]
