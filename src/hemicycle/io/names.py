"""What a user says about names: lists of them, and the alias table of `key-figures`."""

from collections.abc import Mapping, Sequence
from os import PathLike

import pandas as pd

from hemicycle.data.wording import tidy
from hemicycle.errors import InputError
from hemicycle.io.delimited import as_utf8
from hemicycle.io.table import Layout, Reading, Source

NameSource = Source | Sequence[str]
AliasSource = Source | Mapping[str, str]
Inputs = list[dict[str, str]]

_NAMES = Layout("names", ("name",), synonyms={"name": ("label", "surname", "node", "actor")})
_ALIASES = Layout("aliases", ("from", "to"), ("kind",))


def read_names(source: NameSource | None) -> tuple[list[str], Inputs]:
    """The distinct names in a list, a `.txt` file with one a line, or a table's `name` column."""
    if source is None:
        return [], []
    reading = Reading()
    if isinstance(source, str | PathLike) and str(source).lower().endswith(".txt"):
        file = reading.open(source, _NAMES.name)
        names = as_utf8(b"".join(file.members.values()), file.name, None)[0].decode().splitlines()
    elif isinstance(source, str | PathLike | pd.DataFrame):
        names = reading.table(source, _NAMES)["name"].values.tolist()
    else:
        names = list(source)
    distinct = sorted({" ".join(tidy(name).split()) for name in names} - {""})
    if not distinct:
        raise InputError("A list of names was given, but it is empty.")
    return distinct, reading.inputs


def read_name_aliases(source: AliasSource | None) -> tuple[dict[str, str], Inputs]:
    """The person for each written form. Unlike an alias of an id, it may be blank: no person."""
    if source is None or isinstance(source, Mapping):
        return {tidy(form): tidy(to or "") for form, to in (source or {}).items()}, []
    reading = Reading()
    table = reading.table(source, _ALIASES)
    if "kind" in table:
        table = table.take(table["kind"].texts().str.lower() != "group")
    return table["from"].ids().mapped_to(table["to"]), reading.inputs
