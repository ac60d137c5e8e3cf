"""The Twitter analyses of Zhu and colleagues, as published and by default, and larger networks.

    python benchmarks/replication.py published default scan members

Every fit has the default sampling and seed 1, so the commands of the manual give the same numbers.
The four parts take about an hour on two cores.
"""

import sys
import time
from dataclasses import replace

import hemicycle as hc
from hemicycle.workflows.preparation import Preparation, prepare


def congress(**preparation):
    return prepare(["congress-hashtags"], Preparation(threshold="none", **preparation))


def describe(name, model, network):
    began = time.monotonic()
    fit = model.fit(network, seed=1)
    summary, (dic, waic) = fit.summary(), fit.criteria().itertuples()
    print(
        f"== {name}: {time.monotonic() - began:.0f} s, R-hat {summary['r_hat'].max():.3f}, "
        f"DIC {dic.value:.0f} ± {dic.error:.0f}, WAIC {waic.value:.0f}, "
        f"AUC {fit.auc()['auc'].iloc[-1]:.4f}"
    )
    contrasts = fit.contrasts().filter(regex="stretch|contrast|probability")
    for table in [fit.breaks()] if model.breaks else [summary, contrasts]:
        print(table.round(3).to_string(index=False), flush=True)


def replicate(model):
    counts = congress()
    for cut in ("mean", 0, 10):
        describe(f"threshold {cut}", model, counts.threshold(cut))
    for years in ([2015], [2017], [2014, 2019]):
        describe(f"breaks at {years}", replace(model, breaks_at=years), counts.threshold("mean"))


def published():
    model = hc.CLSNA(as_published=True)
    replicate(model)
    describe("2010 to 2014 alone", model, congress().threshold("mean").between("2010", "2014"))


def default():
    replicate(hc.CLSNA())
    describe("breaks sought", hc.CLSNA(breaks="auto"), congress().threshold("mean"))


def scan():
    table = hc.scan_breaks(hc.CLSNA(as_published=True), congress().threshold("mean"), 1, seed=1)
    print(table.round().to_string(index=False), flush=True)


def members():
    counts = congress(min_periods="1")
    describe("738 members", hc.CLSNA(), counts.threshold("mean"))
    describe("738 members, counts", hc.CLSNA(family="negative_binomial"), counts)


if __name__ == "__main__":
    for part in sys.argv[1:] or ["published", "default", "scan", "members"]:
        print(f"# {part}")
        globals()[part]()
