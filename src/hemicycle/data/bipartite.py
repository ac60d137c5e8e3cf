"""Adding a second mode, such as bills or parties, to a set of actors."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from hemicycle.data.groups import UNKNOWN
from hemicycle.data.limits import check_size
from hemicycle.data.pairs import Entries, to_layers
from hemicycle.data.wording import natural_key


def with_items(
    actors: Mapping[str, Any],
    names: Sequence[str],
    uses: Entries,
    *,
    prefix: str,
    while_tied: bool = False,
    summed: bool = False,
) -> dict[str, Any]:
    """The fields of a bipartite network, from those of its actors and their uses of items.

    A use's target indexes `names`. Repeated uses make one tie, unless they are `summed`. Items
    are present throughout, or only `while_tied`. If any item shares its name with an actor, the
    ids of all items take the prefix.
    """
    used = np.flatnonzero(np.bincount(uses.target, minlength=len(names))).tolist()
    periods, count = actors["present"].shape
    shape = (periods, count + len(used))
    check_size(*shape)
    used.sort(key=lambda code: natural_key(names[code]))
    labels = ids = [names[code] for code in used]
    taken = set(actors["nodes"])
    while not taken.isdisjoint(ids):
        ids = [f"{prefix}:{name}" for name in ids]
    place = np.zeros(len(names), np.int32)
    place[used] = np.arange(count, shape[1])
    uses = uses._replace(target=place[uses.target])
    if not summed:
        uses = uses._replace(value=np.ones(len(uses.target), bool))

    def widened(array: np.ndarray, filler: object) -> np.ndarray:
        return np.hstack([array, np.full((periods, len(used)), filler, array.dtype)])

    present = widened(actors["present"], not while_tied)
    present[uses.period, uses.target] = True
    return {
        "nodes": (*actors["nodes"], *ids),
        "labels": (*actors["labels"], *labels),
        "ties": to_layers(uses, shape, directed=False),
        "present": present,
        "membership": widened(actors["membership"], UNKNOWN),
        "is_item": np.arange(shape[1]) >= count,
        "node_covariates": {
            name: widened(values, np.nan if values.dtype.kind == "f" else "")
            for name, values in actors["node_covariates"].items()
        },
    }
