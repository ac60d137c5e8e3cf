"""The command that reproduces a run."""

import shlex
from contextvars import ContextVar
from pathlib import Path

WORDS: ContextVar[list[str]] = ContextVar("WORDS")


def reproducing_command(seed: int | None) -> str:
    """The command as typed, with its seed, and without what belongs to this machine."""
    kept = ["hemicycle"]
    words = iter(WORDS.get())
    for word in words:
        option, joined, _ = word.partition("=")
        if option not in ("--out", "--seed", "--overwrite"):
            kept.append("=".join(map(_without_folders, word.split("=", 2))))
        elif option != "--overwrite" and not joined:
            next(words, None)
    return shlex.join(kept if seed is None else [*kept, "--seed", str(seed)])


def _without_folders(word: str) -> str:
    path = Path(word)
    return path.name if path.is_absolute() and path.name and path.parent.is_dir() else word
