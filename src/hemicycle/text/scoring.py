"""Points for and against a candidate's being a person: how it looks, and how it is used."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hemicycle.text import lexicon, romanisation
from hemicycle.text.lexicon import NameLists
from hemicycle.text.vocabulary import Kind, Word, parts_of

ENOUGH = 3.0
UNLIKELY = -2.0
_NEVER = -20.0


class Usage(NamedTuple):
    """For each candidate, how often it occurs and the share of those times that it is:

    after a title; beside any sign of a person; beside a sign of a place or thing; in an article
    that also has its last word alone; in one that has that word beside a sign of a person.
    """

    times: np.ndarray
    titled: np.ndarray
    personal: np.ndarray
    impersonal: np.ndarray
    shortened: np.ndarray
    short_personal: np.ndarray


def evidence(usage: Usage) -> np.ndarray:
    """Points from usage. Roots, since even people have a title only now and then."""
    in_favour = (
        1.0 * np.sqrt(usage.titled)
        + 2.0 * np.sqrt(usage.personal)
        + 1.0 * usage.shortened
        + 1.5 * usage.short_personal
    )
    # A name that occurs often and never as a person's does is not one.
    silent = np.maximum(0, 1 - 10 * np.maximum(usage.personal, usage.shortened))
    against = 9.0 * usage.impersonal * usage.times / (usage.times + 2)
    return in_favour - against - 2.5 * silent * usage.times / (usage.times + 15)


def core(words: Sequence[Word]) -> list[Word]:
    """A name without its suffix, and with `van` or `al` joined to the word that follows."""
    kept: list[Word] = []
    particles = ""
    for at, word in enumerate(words):
        is_given = at == 0 and word.text in ("Al", "Del", "Van") and len(words) == 2
        if word.kind is Kind.PARTICLE and at + 1 < len(words) and not is_given:
            particles += word.key
        elif word.kind is not Kind.SUFFIX or not kept:
            kept.append(word._replace(kind=Kind.NAME) if particles else word)
            particles = ""
        if "-" in word.text and (parts := parts_of([word.text]))[0] in ("al", "el"):
            kept[-1] = kept[-1]._replace(key="".join(parts[1:]))
    return kept


def looks(name: Sequence[Word], lists: NameLists) -> float:
    """Points from the words of a name alone."""
    first, last = name[0], name[-1]
    if len(name) == 1:
        return _alone(first, lists)
    if "".join(word.key for word in name) in lexicon.words("places"):
        return _NEVER
    if is_family_first(name) or ("-" in first.text and _is_korean_reversed(name)):
        return 4.0
    if first.text == "Al" and last.key not in lists.surnames:
        return 0.0  # the Arabic article
    middle = sum(
        1.5 if word.kind is Kind.INITIAL else 0.5 if word.key in lists.given else -0.25
        for word in name[1:-1]
    )
    return _as_given(first, lists) + middle + _as_surname(last, lists)


def is_family_first(name: Sequence[Word]) -> bool:
    """Whether it is a Korean or Chinese name in its own order."""
    return (
        len(name) > 1
        and name[0].key in romanisation.family_names()
        and bool(romanisation.family_first(parts_of(word.text for word in name)))
    )


def _is_korean_reversed(name: Sequence[Word]) -> bool:
    return len(name) == 2 and bool(romanisation.korean(name[1].key, parts_of([name[0].text])))


def _alone(word: Word, lists: NameLists) -> float:
    if word.kind is not Kind.NAME:
        return -1.5 if word.key in lists.usual_surnames and word.kind is Kind.COMMON else _NEVER
    if word.key in lists.usual_given or word.key in lists.usual_surnames:
        return 2.0
    return 1.0 if word.key in lists.given or word.key in lists.surnames else 0.0


def _as_given(word: Word, lists: NameLists) -> float:
    given = word.key if "-" not in word.text else parts_of([word.text])[0]
    if word.kind is Kind.INITIAL:
        return 2.0
    if given in lists.usual_given:
        return 3.0 if word.kind is Kind.NAME else 2.25
    if word.kind is not Kind.NAME:
        return 0.5
    return 2.0 if given in lists.given else 0.75


def _as_surname(word: Word, lists: NameLists) -> float:
    if word.kind is not Kind.NAME:
        is_usual = word.key in lists.usual_surnames
        return 0.75 if is_usual and word.kind is Kind.COMMON else 0.25 if is_usual else 0.0
    if word.text.startswith(("al-", "el-", "Mc", "O'")):
        return 2.0
    if word.key in lists.surnames:
        return 3.0 if lists.own_surnames else 1.5 if word.key in lists.usual_surnames else 1.25
    return 0.5
