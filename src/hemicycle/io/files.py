"""A path to bytes: checksummed, unpacked, and within the limit on size."""

import bz2
import gzip
import hashlib
import lzma
import zipfile
import zlib
from collections.abc import Callable
from io import BytesIO
from os import PathLike
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from hemicycle.data import limits
from hemicycle.data.wording import listed
from hemicycle.errors import InputError

_STREAMS: dict[bytes, Callable[[BytesIO], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh9": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
ZIP_SIGNATURE = b"PK\x03\x04"
_WORKBOOK_MEMBERS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_CHUNK = 2**24


class File(NamedTuple):
    """What a path holds: itself, or the members of an archive, unpacked."""

    name: str
    sha256: str
    members: dict[str, bytes]
    part: str | None


def open_file(source: str | PathLike[str]) -> File:
    """Read a file. `book.xlsx::Votes` names one sheet, member or R object inside it."""
    path, part = Path(source).expanduser(), None
    try:
        if "::" in str(path) and not path.exists():
            whole, _, part = str(path).rpartition("::")
            path = Path(whole)
        with path.open("rb") as stream:
            content = _read_within_limit(stream, path.name)
    except FileNotFoundError as error:
        raise InputError(f"There is no file {path}.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error
    try:
        members = _unpacked(path.name, content)
    except (OSError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error, lzma.LZMAError) as e:
        raise InputError(f"{path.name} cannot be unpacked: {e}.") from e
    if not members:
        raise InputError(f"{path.name} is an empty archive.")
    return File(path.name, hashlib.sha256(content).hexdigest(), members, part)


def check_unpacked_size(size: int, name: str) -> None:
    """Raise if a file comes to more bytes than the limit."""
    limits.check_limit(
        size, limits.MAX_BYTES, "bytes or more", f"Split {name}, or filter it first."
    )


def chosen_part(parts: dict[str, Any], file: File) -> dict[str, Any]:
    """All of a file's parts, or the one that its path names."""
    if file.part is None:
        return parts
    if file.part not in parts:
        raise InputError(f"{file.name} has no part {file.part!r}. It holds {listed(parts)}.")
    return {file.part: parts[file.part]}


def _read_within_limit(stream: IO[bytes], name: str) -> bytes:
    content = BytesIO()
    while chunk := stream.read(_CHUNK):
        check_unpacked_size(content.tell() + len(chunk), name)
        content.write(chunk)
    return content.getvalue()


def _unpacked(name: str, content: bytes) -> dict[str, bytes]:
    for signature, opener in _STREAMS.items():
        if content.startswith(signature):
            with opener(BytesIO(content)) as stream:
                inner = name.removesuffix(".gz").removesuffix(".bz2").removesuffix(".xz")
                return {inner: _read_within_limit(stream, name)}
    if not content.startswith(ZIP_SIGNATURE):
        return {name: content}
    with zipfile.ZipFile(BytesIO(content)) as archive:
        check_unpacked_size(sum(member.file_size for member in archive.infolist()), name)
        if _WORKBOOK_MEMBERS.intersection(archive.namelist()):
            return {name: content}
        return {
            member.filename: archive.read(member)
            for member in archive.infolist()
            if not member.is_dir() and not PurePosixPath(member.filename).name.startswith(".")
        }
