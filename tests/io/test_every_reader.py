"""Each way of saving a table, for each reader, gives what the clean table gives."""

import csv
import gzip
import re
import unicodedata
from datetime import date
from io import StringIO

import pandas as pd
import pytest
import rdata

import hemicycle as hc

EARLY, LATE = "2009-03-31", "2017-02-17"
ANN, PEPE, TWEET = "Ann Lee", 'Núñez, "Pepe"', "1234567890123456789"
EDGES = pd.DataFrame({"time": [EARLY, LATE], "source": ["007", ANN], "target": PEPE})


def ties(network):
    return network.edge_table().to_numpy().tolist()


def groups(network):
    return network.node_table()[["time", "node", "group"]].to_numpy().tolist()


def spells(network):
    return network.spells.astype(str).to_numpy().tolist()


def choices(votes):
    return [votes.nodes, votes.items, votes.choices.tolist()]


# A table's rows, how it is read, and what that must give.
READERS = {
    "edges": (
        [["time", "source", "target", "weight"], [EARLY, "007", "NA", "2"], [LATE, ANN, PEPE, "3"]],
        lambda path: ties(hc.read_edges(path)),
        [[EARLY, "007", "NA", 2], [LATE, ANN, PEPE, 3]],
    ),
    "nodes": (
        [
            ["node", "group", "start", "end"],
            ["007", "NA", EARLY, EARLY],
            [ANN, "녹색당", LATE, LATE],
            [PEPE, "NA", EARLY, LATE],
        ],
        lambda path: groups(hc.read_edges(EDGES, nodes=path)),
        [[EARLY, "007", "NA"], [EARLY, PEPE, "NA"], [LATE, ANN, "녹색당"], [LATE, PEPE, "NA"]],
    ),
    "aliases": (
        [["kind", "from", "to"], ["node", "007", "1e5"], ["node", ANN, "김철수"]],
        lambda path: hc.read_edges(EDGES, aliases=path).nodes,
        ("1e5", PEPE, "김철수"),
    ),
    "matrices": (
        [["id", ANN, PEPE], [ANN, "0", "2"], [PEPE, "3", "0"]],
        lambda path: ties(hc.read_matrices(path, directed=True, periods=["1"])),
        [["1", ANN, PEPE, 2], ["1", PEPE, ANN, 3]],
    ),
    "events": (
        [["time", "node", "item"], [EARLY, ANN, TWEET], [LATE, PEPE, "1e5"]],
        lambda path: ties(hc.read_events(path, period="year")),
        [["2009", ANN, TWEET, 1], ["2017", PEPE, "1e5", 1]],
    ),
    "memberships": (
        [["node", "group", "start", "end"], [ANN, "NA", EARLY, LATE], [PEPE, "007", LATE, LATE]],
        lambda path: spells(hc.read_memberships(path)),
        [[ANN, "NA", EARLY, LATE], [PEPE, "007", LATE, LATE]],
    ),
    "wide memberships": (
        [["date", ANN, PEPE], [EARLY, "NA", ""], [LATE, "NA", "007"]],
        lambda path: spells(hc.read_memberships(path, wide=True)),
        [[ANN, "NA", EARLY, LATE], [PEPE, "007", LATE, LATE]],
    ),
    "votes": (
        [["node", "item", "vote", "date"], [ANN, "007", "yea", EARLY], [PEPE, "1e5", "nay", LATE]],
        lambda path: choices(hc.read_votes(path, period="year")),
        [(ANN, PEPE), ("007", "1e5"), [[1, 0], [0, 2]]],
    ),
    "wide votes": (
        [["node", "007", "HR 2"], [ANN, "yea", "nay"], [PEPE, "nay", ""]],
        lambda path: choices(hc.read_votes(path, wide=True)),
        [(ANN, PEPE), ("007", "HR 2"), [[1, 2], [2, 0]]],
    ),
    "follows": (
        [["follower", "node"], [TWEET, ANN], ["007", PEPE]],
        lambda path: ties(hc.read_follows(path)),
        [["all", ANN, TWEET, 1], ["all", PEPE, "007", 1]],
    ),
    "articles": (
        [["date", "outlet", "text"], [EARLY, ANN, f"{PEPE} spoke."], [LATE, "NA", "김철수."]],
        lambda path: hc.read_articles(path).table().astype(str).to_numpy().tolist(),
        [[EARLY, "", ANN, f"{PEPE} spoke."], [LATE, "", "NA", "김철수."]],
    ),
}


def text(rows, **dialect):
    lines = StringIO()
    csv.writer(lines, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return lines.getvalue()


def each(rows, change):
    return [[change(cell) for cell in row] for row in rows]


def dated(rows, spell):
    return each(rows, lambda c: spell(date.fromisoformat(c)) if c in (EARLY, LATE) else c)


def frame(rows):
    return pd.DataFrame(rows[1:], columns=rows[0], dtype=object)


def lettered(rows):
    return [[c.upper() if re.fullmatch("[a-z]+", c) else c for c in rows[0]], *rows[1:]]


TEXTS = {
    "clean": text,
    "semicolons": lambda rows: text(rows, delimiter=";", lineterminator="\r\n"),
    "tabs": lambda rows: "\ufeff" + text(rows, delimiter="\t", lineterminator="\r"),
    "title": lambda rows: text([["Title", *[""] * (len(rows[0]) - 1)], [], *rows, [], [""] * 2]),
    "footnote": lambda rows: text([*rows, [], ["Source: the chamber"]]),
    "spaces": lambda rows: text(each(rows, lambda cell: f" {cell} ")),
    "invisible": lambda rows: text(each(rows, lambda c: f"\u200b{c}\xa0".replace(" ", "\xa0"))),
    "headers": lambda rows: text([row[::-1] for row in lettered(rows)]),
    "remarks": lambda rows: text([[*rows[0], "Remarks"], *([*row, "no"] for row in rows[1:])]),
    "decomposed": lambda rows: unicodedata.normalize("NFD", text(rows)),
    "words": lambda rows: text(dated(rows, lambda day: f"{day:%d-%b-%y}")),
    "zones": lambda rows: text(dated(rows, lambda day: f"{day:%Y/%m/%d} 23:30:00 -05:00")),
    "serials": lambda rows: text(dated(rows, lambda day: (day - date(1899, 12, 30)).days + 0.5)),
}
FILES = {
    "x.txt": lambda rows, path: path.write_text(text(rows), "utf-16"),
    "x.csv.gz": lambda rows, path: path.write_bytes(gzip.compress(text(rows).encode())),
    "x.zip": lambda rows, path: frame(rows).to_csv(path, index=False),
    "x.xlsx": lambda rows, path: frame(dated(rows, lambda day: day)).to_excel(path, index=False),
    "x.parquet": lambda rows, path: frame(dated(rows, lambda day: day)).to_parquet(path),
    "x.jsonl": lambda rows, path: frame(rows).to_json(path, orient="records", lines=True),
    "x.rds": lambda rows, path: rdata.write_rds(path, frame(rows)),
    "x.rda": lambda rows, path: rdata.write_rda(path, {"table": frame(rows)}),
    "x.dta": lambda rows, path: frame(rows).to_stata(path, version=118, write_index=False),
    **{
        name: lambda rows, path, form=form: path.write_bytes(form(rows).encode())
        for name, form in TEXTS.items()
    },
}
# Stata allows no spaces in a column's name, and these tables have ids there.
CASES = [
    (reader, form)
    for reader in READERS
    for form in FILES
    if form != "x.dta" or not reader.startswith(("wide", "matrices"))
]


@pytest.mark.filterwarnings("ignore::pandas.errors.InvalidColumnName")
@pytest.mark.parametrize(("reader", "form"), CASES)
def test_every_form_gives_the_clean_result(tmp_path, reader, form):
    rows, read, expected = READERS[reader]
    FILES[form](rows, tmp_path / form)
    assert read(tmp_path / form) == expected
