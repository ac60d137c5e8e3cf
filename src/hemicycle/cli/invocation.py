"""The command being run: what it holds open, and the words that reproduce it."""

import shlex
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack
from contextvars import ContextVar
from pathlib import Path

WORDS: ContextVar[list[str]] = ContextVar("WORDS")
RESOURCES: ContextVar[ExitStack] = ContextVar("RESOURCES")  # closed when the command ends


def reproducing_command(seed: int | None) -> str:
    """The command as typed, with its seed, and without what belongs to this machine."""
    words = [word for word in WORDS.get() if word.partition("=")[0] != "--overwrite"]
    kept = [
        "=".join(map(_without_folders, word.split("=", 2)))
        for word in _without(words, ("--out", "--seed", "--scheduler"))
    ]
    return shlex.join(["hemicycle", *kept, *([] if seed is None else ["--seed", str(seed)])])


def with_draws(command: str, draws: int) -> str:
    """A command that asks for so many draws, in place of those that it did ask for."""
    words = _without(shlex.split(command), ("--draws", "--max-draws"))
    return shlex.join([*words, "--draws", str(draws)])


def _without(words: Sequence[str], options: Collection[str]) -> Iterator[str]:
    """The words, less these options and their values."""
    remaining = iter(words)
    for word in remaining:
        option, joined, _ = word.partition("=")
        if option not in options:
            yield word
        elif not joined:
            next(remaining, None)


def _without_folders(word: str) -> str:
    path = Path(word)
    return path.name if path.is_absolute() and path.name and path.parent.is_dir() else word
