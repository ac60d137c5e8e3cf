"""Blocks of nodes in each regime's map, numbered so that a block keeps its number over time."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

NO_BLOCK = 0


def find_blocks(draws: np.ndarray, count: int | None) -> tuple[np.ndarray, np.ndarray]:
    """Each node's block from 1, and the share of (draw, node, dimension) draws that agree.

    Without a `count`, it is the one from 2 to two more than the rank with the best silhouette.
    """
    seen = ~np.isnan(draws[0, :, 0])
    draws = draws[:, seen].astype(float)
    points = draws.mean(axis=0)
    counts = [count] if count else range(2, draws.shape[2] + 3)
    tree, distances = linkage(points, "ward"), cdist(points, points)
    options = [_refined(points, fcluster(tree, k, "maxclust") - 1) for k in counts]
    labels = max(options, key=lambda option: _silhouette(distances, option))
    centres = _centres(points, labels)
    agreeing = [cdist(draw, centres).argmin(axis=1) == labels for draw in draws]
    blocks, certainty = np.full(len(seen), NO_BLOCK), np.full(len(seen), np.nan)
    blocks[seen], certainty[seen] = labels + 1, np.mean(agreeing, axis=0)
    return blocks, certainty


def renumbered(blocks: np.ndarray) -> np.ndarray:
    """(regime, node) blocks, each with the number of the earlier one that it overlaps most."""
    numbered = np.zeros_like(blocks)
    for regime, own in enumerate(blocks):
        before = numbered[regime - 1] if regime else np.zeros_like(own)
        overlap = np.zeros((own.max() + 1, before.max() + 1))
        np.add.at(overlap, (own, before), 1)
        numbers = np.zeros(len(overlap), int)
        for new, old in zip(*linear_sum_assignment(-overlap[1:, 1:]), strict=True):
            numbers[new + 1] = (old + 1) * (overlap[new + 1, old + 1] > 0)
        for new in 1 + np.argsort(-overlap[1:].sum(axis=1), kind="stable"):
            numbers[new] = numbers[new] or max(numbered.max(), numbers.max()) + 1
        numbered[regime] = numbers[own]
    return numbered


def _centres(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return np.array([points[labels == block].mean(axis=0) for block in range(labels.max() + 1)])


def _refined(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Lloyd's k-means from the given labels."""
    for _ in range(50):
        nearest = cdist(points, _centres(points, labels)).argmin(axis=1)
        before, labels = labels, np.unique(nearest, return_inverse=True)[1]
        if np.array_equal(before, labels):
            break
    return labels


def _silhouette(distances: np.ndarray, labels: np.ndarray) -> float:
    members = labels[:, None] == np.arange(labels.max() + 1)
    sizes, totals = members.sum(axis=0), distances @ members
    if len(sizes) < 2:
        return -1.0
    own = totals[members] / np.maximum(sizes[labels] - 1, 1)
    other = np.where(members, np.inf, totals / sizes).min(axis=1)
    return float(np.mean((sizes[labels] > 1) * (other - own) / np.maximum(own, other).clip(1e-12)))
