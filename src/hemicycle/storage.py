"""The stored format: a `DataTree` in one versioned NetCDF file, written whole or not at all."""

import os
import secrets
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hemicycle import __version__
from hemicycle.errors import StorageError

if TYPE_CHECKING:
    import xarray as xr

FORMAT_VERSION = 1

_HDF5_SIGNATURE = b"\x89HDF\r\n\x1a\n"
# HDF5 checks neither text nor numbers, and ignores bytes past its end: a checksum goes there.
_SEAL = b"hemicycle-crc32:"
_SEAL_LENGTH = len(_SEAL) + 4
_SMALLEST_COMPRESSED = 4096


def is_stored(path: str | PathLike[str]) -> bool:
    """Whether the file is meant as a saved network or result, by its name or first bytes."""
    path = Path(path)
    if path.suffix.lower() == ".nc":
        return True
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return file.read(len(_HDF5_SIGNATURE)) == _HDF5_SIGNATURE
    except OSError:
        return False


def check_destination(path: str | PathLike[str], *, overwrite: bool = False) -> None:
    """Raise now if a file could not be written there later."""
    path = Path(path)
    try:
        if path.is_dir():
            raise StorageError(f"{path} is a folder. Give the name of a file.")
        if path.exists() and not overwrite:
            raise StorageError(
                f"{path} already exists. Choose another name, or replace it with --overwrite "
                "(overwrite=True)."
            )
        folder = next(parent for parent in path.absolute().parents if parent.exists())
    except OSError as error:
        raise StorageError(f"Cannot write {path}: {error.strerror}.") from error
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise StorageError(f"Cannot write {path}: {folder} is not a folder that you may write to.")


@contextmanager
def atomic_file(path: str | PathLike[str], *, overwrite: bool = False) -> Iterator[Path]:
    """Yield a temporary path, which takes the place of `path` only if the block succeeds."""
    path = Path(path)
    check_destination(path, overwrite=overwrite)
    # The suffix is kept, since many writers choose their format by it.
    draft = path.with_name(f".partial-{secrets.token_hex(6)}{path.suffix}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        with draft.open("rb+") as file:
            os.fsync(file.fileno())
        check_destination(path, overwrite=overwrite)
        draft.replace(path)
    except OSError as error:
        raise StorageError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        if draft.exists():
            draft.unlink()


def write(tree: "xr.DataTree", path: str | PathLike[str], *, overwrite: bool = False) -> None:
    """Save a tree whose root attribute `kind` names its class."""
    stamped = tree.copy()
    stamped.attrs = {
        **tree.attrs,
        "format_version": FORMAT_VERSION,
        "hemicycle_version": __version__,
    }
    encoding = {
        node.path: {name: _encoding(array) for name, array in node.data_vars.items()}
        for node in stamped.subtree
    }
    with atomic_file(path, overwrite=overwrite) as draft, draft.open("wb") as file:
        # Built in memory, because HDF5 does not recover from a full disk.
        image = stamped.to_netcdf(engine="h5netcdf", encoding=encoding)
        file.write(image)
        file.write(_seal(image))


def read(path: str | PathLike[str]) -> "xr.DataTree":
    """Open a saved file, load all of it, and close it."""
    import xarray as xr

    content = _intact_content(Path(path))
    try:
        with xr.open_datatree(BytesIO(content), engine="h5netcdf", phony_dims="sort") as tree:
            # DataTree.load passes over a variable that has the name of a group.
            for node in tree.subtree:
                for variable in node.variables.values():
                    variable.load()
                    variable.encoding = {}  # or this file's chunk sizes would bind the next save
    except (OSError, ValueError, KeyError, RuntimeError) as error:
        raise StorageError(
            f"{path} is damaged or cut short. Copy it again, or repeat the run."
        ) from error
    version = str(tree.attrs.get("format_version", ""))
    if not version.isdecimal() or "kind" not in tree.attrs:
        raise StorageError(f"{path} is a NetCDF file, but was not saved by Hemicycle.")
    if int(version) > FORMAT_VERSION:
        raise StorageError(
            f"{path} was saved by a newer Hemicycle ({tree.attrs.get('hemicycle_version')}, "
            f"format {version}). This one reads formats up to {FORMAT_VERSION}: upgrade it."
        )
    tree.set_close(None)
    return tree


def _intact_content(path: Path) -> bytes:
    try:
        content = path.read_bytes()
    except OSError as error:
        raise StorageError(f"Cannot open {path}: {error.strerror}.") from error
    if not content.startswith(_HDF5_SIGNATURE):
        raise StorageError(f"{path} is not a network or result saved by Hemicycle.")
    seal = content[-_SEAL_LENGTH:]
    # A file that xarray saved again has no seal, and is still welcome.
    if seal.startswith(_SEAL) and seal != _seal(memoryview(content)[:-_SEAL_LENGTH]):
        raise StorageError(
            f"{path} is damaged: it has changed since it was saved. Copy it again, or repeat "
            "the run."
        )
    return content


def _seal(image: memoryview) -> bytes:
    return _SEAL + zlib.crc32(image).to_bytes(4, "big")


def _encoding(array: "xr.DataArray") -> dict[str, Any]:
    # Draws are noise, which deflates slowly and by very little. Tie weights deflate well.
    is_draws = array.dtype.kind == "f" and (array.ndim > 2 or array.dtype.itemsize < 8)
    if is_draws or array.dtype.kind not in "biuf" or array.nbytes < _SMALLEST_COMPRESSED:
        return {}
    return {"zlib": True, "complevel": 1, "shuffle": True}
