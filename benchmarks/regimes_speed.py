"""CPU times of the search for breaks, of a Gibbs iteration, and of whole fits.

    python benchmarks/regimes_speed.py [--large]

`--large` adds the whole fit at 500 nodes and 100 periods, where otherwise only the search is timed.
"""

import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from hemicycle import HMTM, Network, simulate_regimes
from hemicycle.models.hmtm import gibbs
from hemicycle.models.hmtm.fitting import Fitting
from hemicycle.models.hmtm.layers import prepare
from hemicycle.models.hmtm.noise import layer_variances
from hemicycle.progress import silent
from hemicycle.tasks import workers


def network_of(nodes: int, periods: int) -> Network:
    return simulate_regimes("split-merge", nodes=nodes, periods=periods, seed=1).network


def show(name: str, work: Callable[..., object], *arguments: object) -> None:
    began, clock = time.process_time(), time.perf_counter()
    remark = work(*arguments)
    cpu, wall = time.process_time() - began, time.perf_counter() - clock
    print(f"{name:<44}{cpu:8.2f} s CPU{wall:8.2f} s elapsed   {remark}", flush=True)


def search(network: Network) -> str:
    with workers() as pool:
        partitions = Fitting(HMTM(), network, pool, silent).search()
    return f"breaks at steps {partitions.best[partitions.count_probabilities().argmax()]}"


def fit(network: Network) -> str:
    result = HMTM().fit(network, seed=1)
    return f"{result.run['draws']} draws a chain, converged: {result.converged}"


def iterate(network: Network) -> str:
    stack, rng = prepare(network, "eigenvector").stack, np.random.default_rng(1)
    regime = gibbs.Regime.of(stack, layer_variances(stack), 1.0, np.inf)
    state, began = gibbs.first_state(regime, 2, rng), time.process_time()
    with workers():
        gibbs.advance(regime, gibbs.Priors(), state, 1000, rng)
    return f"{time.process_time() - began:.2f} ms an iteration"


def command(network: Network) -> str:
    with tempfile.TemporaryDirectory() as folder:
        network.save(Path(folder, "network.nc"))
        program = Path(sys.executable).with_name("hemicycle")
        line = [program, "regimes", "network.nc", "--seed", "1"]
        subprocess.run(line, cwd=folder, check=True, capture_output=True)
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return f"{used.ru_utime + used.ru_stime:.1f} s CPU in the command"


def main() -> None:
    small, middling, large = network_of(31, 24), network_of(104, 34), network_of(500, 100)
    fit(small)  # compiles, or loads compiled code
    show("search, 31 x 24", search, small)
    show("whole fit, 31 x 24", fit, small)
    show("command line with its report, 31 x 24", command, small)
    show("1,000 Gibbs iterations, 104 x 34", iterate, middling)
    show("whole fit, 104 x 34", fit, middling)
    for periods in 100, 200, 400, 800:
        show(f"search, 30 x {periods}", search, network_of(30, periods))
    show("search, 500 x 100", search, large)
    if "--large" in sys.argv:
        show("whole fit, 500 x 100", fit, large)


if __name__ == "__main__":
    main()
