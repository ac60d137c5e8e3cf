import json
from itertools import combinations

import pandas as pd
import pytest

import hemicycle as hc
from hemicycle.cli.app import main
from hemicycle.errors import InputError, ModelError
from hemicycle.models.key_figures.simulation import simulate_articles

NAMES = [
    f"{given} {surname}"
    for given, surname in zip(
        ["Ada", "Bruno", "Cleo", "Dorian", "Elda", "Falk", "Greta", "Hob", "Ines", "Jory"] * 2,
        "Amberwick Bellquill Cinderby Dapplemoor Elmspindle Fernwhistle Gloamridge Hazelmint "  # noqa: SIM905
        "Inkwater Juniperus Kettleby Larkspire Mossgrove Nettlefold Oakenshaw Pebbleton".split(),
        strict=False,
    )
]
QUICK = {"shuffles": 0, "seed": 1}


@pytest.fixture(scope="module")
def news():
    return simulate_articles(NAMES, weeks=8, change_at=5, per_week=50, seed=1)


@pytest.fixture(scope="module")
def articles(news):
    return hc.read_articles(news)


@pytest.fixture(scope="module")
def result(articles):
    return hc.key_figures(articles, seed=1)


def selected_breaks(result):
    breaks = result.breaks()
    return breaks["time"][breaks["selected"]].tolist()


def assert_same_tables(one, other):
    tables = other.tables()
    assert one.tables().keys() == tables.keys()
    for name, table in one.tables().items():
        pd.testing.assert_frame_equal(table, tables[name], obj=name)


def test_the_people_and_the_planted_change_are_found(result):
    assert sorted(result.people()["name"]) == sorted(NAMES)
    assert selected_breaks(result) == ["2031-W07"]
    assert result.regime_figures()["regime"].unique().tolist() == [1, 2]


def test_ties_count_the_articles_that_name_both(news, result):
    weeks = pd.to_datetime(news["date"]).dt.strftime("%G-W%V")
    expected = pd.Series(
        (week, *pair)
        for week, text in zip(weeks, news["text"], strict=True)
        for pair in combinations(sorted(name for name in NAMES if name in text), 2)
    ).value_counts()
    edges = result.network.edge_table().set_index(["time", "source", "target"])["weight"]
    assert edges.to_dict() == expected.to_dict()


def test_headlines_come_from_their_regime(news, result):
    headlines = result.regime_headlines()
    assert set(headlines["headline"]) <= set(news["title"])
    assert ((headlines["date"] >= "2031-02-10") == (headlines["regime"] == 2)).all()


def test_uneven_volume_and_a_stray_date_make_no_break():
    volume = [2, 3, 20, 200, 15, 0, 120, 30]
    news = simulate_articles(NAMES, weeks=8, change_at=None, per_week=volume, seed=2)
    news.loc[0, "date"] = "2021-01-06"
    result = hc.key_figures(hc.read_articles(news), seed=1)
    assert selected_breaks(result) == []
    assert len(result.summary()) == len(NAMES)
    assert result.periods()["articles"].tolist() == [1, *volume[1:]]
    assert result.network.unobserved[5].nnz == len(NAMES) * (len(NAMES) - 1)


def test_a_new_outlet_with_other_interests_makes_no_break(news):
    outlet = (news["date"] >= "2031-02-10").map({False: "Old", True: "New"})
    result = hc.key_figures(hc.read_articles(news.assign(outlet=outlet)), shuffles=3, seed=1)
    assert selected_breaks(result) == []


def test_row_order_changes_nothing(news, articles):
    shuffled = hc.read_articles(news.sample(frac=1, random_state=1))
    assert_same_tables(hc.key_figures(shuffled, **QUICK), hc.key_figures(articles, **QUICK))


def test_save_and_load_keep_every_table_and_no_text(result, news, tmp_path):
    result.save(tmp_path / "result.nc")
    loaded = hc.load(tmp_path / "result.nc")
    assert_same_tables(loaded, result)
    assert loaded.finding() == result.finding()
    content = (tmp_path / "result.nc").read_bytes()
    assert not any(text.encode() in content for text in news["text"])


def test_the_alias_table_comes_back_unchanged_or_edited(articles, result):
    table = result.aliases()
    again = hc.key_figures(articles, aliases=table, **QUICK)
    pd.testing.assert_frame_equal(again.aliases(), table)
    table["to"] = table["to"].replace({NAMES[0]: NAMES[1], NAMES[2]: ""})
    people = hc.key_figures(articles, aliases=table, **QUICK).people().set_index("name")
    before = result.people().set_index("name")["mentions"]
    assert sorted(people.index) == sorted([NAMES[1], *NAMES[3:]])
    assert people.loc[NAMES[1], "mentions"] == before[NAMES[:2]].sum()


def test_drop_roster_and_thresholds(articles):
    roster = [*NAMES[:3], "Nobody Atall"]
    result = hc.key_figures(articles, roster=roster, drop="amberwick", **QUICK)
    assert result.network.nodes == tuple(NAMES[1:3])
    assert "'Nobody Atall'" in " ".join(result.notes())
    assert "at least 4 key figures" in result.finding()[1]
    assert hc.key_figures(articles, min_mentions=10_000, **QUICK).summary().empty
    with pytest.raises(InputError, match="did you mean 'Ada Amberwick'"):
        hc.key_figures(articles, drop="Ada Amberwik")


@pytest.mark.parametrize("text", ["nobody at all", "They met Mary Smith."])
def test_a_tiny_corpus_is_saved_and_reported(text, tmp_path):
    result = hc.key_figures(hc.read_articles(pd.DataFrame({"date": ["2018-01-02"], "text": text})))
    result.save(tmp_path / "result.nc")
    assert_same_tables(hc.load(tmp_path / "result.nc"), result)
    hc.report(result, tmp_path / "report.html")
    assert "at least two key figures" in (tmp_path / "report.html").read_text()
    with pytest.raises(ModelError, match="min-mentions"):
        _ = result.network


def test_the_command_writes_a_network_that_feeds_other_commands(news, tmp_path):
    news.assign(title="<script>x</script> " + news["title"]).to_csv(tmp_path / "news.csv")
    out = tmp_path / "out"
    words = ["key-figures", str(tmp_path / "news.csv"), "--shuffles", "2", "--drop", NAMES[0]]
    assert main([*words, "--out", str(out), "--seed", "1"]) == 0
    assert pd.read_csv(out / "people.csv").columns[:4].tolist() == [
        "name", "articles", "periods", "aliases"
    ]  # fmt: skip
    assert pd.read_csv(out / "breaks.csv").query("selected")["time"].tolist() == ["2031-W07"]
    assert json.loads((out / "run.json").read_text())["inputs"][0]["name"] == "news.csv"
    page = (out / "report.html").read_text()
    assert "&lt;script&gt;x" in page
    assert "<script>x" not in page
    assert main(["network", str(out / "network.nc"), "--out", str(tmp_path / "copy.nc")]) == 0
    assert hc.load(tmp_path / "copy.nc").nodes == tuple(sorted(NAMES[1:]))


def test_the_people_of_a_real_corpus(real_data):
    articles = hc.read_articles(real_data / "news2017" / "NewsArticles.zip")
    result = hc.key_figures(articles, seed=1)
    people = result.people().set_index("name")
    trumps = ["Donald Trump", "Ivanka Trump", "Melania Trump"]
    others = ["Bill Clinton", "Hillary Clinton", "Kim Jong-un", "Kim Jong-nam", "Kim Jong-il"]
    assert (people.loc[[*trumps, *others], "articles"] >= 10).all()
    assert not {"White House", "Hong Kong", "Wall Street"} & set(people.index)
    assert result.dropped().set_index("reason").loc["stray date", "articles"] == 3
    assert len(result.summary()) > 50
    assert "2017-W06" not in selected_breaks(result)  # where eight more outlets begin
