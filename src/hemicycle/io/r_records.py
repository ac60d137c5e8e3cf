"""R's files, even with millions of rows.

rdata makes a Python object of every cell of text, which for three million votes takes minutes
and many gigabytes. Here it still reads the file, but each long column of text is indexed in one
compiled pass, and only its distinct values are decoded.
"""

import warnings
from collections.abc import Mapping
from io import BytesIO
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from rdata.conversion import DEFAULT_CLASS_MAP, SimpleConverter
from rdata.parser import DEFAULT_ALTREP_MAP, RObject, RObjectType, parse_data
from rdata.parser._parser import parse_r_object_info
from rdata.parser._xdr import ParserXDR

from hemicycle.engine.compilation import compiled

_BINARY_SIGNATURES = (b"RDX2\nX\n", b"RDX3\nX\n", b"X\n\x00")
_LONG = 5000
_PLAIN_TEXT = RObjectType.STR.value.to_bytes(4, "big")  # a character vector with no attributes
_CELL = RObjectType.CHAR.value


def r_content(content: bytes, encoding: str | None) -> Any:
    """What an R file holds. Long columns of text are categorical."""
    classes = {
        **DEFAULT_CLASS_MAP,
        "factor": _factor,
        "ordered": _factor,
        "Date": lambda days, _: pd.to_datetime(np.ma.filled(days.astype(float), np.nan), unit="D"),
        "POSIXct": _times,
        "integer64": _long_integers,
    }
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # one for each class, such as a tibble, read as its parent
        is_binary = content.startswith(_BINARY_SIGNATURES)
        parsed = _Parser(content).parse_all() if is_binary else parse_data(content)
        return _Converter(classes, default_encoding=encoding or "utf-8").convert(parsed)


def _factor(codes: np.ndarray, attributes: Mapping[str, Any]) -> pd.Categorical:
    return _categorical(np.ma.filled(codes, 0) - 1, list(attributes["levels"]))


def _categorical(codes: np.ndarray, values: list[Any]) -> pd.Categorical:
    """Values may repeat or be None, and code −1 is missing."""
    places, distinct = pd.factorize(np.array([*values, None], object))
    return pd.Categorical.from_codes(places.astype(np.int32)[codes], distinct)


def _times(seconds: np.ndarray, attributes: Mapping[str, Any]) -> pd.DatetimeIndex:
    zone = str(attributes.get("tzone", [""])[0]) or "UTC"
    return pd.to_datetime(seconds, unit="s", utc=True).tz_convert(zone).tz_localize(None)


def _long_integers(bits: np.ndarray, _: object) -> Any:
    values = np.asarray(bits, float).view(np.int64)
    return pd.arrays.IntegerArray(values, values == np.iinfo(np.int64).min)


class _Indexed(list):
    """The distinct cells of a long column, and which of them each row holds."""

    codes: np.ndarray


class _Parser(ParserXDR):
    def __init__(self, content: bytes) -> None:
        super().__init__(
            memoryview(b""), expand_altrep=True, altrep_constructor_dict=DEFAULT_ALTREP_MAP
        )
        self.content, self.file = content, BytesIO(content)  # which shares the bytes
        self.file.seek(content.index(b"X\n") + 2)

    def parse_R_object(self, *arguments: Any, **options: Any) -> RObject:
        at = self.file.tell()
        count = int.from_bytes(self.content[at + 4 : at + 8], "big")
        if self.content[at : at + 4] != _PLAIN_TEXT or count < _LONG or options:
            return super().parse_R_object(*arguments, **options)
        starts = _cell_starts(np.frombuffer(self.content, np.uint8), at + 8, count)
        if len(starts) <= count:
            raise ValueError("a column of text is cut short")
        buffers = [None, pa.py_buffer(starts), pa.py_buffer(self.content)]
        encoded = pa.Array.from_buffers(pa.large_binary(), count, buffers).dictionary_encode()
        cells = _Indexed()
        cells.codes = encoded.indices.to_numpy()
        for row in np.flatnonzero(~pd.Index(cells.codes).duplicated()):
            self.file.seek(starts[row])
            cells.append(super().parse_R_object())
        self.file.seek(starts[-1])
        return RObject(parse_r_object_info(RObjectType.STR.value), cells, None)


class _Converter(SimpleConverter):
    def _convert_next(self, data: Any) -> Any:
        cells = getattr(data, "value", None)
        if isinstance(cells, _Indexed):
            return _categorical(cells.codes, [self._convert_next(cell) for cell in cells])
        return super()._convert_next(data)


@compiled
def _cell_starts(content: np.ndarray, at: int, count: int) -> np.ndarray:
    """Where each cell begins and the last one ends, or nothing if they are not all there.

    A cell is four bytes of flags, four of length (−1 for NA), and then its text.
    """
    starts = np.empty(min(count, len(content) // 8) + 1, np.int64)
    starts[0] = at
    for cell in range(len(starts) - 1):
        if at + 8 > len(content) or content[at + 3] != _CELL:
            return starts[:0]
        length = 0
        for place in range(at + 4, at + 8):
            length = 256 * length + content[place]
        at += 8 if length == 2**32 - 1 else 8 + length
        starts[cell + 1] = at
    return starts if at <= len(content) else starts[:0]
