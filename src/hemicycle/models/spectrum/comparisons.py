"""The comparisons that a fit makes by itself: between its bases, and with outside scores."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from hemicycle.data.network import Network
from hemicycle.data.votes import USUAL_SCORE
from hemicycle.data.wording import listed, with_near_matches
from hemicycle.errors import ModelError
from hemicycle.models.spectrum.agreement import Agreement, compare, score_table


def outside_scores(networks: Sequence[Network], names: Sequence[str]) -> list[pd.DataFrame]:
    """Outside scores from the nodes tables. One that changes over time is averaged."""
    found: dict[str, pd.DataFrame] = {}
    for network in networks:
        for name, values in network.node_covariates.items():
            if name in (names or [USUAL_SCORE]) and values.dtype.kind == "f":
                actors = np.flatnonzero(network.is_actor)
                means = pd.DataFrame(values[:, actors]).mean().to_numpy()
                table = score_table(name, [network.nodes[node] for node in actors], means)
                found[name] = pd.concat([found.get(name), table]).drop_duplicates("node")
    if missing := [name for name in names if name not in found]:
        numeric = [k for n in networks for k, v in n.node_covariates.items() if v.dtype.kind == "f"]
        raise ModelError(
            f"No nodes table has a numeric column {with_near_matches(missing, numeric)}. "
            f"Those that --against can take: {listed(dict.fromkeys(numeric))}."
        )
    return list(found.values())


def agreements(
    spectra: list[pd.DataFrame], scores: list[pd.DataFrame]
) -> tuple[list[Agreement], list[str]]:
    """Each pair that can be compared, and a note for each that cannot."""
    pairs = [(spectra[0], other) for other in spectra[1:]]
    pairs += [(spectrum, score) for spectrum in spectra for score in scores]
    compared, notes = [], []
    for first, second in pairs:
        try:
            compared.append(compare(first, second))
        except ModelError as error:
            names = (side["basis"].iloc[0] if len(side) else "a score" for side in (first, second))
            notes.append(f"No comparison of {' with '.join(names)}. {error}")
    return compared, notes
