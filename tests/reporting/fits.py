"""Small fits that the tests of plots, pages and commands share. They are too short to converge."""

from dataclasses import replace
from functools import cache

import pandas as pd

import hemicycle as hc
from hemicycle.data.periods import calendar_periods, parse_period
from hemicycle.models.clsna.model import CLSNA
from hemicycle.models.clsna.simulation import simulate_clsna

MARKUP = '</script><img src=x onerror="window.injected=1"><b>&amp;'
AWKWARD_LABELS = (MARKUP, "Michał Żółć", "김철수", r"$\frac$ and $", "=1+1")
AWKWARD_GROUPS = ("<i>Lewica</i> $_$", "_국민의힘 [/red]")


@cache
def awkward_network():
    network = simulate_clsna(nodes=24, periods=5, seed=3).network
    return replace(
        network,
        labels=(*AWKWARD_LABELS, *network.labels[len(AWKWARD_LABELS) :]),
        groups=AWKWARD_GROUPS,
        periods=calendar_periods(parse_period("2010").start, parse_period("2014").end, "year"),
    )


@cache
def short_fit(**settings):
    return CLSNA(**settings).fit(awkward_network(), seed=1, chains=2, warmup=40, draws=20)


def spells():
    """Three parties of four. One member switches on 1 March 2011, and one sits only in 2010."""
    parties = (*AWKWARD_GROUPS, MARKUP)
    rows = [(f"m{n}", parties[n % 3], "2010-01-01", "2012-12-31") for n in range(2, 12)]
    rows += [
        ("m0", parties[0], "2010-01-01", "2011-02-28"),
        ("m0", parties[1], "2011-03-01", "2012-12-31"),
        ("m1", parties[1], "2010-01-01", "2010-12-31"),
    ]
    return pd.DataFrame(rows, columns=["node", "group", "start", "end"])


@cache
def membership_fit():
    network = hc.read_memberships(spells(), period="year")
    return hc.LatentPath().fit(network, seed=1, chains=2, warmup=40, draws=20)
