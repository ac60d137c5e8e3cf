"""A written name, taken apart."""

import re
from functools import lru_cache
from typing import NamedTuple

from hemicycle.text import lexicon, romanisation
from hemicycle.text.lexicon import key, words
from hemicycle.text.vocabulary import parts_of, tokens

_SUFFIXES = {"junior": "jr", "senior": "sr"}
TWO_SYLLABLES = re.compile(r"[A-Z][a-z]{0,5}[-‐‑][a-z]{1,5}")
# So common as Korean surnames that, standing last, they are not a syllable of the given name.
_SURELY_FAMILY = ("kim", "lee", "park", "choi")


class Name(NamedTuple):
    """Keys of the parts of a name. A `bare` name is one word, and has only a `family`."""

    parts: tuple[str, ...]
    family: str
    given: str = ""
    middle: tuple[str, ...] = ()
    suffix: str = ""
    eastern: bool = False

    @property
    def bare(self) -> bool:
        """Whether it needs its article to say who is meant."""
        return not self.given

    def surnames(self) -> set[str]:
        """What the bearer may be called after `Mr`: `Nieto`, or `Peña Nieto`."""
        if self.eastern:
            return {self.parts[0]}
        return {"".join(self.parts[at:]) for at in range(1, len(self.parts))}

    def other_names(self) -> set[str]:
        """What else the bearer may be called in one word: `Saddam`, or `Jong-un`."""
        if self.eastern:
            return {"".join(self.parts[1:])}
        return {*self.parts[:-1], "".join(self.parts[:-1])}

    def gender(self) -> int:
        """MALE or FEMALE if the given name is almost always one or the other, and else 0."""
        return 0 if self.eastern else lexicon.census().gender.get(self.given, 0)


@lru_cache(maxsize=2**16)
def parse(form: str) -> Name:
    """Take apart a name such as `George H.W. Bush`, `Bashar al-Assad` or `Sung-Yoon Lee`."""
    line = tokens(form) or [form]
    suffix = ""
    if len(line) > 1 and key(line[-1]) in words("suffixes"):
        suffix = key(line.pop())
        suffix = _SUFFIXES.get(suffix, suffix)
    if len(line) > 1 and (eastern := _eastern(line)):
        return eastern._replace(suffix=suffix)
    line = _without_particles(line)
    parts = tuple(part for word in line for part in _parts(word, word is line[-1]))
    if len(line) == 1 or len(parts) < 2:
        if suffix and parts:  # "Henry VIII" and "Trump Jr." are more than a bare name
            return Name(parts, suffix, "".join(parts), suffix=suffix)
        return Name(parts, "".join(parts) or form)
    return Name(parts, parts[-1], parts[0], parts[1:-1], suffix)


def surname_of(form: str) -> str:
    """The surname as it is written, for a short label: `Kim`, `Le Pen`."""
    name, line = parse(form), form.split()
    if name.suffix or len(line) < 2:
        return form
    if name.eastern:
        return next((word for word in line if key(word) == name.parts[0]), form)
    first = len(line) - 1
    while first > 1 and key(line[first - 1]) in words("particles"):
        first -= 1
    return " ".join(line[first:])


def _without_particles(line: list[str]) -> list[str]:
    """The words of a name without `van`, `de` or `al-`, which writers keep or drop at will."""
    particles = words("particles")
    is_given = len(line) == 2 and line[0] in ("Al", "Del")
    kept = [word for word in line[:-1] if is_given or key(word) not in particles] + line[-1:]
    return [re.sub(r"^[AaEe]l[-‐‑](?=\w)", "", word) for word in kept]


def _parts(word: str, is_last: bool) -> list[str]:
    if not is_last and word.isupper() and ("." in word[:-1] or len(word) == 2):
        return list(key(word))
    parts = parts_of([word])
    return [part for part in parts if part not in words("particles")] or parts


def _eastern(line: list[str]) -> Name | None:
    parts = parts_of(line)
    if len(parts) < 2 or any(word.endswith(".") for word in line):
        return None
    is_family_last = len(parts_of(line[:1])) > 1 or (
        parts[-1] in _SURELY_FAMILY and parts[0] not in _SURELY_FAMILY
    )
    if is_family_last:
        parts = [parts[-1], *parts[:-1]]
    found = romanisation.family_first(parts)
    if not found and len(line) == 2 and TWO_SYLLABLES.fullmatch(line[0 if is_family_last else 1]):
        found = parts[0], "".join(parts[1:])
    return Name(tuple(parts), *found, eastern=True) if found else None
