"""How long jobs say where they are, without knowing who listens."""

from collections.abc import Callable
from typing import NamedTuple


class Step(NamedTuple):
    """`done` of `total` units of the named stage. The total may grow, or be unknown."""

    stage: str
    done: int = 0
    total: int | None = None


Progress = Callable[[Step], None]


def silent(step: Step) -> None:
    """The default listener."""
