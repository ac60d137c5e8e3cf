"""The options that commands share. A command takes each set as one keyword argument."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Group, Parameter

from hemicycle.cli.cluster import cluster_executor
from hemicycle.errors import InputError

MODEL = Group("Model", sort_key=1)
PREPARATION = Group("Preparing the data", sort_key=2)
SAMPLING = Group("Sampling", sort_key=3)
OUTPUT = Group("Output", sort_key=4)

Family = Literal["bernoulli", "poisson", "negative_binomial", "normal"]
Shape = Literal["constant", "linear", "polynomial", "spline"]
FigureFormat = Literal["pdf", "svg", "png"]

Inputs = Annotated[
    str,
    Parameter(
        name="INPUT",
        required=True,
        help="An edge list, a saved network, an example's name, or records named by --from.",
    ),
]
Seed = Annotated[
    int | None,
    Parameter(
        group=SAMPLING,
        help="The same seed gives the same numbers. By default one is drawn, and recorded.",
    ),
]
Scheduler = Annotated[
    str | None,
    Parameter(
        group=SAMPLING,
        help="Run on the workers of the Dask scheduler at this address, as in tcp://HOST:8786.",
    ),
]
Breaks = Annotated[
    str,
    Parameter(group=MODEL, help="How many change points to find: a number, or `auto`."),
]
BreaksAt = Annotated[
    str | None,
    Parameter(
        group=MODEL,
        help="Known change points: the first period of each new regime, as in `2015,2019`.",
    ),
]


@Parameter(name="*", group=OUTPUT)
@dataclass(frozen=True, kw_only=True)
class Output:
    """Where an analysis goes.

    Parameters
    ----------
    out
        The folder for the report, tables and result. By default a new `hemicycle-COMMAND`.
    overwrite
        Replace earlier results in that folder. Other files in it are kept.
    figures
        Also save each figure in this format. May be repeated.
    """

    out: Path | None = None
    overwrite: bool = False
    figures: Annotated[tuple[FigureFormat, ...], Parameter(show_default=False)] = ()


@Parameter(name="*", group=SAMPLING)
@dataclass(frozen=True, kw_only=True)
class Sampling:
    """How long to sample, and where.

    Parameters
    ----------
    chains
        Independent chains, run in parallel. By default 4.
    warmup
        Iterations that each chain spends tuning itself.
    draws
        Draws a chain. By default sampling goes on until the chains have converged.
    max_draws
        The most draws a chain when --draws is not given.
    """

    chains: int | None = None
    warmup: int | None = None
    draws: int | None = None
    max_draws: int | None = None
    scheduler: Scheduler = None

    def arguments(self) -> dict[str, Any]:
        """The options that were given, as keywords of a model's `fit`."""
        given = {**vars(self), "executor": cluster_executor(self.scheduler), "scheduler": None}
        return {name: value for name, value in given.items() if value is not None}


# Defaults, as in `output: Output = DEFAULT_OUTPUT`.
DEFAULT_OUTPUT = Output()
DEFAULT_SAMPLING = Sampling()


def comma_separated(text: str | None) -> tuple[str, ...]:
    """The parts of `a,b,c`."""
    return tuple(part.strip() for part in (text or "").split(",") if part.strip())


def break_count(text: str) -> int | Literal["auto"]:
    """The value of --breaks."""
    if text == "auto":
        return "auto"
    if not text.isdecimal():
        raise InputError(f"--breaks takes a whole number or 'auto', and not {text!r}.")
    return int(text)


def named_numbers(option: str, text: str) -> dict[str, float]:
    """The values in `a=1,b[x, y]=2`, where a comma in brackets is part of a name."""
    numbers = {}
    for part in filter(str.strip, re.split(r",(?![^\[]*\])", text)):
        name, _, value = part.partition("=")
        try:
            numbers[name.strip()] = float(value)
        except ValueError:
            raise InputError(f"{option} takes NAME=NUMBER, and not {part!r}.") from None
    return numbers
