"""The one pass over the texts: runs of capitalised words, and the word on either side of each."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from hemicycle.text.lexicon import title_genders, words


class Cue(IntEnum):
    """What the word beside a name says of it."""

    NONE = 0
    PERSON = 1
    ROLE = 2
    THING = 3
    PLACE = 4
    NUMBER = 5


class Places(NamedTuple):
    """An entry for each place at which a run stands, with the Cue on either side."""

    article: np.ndarray
    start: np.ndarray
    run: np.ndarray
    before: np.ndarray
    after: np.ndarray


class Scan(NamedTuple):
    """The distinct runs of some texts, their other words, and the places of each shard."""

    texts: int
    runs: list[str]
    lower_case: Counter[str]
    places: list[Places]


_CAPITAL = (
    "[" + "".join(c for c in map(chr, [*range(0x530), *range(0x1E00, 0x1F00)]) if c.isupper()) + "]"
)
_BETWEEN_TEXTS = "\n "
_ALSO_SHORT = {"st", "mt", "ft"}
_ARTICLE = re.compile(r"(?<!\w)[ae]l-$")


@cache
def _pattern(uncased: tuple[str, ...]) -> re.Pattern[str]:
    """Splits a text into gap, run, next word, gap, and so on."""
    short = [word.capitalize() for word in sorted(words("abbreviations") | _ALSO_SHORT)]
    by_length = ("|".join(word for word in short if len(word) == n) for n in (2, 3, 4))
    after_short = "|".join(rf"(?<=\b(?:{choices})\.)" for choices in by_length)
    # A full stop belongs to a word only after an initial or an abbreviated title.
    rest = rf"\w*+(?:[-‐‑'’\ufffd]\ufffd?\w++)*+(?:\.(?:(?<=\b{_CAPITAL}\.)|{after_short}))?"
    particle = "|".join(sorted(words("particles")))
    link = rf"(?:[ \xa0](?:(?:{particle})[ -]){{0,2}}(?:d['’])?|(?<=\.))"
    # Starting with a set of characters lets the engine skip lower-case text at C speed.
    run = rf"{_CAPITAL}(?<!\w.){rest}(?:{link}{_CAPITAL}{rest})*+(?:, [JS]r\b)?(?:(?<= [JS]r)\.)?"
    choices = "|".join([*map(re.escape, uncased), run])
    return re.compile(rf"({choices})(?=(,? \(?(?:[a-z]++|\d\d?\b[,)]?))|)")


@cache
def _cues_before() -> dict[str, int]:
    roles = set(title_genders())
    return {
        **dict.fromkeys(roles, Cue.ROLE.value),
        **dict.fromkeys({f"{role}," for role in roles}, Cue.PERSON.value),
        **dict.fromkeys(words("before_speaker"), Cue.PERSON.value),
        **dict.fromkeys(words("before_thing"), Cue.THING.value),
        **dict.fromkeys(words("before_place"), Cue.PLACE.value),
        **dict.fromkeys(map(str, range(1, 32)), Cue.NUMBER.value),
    }


@cache
def _cues_after() -> dict[str | None, int]:
    ages = [form.format(age) for age in range(10, 100) for form in (", {},", " ({})")]
    verbs = [f" {verb}" for verb in words("speech")]
    return {
        **dict.fromkeys([*verbs, *ages, ", who", " who", ", whom", " (born"], Cue.PERSON.value),
        **{f" {day}{end}": Cue.NUMBER.value for day in range(1, 32) for end in ("", ",")},
        **dict.fromkeys([", where", ", which"], Cue.THING.value),
    }


def scan(texts: Sequence[str], uncased: tuple[str, ...] = ()) -> Scan:
    """Find the runs. `uncased` are names to look for as they stand, in scripts with no capitals."""
    split, before_cue, after_cue = _pattern(uncased).split, _cues_before().get, _cues_after().get
    # All texts are cut as one, to keep Python's work to a few steps for each run.
    pieces = split(_BETWEEN_TEXTS.join(texts))
    gaps, runs = pieces[:-1:3], pieces[1::3]
    gap_sizes, run_sizes = (np.fromiter(map(len, x), np.int64, len(x)) for x in (gaps, runs))
    starts = np.cumsum(gap_sizes + run_sizes) - run_sizes
    for at in [at for at, gap in enumerate(gaps) if gap[-2:] == "l-"]:
        if _ARTICLE.search(gaps[at][-4:]):
            gaps[at], runs[at] = gaps[at][:-3], gaps[at][-3:] + runs[at]
            starts[at] -= 3
    offsets = np.cumsum([0, *(len(text) + len(_BETWEEN_TEXTS) for text in texts)])
    article = np.searchsorted(offsets, starts, "right") - 1
    before = [before_cue(gap[gap.rfind(" ", 0, -1) + 1 : -1], 0) for gap in gaps]
    distinct = pa.array(runs, pa.string()).dictionary_encode()
    places = Places(
        article=article.astype(np.int32),
        start=(starts - offsets[article]).astype(np.int32),
        run=distinct.indices.to_numpy(),
        before=np.array(before, np.int8),
        after=np.array([after_cue(word, 0) for word in pieces[2::3]], np.int8),
    )
    return Scan(len(texts), distinct.dictionary.to_pylist(), _word_counts(pieces[::3]), [places])


def _word_counts(gaps: list[str]) -> Counter[str]:
    counts = pc.value_counts(pc.ascii_split_whitespace(pa.array(gaps, pa.string())).flatten())
    found, times = counts.filter(pc.utf8_is_alpha(counts.field("values"))).flatten()
    return Counter(dict(zip(found.to_pylist(), times.to_pylist(), strict=True)))


def joined(scans: Iterable[Scan]) -> Scan:
    """The scan of all the texts, from those of their shards."""
    index: dict[str, int] = {}
    lower_case: Counter[str] = Counter()
    places, texts = [], 0
    for part in scans:
        codes = np.array([index.setdefault(run, len(index)) for run in part.runs], np.int32)
        places += [p._replace(article=p.article + texts, run=codes[p.run]) for p in part.places]
        lower_case.update(part.lower_case)
        texts += part.texts
    return Scan(texts, list(index), lower_case, places)
