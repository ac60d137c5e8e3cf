from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hemicycle.text import mentions
from hemicycle.text.listed import ListRecogniser
from hemicycle.text.resolution import resolve
from hemicycle.text.trained import TrainedRecogniser, named


def forms(*texts, **options):
    return ListRecogniser(**options).find(texts)["form"].tolist()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Former Texas Governor Rick Perry spoke Monday.", ["Rick Perry"]),
        ("On Monday U.S. Sen. Lindsey Graham, R-S.C., objected.", ["Lindsey Graham"]),
        ("They met H.R. McMaster and George H.W. Bush.", ["H.R. McMaster", "George H.W. Bush"]),
        ("It was Angela Merkel's idea. Merkel-led talks failed.", ["Angela Merkel", "Merkel"]),
        ("They met Bashar al-Assad, and al-Assad left.", ["Bashar al-Assad", "al-Assad"]),
        ("They met Ursula von der Leyen.", ["Ursula von der Leyen"]),
        ("They quoted Martin Luther King Jr. at length.", ["Martin Luther King Jr."]),
        ("They met Park Geun-hye, and Park left.", ["Park Geun-hye", "Park"]),
        ("They met Moon Jae-in and Sung-Yoon Lee.", ["Moon Jae-in", "Sung-Yoon Lee"]),
        ("They met Xi Jinping and Kim Jong Un.", ["Xi Jinping", "Kim Jong Un"]),
        ("They met Jarosław Kaczyński.", ["Jarosław Kaczyński"]),
        ("Theresa May won in May. On May 5, May spoke.", ["Theresa May", "May"]),
        ("They met President-elect Zorvath Quillfeather.", ["Zorvath Quillfeather"]),
        ("The White House said that Wall Street and Hong Kong fell.", []),
        ("They flew from San Francisco to John F. Kennedy Airport.", []),
        ("It was held at George Washington University, near Los Angeles.", []),
        ("", []),
    ],
)
def test_finds_people_and_nothing_else(text, expected):
    assert forms(text) == expected


def test_usage_across_the_corpus_decides_an_unlisted_name():
    plain = "They waited for Zorvath Quillfeather."
    assert forms(plain) == []
    assert forms(plain, "Senator Zorvath Quillfeather said no.") == ["Zorvath Quillfeather"] * 2


def test_usage_overrules_a_name_that_looks_like_a_person():
    assert forms("They waited for Victoria Nyanza.") == ["Victoria Nyanza"]
    assert forms(*["They fished in Victoria Nyanza."] * 5) == []


def test_an_ordinary_word_can_be_a_given_name():
    text = (
        "Senator Meadow Quill said the meadow was dry. They asked Meadow Quill, and Meadow Quill."
    )
    assert forms(text) == ["Meadow Quill"] * 3


def test_own_surnames_replace_the_lists():
    assert forms("They waited for Zorvath Quillfeather.", surnames=["Quillfeather"]) == [
        "Zorvath Quillfeather"
    ]


def test_a_roster_is_found_whatever_its_words_or_script():
    found = forms(
        "They met Summer Bridge. 어제 홍길동은 말했다.", roster=["Summer Bridge", "홍길동"]
    )
    assert found == ["Summer Bridge", "홍길동"]


def test_shards_and_executors_change_nothing(monkeypatch):
    texts = ["Senator Zorvath Quill said no.", "", "They met Zorvath Quill and Mary Smith."] * 9
    whole = ListRecogniser().find(texts)
    monkeypatch.setattr(mentions, "_SHARD_CHARACTERS", 20)
    with ThreadPoolExecutor(2) as pool:
        pd.testing.assert_frame_equal(ListRecogniser().find(iter(texts), pool), whole)
    assert len(whole) == 27


PIECES = (
    "Mr. Dr al- Al van Kim Jong-un J. R. Jr. 's Mary Smith Ó İ ǅ ß II I - ’ . , \n \ufffd _ 9 The"
)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([*PIECES.split(" "), *" " * 20])).map("".join))
def test_any_text_gives_spans_that_hold_their_forms(text):
    found = ListRecogniser().find([text])
    assert len(resolve(found)) == len(found)
    for start, end, form in found[["start", "end", "form"]].to_numpy():
        assert form.split()[-1].casefold() in text[start:end].replace("’", "'").casefold()


def test_a_models_spans_are_mended_and_lose_their_titles():
    text = "President Kim Jong-un met Mrs. O'Neill."
    spans = [(0, 18), (31, 32), (33, 38)]
    assert list(named(text, spans)) == [
        (10, 21, "Kim Jong-un", "president"),
        (31, 38, "O'Neill", "mrs"),
    ]


def test_the_trained_recogniser_reads_past_its_window():
    pytest.importorskip("transformers", reason="the ner extra is not installed")
    text = "Angela Merkel spoke. " + "It rained all day. " * 60 + "The White House met Kim Jong-un."
    assert TrainedRecogniser().find([text, ""])["form"].tolist() == ["Angela Merkel", "Kim Jong-un"]
