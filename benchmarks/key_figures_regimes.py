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


def designs(figures):
    model = hc.HMTM(persistence=False)
    return {
        "default": RegimeSearch(model=model, core=40, fractional=True, shuffles=19),
        "all figures, whole counts, no shuffles": RegimeSearch(
            model=model, core=figures, fractional=False, shuffles=0
        ),
    }


def breaks(search, counts, names, coverage, outlets):
    network = cooccurrence.network_of(sparse.csr_array(counts), names, coverage, {})
    options = {"seed": 1, "executor": None, "progress": silent}
    fit = search.run(network, sparse.csr_array(counts), coverage.period_of, outlets, **options).fit
    return fit.breaks().query("selected")["time"].tolist()


def real_news(trials):
    articles = hc.read_articles(
        Path(os.environ["HEMICYCLE_DATA"]) / "news2017" / "NewsArticles.zip"
    )
    names = hc.key_figures(articles, shuffles=0, seed=1).summary()["name"].tolist()
    mentions = ListRecogniser().find(articles.headed_texts())
    counts = cooccurrence.mention_counts(
        mentions.assign(person=resolve(mentions)), names, len(articles)
    )
    counts, real, outlets = (
        counts.toarray(),
        cover(articles.index["date"], "week"),
        articles.index["outlet"],
    )
    rows = []
    for trial in range(trials):
        rng = np.random.default_rng(1000 + trial)
        coverage = Coverage(real.periods, shuffle_within(real.period_of, outlets, rng), [])
        later = coverage.period_of >= real.labels.tolist().index(PLANTED)
        changed = counts.copy()
        changed[later, :40] = counts[later][:, rng.permutation(40)]
        for design, search in designs(len(names)).items():
            false, found = (breaks(search, x, names, coverage, outlets) for x in (counts, changed))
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
            ("default, simulated articles", bool(false), "2031-W07" in found, found == ["2031-W07"])
        )
    return rows


def main(trials=20):
    rows = real_news(trials) + simulated_news(trials)
    table = pd.DataFrame(rows, columns=["design", "false_break", "planted_found", "and_no_other"])
    print(f"Of {trials} trials:\n{table.groupby('design', sort=False).sum().to_string()}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
