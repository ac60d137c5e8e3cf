"""Read a large edge list, beside pandas reading the same file as text.

Run: python benchmarks/reading.py [ROWS]
"""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from hemicycle.io.edges import read_edges

NODES, PERIODS = 50_000, 20


def write_edges(path: Path, rows: int) -> None:
    """Random rows in no order. A pair that comes up twice has the same weight both times."""
    rng = np.random.default_rng(1)
    source, target = rng.integers(NODES, size=(2, rows))
    names = pa.array([f"user{number}" for number in range(NODES)])
    table = {
        "time": 2000 + rng.integers(PERIODS, size=rows),
        "source": names.take(source),
        "target": names.take(target),
        "weight": 1 + (source + target) % 9,
    }
    pyarrow.csv.write_csv(pa.table(table), path, pyarrow.csv.WriteOptions(quoting_style="none"))


def read_as_text(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def measure(reader, path: Path) -> tuple[float, float]:
    """CPU seconds, and the process's peak memory in GB (as Linux counts it)."""
    start = time.process_time()
    reader(path)
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def in_fresh_process(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main(rows: int) -> None:
    print(
        f"{'rows':>12} {'pandas s':>9} {'ours s':>7} {'ratio':>6} {'pandas GB':>10} {'ours GB':>8}"
    )
    for count in (rows // 4, rows):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "edges.csv"
            in_fresh_process(write_edges, path, count)
            theirs, their_peak = in_fresh_process(measure, read_as_text, path)
            ours, our_peak = in_fresh_process(measure, read_edges, path)
        times = f"{theirs:9.2f} {ours:7.2f} {ours / theirs:6.2f}"
        print(f"{count:12,} {times} {their_peak:10.2f} {our_peak:8.2f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 10_000_000)
