"""What a recogniser gives: every place at which an article names a person."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from itertools import islice
from typing import Protocol

import pandas as pd

from hemicycle.tasks import core_count, fan_out

# `article` numbers the texts as they were given, `start` and `end` count characters, `form` is
# the name as written, and `title` is the key of the title before it, or "".
COLUMNS = ["article", "start", "end", "form", "title"]

_SHARD_CHARACTERS = 1_000_000


class Recogniser(Protocol):
    """A way to find people."""

    def describe(self) -> str:
        """Its name, for the record of a run."""

    def find(self, texts: Iterable[str], executor: Executor | None = None) -> pd.DataFrame:
        """The mentions, in order, as a table with COLUMNS. The texts are read once."""


def _shards(texts: Iterable[str]) -> Iterator[list[str]]:
    shard: list[str] = []
    size = 0
    for text in texts:
        shard.append(text)
        size += len(text)
        if size >= _SHARD_CHARACTERS:
            yield shard
            shard, size = [], 0
    if shard:
        yield shard


def over_shards[Outcome](
    function: Callable[[Sequence[str]], Outcome], texts: Iterable[str], executor: Executor | None
) -> Iterator[Outcome]:
    """Yield `function` of each shard of the texts, in order, holding only a few shards at once."""
    shards = _shards(texts)
    if executor is None:
        # Threads would gain nothing: regular expressions hold the interpreter's lock.
        yield from map(function, shards)
        return
    while wave := list(islice(shards, max(16, 2 * core_count()))):
        yield from fan_out(function, wave, executor)
