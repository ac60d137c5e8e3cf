"""The simulated files that `all.py` times. Each function writes into the current folder."""

from itertools import product

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

import hemicycle as hc

_GIVEN = ("Ada", "Bruno", "Cleo", "Dorian", "Elda", "Greta", "Hugo", "Ines")
_SURNAMES = [
    start + end
    for end, start in product(
        ("wick", "quill", "spindle", "whistle", "moor", "ridge", "mint", "water"),
        ("Amber", "Bell", "Cinder", "Dapple", "Elm", "Gloam", "Hazel", "Ink"),
    )
]


def made_up_names(count):
    """Up to 64."""
    return [f"{_GIVEN[k % len(_GIVEN)]} {name}" for k, name in enumerate(_SURNAMES[:count])]


def _write(name, table):
    pyarrow.csv.write_csv(pa.table(table), name, pyarrow.csv.WriteOptions(quoting_style="none"))


def _named(prefix, numbers):
    return pa.array([f"{prefix}{number}" for number in range(numbers.max() + 1)]).take(numbers)


def nothing(_seed, **_size):
    pass


def _edge_table(seed, rows):
    """Rows in no order. A pair that comes up twice has the same weight both times."""
    rng = np.random.default_rng(seed)
    source, target = rng.integers(max(rows // 200, 100), size=(2, rows))
    columns = {
        "time": 2000 + rng.integers(20, size=rows),
        "source": _named("user", source),
        "target": _named("user", target),
        "weight": 1 + (source + target) % 9,
    }
    return pa.table(columns)


def edges(seed, rows):
    _write("edges.csv", _edge_table(seed, rows))


def parquet_edges(seed, rows):
    _edge_table(seed, rows).to_pandas().to_parquet("edges.parquet")


def workbook_edges(seed, rows):
    _edge_table(seed, rows).to_pandas().to_excel("edges.xlsx", index=False)


def matrix(seed, rows):
    above = np.triu(np.random.default_rng(seed).poisson(0.2, (rows, rows)), 1)
    names = [f"user{number}" for number in range(rows)]
    pd.DataFrame(above + above.T, names, names).to_csv("matrix.csv")


def events(seed, rows):
    rng = np.random.default_rng(seed)
    node, item = rng.integers(500, size=rows), rng.integers(rows // 20, size=rows)
    time = 2010 + rng.integers(10, size=rows)
    _write("events.csv", {"time": time, "node": _named("user", node), "item": _named("tag", item)})


def memberships(seed, rows):
    term, node = np.divmod(np.arange(rows), rows // 20)
    party = np.random.default_rng(seed).integers(8, size=rows)
    _write("seats.csv", {"node": _named("m", node), "group": _named("p", party), "term": term})


def votes(seed, members, items):
    from hemicycle.data.votes import NAY, YEA

    choices = hc.simulate_spectrum(members, items=items, followers=1, seed=seed).votes.choices
    node, item = np.indices(choices.shape).reshape(2, -1)
    vote = np.select([choices == YEA, choices == NAY], ["yea", "nay"], "absent").ravel()
    _write("votes.csv", {"node": _named("m", node), "item": item, "vote": vote})


def vote_rows(seed, rows):
    members = min(500, rows // 20)
    votes(seed, members, rows // members)


def follows(seed, accounts, followers):
    sizes = {"items": 1, "followers": followers, "mean_follows": 20}
    network = hc.simulate_spectrum(accounts, **sizes, seed=seed).follows
    follower, account = network.ties[0][accounts:].nonzero()
    _write("follows.csv", {"follower": follower, "node": _named("a", account)})
    names, parties = _named("a", np.arange(accounts)), network.membership[0, :accounts]
    _write("accounts.csv", {"node": names, "group": _named("p", parties)})


def follow_rows(seed, rows):
    follows(seed, 176, rows // 20)


def news(seed, articles, people, weeks):
    timing = {"weeks": weeks, "change_at": weeks // 2, "per_week": articles // weeks}
    table = hc.simulate_articles(made_up_names(people), **timing, seed=seed)
    table.to_csv("news.csv", index=False)


def article_rows(seed, rows):
    news(seed, rows, people=60, weeks=10)


def spread_out(seed, nodes, periods):
    """A mean degree of about 20, whatever the size."""
    spread = {"tau": (nodes / 12.5) ** 0.5}
    network = hc.simulate_clsna(nodes=nodes, periods=periods, parameters=spread, seed=seed).network
    network.save("network.nc")


def polarizing(seed, nodes, periods, **_sampling):
    hc.simulate_clsna(nodes=nodes, periods=periods, seed=seed).network.save("network.nc")


def moving(seed, nodes, periods, **_sampling):
    hc.simulate_paths(nodes=nodes, periods=periods, seed=seed).network.save("network.nc")


def breaking(seed, nodes, periods):
    truth = hc.simulate_regimes("split-merge", nodes=nodes, periods=periods, seed=seed)
    truth.network.save("network.nc")


def fits(seed, nodes, periods):
    """Two short fits, which keep as many states as any longer one would."""
    network = hc.simulate_clsna(nodes=nodes, periods=periods, seed=seed).network
    for name, model in {"fit.nc": hc.CLSNA(), "rival.nc": hc.CLSNA(forces="none")}.items():
        model.fit(network, seed=seed, warmup=60, draws=100).save(name)
