"""Regimes in three real networks under two seeds, and the Korean breaks beside the mass switches.

HEMICYCLE_DATA=FOLDER python benchmarks/regimes_real.py [congress] [senate] [korea] [korea_binary]
"""

import os
import sys
import time
from pathlib import Path

import pandas as pd

import hemicycle as hc

_LEAST_SWITCHES = 10


def congress(data: Path) -> hc.Network:
    files = sorted((data / "congress_hashtags").glob("aggregated_*.csv"))
    return hc.read_matrices(files).with_period_labels("2010..2020")


def senate(data: Path) -> hc.Network:
    columns = {"node": "senator", "item": "bill", "time": "introduced"}
    events = data / "senate108" / "cosponsorships.csv.gz"
    return hc.read_events(events, columns=columns, period="quarter").project()


def korea(data: Path) -> hc.Network:
    rosters = data / "korea17" / "17th_Party.csv"
    return hc.read_memberships(rosters, wide=True, period="month").project()


def korea_binary(data: Path) -> hc.Network:
    return korea(data).threshold(0)


def mass_switches(data: Path) -> pd.Series:
    """How many seated members changed their party code, on the days when many did."""
    codes = pd.read_csv(data / "korea17" / "17th_Party.csv", index_col=0)
    switches = (codes.diff().abs() > 0).sum(axis=1)
    return switches[switches >= _LEAST_SWITCHES]


def main() -> None:
    data, readers = Path(os.environ["HEMICYCLE_DATA"]), (congress, senate, korea, korea_binary)
    for read in [r for r in readers if r.__name__ in sys.argv or len(sys.argv) == 1]:
        network, began = read(data), time.process_time()
        fit = hc.HMTM().fit(network, seed=1)
        print(f"\n{read.__name__}: {time.process_time() - began:.0f} s CPU. {fit.convergence()}")
        print(fit.finding()[0], f"Dispersion {fit.run['dispersion']:.1f}.")
        print(fit.regimes()[["first", "last", "nodes", "blocks"]].to_string())
        other = hc.HMTM().fit(network, seed=2, chains=1, warmup=20, draws=10)
        print("The same breaks with another seed:", other.breaks().equals(fit.breaks()))
        if read is korea:
            print(mass_switches(data).to_string())


if __name__ == "__main__":
    main()
