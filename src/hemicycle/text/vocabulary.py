"""What each capitalised word is, by the lists and by how this corpus writes it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum, auto
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from hemicycle.text import lexicon, romanisation
from hemicycle.text.lexicon import key, words

_TOKEN = re.compile(r"['’]s\b|(?:[^\W\d_]\.)+(?!\w\w)|\w+(?:[-‐‑\ufffd]+\w+|['’](?!s\b)\w+)*\.?")
_NO_NAME = re.compile(r"^[A-Z]{3,}[a-z]+$|['’](?:s|t|ll|ve|re|d|m)$")  # "NGOs", "We'll"
_HYPHEN = re.compile("[-‐‑]")
# A word is common if it is seen in lower case once for so many times that it has a capital.
_CAPITALS_PER_LOWER = 8


class Kind(Enum):
    """What a word is, apart from its neighbours."""

    NAME = auto()
    INITIAL = auto()
    PARTICLE = auto()
    SUFFIX = auto()
    TITLE = auto()
    COMMON = auto()
    HEAD = auto()
    PLACE = auto()
    PREFIX = auto()
    OTHER = auto()


class Word(NamedTuple):
    """A token. `text` leaves out an ending such as `-led`."""

    text: str
    key: str
    kind: Kind
    whole: bool = True


def tokens(run: str) -> list[str]:
    """The words of a run or a name."""
    plain = run.split(" ")
    return plain if all(map(str.isalpha, plain)) else _TOKEN.findall(run)


def parts_of(name: Iterable[str]) -> list[str]:
    """The keys of words, with those that have hyphens taken apart."""
    pieces = (part for word in name for part in ([word] if word.isalpha() else _HYPHEN.split(word)))
    return [found for part in pieces if (found := key(part))]


@cache
def _listed_kinds() -> dict[str, Kind]:
    """The kind of each listed word. Of two lists, the later one decides."""
    lists = [
        (words("common_words"), Kind.COMMON),
        (words("places"), Kind.PLACE),
        (words("heads"), Kind.HEAD),
        (words("place_prefixes"), Kind.PREFIX),
        (words("function_words") | lexicon.peoples(), Kind.OTHER),
        (frozenset(lexicon.title_genders()), Kind.TITLE),
        (words("particles"), Kind.PARTICLE),
        (words("suffixes") - {"senior", "vi"}, Kind.SUFFIX),
    ]
    return {word: kind for listed, kind in lists for word in listed}


class Vocabulary(dict[str, Word]):
    """The Word for each token, made when first asked for. `lines` are runs with their counts."""

    def __init__(
        self, lower_case: Mapping[str, int], lines: Iterable[tuple[Sequence[str], int]]
    ) -> None:
        self._lower_case = lower_case
        self._capitalised: dict[str, int] = defaultdict(int)
        self._pairs: dict[tuple[str, str], int] = defaultdict(int)
        for line, count in lines:
            for text in line:
                self._capitalised[text] += count
            for pair in pairwise(line):
                self._pairs[pair] += count

    def __missing__(self, text: str) -> Word:
        kept = self._without_ending(text)
        word = self[text] = Word(kept, key(kept), self._kind(kept), kept == text)
        return word

    def _without_ending(self, text: str) -> str:
        """`Obama` of `Obama-era`, but all of `Jong-un`, `Jean-Claude` and `President-elect`."""
        if text.isalpha():
            return text
        head, *tails = _HYPHEN.split(text)
        if not tails or key(head) in lexicon.title_genders() or key(head) in words("particles"):
            return text
        size = len(head)
        for tail in tails:
            is_given_name = len(tails) == 1 and len(head) <= 6 and self._is_syllable(head, tail)
            if not (tail[0].isupper() or is_given_name or tail in words("particles")):
                break
            size += 1 + len(tail)
        return text[:size]

    def _is_syllable(self, head: str, tail: str) -> bool:
        is_word = tail in self._lower_case or tail in words("function_words")
        return romanisation.is_syllable(tail) and (
            not is_word or romanisation.is_syllable(key(head))
        )

    def _kind(self, text: str) -> Kind:
        word, listed = key(text), _listed_kinds()
        if not word.isalpha() or _NO_NAME.search(text):
            return Kind.OTHER
        kind = listed.get(word)
        if text.isupper() and kind is not Kind.SUFFIX:
            if "." in text or (len(word) == 1 and word not in "ai"):
                return Kind.OTHER if word in ("us", "uk", "un", "eu", "dc") else Kind.INITIAL
            return kind if kind is Kind.TITLE else Kind.OTHER
        if kind:
            return kind
        if not text.isalpha() and len(parts := parts_of([text])) > 1:
            is_title = any(listed.get(part) is Kind.TITLE for part in parts)
            if is_title and not all(map(romanisation.is_syllable, parts)):
                return Kind.TITLE
            if parts[0] in lexicon.peoples():
                return Kind.OTHER
            if all(len(part) > 4 and part in self._lower_case for part in parts):
                return Kind.COMMON
        lower = self._lower_case.get(text.lower(), 0)
        return Kind.COMMON if lower * _CAPITALS_PER_LOWER > self._capitalised[text] else Kind.NAME

    def cleaves(self, word: Word, following: Word) -> bool:
        """Whether an ordinary word, given a capital, mostly comes with this one name."""
        together = self._pairs.get((word.text, following.text), 0)
        is_name = following.kind in (Kind.NAME, Kind.PARTICLE)
        return is_name and together >= max(3, self._capitalised[word.text] / 3)
