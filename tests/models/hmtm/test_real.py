import runpy
from pathlib import Path

from hemicycle import HMTM
from hemicycle.models.hmtm.fitting import Fitting
from hemicycle.progress import silent
from hemicycle.tasks import workers

REAL = runpy.run_path(Path(__file__).parents[3] / "benchmarks" / "regimes_real.py")


def test_korean_breaks_fall_at_mass_switches_and_not_at_a_renaming(real_data):
    network = REAL["korea"](real_data).threshold(0)
    with workers() as pool:
        fitting = Fitting(HMTM(), network, pool, silent)
        partitions = fitting.search()
    months = [fitting.labels[t] for t in fitting.starts(partitions, partitions.likeliest)]
    # Those who left in February 2007 shared a party with those who stayed for part of that month.
    assert months[:4] == ["2007-03", "2007-06", "2007-07", "2007-08"]
    assert len(months) <= 6
    assert not {"2008-02", "2008-03"} & set(months)


def test_the_senate_divides_by_party(real_data):
    fit = HMTM(blocks=2).fit(REAL["senate"](real_data), seed=1, chains=1, warmup=50, draws=50)
    blocks = fit.blocks().query("regime == 1")
    agreeing = ((blocks["group"] == "R") == (blocks["block"] == 1)).mean()
    assert len(fit.regimes()) <= 2
    assert max(agreeing, 1 - agreeing) > 0.9
