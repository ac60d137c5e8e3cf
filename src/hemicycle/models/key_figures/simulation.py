"""News articles about fictional legislators, with a planted change in who appears with whom."""

from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np
import pandas as pd

from hemicycle.errors import InputError
from hemicycle.tasks import random_stream, resolve_seed

_OUTLETS = ("The Simulated Courier", "The Imaginary Post", "The Fictional Wire")
_TITLES = ("Senator", "Deputy", "Representative")
_TOPICS = (
    "budget", "harbour", "pension", "railway", "fisheries", "housing", "tariff", "census",
    "forestry", "lighthouse", "postal", "school", "water", "orchard", "library", "ferry",
)  # fmt: skip
_DEEDS = ("defended", "amended", "questioned", "sponsored", "delayed", "revised", "praised")
_VIEWS = ("overdue", "too costly", "a fair start", "badly drafted", "urgent", "hard to enforce")
_CROSSING = 0.08  # the weight of a legislator outside the article's circle


def simulate_articles(
    names: Sequence[str],
    *,
    weeks: int = 12,
    change_at: int | None = 6,
    per_week: int | Sequence[int] = 40,
    circles: tuple[Sequence[object], Sequence[object]] | None = None,
    start: date = date(2031, 1, 6),
    seed: int | None = None,
) -> pd.DataFrame:
    """A table of articles for `read_articles`, each naming a few people, mostly of one circle.

    Parameters
    ----------
    names
        At least six, each a given name and a surname.
    change_at
        The first week of the new circles, counting from 0, or None for no change.
    per_week
        The number of articles in every week, or in each.
    circles
        Each person's circle before and after. By default the halves of `names`, then odd and even.
    start
        The first day, which should be a Monday.
    """
    if len(names) < 6:
        raise InputError(f"Simulating articles takes at least six names, and not {len(names)}.")
    rng, rank = random_stream(resolve_seed(seed)), np.arange(len(names))
    before, after = map(np.asarray, circles or (rank < len(names) / 2, rank % 2))
    rows = []
    for week, count in enumerate(np.broadcast_to(per_week, weeks)):
        circle = before if change_at is None or week < change_at else after
        for _ in range(count):
            weight = np.where(circle == rng.choice(circle), 1, _CROSSING)
            cast = rng.choice(rank, rng.integers(2, 5), replace=False, p=weight / weight.sum())
            day = start + timedelta(7 * week + int(rng.integers(7)))
            story = _story([(_TITLES[k % len(_TITLES)], names[k]) for k in cast], rng)
            rows.append((day.isoformat(), _pick(_OUTLETS, rng), *story))
    return pd.DataFrame(rows, columns=["date", "outlet", "title", "text"])


def _pick(choices: Sequence[str], rng: np.random.Generator) -> str:
    return choices[int(rng.integers(len(choices)))]


def _story(cast: Sequence[tuple[str, str]], rng: np.random.Generator) -> tuple[str, str]:
    topic, surnames = _pick(_TOPICS, rng), [name.split()[-1] for _, name in cast]
    sentences = [
        f"{title} {name} {_pick(_DEEDS, rng)} clause {rng.integers(1, 400)} of the {topic} bill. "
        f"The plan for {rng.integers(2, 90)} {_pick(_TOPICS, rng)} projects was "
        f"{_pick(_VIEWS, rng)}, {surname} said."
        for (title, name), surname in zip(cast, surnames, strict=True)
    ]
    return f"{surnames[0]} and {surnames[1]} take up the {topic} bill", " ".join(sentences)
