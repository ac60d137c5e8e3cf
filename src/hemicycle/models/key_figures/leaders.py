"""What each regime was about: its leading figures and pairs, and a few headlines."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from hemicycle.models.key_figures.cooccurrence import presence

_LEADING = 10
_HEADLINES = 3


def leaders(
    counts: sparse.csr_array, names: Sequence[str], regime_of: np.ndarray, articles: pd.DataFrame
) -> dict[str, pd.DataFrame]:
    """The tables of figures, pairs and headlines. `regime_of` is 0 for an article in none.

    A `share` is of the regime's articles, and `share_elsewhere` of those in all other regimes.
    """
    named, label = presence(counts), np.array(names, object)
    figures, pairs, headlines = [], [], []
    for regime in range(1, regime_of.max() + 1):
        inside, outside = regime_of == regime, (regime_of != regime) & (regime_of > 0)
        here, there = ((named[rows].T @ named[rows]).toarray() for rows in (inside, outside))
        share = here / max(inside.sum(), 1)
        elsewhere = there / outside.sum() if outside.any() else np.full_like(there, np.nan)
        for one, _ in _largest(np.diag(here.diagonal())):
            cell = one, one
            figures.append((regime, label[one], int(here[cell]), share[cell], elsewhere[cell]))
        for cell in _largest(np.triu(here, 1)):
            pairs.append(
                (regime, *label[list(cell)], int(here[cell]), share[cell], elsewhere[cell])
            )
        risen = _largest(np.triu(share - np.nan_to_num(elsewhere), 1))
        for row in _examples(counts, risen, inside & articles["title"].ne("").to_numpy()):
            date, outlet, title = articles.loc[row, ["date", "outlet", "title"]]
            headlines.append((regime, f"{date:%Y-%m-%d}", outlet, title))
    amounts = ["articles", "share", "share_elsewhere"]
    return {
        "regime_figures": pd.DataFrame(figures, columns=["regime", "name", *amounts]),
        "regime_pairs": pd.DataFrame(pairs, columns=["regime", "source", "target", *amounts]),
        "regime_headlines": pd.DataFrame(
            headlines, columns=["regime", "date", "outlet", "headline"]
        ),
    }


def _largest(values: np.ndarray) -> list[tuple[int, int]]:
    order = np.argsort(-values, axis=None, kind="stable")[:_LEADING]
    cells = (divmod(int(at), len(values)) for at in order)
    return [cell for cell in cells if values[cell] > 0]


def _examples(
    counts: sparse.csr_array, pairs: Sequence[tuple[int, int]], allowed: np.ndarray
) -> list[int]:
    """For the first few pairs, the article that dwells most on both."""
    rows: list[int] = []
    for pair in pairs:
        weight = counts[:, list(pair)].toarray().min(axis=1) * allowed
        weight[rows] = 0
        if weight.any() and len(rows) < _HEADLINES:
            rows.append(int(weight.argmax()))
    return sorted(rows)
