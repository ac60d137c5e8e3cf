"""Time every feature, and print one Markdown table. The rows are listed in `features.py`.

    python benchmarks/all.py [--quick] [--seed N] [NAME...]

A name chooses the rows whose names start with it, as `read` does. `--quick` only checks that they
run, on tiny inputs. Times are elapsed seconds, so use an idle machine. Needs Linux or macOS.

Python: one call in a process of its own, after the same call on a tiny input. Command: the whole
process, with its imports, reading and output folder. Either is repeated if it had to compile,
except in the `cold` rows. A ratio above 1 means that Hemicycle is the faster.
"""

# This process imports no numerical library, since a child inherits its parent's peak of memory.
import argparse
import json
import os
import secrets
import shlex
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import NamedTuple

HEADINGS = "feature and input", "Python, s", "command, s", "peak GB, Python / command", "ratio"
PROGRAM = [sys.executable, "-c", "import sys, hemicycle.cli.app as app; sys.exit(app.main())"]
BYTES_A_UNIT = 1 if sys.platform == "darwin" else 1024


class Outcome(NamedTuple):
    seconds: float
    gigabytes: float
    output: str

    @property
    def answer(self):
        return json.loads(self.output.rpartition("ANSWER ")[2].splitlines()[0])


def run(words, folder, **variables):
    """One process to its end. numba is asked to say when it writes to its cache."""
    environment = os.environ | {"NUMBA_DEBUG_CACHE": "1", **variables}
    with TemporaryFile() as log:
        began = time.perf_counter()
        process = subprocess.Popen(words, cwd=folder, env=environment, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        log.seek(0)
        output = log.read().decode(errors="replace")
    if process.returncode:
        lines = [line for line in output.splitlines() if not line.startswith("[cache]")]
        raise ChildProcessError("\n".join([shlex.join(words), *lines[-20:]]))
    return Outcome(seconds, usage.ru_maxrss * BYTES_A_UNIT / 1e9, output)


def warm(words, folder):
    outcome = run(words, folder)
    return run(words, folder) if "[cache] data saved" in outcome.output else outcome


def step(name, *arguments):
    """The words that call one of the functions below in a new process."""
    return [sys.executable, str(Path(__file__).resolve()), "--step", json.dumps([name, *arguments])]


def prepare(names, quick, seed):
    """Write the inputs of the chosen rows, and describe those rows."""
    from features import FEATURES

    if unknown := [name for name in names if not any(key.startswith(name) for key in FEATURES)]:
        sys.exit(f"No row is called {', '.join(unknown)}. Choose from {', '.join(FEATURES)}.")
    root, folders, rows = Path.cwd(), {}, []

    def folder(feature, size):
        if (key := (feature.write, str(size))) not in folders:
            folders[key] = root / str(len(folders))
            folders[key].mkdir()
            os.chdir(folders[key])
            feature.write(seed, **size)
        return str(folders[key])

    for name, feature in FEATURES.items():
        if name.startswith(tuple(names) or ""):
            for index, size in enumerate([feature.tiny] if quick else feature.sizes):
                row = {"name": name, "title": feature.title.format(**size), "size": size}
                row |= {"folder": folder(feature, size), "tiny": folder(feature, feature.tiny)}
                row |= {"command": feature.command.format(seed=seed, **size), "cold": feature.cold}
                has_peer = bool(feature.peer) and (index == 0 or feature.peer.at_every_size)
                rows.append(row | {"call": bool(feature.call), "peer": has_peer, "seed": seed})
    return rows


def call(row):
    """The seconds of the row's call, once the tiny input has loaded all that it needs."""
    from features import FEATURES

    feature = FEATURES[row["name"]]
    for folder, size in (row["tiny"], feature.tiny), (row["folder"], row["size"]):
        os.chdir(folder)
        case = argparse.Namespace(seed=row["seed"], given=feature.given(), **size)
        began = time.perf_counter()
        feature.call(case)
    return time.perf_counter() - began


def race(row, seconds):
    """The cell that compares with the row's peer."""
    from features import FEATURES

    peer = FEATURES[row["name"]].peer
    if missing := peer.missing():
        return f"(no {peer.name}: {missing})"
    ratio = peer.ratio(argparse.Namespace(seed=row["seed"], seconds=seconds, **row["size"]))
    return f"{figure(ratio)}× {peer.name}"


def figure(value):
    """Two significant digits, or the whole number."""
    return f"{value:,.0f}" if value >= 9.95 else f"{value:#.2g}"


def cells(row):
    python = command = None
    if row["call"]:
        python = warm(step("call", row), row["folder"])
    words = PROGRAM + row["command"].split()
    if row["cold"]:
        with TemporaryDirectory() as cache:
            command = run(words, row["folder"], HEMICYCLE_CACHE=cache)
    elif row["command"]:
        command = warm(words, row["folder"])
    return [
        figure(python.answer) if python else "",
        figure(command.seconds) if command else "",
        " / ".join(f"{each.gigabytes:.2f}" if each else "–" for each in (python, command)),
        run(step("race", row, python.answer), row["folder"]).answer if row["peer"] else "",
    ]


def show(*texts):
    print(f"| {' | '.join(texts)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("names", nargs="*", metavar="NAME")
    parser.add_argument("--quick", action="store_true")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(2**31))
    parser.add_argument("--step", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.step:
        name, *arguments = json.loads(options.step)
        answer = {"prepare": prepare, "call": call, "race": race}[name](*arguments)
        print("ANSWER", json.dumps(answer))
        return 0
    began, failures = time.perf_counter(), 0
    print(f"Simulating the inputs with seed {options.seed}.", file=sys.stderr)
    with TemporaryDirectory() as root:
        rows = run(step("prepare", options.names, options.quick, options.seed), root).answer
        show(*HEADINGS)
        show("---", "---:", "---:", "---:", "---")
        for row in rows:
            try:
                show(row["title"], *cells(row))
            except ChildProcessError as error:
                failures += 1
                print(error, file=sys.stderr)
                show(row["title"], "failed", "", "", "")
    print(f"That took {time.perf_counter() - began:.0f} s.", file=sys.stderr)
    return int(failures > 0)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except ChildProcessError as error:
        sys.exit(str(error))
