"""The followers' own spectrum: where they stand, whose side that is, and how one-sided they are."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from hemicycle.data.groups import NOT_GROUPS
from hemicycle.data.network import Network
from hemicycle.models.spectrum.follower_scaling import scale_followers
from hemicycle.models.spectrum.from_follows import Following
from hemicycle.models.spectrum.job import Job
from hemicycle.models.spectrum.partisanship import measure_partisanship
from hemicycle.models.spectrum.placement import Placement, axis_suffixes
from hemicycle.models.spectrum.scaling import small_sample_factor

_MOST_DRAWS = 200  # each costs a pass over the follows, and only a standard error is wanted
_BINS = 60


def describe_audience(
    job: Job,
    network: Network,
    accounts: Placement,
    following: Following,
    seats: Mapping[str, float] | None,
) -> tuple[dict[str, pd.DataFrame], dict[str, Any]]:
    """Tables by name, and entries for the record. `seats` are the chamber's, where known."""
    matrix, suffixes = following.matrix, axis_suffixes(job.model.dimensions)
    degrees = np.diff(matrix.indptr).astype(np.int64)
    positions = matrix @ accounts.positions / degrees[:, None]
    followers = pd.DataFrame(
        {
            "follower": [network.labels[node] for node in following.followers],
            "degree": degrees,
            **{f"position{suffix}": positions[:, axis] for axis, suffix in enumerate(suffixes)},
        }
    )
    record = _sides(accounts.members, seats)
    sides = [accounts.members["group"].eq(group).to_numpy() for group in record.get("sides", ())]
    tables = {
        "followers": followers,
        "audience": _statistics(accounts, following, positions[:, 0], sides),
        "audience_distribution": _distribution(positions[:, 0], accounts.positions[:, 0]),
        "drivers": _drivers(accounts, matrix, positions[:, 0], sides),
    }
    if job.model.scale_followers:
        centred = positions - positions.mean(axis=0)
        direct = scale_followers(matrix, len(suffixes), centred.sum(axis=1), job.progress)
        direct *= np.where((direct * centred).sum(axis=0) < 0, -1.0, 1.0)
        for axis, suffix in enumerate(suffixes):
            followers[f"direct_position{suffix}"] = direct[:, axis]
        lengths = np.linalg.norm(direct[:, 0]) * np.linalg.norm(centred[:, 0])
        record["direct_correlation"] = float(direct[:, 0] @ centred[:, 0] / max(lengths, 1e-12))
    tables["partisanship"], entries = measure_partisanship(job, accounts.members, matrix, followers)
    return tables, record | entries


def _sides(accounts: pd.DataFrame, seats: Mapping[str, float] | None) -> dict[str, Any]:
    """The two largest groups, larger first: by seats if both have accounts, else by accounts."""
    held = accounts["group"].value_counts().to_dict()
    for sizes, source in ((seats or {}, "seats"), (held, "accounts")):
        groups = sorted(set(sizes) - set(NOT_GROUPS), key=lambda group: (-sizes[group], group))[:2]
        if len(groups) == 2 and set(groups) <= set(held):
            return {"sides": groups, "side_sizes": [sizes[g] for g in groups], "sides_by": source}
    return {}


def _divide(positions: np.ndarray, sides: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Midway between the two groups' median accounts, and the sign of the smaller's side."""
    larger, smaller = (np.median(positions[side], axis=0) for side in sides)
    return (larger + smaller) / 2, np.sign(smaller - larger)


def _statistics(
    accounts: Placement, following: Following, positions: np.ndarray, sides: list[np.ndarray]
) -> pd.DataFrame:
    """Intervals resample the followers, and move the accounts with them."""
    draws = accounts.draws[:_MOST_DRAWS, :, 0].T.astype(np.float32)
    weights = following.weights[:_MOST_DRAWS]
    estimates = {"mean": positions.mean()}
    if sides:
        divide, direction = _divide(accounts.positions[:, 0], sides)
        estimates["minority_share"] = np.mean((positions - divide) * direction > 0)
        divides, directions = _divide(draws, sides)
    sums, counts = np.zeros((len(estimates), len(weights))), np.zeros(len(weights))
    for block, weight in zip(following.blocks, weights.T, strict=True):
        part = following.matrix[block]
        moved = part @ draws / np.diff(part.indptr).astype(np.float32)[:, None]
        counts += weight * len(block)
        sums[0] += weight * moved.sum(axis=0)
        if sides:
            sums[1] += weight * ((moved - divides) * directions > 0).sum(axis=0)
    margins = 1.96 * small_sample_factor(len(following.blocks)) * (sums / counts).std(axis=1)
    rows = {
        name: (value, value - margin, value + margin)
        for (name, value), margin in zip(estimates.items(), margins, strict=True)
    }
    points = {"median": np.median(positions)}
    if sides:
        rows["minority_share"] = tuple(np.clip(rows["minority_share"], 0, 1))
        points["divide"] = divide
    rows |= {name: (value, np.nan, np.nan) for name, value in points.items()}
    return pd.DataFrame(
        [(name, *row) for name, row in rows.items()],
        columns=["statistic", "estimate", "lower", "upper"],
    )


def _distribution(positions: np.ndarray, accounts: np.ndarray) -> pd.DataFrame:
    edges = np.linspace(accounts.min(), accounts.max(), _BINS + 1)
    counts, _ = np.histogram(np.clip(positions, edges[0], edges[-1]), edges)
    return pd.DataFrame({"from": edges[:-1], "to": edges[1:], "followers": counts})


def _drivers(
    accounts: Placement, matrix: sparse.csr_array, positions: np.ndarray, sides: list[np.ndarray]
) -> pd.DataFrame:
    """Each account's pull; the pulls sum to the audience's mean, measured from the divide."""
    places, degrees = accounts.positions[:, 0], np.diff(matrix.indptr)
    divide, direction = _divide(places, sides) if sides else (places.mean(), 1.0)
    weight = matrix.T @ (1 / degrees) / len(degrees)
    table = accounts.members.rename(columns={"observations": "followers"})
    table = table.assign(position=places, weight=weight, pull=weight * (places - divide))
    if sides:
        leans = (positions - divide) * direction * degrees
        audiences, total, without = matrix.tocsc(), np.count_nonzero(leans > 0), []
        for place, own in zip(
            places, np.split(audiences.indices, audiences.indptr[1:-1]), strict=True
        ):
            stays = degrees[own] > 1
            after = np.count_nonzero(stays & (leans[own] > (place - divide) * direction))
            change = after - np.count_nonzero(leans[own] > 0)
            without.append((total + change) / max(len(leans) - int(np.sum(~stays)), 1))
        table["minority_share_without"] = without
    toward_audience = np.sign(table["pull"].sum()) * table["pull"]
    return table.iloc[np.argsort(-toward_audience, kind="stable")].reset_index(drop=True)
