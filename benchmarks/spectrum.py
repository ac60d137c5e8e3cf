"""The time and memory of spectra, through Python and through the command line.

    python benchmarks/spectrum.py [senate] [pscl] [paper] [millions] [sejm]

senate, pscl and sejm read the folder that HEMICYCLE_DATA names, and pscl needs R with that
package. Run it twice after installing: the first run compiles.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

Row = tuple[str, float, float, float]  # what, wall seconds, CPU seconds, peak GB

SEJM_OPTIONS = [
    *("--columns", "node=surname_name,group=club,item=id_voting"),
    *("--codes", "yea=Za,nay=Przeciw,abstain=Wstrzymał się,absent=Nieobecny"),
]


def data(name: str) -> Path:
    return Path(os.environ["HEMICYCLE_DATA"]) / name


def apart(function: Callable, *arguments: object) -> object:
    """In a process of its own, so that this one stays small and lends no child its peak."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def command(what: str, *options: object) -> Row:
    """The whole command: imports, reading, fitting, tables, result and report."""
    program = Path(sys.executable).with_name("hemicycle")
    with TemporaryDirectory() as folder:
        words = [program, "spectrum", *map(str, options), "--seed", "1", "--out", f"{folder}/out"]
        began = time.perf_counter()
        process = subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - began
    if status:
        raise RuntimeError(f"This failed: {words}")
    return f"{what}: command", wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20


def in_python(what: str, reader: str, path: Path) -> list[Row]:
    """Reading and fitting, once a small fit has loaded the libraries and the compiled code."""
    import hemicycle as hc
    from hemicycle.models.spectrum.simulation import simulate_spectrum

    hc.Spectrum(draws=40).fit(*simulate_spectrum(10, items=20, followers=200, seed=1)[:2])
    read, clocks = getattr(hc, reader), [(time.perf_counter(), time.process_time())]
    records = read(path)
    clocks.append((time.perf_counter(), time.process_time()))
    hc.Spectrum().fit(records, seed=1)
    clocks.append((time.perf_counter(), time.process_time()))
    return [
        (f"{what}: {step}", end[0] - start[0], end[1] - start[1], float("nan"))
        for step, start, end in zip(("read", "fit"), clocks, clocks[1:], strict=False)
    ]


def senate() -> Iterator[Row]:
    votes = data("senate111/S111_votes.csv")
    yield from apart(in_python, "111th Senate", "read_votes", votes)
    yield command("111th Senate", "--votes", votes, "--nodes", data("senate111/S111_members.csv"))


def pscl() -> Iterator[Row]:
    script = (
        "votes <- pscl::readKH(commandArgs(TRUE)[1]); spent <- system.time(pscl::ideal(votes));"
        "cat('\\n', spent[3], spent[1] + spent[2])"
    )
    words = ["Rscript", "-e", script, data("senate111/sen111kh.ord")]
    wall, cpu = subprocess.run(words, capture_output=True, check=True).stdout.split()[-2:]
    yield "111th Senate: pscl::ideal", float(wall), float(cpu), float("nan")


def write_follows(path: Path, accounts: int, followers: int) -> int:
    import pyarrow as pa
    import pyarrow.csv

    from hemicycle.models.spectrum.simulation import simulate_spectrum

    network = simulate_spectrum(
        accounts, items=1, followers=followers, mean_follows=20, seed=1
    ).follows
    follower, account = network.ties[0][accounts:].nonzero()
    pyarrow.csv.write_csv(pa.table({"follower": follower, "node": account}), path)
    parties = {"node": range(accounts), "group": network.membership[0, :accounts]}
    pyarrow.csv.write_csv(pa.table(parties), path.with_name("accounts.csv"))
    return len(follower)


def follows(accounts: int, followers: int, *, steps: bool) -> Iterator[Row]:
    with TemporaryDirectory() as folder:
        path = Path(folder) / "follows.csv"
        count = apart(write_follows, path, accounts, followers)
        what = f"{followers:,} followers, {count:,} follows"
        if steps:
            yield from apart(in_python, what, "read_follows", path)
        yield command(what, "--follows", path, "--nodes", path.with_name("accounts.csv"))


def sejm() -> Iterator[Row]:
    yield command("Sejm, 3 million votes", "--votes", data("sejm/allVotes78.rda"), *SEJM_OPTIONS)


def main() -> None:
    parts = {
        "senate": senate,
        "pscl": pscl,
        "paper": lambda: follows(176, 140_000, steps=True),
        "millions": lambda: follows(535, 500_000, steps=False),
        "sejm": sejm,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(parts)}; by default all")
    print(f"{'':56}{'wall s':>9}{'CPU s':>9}{'peak GB':>9}")
    for name in parser.parse_args().parts or parts:
        for what, wall, cpu, peak in parts[name]():
            print(f"{what:56}{wall:9.2f}{cpu:9.2f}{peak:9.2f}".replace("nan", "   "), flush=True)


if __name__ == "__main__":
    main()
