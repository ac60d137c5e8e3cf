"""The peers of `all.py`. Each runs in a process of its own, on the files of the row."""

import shutil
import subprocess
import time
from argparse import Namespace
from collections.abc import Callable
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np
import pandas as pd

import hemicycle as hc


class Peer(NamedTuple):
    """`ratio` gets the row's size, its `seed`, and the `seconds` of Hemicycle's call."""

    name: str
    ratio: Callable[[Namespace], float]
    missing: Callable[[], str] = lambda: ""  # why it cannot run here
    at_every_size: bool = False  # and not only at the first


def elapsed(function):
    began = time.perf_counter()
    function()
    return time.perf_counter() - began


def needs(module, extra):
    return lambda: "" if find_spec(module) else f"needs the `{extra}` extra"


def pandas(read):
    """The bare table, with no checks and no network. A short reading is repeated, to be warm."""

    def ratio(case):
        seconds = elapsed(read)
        return (elapsed(read) if seconds < 2 else seconds) / case.seconds

    return Peer("pandas", ratio, at_every_size=True)


def _against_nuts(case, model, network, peer_model, names, start_of):
    """Least ESS per CPU second, warm-up included, on one core. NUTS starts from our last draw."""
    from peers import time_hemicycle, time_numpyro

    ours, positions = time_hemicycle(model, network, case.warmup, case.draws, case.seed)
    ours = ours._replace(draws={k: v for k, v in ours.draws.items() if k.startswith(names)})
    last = {name: values[-1] for name, values in ours.draws.items()}
    start = last | start_of(last, positions)
    theirs = time_numpyro(peer_model, start, names, case.warmup, case.draws, case.seed)
    rates = [t.least_ess() / (t.warmup_seconds + t.sampling_seconds) for t in (ours, theirs)]
    return rates[0] / rates[1]


def _polarization(case):
    from peers import use_one_core
    from polarization import numpyro_model

    def start_of(last, positions):
        forces = [value for name, value in last.items() if name.startswith("gamma")]
        return {"gamma": np.array(forces), "z": positions}

    use_one_core()
    network, names = hc.load("network.nc"), ("alpha", "delta", "gamma", "tau", "sigma")
    return _against_nuts(case, hc.CLSNA(), network, numpyro_model(network, None), names, start_of)


def _paths(case):
    from paths import numpyro_model
    from peers import use_one_core

    use_one_core()
    network, names = hc.load("network.nc"), ("alpha", "tau", "path_sd")
    model, paths_of = numpyro_model(network)
    return _against_nuts(case, hc.LatentPath(), network, model, names, lambda _, z: paths_of(z))


def brief_fit(kernel, network, seed):
    return hc.CLSNA(kernel=kernel).fit(network, seed=seed, chains=1, warmup=20, draws=10)


def _exact_kernel(case):
    brief_fit("exact", hc.simulate_clsna(nodes=20, periods=3, seed=1).network, 1)
    network = hc.load("network.nc")
    return elapsed(lambda: brief_fit("exact", network, case.seed)) / case.seconds


def _rscript(script):
    return subprocess.run(["Rscript", "-e", script], capture_output=True, text=True, check=False)


def _without_pscl():
    has_pscl = shutil.which("Rscript") and not _rscript("library(pscl)").returncode
    return "" if has_pscl else "needs R with that package"


def _pscl(case):
    """`ideal` at its defaults, without the reading."""
    outcome = _rscript(
        "rows <- read.csv('votes.csv');"
        "cast <- tapply(match(rows$vote, c('nay', 'yea')) - 1, rows[c('node', 'item')], c);"
        "votes <- pscl::rollcall(cast, legis.names = rownames(cast));"
        "seconds <- system.time(pscl::ideal(votes))[3]; cat('', seconds)"
    )
    outcome.check_returncode()
    return float(outcome.stdout.split()[-1]) / case.seconds


def _trained(case):
    """By the article, on a sample of 20, once the model has loaded."""
    from hemicycle.text.resolution import resolve
    from hemicycle.text.trained import TrainedRecogniser

    texts, recogniser = pd.read_csv("news.csv")["text"].tolist(), TrainedRecogniser()
    recogniser.find(["Warm up."])
    return elapsed(lambda: resolve(recogniser.find(texts[:20]))) * len(texts) / 20 / case.seconds


_NUTS = "NumPyro, in ESS a CPU second"
NUMPYRO_POLARIZATION = Peer(_NUTS, _polarization, needs("numpyro", "benchmark"))
NUMPYRO_PATHS = Peer(_NUTS, _paths, needs("numpyro", "benchmark"))
EXACT_KERNEL = Peer("exact kernel", _exact_kernel)
PSCL = Peer("pscl", _pscl, _without_pscl)
TRAINED_RECOGNISER = Peer("trained recogniser", _trained, needs("transformers", "ner"))
