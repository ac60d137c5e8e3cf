"""The default recogniser: lists of names, weighed against how the corpus uses each candidate."""

from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from hemicycle.text import lexicon, scoring
from hemicycle.text.lexicon import NameLists, key
from hemicycle.text.mentions import COLUMNS, over_shards
from hemicycle.text.scanning import Cue, Places, Scan, joined, scan
from hemicycle.text.segmentation import Segmenter
from hemicycle.text.vocabulary import Kind, Vocabulary, Word, tokens

_OUTSIDE = -1


@dataclass(frozen=True, kw_only=True)
class ListRecogniser:
    """Finds people in English text with no model and no download.

    Attributes
    ----------
    surnames
        Surnames to use in place of the Census, Korean and Chinese lists.
    roster
        Names that are found wherever they stand, whatever words they are made of.
    vouched
        Candidates that are people whatever their score.
    """

    surnames: Sequence[str] = ()
    roster: Sequence[str] = ()
    vouched: Sequence[str] = ()

    def describe(self) -> str:
        """Its name, for the record of a run."""
        return "lists"

    def find(self, texts: Iterable[str], executor: Executor | None = None) -> pd.DataFrame:
        """The mentions of people: article, start, end, form and title."""
        uncased = [name for name in self.roster if name.lower() == name.upper()]
        longest_first = tuple(sorted(uncased, key=lambda name: (-len(name), name)))
        found = joined(over_shards(partial(scan, uncased=longest_first), texts, executor))
        lists = self._lists()
        known = {key(name) for name in (*self.roster, *self.vouched)}
        places, forms = _candidates(found, lists, self.roster, known)
        names = [" ".join(word.text for word in form).replace("’", "'") for form in forms]
        vouched = np.array([bool(known) and key(name) in known for name in names], bool)
        people = places[_are_people(places, forms, lists, vouched)]
        labels, codes = np.unique(np.array(names, object), return_inverse=True)
        form = pd.Categorical.from_codes(codes[people["form"]], labels.tolist())
        return people.assign(form=form.remove_unused_categories())[COLUMNS].reset_index(drop=True)

    def _lists(self) -> NameLists:
        if not self.surnames:
            return lexicon.census()
        own = frozenset(map(key, self.surnames))
        return replace(lexicon.census(), surnames=own, usual_surnames=own, own_surnames=True)


def _candidates(
    found: Scan, lists: NameLists, roster: Sequence[str], known: set[str]
) -> tuple[pd.DataFrame, list[tuple[Word, ...]]]:
    """Every place at which a candidate stands, and the distinct candidates.

    Each distinct run is cut once, however often it occurs. The scan's places are used up.
    """
    lines = [tokens(run) for run in found.runs]
    times = np.zeros(len(lines), int)
    for shard in found.places:
        times += np.bincount(shard.run, minlength=len(lines))
    counted = zip(lines, times.tolist(), strict=True)
    segmenter = Segmenter(lists, Vocabulary(found.lower_case, counted), roster)
    forms: dict[str, tuple[int, tuple[Word, ...]]] = {}
    titles = {"": 0}
    rows = [
        (
            number,
            part.start,
            part.end,
            forms.setdefault(run[part.start : part.end], (len(forms), part.words))[0],
            titles.setdefault(part.title, len(titles)),
            _OUTSIDE if part.before is None else part.before,
            _OUTSIDE if part.after is None else part.after,
        )
        for number, (run, line) in enumerate(zip(found.runs, lines, strict=True))
        for part in segmenter.candidates(run, line)
    ]
    distinct = [words for _, words in forms.values()]
    table = np.array(rows, np.int32).reshape(-1, 7)
    table = table[_possible(distinct, known)[table[:, 3]]]
    per_run = np.bincount(table[:, 0], minlength=len(found.runs))
    shards = [_placed(found.places.pop(0), table, per_run) for _ in range(len(found.places))]
    places = pd.concat(shards or [_placed(scan([]).places[0], table, per_run)], ignore_index=True)
    places["title"] = pd.Categorical.from_codes(places["title"], list(titles))
    return places, distinct


def _placed(places: Places, table: np.ndarray, per_run: np.ndarray) -> pd.DataFrame:
    """The candidates of each run, which are consecutive rows of `table`, at each of its places."""
    sizes = per_run[places.run]
    at = np.repeat(np.arange(len(sizes)), sizes)
    rows = np.arange(len(at)) + (np.cumsum(per_run)[places.run] - np.cumsum(sizes))[at]
    _, start, end, form, title, before, after = table[rows].T
    columns = {
        "article": places.article[at],
        "start": places.start[at] + start,
        "end": places.start[at] + end,
        "form": form,
        "title": title.astype(np.int16),
        "before": np.where(before == _OUTSIDE, places.before[at], before).astype(np.int8),
        "after": np.where(after == _OUTSIDE, places.after[at], after).astype(np.int8),
    }
    return pd.DataFrame(columns)


def _possible(forms: Sequence[tuple[Word, ...]], known: set[str]) -> np.ndarray:
    """Rule out, to save memory, the lone ordinary words that are no part of any longer name."""
    wanted = {word.key for form in forms if len(form) > 1 for word in (form[0], form[-1])}
    wanted |= known | lexicon.census().usual_surnames
    return np.array(
        [len(f) > 1 or f[0].kind is Kind.NAME or f[0].key in wanted for f in forms], bool
    )


def _are_people(
    places: pd.DataFrame, forms: Sequence[tuple[Word, ...]], lists: NameLists, vouched: np.ndarray
) -> np.ndarray:
    """Judge each full name over the whole corpus, and each single word within its article."""
    form, before, after = (places[name].to_numpy() for name in ("form", "before", "after"))
    cores = [scoring.core(words) for words in forms]
    is_full = np.array([len(core) > 1 for core in cores], bool)[form]
    index: dict[str, int] = {}
    eastern = [scoring.is_family_first(core) for core in cores]
    ends = [
        [index.setdefault(core[at].key, len(index)) for at in ((-1, 0) if turned else (0, -1))]
        for core, turned in zip(cores, eastern, strict=True)
    ]
    first, last = np.array(ends, np.int64).reshape(-1, 2).T
    in_article = places["article"].to_numpy().astype(np.int64) * len(index)
    given_name, surname = in_article + first[form], in_article + last[form]

    def among(keys: np.ndarray, chosen: np.ndarray) -> np.ndarray:
        return pd.Series(keys).isin(chosen).to_numpy()

    def share(holds: np.ndarray) -> np.ndarray:
        return np.bincount(form, holds, len(forms)) / count

    count = np.bincount(form, minlength=len(forms)).clip(1)
    personal = (before == Cue.ROLE) | (before == Cue.PERSON) | (after == Cue.PERSON)
    impersonal = (before == Cue.THING) | (before == Cue.PLACE) | (after == Cue.THING)
    personal &= ~impersonal
    usage = scoring.Usage(
        times=count,
        titled=share(before == Cue.ROLE),
        personal=share(personal),
        impersonal=share(impersonal),
        shortened=share(is_full & among(surname, surname[~is_full & ~impersonal])),
        short_personal=share(is_full & among(surname, surname[~is_full & personal])),
    )
    looks = np.array([scoring.looks(core, lists) for core in cores])
    accepted = (looks + scoring.evidence(usage) >= scoring.ENOUGH) | vouched
    full = is_full & accepted[form]

    is_word = np.array([core[0].kind is not Kind.NAME for core in cores], bool)[form]
    is_date = (before == Cue.NUMBER) | (after == Cue.NUMBER)
    misused = (before == Cue.PLACE) | (is_word & (impersonal | is_date))
    introduced = among(surname, surname[full]) | (~is_word & among(surname, given_name[full]))
    has_title = places["title"].ne("").to_numpy() & (looks[form] > scoring.UNLIKELY)
    titled = among(surname, surname[~is_full & has_title])
    return full | vouched[form] | (~misused & ~is_full & (introduced | titled | accepted[form]))
