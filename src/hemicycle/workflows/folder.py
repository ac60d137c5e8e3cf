"""A folder of outputs that appears whole or not at all, and harms nothing of the user's."""

import json
import secrets
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path
from typing import Any

from hemicycle import storage
from hemicycle.errors import StorageError

RECORD = "run.json"


def unused_path(path: Path) -> Path:
    """The path, or the first of `name-2`, `name-3`... that is free."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in count(2))
    return next(candidate for candidate in chain([path], numbered) if not candidate.exists())


def check_folder(path: Path, *, overwrite: bool) -> None:
    """Raise now if the folder could not be written later."""
    storage.check_destination(path / RECORD, overwrite=True)
    if not overwrite and path.is_dir() and any(path.iterdir()):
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
    draft = (path if path.is_dir() else path.parent) / f".partial-{secrets.token_hex(6)}"
    try:
        draft.mkdir(parents=True)
        yield draft
        names = sorted(file.name for file in draft.iterdir())
        text = json.dumps({**record, "files": names}, indent=2, ensure_ascii=False)
        (draft / RECORD).write_text(text + "\n", encoding="utf-8")
        if draft.parent == path:
            _merge(draft, path)
        else:
            draft.rename(path)
    except OSError as error:
        raise StorageError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _merge(draft: Path, folder: Path) -> None:
    ours = _earlier_outputs(folder)
    for source in sorted(draft.iterdir(), key=lambda file: file.name == RECORD):
        target = folder / source.name
        if source.is_dir() and target.is_dir() and not target.is_symlink():
            _merge(source, target)
            continue
        if target.exists() and target not in ours:
            target.rename(unused_path(target.with_stem(f"{target.stem}-kept")))
        source.replace(target)
        ours.discard(target)
    for stale in ours:
        stale.unlink()


def _earlier_outputs(folder: Path) -> set[Path]:
    try:
        names = [RECORD, *json.loads((folder / RECORD).read_bytes())["files"]]
    except (OSError, ValueError, KeyError, TypeError):
        return set()
    return {file for file in folder.iterdir() if file.name in names and file.is_file()}
