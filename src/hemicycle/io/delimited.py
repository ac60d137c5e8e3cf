"""Text with commas, semicolons, tabs or bars between its cells."""

import codecs
import csv
from collections.abc import Collection
from io import StringIO
from typing import NamedTuple

import chardet
import pyarrow as pa
import pyarrow.csv

from hemicycle.errors import InputError
from hemicycle.io.sheets import HEAD_ROWS, Sheet, header_position, matches, sheet_from_rows

_HEAD_BYTES = 2**21
_BLOCK_BYTES = 2**24
_LAST_LINE = "\x1e"


class _Head(NamedTuple):
    """How the first lines read under one delimiter. The best reading sorts last."""

    names_found: int
    rows_as_wide: int
    width: int
    delimiter: str
    header: list[str]
    position: int
    offset: int


def as_utf8(content: bytes, origin: str, encoding: str | None) -> tuple[bytes, tuple[str, ...]]:
    """The content in UTF-8, and a note if its encoding had to be inferred."""
    notes: tuple[str, ...] = ()
    if encoding is None:
        # All of it, since the first accent may be in the last row.
        encoding = chardet.detect(
            content, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(content) + 1
        )["encoding"]
        if encoding is None:
            raise InputError(
                f"{origin} is in no known format or encoding. If it is text, give --encoding."
            )
        encoding = codecs.lookup(encoding).name
        if not encoding.startswith(("ascii", "utf")):
            notes = (f"{origin} was read as {encoding}. If names look wrong, give --encoding.",)
    try:
        return content.decode(encoding).encode().removeprefix(codecs.BOM_UTF8), notes
    except LookupError as error:
        raise InputError(f"--encoding {encoding} is not known. Try utf-8 or cp1252.") from error
    except UnicodeError as error:
        raise InputError(f"{origin} is not in {encoding} ({error}): see --encoding.") from error


def read_delimited(text: bytes, origin: str, wanted: Collection[str]) -> Sheet:
    """Split UTF-8 text into cells, by the delimiter that gives the most plausible header."""
    csv.field_size_limit(2**31 - 1)  # an article is one cell
    lines = text[:_HEAD_BYTES].splitlines(keepends=True)[:HEAD_ROWS]
    if not any(line.strip() for line in lines):
        raise InputError(f"{origin} is empty.")
    head = max(_head(lines, delimiter, wanted) for delimiter in ",;\t|")
    sheet = _regular(text, origin, head) or sheet_from_rows(
        origin, _rows(text, origin, head.delimiter), wanted
    )
    return sheet._replace(delimiter=head.delimiter)


def _head(lines: list[bytes], delimiter: str, wanted: Collection[str]) -> _Head:
    decoded = (line.decode(errors="ignore") for line in lines)
    reader = csv.reader(decoded, delimiter=delimiter, skipinitialspace=True)
    rows, lines_read = zip(*((row, reader.line_num) for row in reader), strict=True)
    position = header_position(rows, wanted)
    header = rows[position]
    as_wide = sum(0 <= len(row) - len(header) <= 1 for row in rows[position:]) * (len(header) > 1)
    offset = sum(map(len, lines[: lines_read[position]]))
    return _Head(matches(header, wanted), as_wide, len(header), delimiter, header, position, offset)


def _regular(text: bytes, origin: str, head: _Head) -> Sheet | None:
    """Read at Arrow's speed, or give None if rows are ragged or quotes are loose."""
    quotes = text.count(b'"') if b'"' in text else 0
    if quotes % 2 or (quotes and f'{head.delimiter} "'.encode() in text):
        return None
    names = [str(index) for index in range(head.width)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(text)[head.offset :]),
            pyarrow.csv.ReadOptions(column_names=names, block_size=_BLOCK_BYTES),
            pyarrow.csv.ParseOptions(
                delimiter=head.delimiter, newlines_in_values=quotes > 0, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    return Sheet(origin, head.header, table.columns, head.position + 2)


def _rows(text: bytes, origin: str, delimiter: str) -> list[list[str]]:
    # A quote that is never closed swallows the rest of the file, and this last line with it.
    lines = StringIO(f"{text.decode()}\n{_LAST_LINE}", newline="")
    rows = list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
    if rows[-1] != [_LAST_LINE]:
        raise InputError(f"{origin}, row {len(rows)}: a quotation mark is never closed.")
    return rows[:-1]
