"""Files as people save them give the clean file's result, or a message that settles them."""

import gzip
import unicodedata
import zipfile
from io import StringIO

import numpy as np
import pandas as pd
import pytest
import rdata
from hypothesis import given, settings
from hypothesis import strategies as st

from hemicycle import read_edges
from hemicycle.data import limits
from hemicycle.errors import InputError, LimitError
from hemicycle.io.export import write_csv
from hemicycle.io.table import Layout, Reading

CLEAN = """time,source,target,weight
2009-03-31,007,NA,1.5
2009-03-31,1e5,1234567890123456789,2
2017-02-07,"Núñez, ""Pepe""\",김철수,
"""
FRAME = pd.read_csv(StringIO(CLEAN), dtype=str, keep_default_na=False)
TYPED = FRAME.assign(time=pd.to_datetime(FRAME["time"]), weight=[1.5, 2, np.nan])


def dated(first, second):
    return CLEAN.replace("2009-03-31", first).replace("2017-02-07", second)


def zipped(path):
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("data/edges.csv", CLEAN)
        archive.writestr("__MACOSX/._edges.csv", "x")


TEXTS = {
    "semicolons": TYPED.to_csv(sep=";", decimal=",", index=False),
    "tabs": FRAME.to_csv(sep="\t", index=False),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": "\ufeff" + CLEAN,
    "title": "Ties,,,\n,,,\n" + CLEAN + "\n,,,\n",
    "spaces": CLEAN.replace("31,", "31 , ").replace("07,", "07, "),
    "headers": FRAME.rename(columns=str.upper).iloc[:, ::-1].to_csv(index=False),
    "decomposed": unicodedata.normalize("NFD", CLEAN),
    "slashes": dated("2009/3/31", "2017/2/7"),
    "words": dated("31-Mar-09", "7 Feb 2017"),
    "day first": dated("31/03/2009", "07/02/2017"),
    "month first": dated("3/31/2009", "2/7/2017 9:05 PM"),
    "zones": dated("2009-03-31T23:30:00-05:00", "Tue Feb 07 20:19:24 +0000 2017"),
}
WRITERS = {
    "utf16.txt": lambda p: p.write_text(CLEAN, "utf-16"),
    "x.csv.gz": lambda p: p.write_bytes(gzip.compress(CLEAN.encode())),
    "x.zip": zipped,
    "x.xlsx": lambda p: TYPED.to_excel(p, index=False, startrow=2, startcol=1),
    "x.parquet": lambda p: TYPED.to_parquet(p),
    "x.jsonl": lambda p: TYPED.to_json(p, orient="records", lines=True, date_format="iso"),
    "x.dta": lambda p: TYPED.to_stata(p, version=118),
    "x.rds": lambda p: rdata.write_rds(p, FRAME.astype(object)),
    "x.rda": lambda p: rdata.write_rda(p, {"edges": FRAME.astype(object)}),
    **{name: lambda p, text=text: p.write_bytes(text.encode()) for name, text in TEXTS.items()},
}


@pytest.mark.parametrize("name", WRITERS)
def test_every_form_gives_the_clean_result(tmp_path, name):
    WRITERS[name](tmp_path / name)
    assert read_edges(tmp_path / name).edge_table().fillna(-1).to_numpy().tolist() == [
        ["2009-03-31", "1e5", "1234567890123456789", 2],
        ["2009-03-31", "007", "NA", 1.5],
        ["2017-02-07", 'Núñez, "Pepe"', "김철수", -1],
    ]


@pytest.mark.parametrize(
    ("rows", "message", "option", "expected"),
    [
        ("01/02/2017,a,b,1", "row 3.*--date-order", {"date_order": "dmy"}, ["2017-02-01", 1]),
        ('1,a,b,"1,234"', "row 3, column 'weight'.*--decimal", {"decimal": "."}, ["1", 1234]),
        ("1,a,b,1\n1,b,a,2", "row 4.*row 3.*--repeats", {"repeats": "sum"}, ["1", 3]),
    ],
)
def test_ambiguity_names_the_option_that_settles_it(tmp_path, rows, message, option, expected):
    path = tmp_path / "x.csv"
    path.write_text(f"time,source,target,weight\n\n{rows}\n")
    with pytest.raises(InputError, match=f"x.csv, {message}"):
        read_edges(path)
    assert read_edges(path, **option).edge_table()[["time", "weight"]].iloc[0].tolist() == expected


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("1,a,b,x", "row 2.*not a number"),
        ("1,a,b,０", "row 2.*not a number"),
        ("1,a,,1", "row 2, column 'target'.*blank"),
        ("1,a,b,1\n1,Smith, J,b,1", "row 3: there are 5 cells"),
        ('1,a,b,"1\n2,a,b,1', "row 2: a quotation mark"),
        ("1,1.23457E+18,b,1", "lost digits"),
        ("2017-01-01,a,b,1\n2017-02-30,a,b,1", "row 3.*not a date"),
        ("", "no rows"),
    ],
)
def test_faults_name_their_row(tmp_path, rows, message):
    (tmp_path / "x.csv").write_text(f"time,source,target,weight\n{rows}\n")
    with pytest.raises(InputError, match=message):
        read_edges(tmp_path / "x.csv")


def test_a_stated_encoding_is_used(tmp_path):
    (tmp_path / "x.csv").write_text("source,target\nŁódź,Żary\n", "cp1250")
    assert read_edges(tmp_path / "x.csv", encoding="cp1250").nodes == ("Łódź", "Żary")


def test_a_windows_encoding_is_inferred_and_named(tmp_path):
    names = ["Владимир Рыжков", "Геннадий Зюганов", "Григорий Явлинский", "Ирина Хакамада"]
    rows = "".join(f"{source},{names[0]}\n" for source in names[1:])
    (tmp_path / "x.csv").write_text(f"source,target\n{rows}", "cp1251")
    network = read_edges(tmp_path / "x.csv")
    assert list(network.nodes) == names
    assert "read as cp1251" in network.notes[0]


@pytest.mark.parametrize(
    ("names", "encoding"),
    [
        (["François Hollande", "Ségolène Royal", "Michèle Alliot", "Benoît Hamon"], "cp1252"),
        (["Lech Wałęsa", "Józef Oleksy", "Elżbieta Kruk", "Michał Kamiński"], "cp1250"),
        (["김철수", "이영희", "박근혜", "문재인"], "cp949"),
        (["a", "Żak"], "utf-8"),
        (["a", "éé"], "utf-8"),
    ],
)
def test_names_survive_their_encoding(tmp_path, names, encoding):
    rows = "".join(f"{source},{names[0]}\n" for source in names[1:])
    (tmp_path / "x.csv").write_text(f"source,target\n{rows}", encoding)
    assert set(read_edges(tmp_path / "x.csv").nodes) == set(names)


def test_the_first_accent_may_be_in_the_last_row(tmp_path):
    (tmp_path / "x.csv").write_text("source,target\n" + "abc,def\n" * 40_000 + "abc,é", "utf-8")
    assert read_edges(tmp_path / "x.csv").nodes == ("abc", "def", "é")


def test_limits(tmp_path, monkeypatch):
    with pytest.raises(LimitError, match=r"periods.*mistyped year.*row 3"):
        read_edges(FRAME.replace("2017-02-07", "2917-02-07"), period="day")
    (tmp_path / "x.gz").write_bytes(gzip.compress(CLEAN.encode() * 100))
    monkeypatch.setattr(limits, "MAX_BYTES", 1000)
    with pytest.raises(LimitError, match="bytes"):
        read_edges(tmp_path / "x.gz")


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.lists(st.text("=+-@',;\"\t\n\rab1 é", min_size=1).map(str.strip), min_size=1, max_size=5))
def test_written_text_is_inert_and_reads_back(tmp_path_factory, texts):
    path = tmp_path_factory.mktemp("csv") / "x.csv"
    write_csv(pd.DataFrame({"x": -1.5, "label": texts}), path)
    plain = pd.read_csv(path, dtype={"label": str}, keep_default_na=False)
    assert (plain["x"] == -1.5).all()
    assert not plain["label"].str.match(r"[=+@]|-(?!1+$)").any()
    assert Reading().table(path, Layout("t", ("x", "label")))["label"].texts().tolist() == texts
