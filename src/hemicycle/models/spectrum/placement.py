"""Members placed on a spectrum by either method: which way it faces, and its table."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from hemicycle.data.groups import encode_groups, group_names, held_longest
from hemicycle.data.network import Network
from hemicycle.data.votes import without_ties
from hemicycle.engine.alignment import best_rotation
from hemicycle.inference.diagnostics import interval
from hemicycle.models.latent.orientation import anchor


@dataclass(frozen=True)
class Placement:
    """`members` has node, label, group and observations; `record` goes into the run's record."""

    members: pd.DataFrame
    positions: np.ndarray  # (member, dimension)
    draws: np.ndarray  # (draw, member, dimension)
    record: dict[str, Any]

    def mapped(self, matrix: np.ndarray, shift: np.ndarray | float = 0.0) -> Placement:
        return replace(
            self, positions=self.positions @ matrix + shift, draws=self.draws @ matrix + shift
        )

    def oriented(self, left: str | None) -> Placement:
        """Put a group or member on the left, and the longer tail of later axes on the right."""
        centred = self.positions - self.positions.mean(axis=0)
        signs = np.where((centred**3).sum(axis=0) < 0, -1.0, 1.0)
        groups, membership = encode_groups(*pd.factorize(self.members["group"])[::-1])
        roster = without_ties(
            nodes=tuple(self.members["node"]),
            labels=tuple(self.members["label"]),
            periods=("all",),
            groups=groups,
            membership=membership,
        )
        cells, rule = anchor(roster, left)
        if cells is not None and not cells.all():
            signs[0] = -1.0 if centred[cells[0], 0].mean() > 0 else 1.0
        return self.mapped(np.diag(signs)).noting(orientation=rule)

    def shared_with(self, other: Placement) -> tuple[np.ndarray, np.ndarray]:
        """This placement's positions and the other's, for the members that both have."""
        there = pd.Index(other.members["node"]).get_indexer(self.members["node"])
        return self.positions[there >= 0], other.positions[there[there >= 0]]

    def facing(self, other: Placement) -> Placement:
        """Reverse any axis that runs against the other's."""
        own, theirs = (side - side.mean(axis=0) for side in self.shared_with(other))
        return self.mapped(np.diag(np.where((own * theirs).sum(axis=0) < 0, -1.0, 1.0)))

    def aligned_to(self, other: Placement) -> Placement:
        """Shift, turn and stretch, so that shared members have the other's centre and spread."""
        own, theirs = self.shared_with(other)
        centre, target = own.mean(axis=0), theirs.mean(axis=0)
        stretch = np.linalg.norm(theirs - target) / (np.linalg.norm(own - centre) or 1.0)
        matrix = stretch * best_rotation(own - centre, theirs - target)
        return self.mapped(matrix, target - centre @ matrix)

    def noting(self, **entries: Any) -> Placement:
        return replace(self, record=self.record | entries)

    def table(self) -> pd.DataFrame:
        """From left to right. Ranks are along the first axis; later axes get numbered columns."""
        spread = interval(self.draws)
        axes = [
            {
                f"position{suffix}": self.positions[:, axis],
                **{name + suffix: spread[name][:, axis] for name in ("lower", "upper", "sd")},
            }
            for axis, suffix in enumerate(axis_suffixes(self.positions.shape[1]))
        ]
        ranks = self.draws[:, :, 0].argsort(axis=1).argsort(axis=1) + 1
        # Members with the same record share a rank, whatever rounding error says.
        rank = pd.Series(self.positions[:, 0].round(9)).rank(method="min").to_numpy(int)
        columns = axes[0] | {
            "rank": rank,
            "rank_lower": np.minimum(np.quantile(ranks, 0.025, axis=0, method="lower"), rank),
            "rank_upper": np.maximum(np.quantile(ranks, 0.975, axis=0, method="higher"), rank),
            "observations": self.members["observations"].to_numpy(),
        }
        for later in axes[1:]:
            columns |= later
        table = self.members[["node", "label", "group"]].assign(**columns)
        return table.sort_values(["rank", "node"], ignore_index=True)


def axis_suffixes(dimensions: int) -> list[str]:
    """What follows `position` in the column of each axis."""
    return ["", *(f"_{axis}" for axis in range(2, dimensions + 1))]


def member_table(network: Network, nodes: np.ndarray, service: np.ndarray) -> pd.DataFrame:
    """Node, label and group, which is the one with the most (period, node) `service`."""
    period, column = np.nonzero(service)
    names = group_names(network.groups)
    codes = network.membership[period, nodes[column]] % len(names)
    duration = service[period, column]
    held = held_longest((1, len(nodes)), 0 * period, column, codes, duration=duration, since=period)
    return pd.DataFrame(
        {
            "node": [network.nodes[node] for node in nodes],
            "label": [network.labels[node] for node in nodes],
            "group": names[held[0]],
        },
        dtype="str",
    )


def separate_sets(shared: np.ndarray, members: pd.DataFrame) -> pd.Series:
    """A label from each set of members who, by these counts, share nothing with the others."""
    _, part = connected_components(sparse.csr_array(shared), directed=False)
    return members["label"].groupby(part).min()
