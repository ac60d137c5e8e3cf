"""The questions that the forces answer, each as a difference with its probability."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from hemicycle.inference.diagnostics import interval
from hemicycle.inference.draws import Quantity, quantity

Stretch = Mapping[Quantity, np.ndarray]  # one stretch's pooled draws


class Contrast(NamedTuple):
    """`statement` holds when the draws are above zero, and `opposite` when they are below."""

    question: str
    formula: str
    statement: str
    opposite: str
    draws: np.ndarray

    @property
    def probability(self) -> float:
        return float(np.mean(self.draws > 0))

    @property
    def sign(self) -> int:
        """1 or −1 if the 95% interval is wholly on that side of zero, else 0."""
        bounds = interval(self.draws)
        return int(bounds["lower"] > 0) - int(bounds["upper"] < 0)


def contrasts(stretch: Stretch) -> Iterator[Contrast]:
    within = {dict(q.labels)["group"]: q for q in stretch if q.variable == "gamma_within"}
    between = [q for q in stretch if q.variable == "gamma_between"]
    for force in between:
        labels = dict(force.labels)
        words = ("the groups repel each other", "the groups attract each other")
        if labels:
            own, other = labels["group"], labels["toward"]
            words = (f"{own} is pushed away from {other}", f"{own} is drawn toward {other}")
        yield Contrast("repulsion", f"-{force.name}", *words, -stretch[force])
    for group, force in within.items():
        words = (
            f"members of {group} are drawn together",
            f"members of {group} push each other apart",
        )
        yield Contrast("attraction", force.name, *words, stretch[force])
    for (one, first), (other, second) in combinations(within.items(), 2):
        words = (
            f"{one} attracts its own more than {other} does",
            f"{other} attracts its own more than {one} does",
        )
        difference = stretch[first] - stretch[second]
        yield Contrast("asymmetry", f"{first.name} - {second.name}", *words, difference)
    for group, inner in within.items():
        for outer in (q for q in between if dict(q.labels).get("group", group) == group):
            outside = (
                f"the force from {dict(outer.labels)['toward']}"
                if outer.labels
                else "the force between groups"
            )
            words = (
                f"for {group}, the force within the group outweighs {outside}",
                f"for {group}, {outside} outweighs the force within the group",
            )
            difference = np.abs(stretch[inner]) - np.abs(stretch[outer])
            yield Contrast("dominance", f"|{inner.name}| - |{outer.name}|", *words, difference)
    if (delta := quantity("delta")) in stretch:
        words = (
            "ties persist from one period to the next",
            "ties alternate from one period to the next",
        )
        yield Contrast("persistence", "delta", *words, stretch[delta])


def contrast_table(stretches: Mapping[str, Stretch], chains: int) -> pd.DataFrame:
    rows = []
    for label, stretch in stretches.items():
        for c in contrasts(stretch):
            by_chain = (c.draws > 0).reshape(chains, -1).mean(axis=1)
            words = label, c.question, c.formula, c.statement
            figures = c.probability, *interval(c.draws).values(), by_chain.min(), by_chain.max()
            rows.append((*words, *figures))
    columns = ["stretch", "question", "contrast", "statement", "probability"]
    columns += ["mean", "sd", "lower", "upper", "probability_lowest", "probability_highest"]
    return pd.DataFrame(rows, columns=columns)
