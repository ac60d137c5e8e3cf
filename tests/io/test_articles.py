import gzip

import numpy as np
import pandas as pd
import pytest

import hemicycle as hc
from hemicycle.errors import InputError
from hemicycle.io import article_sources, table


def prose(seed, size=200):
    return " ".join(f"w{n}" for n in np.random.default_rng(seed).integers(5000, size=size))


@pytest.fixture
def news():
    return pd.DataFrame(
        {
            "date": ["2018-01-02", "2018-01-20", "2018-02-03"],
            "title": ["Korean talks", "Budget", "=Storm"],
            "outlet": ["Post", "Wire", "Post"],
            "text": [f'Wałęsa said, "no".\n{prose(1)}', f"{prose(2)} on KOREA", prose(3)],
        }
    )


def titles(source, **options):
    return hc.read_articles(source, **options).table()["title"].tolist()


def test_filters(news):
    assert titles(news, keywords="korea") == ["Korean talks", "Budget"]
    assert titles(news, between="2018-01-20..") == ["Budget", "=Storm"]
    assert titles(news, between=(None, "2018-01")) == ["Korean talks", "Budget"]
    assert titles(news, outlets="wire") == ["Budget"]
    assert hc.read_articles(news, keywords="korea", outlets="Post").dropped == {
        "empty": 0, "no date": 0, "other outlet": 1, "no keyword": 1, "duplicate": 0, "repost": 0
    }  # fmt: skip


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"keywords": "orea"}, "3 no keyword"),
        ({"outlets": "Posts"}, "did you mean 'Post'"),
        ({"between": "spring"}, "--between takes dates"),
        ({"columns": {"text": "body"}}, "body"),
    ],
)
def test_refusals_name_the_cause(news, options, message):
    with pytest.raises(InputError, match=message):
        hc.read_articles(news, **options)


def test_the_earliest_of_duplicates_and_reposts_is_kept():
    words = prose(1).split()
    edited = " ".join(["UPDATE:", *words[:90], "changed", *words[91:], "More follows."])
    rows = [
        ("2018-01-03", "repost", edited),
        ("2018-01-02 1:00 pm", "copy", prose(1)),
        ("2018-01-02 9:30 am", "first", prose(1)),
        ("2018-01-04", "half new", " ".join(words[:100]) + " " + prose(2, 100)),
        ("2018-01-05", "empty", " "),
        ("", "undated", prose(3)),
    ]
    news = pd.DataFrame(rows, columns=["date", "title", "text"])
    assert titles(news) == ["first", "half new"]
    assert hc.read_articles(news).dropped == {"empty": 1, "no date": 1, "duplicate": 1, "repost": 1}
    assert len(titles(news, keep_duplicates=True)) == 4


def test_one_template_about_other_people_is_no_repost():
    texts = [f"{name} spoke. {prose(1)}" for name in ("Mary Smith", "John Jones")]
    assert len(hc.read_articles(pd.DataFrame({"date": "2018-01-02", "text": texts}))) == 2


def test_columns_are_found_by_a_word_of_their_name(news):
    news = news.rename(columns={"date": "Publication Date", "text": "full_text", "outlet": "url"})
    news["url"] = "https://www.example.org/" + news["url"]
    assert hc.read_articles(news).table()["outlet"].tolist() == ["example.org"] * 3


WRITERS = {
    "a.csv": lambda news, path: news.to_csv(path, index=False, sep=";"),
    "a.csv.gz": lambda news, path: news.to_csv(path, index=False),
    "a.zip": lambda news, path: news.to_csv(path, index=False),
    "a.parquet": lambda news, path: news.to_parquet(path),
    "a.jsonl": lambda news, path: news.to_json(path, orient="records", lines=True),
}


@pytest.mark.parametrize("name", WRITERS)
def test_a_large_file_is_read_in_pieces_to_the_same_articles(news, name, tmp_path, monkeypatch):
    WRITERS[name](news, tmp_path / name)
    whole = hc.read_articles(tmp_path / name)
    for setting, value in {"LARGE_BYTES": 0, "_PIECE_BYTES": 1500, "_PIECE_ROWS": 2}.items():
        monkeypatch.setattr(article_sources, setting, value)
    monkeypatch.setattr(table, "open_file", None)  # so that reading it whole would fail
    pieces = hc.read_articles(tmp_path / name)
    assert pieces.table()["text"].tolist() == news["text"].tolist()
    assert pieces.table().equals(whole.table())
    assert pieces.provenance == whole.provenance


def test_a_large_irregular_file_is_read_whole(news, tmp_path, monkeypatch):
    monkeypatch.setattr(article_sources, "LARGE_BYTES", 0)
    path = tmp_path / "a.csv.gz"
    path.write_bytes(gzip.compress(("My news\n" + news.to_csv(index=False)).encode("utf-16")))
    assert titles(path) == news["title"].tolist()


def test_a_folder_of_texts(tmp_path):
    (tmp_path / "Post").mkdir()
    (tmp_path / "Post" / "20180102-talks.txt").write_bytes(b"Talks open\r\n\r\nThey met.")
    (tmp_path / "b.txt").write_text("Date: 3 Feb 2018\nSource: Wire\nIt rained.\nIt stopped.")
    assert hc.read_articles(tmp_path).table().astype(str).to_numpy().tolist() == [
        ["2018-01-02", "Talks open", "Post", "They met."],
        ["2018-02-03", "", "Wire", "It rained.\nIt stopped."],
    ]
    (tmp_path / "c.txt").write_text("Undated.")
    with pytest.raises(InputError, match=r"c\.txt has no date"):
        hc.read_articles(tmp_path)


def test_save_and_load(news, tmp_path):
    articles = hc.read_articles(news)
    articles.save(tmp_path / "articles.nc")
    loaded = hc.load(tmp_path / "articles.nc")
    pd.testing.assert_frame_equal(loaded.table(), articles.table())
    assert loaded.provenance == articles.provenance
