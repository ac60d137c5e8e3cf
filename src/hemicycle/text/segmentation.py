"""Cutting a run of capitalised words into the parts that could be names.

"Former Texas Governor Rick Perry Monday" holds one: "Rick Perry", with the title "governor".
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from hemicycle.text import lexicon, romanisation
from hemicycle.text.lexicon import NameLists, key, words
from hemicycle.text.scanning import Cue

_TOKEN = re.compile(r"['’]s\b|(?:[^\W\d_]\.)+(?!\w\w)|\w+(?:[-‐‑\ufffd]+\w+|['’](?!s\b)\w+)*\.?")
_CONTRACTION = re.compile(r"['’](?:t|ll|ve|re|d|m)$")
_HYPHEN = re.compile("[-‐‑]")
# A word is common if it is seen in lower case once for so many times that it has a capital.
_CAPITALS_PER_LOWER = 8
_LONGEST_NAME = 6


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


class Candidate(NamedTuple):
    """A possible name. A cue of None is left to the word that stands outside the run."""

    start: int
    end: int
    words: tuple[Word, ...]
    title: str
    before: Cue | None
    after: Cue | None


def tokens(run: str) -> list[str]:
    """The words of a run or a name."""
    return _TOKEN.findall(run)


def parts_of(name: Iterable[str]) -> list[str]:
    """The keys of words, with those that have hyphens taken apart."""
    return [found for word in name for part in _HYPHEN.split(word) if (found := key(part))]


class Segmenter:
    """Cuts runs, knowing which words this corpus also writes in lower case."""

    def __init__(
        self,
        lists: NameLists,
        lower_case: Mapping[str, int],
        lines: Iterable[tuple[Sequence[str], int]],
        roster: Iterable[str] = (),
    ) -> None:
        self.lists = lists
        self._lower_case = lower_case
        self._capitalised: dict[str, int] = defaultdict(int)
        self._pairs: dict[tuple[str, str], int] = defaultdict(int)
        for line, count in lines:
            for text in line:
                self._capitalised[text] += count
            for pair in pairwise(line):
                self._pairs[pair] += count
        self._words: dict[str, Word] = {}
        self._roster = {tuple(map(key, tokens(name))) for name in roster}

    def candidates(self, run: str, texts: Sequence[str]) -> Iterator[Candidate]:
        """The possible names in a run, whose tokens are `texts`."""
        if run.isupper() and len(texts) > 1 and key(texts[0]) in self.lists.usual_given:
            line = [self._word(text.title()) for text in texts]
        else:
            line = [self._words.get(text) or self._word(text) for text in texts]
        first = 0
        while first < len(line):
            last = self._end_of_name(line, first)
            if last > first and (candidate := self._candidate(run, texts, line, first, last)):
                yield candidate
            first = max(last, first + 1)

    def _word(self, text: str) -> Word:
        kept = self._without_ending(text)
        word = self._words[text] = Word(kept, key(kept), self._kind(kept), kept == text)
        return word

    def _without_ending(self, text: str) -> str:
        """`Obama` of `Obama-era`, but all of `Jong-un`, `Jean-Claude` and `President-elect`."""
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
        return romanisation.is_syllable(key(head)) if is_word else len(tail) <= 5

    def _kind(self, text: str) -> Kind:
        word, parts = key(text), parts_of([text])
        if not word or text[0] in "'’" or not word.isalpha() or _CONTRACTION.search(text):
            return Kind.OTHER
        if word in words("suffixes") and word not in ("senior", "vi"):
            return Kind.SUFFIX
        if text.isupper() and ("." in text or (len(word) == 1 and word not in "ai")):
            return Kind.OTHER if word in ("us", "uk", "un", "eu", "dc") else Kind.INITIAL
        if word in words("particles"):
            return Kind.PARTICLE
        if not lexicon.title_genders().keys().isdisjoint([word, *parts]) and (
            len(parts) == 1 or not all(map(romanisation.is_syllable, parts))
        ):
            return Kind.TITLE
        if text.isupper() or word in words("function_words") or parts[0] in lexicon.peoples():
            return Kind.OTHER
        for name, kind in (
            ("place_prefixes", Kind.PREFIX),
            ("heads", Kind.HEAD),
            ("places", Kind.PLACE),
        ):
            if word in words(name):
                return kind
        lower = self._lower_case.get(text.lower(), 0)
        if word in words("common_words") or lower * _CAPITALS_PER_LOWER > self._capitalised[text]:
            return Kind.COMMON
        if len(parts) > 1 and all(len(part) > 4 and part in self._lower_case for part in parts):
            return Kind.COMMON
        return Kind.NAME

    def _end_of_name(self, line: Sequence[Word], first: int) -> int:
        """Where a name that starts at `first` ends: at `first` if none starts there."""
        if self._roster:
            for last in range(min(len(line), first + _LONGEST_NAME), first, -1):
                if tuple(word.key for word in line[first:last]) in self._roster:
                    return last + (last < len(line) and line[last].kind is Kind.SUFFIX)
        if len(line) == 1:
            return int(line[0].kind not in (Kind.OTHER, Kind.INITIAL, Kind.SUFFIX))
        if (last := self._end_of_eastern_name(line, first)) > first:
            return last
        if not self._opens(line, first):
            return first
        last = first + 1
        while last < len(line) and line[last - 1].whole and self._continues(line, first, last):
            last += 1
        while last > first and line[last - 1].kind in (Kind.INITIAL, Kind.PARTICLE):
            if line[last - 1].kind is Kind.PARTICLE and line[last - 1].text.istitle():
                break
            last -= 1
        return last + (first < last < len(line) and line[last].kind is Kind.SUFFIX)

    def _end_of_eastern_name(self, line: Sequence[Word], first: int) -> int:
        """Korean and Chinese names are made of syllables that are also English words."""
        family = line[first]
        if family.key in romanisation.family_names():
            for last in range(min(first + 3, len(line)), first + 1, -1):
                name = line[first:last]
                parts = parts_of(word.text for word in name)
                odd = sum(word.kind is not Kind.NAME for word in name)
                is_plain = family.kind is not Kind.OTHER or "-" in name[-1].text
                if is_plain and odd < len(parts) - 1 and romanisation.family_first(parts):
                    follows = last < len(line) and line[last].kind is Kind.NAME
                    return first if follows and len(parts) == 2 else last
        return first

    def _opens(self, line: Sequence[Word], first: int) -> bool:
        word = line[first]
        following = line[first + 1] if first + 1 < len(line) else None
        if word.kind is Kind.NAME:
            return not self._precedes_full_name(line, first)
        if word.kind in (Kind.INITIAL, Kind.PARTICLE):
            return following is not None
        if word.kind is Kind.OTHER:
            # Initials without full stops, as in "JK Rowling".
            is_initials = len(word.text) == 2 and word.text.isupper() and first + 2 == len(line)
            return is_initials and first > 0 and line[first - 1].kind is Kind.TITLE
        if word.kind in (Kind.TITLE, Kind.SUFFIX) and following:
            return False
        if following is None or following.kind is Kind.OTHER:
            is_titled = first > 0 and line[first - 1].kind is Kind.TITLE
            return first == 0 or (is_titled and word.key in self.lists.usual_surnames)
        is_given = word.key in self.lists.usual_given
        if word.kind is Kind.COMMON and not is_given:
            is_titled = first > 0 and line[first - 1].kind is Kind.TITLE
            is_given = (is_titled and word.key in self.lists.given) or self._cleaves(
                word, following
            )
        return is_given and not self._precedes_full_name(line, first)

    def _cleaves(self, word: Word, following: Word) -> bool:
        """Whether an ordinary word, given a capital, mostly comes with this one name."""
        together = self._pairs.get((word.text, following.text), 0)
        is_name = following.kind in (Kind.NAME, Kind.PARTICLE)
        return is_name and together >= max(3, self._capitalised[word.text] / 3)

    def _precedes_full_name(self, line: Sequence[Word], first: int) -> bool:
        """Whether a word only stands before a name, as in "Chrysler Lee Iacocca"."""
        word = line[first]
        return (
            first + 2 < len(line)
            and (word.key not in self.lists.given or word.kind is Kind.PLACE)
            and not (first > 0 and line[first - 1].kind is Kind.TITLE)
            and line[first + 1].key in self.lists.usual_given
            and line[first + 1].kind is Kind.NAME
            and line[first + 2].kind is Kind.NAME
        )

    def _continues(self, line: Sequence[Word], first: int, at: int) -> bool:
        word, previous = line[at], line[at - 1]
        if word.kind in (Kind.NAME, Kind.INITIAL, Kind.PARTICLE):
            return True
        if word.kind in (Kind.OTHER, Kind.SUFFIX):
            return False
        if previous.kind is Kind.PARTICLE:
            return word.kind is Kind.COMMON
        # An ordinary word is a surname only where one is due: "Gordon Brown", not "Blair Wins".
        if word.kind is Kind.TITLE and at + 1 < len(line) and line[at + 1].kind is not Kind.OTHER:
            return line[at + 1].kind is Kind.SUFFIX
        is_usual = word.key in self.lists.usual_surnames
        if previous.kind is Kind.INITIAL or (at == first + 1 and previous.key in self.lists.given):
            return is_usual or (word.kind is not Kind.HEAD and word.key in self.lists.surnames)
        if at == first + 1:
            return is_usual and (word.kind is Kind.COMMON or "-" in previous.text)
        return is_usual and previous.key in self.lists.given and word.kind is not Kind.HEAD

    def _candidate(
        self, run: str, texts: Sequence[str], line: Sequence[Word], first: int, last: int
    ) -> Candidate | None:
        before, title = None, ""
        if first > 0:
            previous = line[first - 1]
            if previous.kind is Kind.PREFIX:
                return None
            before = _cue_of(previous)
            if previous.kind is Kind.TITLE:
                titles = lexicon.title_genders()
                title = next((part for part in parts_of([previous.text]) if part in titles), "")
        after = None if last == len(line) and line[-1].whole else Cue.NONE
        for word in line[last : last + 2]:
            if word.kind is Kind.HEAD and not title:
                return None
            if word.kind is not Kind.COMMON:
                break
        if last - first > _LONGEST_NAME:
            return None
        start = end = 0
        for at in range(last):
            end = run.index(texts[at], end)
            start = end if at == first else start
            end += len(line[at].text) if at == last - 1 else len(texts[at])
        return Candidate(start, end, tuple(line[first:last]), title, before, after)


def _cue_of(word: Word) -> Cue:
    if word.kind is Kind.TITLE:
        return Cue.ROLE
    if word.key in words("before_thing"):
        return Cue.THING
    return Cue.PLACE if word.key in words("before_place") else Cue.NONE
