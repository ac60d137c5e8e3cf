"""Where articles come from: tables read a piece at a time if large, and folders of text files."""

import gzip
import hashlib
import re
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from hemicycle.errors import InputError
from hemicycle.io.delimited import as_utf8, read_delimited
from hemicycle.io.files import File, open_file
from hemicycle.io.formats import file_parts
from hemicycle.io.sheets import Sheet, matches, sheet_from_frame

LARGE_BYTES = 2**23
_PIECE_BYTES = 2**20
_PIECE_ROWS = 500
_DATE_IN_PATH = re.compile(r"(?<!\d)((?:1[89]|2\d)\d\d)[-_./]?([01]\d)[-_./]?([0-3]\d)(?!\d)")
_HEADER_LINE = re.compile(r"(date|title|headline|outlet|source):[ \t]*(.*)\n", re.IGNORECASE)
_ROLES = {"headline": "title", "source": "outlet"}
_LONGEST_TITLE = 200


class NotInPieces(Exception):
    """The file has to be read whole."""


def checksum(path: Path) -> str:
    """The SHA-256 of a file, or of the names and contents of a folder's texts."""
    if path.is_dir():
        listing = (f"{f.relative_to(path).as_posix()} {checksum(f)}" for f in _text_files(path))
        return hashlib.sha256("\n".join(listing).encode(errors="replace")).hexdigest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def table_pieces(path: Path, wanted: Collection[str]) -> Iterator[Sheet]:
    """A Parquet file, or regular UTF-8 text (CSV or JSON Lines, perhaps packed), in pieces."""
    try:
        with _unpacked(path) as stream:
            first = stream.readline(_PIECE_BYTES)
            if first.startswith(b"PAR1"):
                from pyarrow import parquet

                for batch in parquet.ParquetFile(stream).iter_batches(_PIECE_ROWS):
                    yield sheet_from_frame(path.name, batch.to_pandas(integer_object_nulls=True))
            elif first.startswith(b'{"'):
                stream.seek(0)
                while lines := stream.readlines(_PIECE_BYTES):
                    piece = File(path.name, "", {path.name: b"".join(lines)}, None)
                    yield from file_parts(piece, wanted, "utf-8").values()
            else:
                yield from _delimited_pieces(stream, first, path.name, wanted)
    except (pa.ArrowException, InputError, OSError, EOFError, zipfile.BadZipFile) as error:
        raise NotInPieces from error


@contextmanager
def _unpacked(path: Path) -> Iterator[Any]:
    if path.suffix.lower() == ".zip":
        with zipfile.ZipFile(path) as archive:
            if len(names := archive.namelist()) != 1:
                raise NotInPieces
            with archive.open(names[0]) as member:
                yield member
    else:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield file


def _delimited_pieces(
    stream: IO[bytes], first: bytes, name: str, wanted: Collection[str]
) -> Iterator[Sheet]:
    head = read_delimited(as_utf8(first, name, "utf-8")[0], name, wanted)
    if not matches(head.header, wanted) or b"\r" in first.rstrip():
        raise NotInPieces
    names = [str(index) for index in range(len(head.header))]
    batches = pyarrow.csv.open_csv(
        stream,
        pyarrow.csv.ReadOptions(column_names=names, block_size=_PIECE_BYTES, use_threads=False),
        pyarrow.csv.ParseOptions(delimiter=head.delimiter, newlines_in_values=True),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
    )
    for batch in batches:
        yield head._replace(columns=batch.columns)


def folder_pieces(folder: Path, encoding: str | None) -> Iterator[Sheet]:
    """The `.txt` files in a folder and below it, as a table in pieces."""
    files = _text_files(folder)
    if not files:
        raise InputError(f"The folder {folder} holds no .txt files. For a table, name its file.")
    for start in range(0, len(files), _PIECE_ROWS):
        rows = [_article(file, folder, encoding) for file in files[start : start + _PIECE_ROWS]]
        yield sheet_from_frame(folder.name, pd.DataFrame(rows))


def _text_files(folder: Path) -> list[Path]:
    found = folder.rglob("*.[tT][xX][tT]")
    return sorted(file for file in found if file.is_file() and not file.name.startswith("."))


def _article(file: Path, folder: Path, encoding: str | None) -> dict[str, str]:
    """The date and outlet come from the path, unless the file opens with `Date:` and the like."""
    place = file.relative_to(folder)
    content, _ = as_utf8(b"".join(open_file(file).members.values()), str(place), encoding)
    text = content.decode().replace("\r\n", "\n").replace("\r", "\n").lstrip()
    dates = _DATE_IN_PATH.findall(place.as_posix())
    outlet = next((part for part in place.parts[:-1] if any(map(str.isalpha, part))), "")
    article = {"date": "-".join(dates[-1]) if dates else "", "title": "", "outlet": outlet}
    while line := _HEADER_LINE.match(text):
        article[_ROLES.get(line[1].lower(), line[1].lower())] = line[2]
        text = text[line.end() :].lstrip()
    if not article["date"] and text:
        raise InputError(
            f"{place} has no date. Put it in the file's name, as in 2018-01-02-summit.txt, or on a "
            "first line, as in 'Date: 2018-01-02'."
        )
    first, _, rest = text.partition("\n")
    if not article["title"] and rest.strip() and len(first) <= _LONGEST_TITLE and first[-1] != ".":
        article["title"], text = first, rest
    return {**article, "text": text}
