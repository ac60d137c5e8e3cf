"""The speed of finding and merging names, and how time and memory grow with the corpus.

    HEMICYCLE_DATA=... python benchmarks/key_figures.py [speed] [scaling] [whole]

Times are CPU times. `speed` includes the trained recogniser where its extra is installed.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd

import hemicycle as hc
from hemicycle.text.listed import ListRecogniser
from hemicycle.text.resolution import resolve
from hemicycle.text.trained import TrainedRecogniser

TRAINED_SAMPLE = 8


def timed(function, *arguments, **options):
    start = time.process_time()
    return function(*arguments, **options), time.process_time() - start


def speed(corpus):
    """The lists are timed from cold, loading included, and the model once it has loaded."""
    texts = list(hc.read_articles(corpus).headed_texts())
    cases = {"lists": (ListRecogniser(), texts)}
    if find_spec("transformers"):
        TrainedRecogniser().find(["Warm up."])
        cases["trained"] = TrainedRecogniser(), texts[:: len(texts) // TRAINED_SAMPLE]
    rows = []
    for name, (recogniser, sample) in cases.items():
        mentions, finding = timed(recogniser.find, sample)
        _, merging = timed(resolve, mentions)
        words = sum(len(text.split()) for text in sample)
        rows.append((name, words, finding, merging, round(words / (finding + merging))))
    return pd.DataFrame(
        rows, columns=["recogniser", "words", "finding", "merging", "words_a_second"]
    )


def enlarged(corpus, times, path):
    """The corpus so many times over, with words changed so that no copy is a repost."""
    table = hc.read_articles(corpus).table()
    with path.open("w", encoding="utf-8", newline="") as file:
        for copy in range(times):
            texts = []
            for words in table["text"].str.split(" "):
                words[2::3] = [w + "qxzjvkwyhg"[copy] * w.islower() for w in words[2::3]]
                texts.append(" ".join(words))
            table.assign(text=texts).to_csv(file, header=not copy, index=False)


def lengthened(corpus, times, path):
    """The same articles and names, with each text made so many times as long."""
    table = hc.read_articles(corpus).table()
    padding = (" " + table["text"].str.lower()).str.repeat(times - 1)
    table.assign(text=table["text"] + padding).to_csv(path, index=False)


def measure(path):
    """Run in a process of its own, so that the peak of memory is this corpus's."""
    hc.read_articles(pd.DataFrame({"date": ["2018-01-02"], "text": "warm up"}))
    articles, reading = timed(hc.read_articles, path)
    mentions, finding = timed(ListRecogniser().find, articles.headed_texts())
    _, merging = timed(resolve, mentions)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2 ** (
        20 if sys.platform == "darwin" else 10
    )
    row = {"articles": len(articles), "reading": reading, "finding": finding, "merging": merging}
    print(json.dumps(row | {"file_mb": Path(path).stat().st_size / 2**20, "peak_mb": peak}))


def scaling(corpus):
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for how, times in ("enlarge", 1), ("enlarge", 10), ("lengthen", 10):
            command = [sys.executable, __file__]
            path = str(Path(folder) / "news.csv")
            subprocess.run([*command, f"--{how}", str(corpus), str(times), path], check=True)
            output = subprocess.check_output([*command, "--measure", path])
            rows.append({"corpus": f"{how} {times}x", **json.loads(output)})
    return pd.DataFrame(rows)


def whole(corpus):
    """From the file to regimes, by the library and by the command. Run it twice: once compiles."""
    _, library = timed(lambda: hc.key_figures(hc.read_articles(corpus), seed=1))
    program = "import sys; from hemicycle.cli.app import main; sys.exit(main())"
    with tempfile.TemporaryDirectory() as folder:
        before = np.array(os.times()[2:4])
        words = ["key-figures", str(corpus), "--seed", "1", "--out", folder]
        subprocess.run([sys.executable, "-c", program, *words], check=True, capture_output=True)
    command = np.sum(os.times()[2:4] - before)
    return pd.DataFrame(
        {"through": ["library", "command, with report"], "seconds": [library, command]}
    )


def main(parts=("scaling", "speed", "whole")):
    corpus = Path(os.environ["HEMICYCLE_DATA"]) / "news2017" / "NewsArticles.zip"
    # Scaling goes first: a child process inherits its parent's peak of memory.
    for part in sorted(parts):
        table = {"speed": speed, "scaling": scaling, "whole": whole}[part](corpus)
        print(table.round(2).to_string(index=False), end="\n\n", flush=True)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["--enlarge", corpus, times, path]:
            enlarged(corpus, int(times), Path(path))
        case ["--lengthen", corpus, times, path]:
            lengthened(corpus, int(times), Path(path))
        case ["--measure", path]:
            measure(path)
        case []:
            main()
        case parts:
            main(parts)
