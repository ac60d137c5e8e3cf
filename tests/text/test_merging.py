import pytest

from hemicycle.errors import InputError
from hemicycle.text.listed import ListRecogniser
from hemicycle.text.merging import merge
from hemicycle.text.resolution import resolve


@pytest.mark.parametrize(
    ("usual", "variant"),
    [
        ("Kim Jong-un", "Kim Jong Un"),
        ("Kim Jong-un", "Kim Jung Eun"),
        ("Kim Jong-un", "Kim Jeong-eun"),
        ("Kim Jong-un", "Kim Jongun"),
        ("Kim Jong-un", "Jong-un Kim"),
        ("Kim Jong-un", "Jong Un Kim"),
        ("Ri Sol-ju", "Lee Seol-joo"),
        ("Park Geun-hye", "Pak Kun-hye"),
        ("Tsai Ing-wen", "Tsai Ing Wen"),
        ("Xi Jinping", "Xi Jin-ping"),
        ("Xi Jinping", "Jinping Xi"),
        ("Shinzo Abe", "Abe Shinzo"),
        ("Nikki Haley", "Nikki R. Haley"),
        ("Hillary Clinton", "Hillary Rodham Clinton"),
        ("Hillary Clinton", "Hilary Clinton"),
        ("Bill Clinton", "William Jefferson Clinton"),
        ("Jim Mattis", "James N. Mattis"),
        ("H.R. McMaster", "HR McMaster"),
        ("H.R. McMaster", "H. R. McMaster"),
        ("François Hollande", "Francois Hollande"),
        ("Lech Wałęsa", "Lech Walesa"),
        ("Jean-Claude Juncker", "Jean Claude Juncker"),
        ("Bashar al-Assad", "Bashar Assad"),
        ("Sergey Lavrov", "Sergei Lavrov"),
        ("Rex Tillerson", "Rex Tilerson"),
        ("Rex Tillerson", "Rex Tillersno"),
        ("Vladimir Putin", "Vladmir Putin"),
        ("Enrique Peña Nieto", "Pena Nieto"),
        ("George H.W. Bush", "H.W. Bush"),
    ],
)
def test_variants_merge(usual, variant):
    assert merge({variant: 1, usual: 4}) == {usual: usual, variant: usual}


@pytest.mark.parametrize(
    "names",
    [
        [
            "Kim Jong-un",
            "Kim Jong-nam",
            "Kim Jong-il",
            "Kim Yo-jong",
            "Kim Yong-nam",
            "Kim Il-sung",
        ],
        ["Donald Trump", "Donald Trump Jr.", "Ivanka Trump", "Ivana Trump", "Melania Trump"],
        ["George W. Bush", "George H.W. Bush", "Jeb Bush"],
        ["Marine Le Pen", "Jean-Marie Le Pen"],
        ["Daniel Smith", "Danielle Smith", "Mario Smith", "Maria Smith"],
        ["Robert Johnson", "Robert Johnston"],
        ["Patrick Doyle", "Patricia Doyle"],
        ["Li Xiaoping", "Li Xiaopeng", "Li Peng"],
        ["Henry James", "James Henry"],
        ["John Paul Jones", "John Paul", "Paul Jones"],
        ["Elizabeth II", "Elizabeth III"],
    ],
)
def test_relatives_and_namesakes_stay_apart(names):
    counts = {name: 4 if name == names[0] else 1 for name in names}
    assert merge(counts) == {name: name for name in names}


def test_a_form_that_fits_two_people_joins_neither_unless_one_dominates():
    counts = {"George W. Bush": 4, "George H.W. Bush": 3, "George Bush": 2}
    assert merge(counts)["George Bush"] == "George Bush"
    assert merge(counts | {"George W. Bush": 40})["George Bush"] == "George W. Bush"


def test_a_roster_names_its_people_and_keeps_them_apart():
    merged = merge({"Jim Smith": 9, "Mike Jones": 5}, ["Jim Smith", "James Smith", "Michael Jones"])
    assert merged["Mike Jones"] == "Michael Jones"
    assert merged["James Smith"] != merged["Jim Smith"]


def last_meant(*texts, **options):
    person = resolve(ListRecogniser().find(texts), **options)[-1]
    return person if isinstance(person, str) else None


BOTH = "They met Bill Clinton and Hillary Clinton."


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["They met Kim Jong-nam.", "They met Kim Jong-un. Mr. Kim left."], "Kim Jong-un"),
        (["They met Kim Jong-nam and Kim Jong-un. Mr. Kim left."], None),
        (["They met Kim Jong-nam.", "They met Kim Jong-un.", "Mr. Kim left."], None),
        ([f"{BOTH} Then Clinton left."], None),
        ([f"{BOTH} Then Mrs. Clinton left."], "Hillary Clinton"),
        ([f"{BOTH} Then Mr. Clinton left."], "Bill Clinton"),
        ([f"{BOTH} Then Hillary left."], "Hillary Clinton"),
        (["They met Bill Clinton. Then Mrs. Clinton left."], None),
        (["They met Senator Hillary Clinton.", f"{BOTH} Senator Clinton left."], "Hillary Clinton"),
        (["Gerald Ford won. Ford wed Betty Ford. Then Ford left."], "Gerald Ford"),
        (["Gerald Ford won, and Ford left."] * 5 + ["Then President Ford left."], "Gerald Ford"),
        (["Gerald Ford won, and Ford left.", "Then President Ford left."], None),
        (["Then President Suharto left."], "Suharto"),
        (["They met Mary Smith. Then Senator Mary-Smith left."], "Mary Smith"),
    ],
)
def test_bare_names(texts, expected):
    assert last_meant(*texts) == expected


def test_an_alias_takes_a_persons_other_forms_along():
    texts = ["They met Michael Pence."] * 2 + ["They met Mike Pence, and Pence left."]
    assert last_meant(*texts, aliases={"Michael Pence": "The Deputy"}) == "The Deputy"
    assert last_meant(*texts, aliases={"Michael Pence": ""}) is None
    assert last_meant(*texts, aliases={"Mike Pence": "Mike Pence"}) == "Mike Pence"
    assert last_meant(*texts, aliases={"Michael Pence": "Mike Pence"}) == "Mike Pence"


def test_an_alias_settles_a_bare_name():
    assert (
        last_meant(f"{BOTH} Clinton left.", aliases={"Clinton": "Bill Clinton"}) == "Bill Clinton"
    )


def test_circular_aliases_are_refused():
    with pytest.raises(InputError, match="circle"):
        last_meant(BOTH, aliases={"Bill Clinton": "Al Gore", "Al Gore": "Bill Clinton"})


def test_a_namesake_off_the_roster_does_not_count_for_someone_on_it():
    assert last_meant("They met Mary Smith. Smith left.", roster=["John Smith"]) is None
    assert last_meant("They met Jack Smith. Smith left.", roster=["John Smith"]) == "John Smith"
