"""The lists of names and words, read on first use. Every entry is in the form that `key` gives."""

import tomllib
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files

from hemicycle.data.wording import folded

# Letters that Unicode does not take apart into a base and an accent.
_PLAIN = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ı": "i", "æ": "ae", "ð": "d", " ": None})
# The Census gives each name's share of the population in percent.
_USUAL_GIVEN_SHARE = 0.012
_USUAL_SURNAMES = 2500
_PEOPLE_ENDINGS = ("n", "an", "ian", "i", "ese", "ns", "ans", "ians", "is")

MALE, FEMALE = 1, -1


@lru_cache(maxsize=2**17)
def key(word: str) -> str:
    """A word without case, accents or punctuation."""
    return word.lower() if word.isascii() and word.isalpha() else folded(word).translate(_PLAIN)


@cache
def _lists() -> dict[str, str]:
    folder = files("hemicycle.text") / "lists"
    texts = ((folder / name).read_text(encoding="utf-8") for name in ("english.toml", "names.toml"))
    return tomllib.loads("\n".join(texts))


@cache
def words(name: str) -> frozenset[str]:
    """One of the model-compiled lists."""
    return frozenset(_lists()[name].replace("_", "").split())


@cache
def groups(name: str) -> dict[str, frozenset[str]]:
    """For each form in a list of groups, the first form of every group that holds it."""
    leaders: dict[str, frozenset[str]] = {}
    for group in _lists()[name].split():
        forms = group.split("/")
        for form in forms:
            leaders[form] = leaders.get(form, frozenset()) | {forms[0]}
    return leaders


@cache
def title_genders() -> dict[str, int]:
    """Every title, with MALE, FEMALE or 0."""
    return {
        **dict.fromkeys(words("titles") | words("abbreviations"), 0),
        **dict.fromkeys(words("male_titles"), MALE),
        **dict.fromkeys(words("female_titles"), FEMALE),
    }


@cache
def peoples() -> frozenset[str]:
    """Nationalities and faiths, such as `korean` and `iraqis`."""
    regular = {place + ending for place in words("places") for ending in _PEOPLE_ENDINGS}
    return words("peoples") | (regular - census().usual_given)


@dataclass(frozen=True)
class NameLists:
    """Given names and surnames. The `usual` ones count as names even where they are words too."""

    given: frozenset[str]
    usual_given: frozenset[str]
    surnames: frozenset[str]
    usual_surnames: frozenset[str]
    gender: dict[str, int]
    own_surnames: bool = False


def _census_file(name: str) -> list[str]:
    return (files("names") / name).read_text(encoding="ascii").lower().split()


def _shares(name: str, added: str) -> dict[str, float]:
    cells = _census_file(name)
    listed = dict(zip(cells[::4], map(float, cells[1::4]), strict=True))
    return listed | {name: max(listed.get(name, 0), _USUAL_GIVEN_SHARE) for name in words(added)}


@cache
def census() -> NameLists:
    """The lists of the 1990 US Census, with the model-compiled names added."""
    men = _shares("dist.male.first", "male_names")
    women = _shares("dist.female.first", "female_names")
    shares = {name: (men.get(name, 0), women.get(name, 0)) for name in {*men, *women}}
    usual = {name for name, pair in shares.items() if max(pair) >= _USUAL_GIVEN_SHARE}
    surnames = _census_file("dist.all.last")[::4]
    return NameLists(
        given=frozenset({*shares, *groups("nicknames")}),
        usual_given=frozenset({*usual, *groups("nicknames")}),
        surnames=frozenset({*surnames, *groups("korean_surnames"), *words("chinese_surnames")}),
        usual_surnames=frozenset(surnames[:_USUAL_SURNAMES]),
        gender={
            name: MALE if male > female else FEMALE
            for name, (male, female) in shares.items()
            if min(male, female) < 0.05 * max(male, female)
        },
    )
