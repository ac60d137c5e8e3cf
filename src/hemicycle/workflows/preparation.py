"""The preparation options that all commands share, and the one order in which they act."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from importlib import import_module
from inspect import signature
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from hemicycle.errors import InputError

if TYPE_CHECKING:
    from hemicycle.data.network import Network

Input = str | PathLike[str]

# The value of an option that switches off the corresponding step of an example's recipe.
OFF = "none"
_READER_OPTIONS = (
    *("wide", "directed", "bipartite", "nodes", "columns", "where", "aliases", "unaffiliated"),
    *("period", "repeats", "covariates", "encoding", "decimal", "date_order"),
)


@dataclass(frozen=True, kw_only=True)
class Preparation:
    """How records become a network. The options act in this order, however they are typed.

    Parameters
    ----------
    source
        What the input holds. By default, an edge list.
    wide
        Memberships have a row a date and a column a member; votes, a cell a vote.
    directed
        Ties run from source to target, or from row to column.
    bipartite
        The matrices have a row an actor and a column an item.
    nodes
        A table of nodes, with their group, label, dates and covariates.
    columns
        The columns that fill each role, as in node=screen_name,group=party_id.
    where
        Keep the rows with COLUMN=VALUE, as in chamber=Senate or term=1..5.
    aliases
        A table of kind, from, to that renames nodes and groups.
    unaffiliated
        A label that means "in no group". Repeat the option for several.
    merge_groups
        Groups to join, as in I=D.
    period
        day, week, month, quarter, year, a column's name, or all.
    period_labels
        New names for the periods, as in 2010..2020.
    between
        Keep the periods from one to another, as in 2012..2016. Either end may be left open.
    presence
        Count a node present from its first tie to its last (span), or only when tied (active).
    min_periods
        Keep the nodes present in at least this many periods, or in all.
    project
        Tie actors by the number of items or groups that they share.
    threshold
        Keep the ties above a number, or above each period's mean.
    repeats
        Whether repeated rows count once, as by default, or add up.
    covariates
        Columns of the nodes table or the edge list to keep, or NAME=FILE for pairs' values.
    symmetrize
        How the two directions of a directed tie combine.
    encoding
        The encoding of text files, such as cp1250, if the one inferred is wrong.
    decimal
        The decimal mark, where numbers such as 1,234 leave it open.
    date_order
        The order of day, month and year, where dates such as 01/02/2017 leave it open.
    """

    source: Literal["edges", "matrices", "events", "memberships"] | None = None
    wide: bool = False
    directed: bool = False
    bipartite: bool = False
    nodes: Path | None = None
    columns: tuple[str, ...] = ()
    where: tuple[str, ...] = ()
    aliases: Path | None = None
    unaffiliated: tuple[str, ...] = ()
    merge_groups: tuple[str, ...] = ()
    period: str | None = None
    period_labels: str | None = None
    between: str | None = None
    presence: Literal["span", "active"] | None = None
    min_periods: str | None = None
    project: bool = False
    threshold: str | None = None
    repeats: Literal["once", "sum"] | None = None
    covariates: tuple[str, ...] = ()
    symmetrize: Literal["max", "min", "sum", "mean"] | None = None
    encoding: str | None = None
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if field.default == ():
                object.__setattr__(self, field.name, _as_texts(value))
            elif field.name in ("min_periods", "threshold") and value is not None:
                object.__setattr__(self, field.name, str(value))

    def given(self) -> dict[str, Any]:
        """The options that are not at their defaults."""
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        return {
            name: value
            for name, value in values.items()
            if not (isinstance(value, bool | tuple | None) and not value)
        }

    def bounds(self) -> tuple[str | None, str | None]:
        """The first and last periods that `between` names, with None for an open end."""
        first, dots, last = (part.strip() for part in (self.between or "").partition(".."))
        return first or None, (last if dots else first) or None

    def over(self, recipe: Preparation) -> Preparation:
        """The recipe, with the options given here in place of its own. `none` removes one."""
        defaults = Preparation()
        changes = {
            name: getattr(defaults, name) if _is_off(value) else value
            for name, value in self.given().items()
        }
        if changes.get("columns"):
            changes["columns"] = (*recipe.columns, *self.columns)
        return replace(recipe, **changes)


def _as_texts(value: Any) -> tuple[str, ...]:
    if isinstance(value, dict):
        return tuple(f"{key}={item}" for key, item in value.items())
    return (value,) if isinstance(value, str) else tuple(value or ())


def _is_off(value: object) -> bool:
    return isinstance(value, str | tuple) and value in (OFF, (OFF,))


def prepare(inputs: Input | Sequence[Input], preparation: Preparation | None = None) -> "Network":
    """The network that the inputs and options describe.

    An input is an edge list, a saved network, an example's name, or other records named by
    `preparation.source`. An option that cannot apply is an error.
    """
    from hemicycle import storage
    from hemicycle.workflows.examples import EXAMPLES

    preparation = preparation or Preparation()
    paths = list(inputs) if isinstance(inputs, list | tuple) else [inputs]
    if not paths:
        raise InputError(f"Give an input: a file, or an example ({', '.join(EXAMPLES)}).")
    names = [path for path in paths if isinstance(path, str | PathLike)]
    whole = [name for name in names if _is_example(name) or storage.is_stored(name)]
    if not whole:
        return _transformed(_read(paths, preparation), preparation)
    if len(paths) > 1:
        raise InputError(f"{whole[0]} is a whole network, so it must be the only input.")
    if not _is_example(whole[0]):
        return _transformed(_load(whole[0], preparation), preparation)
    files, recipe = EXAMPLES[str(whole[0])].fetch()
    if preparation.source not in (None, recipe.source):
        raise InputError(f"{whole[0]} holds {recipe.source}, so --from does not apply.")
    return prepare(files, preparation.over(recipe))


def _is_example(name: Input) -> bool:
    from hemicycle.workflows.examples import EXAMPLES

    return str(name) in EXAMPLES and not Path(name).is_file()


def _flag(name: str) -> str:
    return "--from" if name == "source" else f"--{name.replace('_', '-')}"


def assignments(texts: Sequence[str], name: str) -> list[tuple[str, str]]:
    """Split `a=1,b=2`. A comma that no `=` follows is part of the value before it."""
    pairs: list[tuple[str, str]] = []
    for text in texts:
        for position, part in enumerate(text.split(",")):
            key, equals, value = part.partition("=")
            if equals and key.strip():
                pairs.append((key.strip(), value))
            elif position:
                pairs[-1] = (pairs[-1][0], f"{pairs[-1][1]},{part}")
            else:
                raise InputError(f"{_flag(name)} takes NAME=VALUE, and not {text!r}.")
    return [(key, value.strip()) for key, value in pairs]


def _covariate_names(preparation: Preparation) -> list[str]:
    return [name.strip() for text in preparation.covariates for name in text.split(",")]


def reader_arguments(preparation: Preparation) -> dict[str, Any]:
    """The options given that act while tables are read, as a reader's keyword arguments."""
    given = preparation.given()
    arguments = {name: given[name] for name in _READER_OPTIONS if name in given}
    where: dict[str, list[str]] = {}
    for column, value in assignments(preparation.where, "where"):
        where.setdefault(column, []).append(value)
    parsed = {
        "where": where,
        "columns": dict(assignments(preparation.columns, "columns")),
        "merge_groups": dict(assignments(preparation.merge_groups, "merge_groups")),
        "covariates": [name for name in _covariate_names(preparation) if "=" not in name],
    }
    arguments = {name: value for name, value in arguments.items() if name not in parsed}
    return arguments | {name: value for name, value in parsed.items() if value}


def _read(paths: Sequence[Any], preparation: Preparation) -> "Network":
    source = preparation.source or "edges"
    if source not in ("edges", "matrices", "events", "memberships"):
        raise InputError(f"--from takes edges, matrices, events or memberships: not {source!r}.")
    module = import_module(f"hemicycle.io.{source}")
    reader: Callable[..., Network] = getattr(module, f"read_{source}")
    arguments = reader_arguments(preparation)
    for name in sorted(arguments.keys() - signature(reader).parameters.keys()):
        raise InputError(f"{_flag(name)} does not apply to {source}. See --from.")
    return reader(paths, **arguments)


def _load(path: Input, preparation: Preparation) -> "Network":
    from hemicycle import storage
    from hemicycle.data.network import Network
    from hemicycle.data.provenance import file_record

    arguments = reader_arguments(preparation)
    merges = arguments.pop("merge_groups", None)
    for name in [*arguments, *(["source"] if preparation.source else [])]:
        raise InputError(
            f"{_flag(name)} does not apply to {path}, which is a saved network. Give it where the "
            "network is made from its records."
        )
    tree = storage.read(path)
    if tree.attrs["kind"] != Network.kind:
        raise InputError(f"{path} is a saved result ({tree.attrs['kind']}), and not a network.")
    record = file_record("network", Path(path).name, Path(path).read_bytes())
    network = Network.from_datatree(tree).after("load", {"inputs": [record]})
    return network.merge_groups(merges) if merges else network


def _transformed(network: "Network", preparation: Preparation) -> "Network":
    if preparation.period_labels:
        network = network.with_period_labels(preparation.period_labels)
    if preparation.between:
        network = network.between(*preparation.bounds())
    if preparation.presence:
        network = network.with_presence(preparation.presence)
    if preparation.min_periods is not None:
        network = network.keep_nodes(min_periods=preparation.min_periods)
    if preparation.project:
        network = network.project()
    if preparation.threshold not in (None, OFF):
        network = network.threshold(str(preparation.threshold))
    for name, equals, path in (text.partition("=") for text in _covariate_names(preparation)):
        if equals:
            network = network.with_covariate(name, _pair_values(path, name, preparation))
    return network.symmetrize(preparation.symmetrize) if preparation.symmetrize else network


def _pair_values(path: str, name: str, preparation: Preparation) -> "Network":
    from hemicycle import storage
    from hemicycle.io.edges import read_pair_values

    if storage.is_stored(path) or _is_example(path):
        return prepare(path)
    shared = ("directed", "aliases", "period", "encoding", "decimal", "date_order")
    options = {key: value for key, value in preparation.given().items() if key in shared}
    return read_pair_values(path, name, **options)
