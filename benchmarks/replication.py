"""The Twitter analyses of Zhu and colleagues, as published and by default.

    python benchmarks/replication.py published default

Each fit has two short chains, to keep the whole within half an hour on two cores. Its largest
R-hat is printed beside it.
"""

import sys
from dataclasses import replace
from functools import partial

import hemicycle as hc
from hemicycle.progress import silent
from hemicycle.workflows.many import fit_alone, run_many
from hemicycle.workflows.preparation import Preparation, prepare

SHORT = {"seed": 1, "chains": 2, "warmup": 300, "draws": 300}
YEARS = range(2012, 2020)


def describe(counts, task):
    name, model, threshold = task
    fit = fit_alone(model, counts.threshold(threshold), **SHORT)
    summary, (dic, waic) = fit.summary().set_index("parameter"), fit.criteria().itertuples()
    lines = [
        f"== {name}: R-hat {summary['r_hat'].max():.2f}, DIC {dic.value:.0f} ± {dic.error:.0f}, "
        f"WAIC {waic.value:.0f}, AUC {fit.auc()['auc'].iloc[-1]:.4f}"
    ]
    if model.breaks:
        return "\n".join([*lines, fit.breaks().round(2).to_string(index=False)])
    if name.startswith("scan"):
        return lines[0]
    lines += [f"{key} {row['mean']:.3f} ({row['sd']:.3f})" for key, row in summary.iterrows()]
    contrasts = fit.contrasts()[["stretch", "contrast", "mean", "sd", "probability"]]
    return "\n".join([*lines, contrasts.round(3).to_string(index=False)])


def replicate(model):
    counts = prepare(["congress-hashtags"], Preparation(threshold="none"))
    tasks = [(f"threshold {cut}", model, cut) for cut in ("mean", 0, 10)]
    for years in ([2015], [2017], [2014, 2019]):
        tasks.append((f"breaks at {years}", replace(model, breaks_at=years), "mean"))
    tasks.append(("breaks sought", replace(model, breaks="auto"), "mean"))
    if model.as_published:
        others = [year for year in YEARS if year not in (2015, 2017)]
        tasks += [(f"scan {year}", replace(model, breaks_at=[year]), "mean") for year in others]
    print(*run_many(partial(describe, counts), tasks, "", None, silent), sep="\n", flush=True)


if __name__ == "__main__":
    for convention in sys.argv[1:] or ["published", "default"]:
        print(f"# {convention}")
        replicate(hc.CLSNA(as_published=convention == "published"))
