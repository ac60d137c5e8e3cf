"""Cutting a run of capitalised words into the parts that could be names.

"Former Texas Governor Rick Perry Monday" holds one: "Rick Perry", with the title "governor".
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from hemicycle.text import lexicon, romanisation
from hemicycle.text.lexicon import NameLists, key, words
from hemicycle.text.scanning import Cue
from hemicycle.text.vocabulary import Kind, Vocabulary, Word, parts_of, tokens

_LONGEST_NAME = 6
_NEVER_ALONE = (Kind.OTHER, Kind.INITIAL, Kind.SUFFIX)


class Candidate(NamedTuple):
    """A possible name. A cue of None is left to the word that stands outside the run."""

    start: int
    end: int
    words: tuple[Word, ...]
    title: str
    before: Cue | None
    after: Cue | None


class Segmenter:
    """Cuts runs. A name on the roster is a candidate whatever its words."""

    def __init__(self, lists: NameLists, vocabulary: Vocabulary, roster: Iterable[str]) -> None:
        self.lists, self._vocabulary = lists, vocabulary
        self._roster = {tuple(map(key, tokens(name))) for name in roster}

    def candidates(self, run: str, texts: Sequence[str]) -> Iterator[Candidate]:
        """The possible names in a run, whose tokens are `texts`."""
        if run.isupper() and len(texts) > 1 and key(texts[0]) in self.lists.usual_given:
            line = [self._vocabulary[text.title()] for text in texts]
        else:
            line = [self._vocabulary[text] for text in texts]
        if len(line) == 1 and not self._roster:  # most runs, so worth a short cut
            if line[0].kind not in _NEVER_ALONE:
                after = None if line[0].whole else Cue.NONE
                yield Candidate(0, len(line[0].text), (line[0],), "", None, after)
            return
        first = 0
        while first < len(line):
            last = self._end_of_name(line, first)
            if last > first and (candidate := self._candidate(run, texts, line, first, last)):
                yield candidate
            first = max(last, first + 1)

    def _end_of_name(self, line: Sequence[Word], first: int) -> int:
        """Where a name that starts at `first` ends: at `first` if none starts there."""
        if self._roster:
            for last in range(min(len(line), first + _LONGEST_NAME), first, -1):
                if tuple(word.key for word in line[first:last]) in self._roster:
                    return last + (last < len(line) and line[last].kind is Kind.SUFFIX)
        if len(line) == 1:
            return int(line[0].kind not in _NEVER_ALONE)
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
            is_given = (is_titled and word.key in self.lists.given) or self._vocabulary.cleaves(
                word, following
            )
        return is_given and not self._precedes_full_name(line, first)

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
            starts_another = previous.kind is Kind.NAME and self._precedes_full_name(line, at - 1)
            return at < first + 2 or not starts_another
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
