"""A folder of outputs that appears whole or not at all, and harms nothing of the user's."""

import json
import os
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import chain, count
from pathlib import Path
from typing import Any

from hemicycle import storage
from hemicycle.errors import StorageError

RECORD = "run.json"
_DRAFT = ".partial-"

_Moves = list[tuple[Path, Path]]


def unused_path(path: Path) -> Path:
    """The path, or the first of `name-2`, `name-3`... that is free."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(candidate for candidate in chain([path], numbered) if not candidate.exists())


def check_folder(path: Path, *, overwrite: bool) -> None:
    """Raise now if the folder could not be written later."""
    storage.check_destination(path / RECORD, overwrite=True)
    if not overwrite and path.is_dir() and any(_entries(path)):
        raise StorageError(
            f"The folder {path} already holds files. Choose another with --out, or replace the "
            "earlier results in it with --overwrite."
        )


@contextmanager
def atomic_folder(path: Path, record: Mapping[str, Any], *, overwrite: bool) -> Iterator[Path]:
    """Yield a draft folder, whose files move to `path` only if the block succeeds.

    `run.json` holds the record and lists the files, which is how a later run knows its own.
    """
    check_folder(path, overwrite=overwrite)
    draft = _hidden_in(path if path.is_dir() else path.parent)
    try:
        draft.mkdir(parents=True)
        yield draft
        names = sorted(file.name for file in draft.iterdir())
        text = json.dumps({**record, "files": names}, indent=2, ensure_ascii=False)
        (draft / RECORD).write_text(text + "\n", encoding="utf-8")
        if draft.parent == path:
            _replace(draft, path)
        else:
            draft.rename(path)
    except OSError as error:
        raise StorageError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _hidden_in(folder: Path) -> Path:
    return folder / f"{_DRAFT}{secrets.token_hex(6)}"


def _entries(folder: Path) -> list[Path]:
    return [entry for entry in folder.iterdir() if not entry.name.startswith(_DRAFT)]


def _replace(draft: Path, folder: Path) -> None:
    """Swap the whole folder if it holds only earlier results, and else just those results."""
    whole = folder.resolve()
    if _holds_only_outputs(folder) and not Path.cwd().is_relative_to(whole):
        new, old = _hidden_in(whole.parent), _hidden_in(whole.parent)
        with suppress(OSError):  # a mount point, say, cannot be renamed
            shutil.copymode(whole, draft)
            _move_all([(draft, new), (whole, old), (new, whole)])
            shutil.rmtree(old, ignore_errors=True)
            return
    old = _hidden_in(folder)
    leaving, arriving = _plan(draft, folder, old)
    old.mkdir()
    try:
        # All the old leave before any new arrive, so that two runs are never mixed.
        _move_all(leaving + arriving)
    except BaseException:
        with suppress(OSError):  # it stays if something could not be moved back
            old.rmdir()
        raise
    shutil.rmtree(old, ignore_errors=True)


def _move_all(moves: _Moves) -> None:
    """Make every move or, after a fault or Ctrl-C, none."""
    begun: _Moves = []
    try:
        for source, target in moves:
            begun.append((source, target))
            source.rename(target)
    except BaseException:
        for source, target in reversed(begun):
            if not os.path.lexists(source):
                target.rename(source)
        raise


def _plan(draft: Path, folder: Path, old: Path) -> tuple[_Moves, _Moves]:
    """The moves that clear the way, the record first, and those that fill it, the record last."""
    ours = [file for file in _earlier_outputs(folder) if file.is_file()]
    leaving, arriving = [(file, _hidden_in(old)) for file in ours], []
    for source in sorted(draft.iterdir(), key=lambda file: file.name == RECORD):
        target = folder / source.name
        if source.is_dir() and target.is_dir() and not target.is_symlink():
            inner = _plan(source, target, old)
            leaving += inner[0]
            arriving += inner[1]
            continue
        if os.path.lexists(target) and target not in ours:
            leaving.append((target, unused_path(target.with_stem(f"{target.stem}-kept"))))
        arriving.append((source, target))
    return leaving, arriving


def _holds_only_outputs(folder: Path) -> bool:
    ours = _earlier_outputs(folder)
    return (
        bool(ours)
        and len(ours) == len(_entries(folder))
        and all(_holds_only_outputs(entry) for entry in ours if entry.is_dir())
    )


def _earlier_outputs(folder: Path) -> list[Path]:
    """What the folder's record lists, the record first."""
    try:
        names = [RECORD, *json.loads((folder / RECORD).read_bytes())["files"]]
    except OSError, ValueError, KeyError, TypeError:
        return []
    found = [entry for entry in folder.iterdir() if entry.name in names]
    return sorted(found, key=lambda entry: entry.name != RECORD)
