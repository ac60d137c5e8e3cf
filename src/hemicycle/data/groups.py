"""Groups: the two states that are no group, and which group a node holds in a period."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from hemicycle.data.wording import natural_sorted
from hemicycle.errors import InputError

UNKNOWN = -1
UNAFFILIATED = -2

# The two states where groups are written as text: in spells and in tables.
UNKNOWN_LABEL = ""
UNAFFILIATED_LABEL = "(unaffiliated)"
NOT_GROUPS = (UNKNOWN_LABEL, UNAFFILIATED_LABEL)


def merge_notes(merges: Mapping[str, str]) -> list[str]:
    return [
        f"Merged group {old!r} into {new!r}." if new else f"Read group {old!r} as unknown."
        for old, new in merges.items()
    ]


def group_names(groups: Sequence[str]) -> np.ndarray:
    """Names that a membership array can index, its two negative states included."""
    return np.array([*groups, UNAFFILIATED_LABEL, UNKNOWN_LABEL], dtype=object)


def encode_groups(names: Sequence[str], codes: np.ndarray) -> tuple[tuple[str, ...], np.ndarray]:
    """The groups in use, sorted, and a membership array, from indices into any list of names."""
    used = np.zeros(len(names), bool)
    used[codes] = True
    groups = natural_sorted(
        {names[code] for code in np.flatnonzero(used).tolist()} - set(NOT_GROUPS)
    )
    index = {name: code for code, name in enumerate(groups)} | {UNAFFILIATED_LABEL: UNAFFILIATED}
    return tuple(groups), np.array([index.get(name, UNKNOWN) for name in names], np.int32)[codes]


def follow_chains(renamings: Mapping[str, str]) -> dict[str, str]:
    """Each name's last name: with A to B and B to C, A becomes C."""
    final = {}
    for name in renamings:
        path = [name]
        while (following := renamings.get(path[-1], path[-1])) != path[-1]:
            if following in path:
                circle = " to ".join(map(repr, [*path, following]))
                raise InputError(f"The renamings go in a circle: {circle}. Remove one of them.")
            path.append(following)
        final[name] = path[-1]
    return final


def held_longest(
    shape: tuple[int, int],
    period: np.ndarray,
    node: np.ndarray,
    value: np.ndarray,
    *,
    duration: np.ndarray,
    since: np.ndarray,
) -> np.ndarray:
    """For each period and node, the value code with the most duration, or -1 if it has none.

    A draw goes to the value taken up last, and then to the larger code.
    """
    cell = period.astype(np.int64) * shape[1] + node
    held = (
        pd.DataFrame({"cell": cell, "value": value, "duration": duration, "since": since})
        .groupby(["cell", "value"], as_index=False, sort=False)
        .agg(duration=("duration", "sum"), since=("since", "max"))
        .sort_values(["duration", "since", "value"])
        .drop_duplicates("cell", keep="last")
    )
    winners = np.full(shape, -1, np.int32)
    winners.flat[held["cell"].to_numpy()] = held["value"].to_numpy()
    return winners
