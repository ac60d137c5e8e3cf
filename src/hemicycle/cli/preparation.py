"""The preparation options, as the command line offers them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from cyclopts import Parameter

from hemicycle import storage
from hemicycle.cli.options import PREPARATION, comma_separated
from hemicycle.workflows.preparation import Preparation

_KIND = re.compile(r"^(same|difference|sum|sender|receiver):")
# The options that apply to votes and follows, and the parameter that holds them.
_OF_CHAMBERS = (
    "^(preparation|wide|columns|where|aliases|unaffiliated|merge_groups|period|between|encoding"
    "|decimal|date_order)$"
)
_COVARIATES_HELP = (
    "Columns of the nodes table or the edge list, or NAME=FILE for an edge list of values. A "
    "latent model also takes `same:state`, `difference:age`, `sum:`, `sender:` and `receiver:`."
)


@Parameter(name="*", group=PREPARATION, show_default=False)
@dataclass(frozen=True, kw_only=True)
class PreparationOptions(Preparation):
    source: Annotated[
        Literal["edges", "matrices", "events", "memberships"] | None, Parameter(name="--from")
    ] = None
    covariates: Annotated[tuple[str, ...], Parameter(help=_COVARIATES_HELP)] = ()


@Parameter(name="*", group=PREPARATION, show_default=False, parse=_OF_CHAMBERS)
@dataclass(frozen=True, kw_only=True)
class ChamberOptions(Preparation):
    pass


DEFAULT_PREPARATION = PreparationOptions()
DEFAULT_CHAMBER = ChamberOptions()


def split_covariates(
    inputs: Sequence[str], preparation: Preparation
) -> tuple[list[str], Preparation]:
    """The model's terms in --covariates, and the preparation that reads what those terms need."""
    given = comma_separated(",".join(preparation.covariates))
    files = [text for text in given if "=" in text]
    columns = dict.fromkeys(_KIND.sub("", text) for text in given if "=" not in text)
    # Groups are always read, and a saved network already has its columns.
    needed = [] if any(map(storage.is_stored, inputs)) else [c for c in columns if c != "group"]
    terms = [text.partition("=")[0] for text in given]
    return terms, replace(preparation, covariates=(*needed, *files))
