"""The rows of `all.py`. To add some, add a `Feature` to `FEATURES`."""

from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import baselines
import inputs
import pandas as pd

import hemicycle as hc


@dataclass(frozen=True)
class Feature:
    """A row for each of `sizes`. Everything runs in the folder that `write` has filled.

    A size is a dict. Its entries fill in `title` and `command`, are the keywords of `write`, and
    are attributes of the case that `call` gets, along with `seed` and `given`.
    """

    title: str
    write: Callable[..., None]  # (seed, **size); features with the same one share their folders
    tiny: dict  # the size for warming up, and for --quick
    sizes: Sequence[dict]
    given: Callable[[], object] = lambda: None  # what the call needs at hand; not timed
    call: Callable[[Namespace], object] | None = None
    command: str = ""
    peer: baselines.Peer | None = None
    cold: bool = False  # whether the command starts with no compiled code


OUT = "--out out --overwrite"
ANALYSIS = f"--seed {{seed}} {OUT}"
TINY_FIT = {"nodes": 16, "periods": 4, "warmup": 20, "draws": 20}
SMALL_FIT = {"nodes": 60, "periods": 6, "warmup": 500, "draws": 500}
LARGE_FIT = {"nodes": 200, "periods": 10, "warmup": 300, "draws": 200}
FIT = "{nodes:,} nodes × {periods} periods, 4 chains of {warmup} + {draws}"
FIT_OPTIONS = f"network.nc --warmup {{warmup}} --draws {{draws}} {ANALYSIS}"
TINY_REGIMES = {"nodes": 12, "periods": 4}
TINY_NEWS = {"articles": 120, "people": 8, "weeks": 3}
TINY_VOTES = {"members": 20, "items": 30}


def network():
    return hc.load("network.nc")


def reading(what, write, reader, file, rows, command="", peer=None):
    return Feature(
        f"read {what}, {{rows:,}} rows",
        write,
        {"rows": 400},
        [{"rows": count} for count in rows],
        call=lambda _: getattr(hc, reader)(file),
        command=command,
        peer=baselines.pandas(peer or (lambda: pd.read_csv(file, dtype=str, na_filter=False))),
    )


def latent(title, write, model, command, sizes, peer=None):
    """`model` is a function, so that a process imports only the model that it times."""
    return Feature(
        f"{title}, {FIT}",
        write,
        TINY_FIT,
        sizes,
        network,
        lambda case: model().fit(case.given, seed=case.seed, warmup=case.warmup, draws=case.draws),
        f"{command} {FIT_OPTIONS}",
        peer,
    )


def of_a_fit(title, call, command="", given=lambda: hc.load("fit.nc"), small=False):
    sizes = [{"nodes": 40, "periods": 5}] * small + [{"nodes": 200, "periods": 10}]
    title += ", {nodes} nodes × {periods} periods"
    return Feature(title, inputs.fits, {"nodes": 16, "periods": 3}, sizes, given, call, command)


def first_run(command, write, size, options):
    title = f"first run of `{command}` on a tiny input, which compiles"
    return Feature(title, write, size, [size], command=f"{command} {options}", cold=True)


def find_people(case):
    from hemicycle.text.listed import ListRecogniser
    from hemicycle.text.resolution import resolve

    return resolve(ListRecogniser().find(case.given))


FEATURES = {
    "help": Feature("`--help`", inputs.nothing, {}, [{}], command="--help"),
    "read-edges": reading(
        "edges", inputs.edges, "read_edges", "edges.csv", [10_000, 10_000_000], "network edges.csv"
    ),
    "read-parquet": reading(
        "edges in Parquet",
        inputs.parquet_edges,
        "read_edges",
        "edges.parquet",
        [1_000_000],
        "network edges.parquet",
        lambda: pd.read_parquet("edges.parquet"),
    ),
    "read-workbook": reading(
        "edges in a workbook",
        inputs.workbook_edges,
        "read_edges",
        "edges.xlsx",
        [30_000],
        "network edges.xlsx",
        lambda: pd.read_excel("edges.xlsx", dtype=str, engine="calamine"),
    ),
    "read-matrices": reading(
        "a square matrix",
        inputs.matrix,
        "read_matrices",
        "matrix.csv",
        [1_500],
        "network matrix.csv --from matrices",
    ),
    "read-events": reading(
        "events",
        inputs.events,
        "read_events",
        "events.csv",
        [1_000_000],
        "network events.csv --from events",
    ),
    "read-memberships": reading(
        "memberships",
        inputs.memberships,
        "read_memberships",
        "seats.csv",
        [100_000],
        "network seats.csv --from memberships",
    ),
    "read-votes": reading("votes", inputs.vote_rows, "read_votes", "votes.csv", [1_000_000]),
    "read-follows": reading(
        "follows", inputs.follow_rows, "read_follows", "follows.csv", [1_000_000]
    ),
    "read-articles": reading("articles", inputs.article_rows, "read_articles", "news.csv", [5_000]),
    "polarization": latent(
        "polarization",
        inputs.polarizing,
        lambda: hc.CLSNA(),
        "polarization",
        [SMALL_FIT, LARGE_FIT],
        baselines.NUMPYRO_POLARIZATION,
    ),
    "breaks": latent(
        "polarization with `--breaks auto`",
        inputs.polarizing,
        lambda: hc.CLSNA(breaks="auto"),
        "polarization --breaks auto",
        [SMALL_FIT],
    ),
    "sparse": Feature(
        "polarization, sparse, {nodes:,} nodes × {periods} periods, 1 chain of 20 + 10",
        inputs.spread_out,
        {"nodes": 30, "periods": 3},
        [{"nodes": 3000, "periods": 4}],
        network,
        lambda case: baselines.brief_fit("sparse", case.given, case.seed),
        f"polarization network.nc --kernel sparse --chains 1 --warmup 20 --draws 10 {ANALYSIS}",
        baselines.EXACT_KERNEL,
    ),
    "paths": latent(
        "paths",
        inputs.moving,
        lambda: hc.LatentPath(),
        "paths",
        [SMALL_FIT, LARGE_FIT],
        baselines.NUMPYRO_PATHS,
    ),
    "regimes": Feature(
        "regimes, {nodes} nodes × {periods} periods",
        inputs.breaking,
        TINY_REGIMES,
        [{"nodes": 30, "periods": 24}, {"nodes": 150, "periods": 40}],
        network,
        lambda case: hc.HMTM().fit(case.given, seed=case.seed),
        f"regimes network.nc {ANALYSIS}",
    ),
    "key-figures": Feature(
        "key figures, {articles:,} articles on {people} people over {weeks} weeks",
        inputs.news,
        TINY_NEWS,
        [
            {"articles": 400, "people": 16, "weeks": 8},
            {"articles": 6000, "people": 60, "weeks": 12},
        ],
        lambda: hc.read_articles("news.csv"),
        lambda case: hc.key_figures(case.given, seed=case.seed),
        f"key-figures news.csv {ANALYSIS}",
    ),
    "names": Feature(
        "find and merge names, {articles:,} articles",
        inputs.news,
        TINY_NEWS,
        [{"articles": 6000, "people": 60, "weeks": 12}],
        lambda: pd.read_csv("news.csv")["text"].tolist(),
        find_people,
        peer=baselines.TRAINED_RECOGNISER,
    ),
    "spectrum-votes": Feature(
        "spectrum from votes, {members} members × {items:,} roll calls",
        inputs.votes,
        TINY_VOTES,
        [{"members": 100, "items": 200}, {"members": 435, "items": 1200}],
        lambda: hc.read_votes("votes.csv"),
        lambda case: hc.Spectrum().fit(case.given, seed=case.seed),
        f"spectrum --votes votes.csv {ANALYSIS}",
        baselines.PSCL,
    ),
    "spectrum-follows": Feature(
        "spectrum from follows, {accounts} accounts × {followers:,} followers of 20",
        inputs.follows,
        {"accounts": 40, "followers": 100},
        [{"accounts": 60, "followers": 2_000}, {"accounts": 176, "followers": 100_000}],
        lambda: hc.read_follows("follows.csv", nodes="accounts.csv"),
        lambda case: hc.Spectrum().fit(case.given, seed=case.seed),
        f"spectrum --follows follows.csv --nodes accounts.csv {ANALYSIS}",
    ),
    "checks": of_a_fit("predictive checks", lambda case: case.given.checks()),
    "comparison": of_a_fit(
        "compare two fits",
        lambda case: hc.compare(case.given),
        f"compare fit.nc rival.nc {OUT}",
        given=lambda: [hc.load("fit.nc"), hc.load("rival.nc")],
    ),
    "forecast": of_a_fit("forecast", lambda case: case.given.forecast()),
    "figure": of_a_fit(
        "figure of positions, as PNG", lambda case: hc.plot.positions(case.given).savefig("map.png")
    ),
    "report": of_a_fit(
        "report",
        lambda case: hc.report(case.given, "report.html", overwrite=True),
        "report fit.nc --out report.html --overwrite",
        small=True,
    ),
    "save": of_a_fit("save a fit", lambda case: case.given.save("copy.nc", overwrite=True)),
    "load": of_a_fit("load a fit", lambda _: hc.load("fit.nc"), given=lambda: None),
    "demo": Feature(
        "`demo`",
        inputs.nothing,
        {"options": "--warmup 20 --draws 20"},
        [{"options": ""}],
        command=f"demo {{options}} {OUT}",
    ),
    "cold-polarization": first_run("polarization", inputs.polarizing, TINY_FIT, FIT_OPTIONS),
    "cold-regimes": first_run("regimes", inputs.breaking, TINY_REGIMES, f"network.nc {ANALYSIS}"),
    "cold-spectrum": first_run(
        "spectrum", inputs.votes, TINY_VOTES, f"--votes votes.csv {ANALYSIS}"
    ),
}
