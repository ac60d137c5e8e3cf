"""False and missed breaks in real news whose dates are shuffled, with and without a planted change.

    HEMICYCLE_DATA=... python benchmarks/key_figures_regimes.py [TRIALS]

Shuffling keeps the corpus's uneven volume and its mix of outlets, and leaves no true change. The
planted change gives each of the 40 leading figures another's articles, from one week on.
"""

import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from regimes import found_breaks
from scipy import sparse

import hemicycle as hc
from hemicycle.models.key_figures import cooccurrence
from hemicycle.models.key_figures.calibration import shuffle_within
from hemicycle.models.key_figures.coverage import Coverage, cover
from hemicycle.models.key_figures.regimes import RegimeSearch
from hemicycle.models.key_figures.simulation import simulate_articles
from hemicycle.progress import silent
from hemicycle.text.listed import ListRecogniser
from hemicycle.text.resolution import resolve

PLANTED = "2017-W10"
NAMES = [
    f"{given} {start}{end}"
    for given, start in zip(
        ("Ada", "Bruno", "Cleo", "Dorian"), ("Amber", "Moss", "Ink", "Fern"), strict=True
    )
    for end in ("wick", "quill", "spindle", "whistle")
]


def guarded_breaks(counts, names, coverage, outlets):
    search = RegimeSearch(model=hc.HMTM(persistence=False), core=40, fractional=True, shuffles=19)
    network = cooccurrence.network_of(counts, names, coverage, {})
    options = {"seed": 1, "executor": None, "progress": silent}
    fit = search.run(network, counts, coverage.period_of, outlets, **options).fit
    return fit.breaks().query("selected")["time"].tolist()


def plain_breaks(counts, names, coverage, _outlets):
    network = cooccurrence.network_of(counts, names, coverage, {})
    return coverage.labels[found_breaks(network) - 1].tolist()


def real_news(trials):
    articles = hc.read_articles(
        Path(os.environ["HEMICYCLE_DATA"]) / "news2017" / "NewsArticles.zip"
    )
    names = hc.key_figures(articles, shuffles=0, seed=1).summary()["name"].tolist()
    mentions = ListRecogniser().find(articles.headed_texts())
    counts = cooccurrence.mention_counts(
        mentions.assign(person=resolve(mentions)), names, len(articles)
    ).toarray()
    real, outlets = cover(articles.index["date"], "week"), articles.index["outlet"]
    designs = {
        "key-figures": (guarded_breaks, range(1000, 1000 + trials)),
        "regimes, on network.nc": (plain_breaks, range(5000, 5000 + 4 * trials)),
    }
    rows = []
    for design, (breaks, seeds) in designs.items():
        for rng in map(np.random.default_rng, seeds):
            coverage = Coverage(real.periods, shuffle_within(real.period_of, outlets, rng), [])
            later = coverage.period_of >= real.labels.tolist().index(PLANTED)
            changed = counts.copy()
            changed[later, :40] = counts[later][:, rng.permutation(40)]
            false, found = (
                breaks(sparse.csr_array(x), names, coverage, outlets) for x in (counts, changed)
            )
            rows.append((design, bool(false), PLANTED in found, found == [PLANTED]))
    return rows


def simulated_news(trials):
    """Sixteen people, and a volume that varies twentyfold."""
    volume, rows = [10, 40, 15, 200, 40, 25, 120, 10, 60, 40], []
    for seed in range(trials):
        corpora = (
            simulate_articles(NAMES, weeks=10, change_at=at, per_week=volume, seed=seed)
            for at in (None, 5)
        )
        results = (hc.key_figures(hc.read_articles(news), seed=1) for news in corpora)
        false, found = (r.breaks().query("selected")["time"].tolist() for r in results)
        rows.append(
            ("key-figures, simulated", bool(false), "2031-W07" in found, found == ["2031-W07"])
        )
    return rows


def main(trials=20):
    rows = real_news(trials) + simulated_news(trials)
    table = pd.DataFrame(rows, columns=["design", "false_break", "planted_found", "and_no_other"])
    print(table.assign(trials=1).groupby("design", sort=False).sum().to_string())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
