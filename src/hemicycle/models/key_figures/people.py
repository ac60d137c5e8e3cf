"""The table of people, the choice of key figures, and the alias table that a user can edit."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np
import pandas as pd

from hemicycle.data.articles import Articles
from hemicycle.data.wording import counted, with_near_matches
from hemicycle.errors import InputError
from hemicycle.text.aliases import BY_ARTICLE, NOBODY
from hemicycle.text.lexicon import key
from hemicycle.text.names import parse

_REACH = 90  # characters of a sample sentence on either side of the name
_SENTENCE_END = re.compile(r"\n|(?<=[^\WA-Z]{3}[.!?])[\"”’']? (?=\W?[A-Z])")


@dataclass(frozen=True, kw_only=True)
class Selection:
    """Who counts as a key figure."""

    min_mentions: int
    min_share: float
    max_people: int
    drop: Sequence[str]

    def __post_init__(self) -> None:
        if not 0 <= self.min_share <= 1:
            raise InputError(f"--min-share must be from 0 to 1, and not {self.min_share}.")
        if self.min_mentions < 0 or self.max_people < 2:
            raise InputError("--min-mentions must be 0 or more, and --max-people 2 or more.")

    def min_periods(self, covered: int) -> int:
        """In how many periods a key figure must be named."""
        return max(1, ceil(round(self.min_share * covered, 9)))

    def apply(self, people: pd.DataFrame, covered: int) -> tuple[pd.DataFrame, list[str]]:
        """The people with `selected` and `dropped` columns, and notes on who was left out."""
        dropped = people["name"].isin([_person_called(name, people) for name in self.drop])
        enough = people["mentions"] >= self.min_mentions
        eligible = enough & (people["periods"] >= self.min_periods(covered)) & ~dropped
        notes = []
        if dropped.any():
            notes.append(f"Dropped from the network: {', '.join(people['name'][dropped])}.")
        if eligible.sum() > self.max_people:
            notes.append(
                f"Of {counted(int(eligible.sum()), 'key figure')}, the network keeps the "
                f"{self.max_people} in most articles. --max-people changes that."
            )
        selected = eligible & (eligible.cumsum() <= self.max_people)
        return people.assign(selected=selected, dropped=dropped), notes


def _person_called(name: str, people: pd.DataFrame) -> str:
    if people["name"].eq(name).any():
        return name
    wanted = key(name)
    exact = [person for person in people["name"] if key(person) == wanted]
    rows = zip(people["name"], people["aliases"], strict=True)
    found = exact or [person for person, forms in rows if wanted in map(key, forms.split("; "))]
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(
            f"--drop {name!r} could mean {' or '.join(found[:5])}. Give the full name."
        )
    raise InputError(
        f"--drop names nobody who was found: {with_near_matches([name], people['name'])}."
    )


def people_table(mentions: pd.DataFrame) -> pd.DataFrame:
    """A row a person, those in most articles first. `mentions` has `person` and `period`."""
    table = mentions.groupby("person", observed=True).agg(
        articles=("article", "nunique"), periods=("period", "nunique"), mentions=("form", "size")
    )
    forms = mentions.groupby(["person", "form"], observed=True).size()
    others = defaultdict(list)
    for person, form in forms.sort_values(ascending=False, kind="stable").index:
        if form != person:
            others[person].append(form)
    names = table.index.tolist()
    table.insert(0, "name", pd.array(names, "str"))
    table.insert(3, "aliases", pd.array(["; ".join(others[name]) for name in names], "str"))
    order = table.sort_values(["articles", "mentions", "name"], ascending=[False, False, True])
    return order.reset_index(drop=True)


def alias_table(
    mentions: pd.DataFrame,
    people: pd.DataFrame,
    articles: Articles,
    given: Mapping[str, str],
) -> pd.DataFrame:
    """A row for each way a name is written, grouped by person, with a sample sentence."""
    meant: dict[str, list[tuple[str, int]]] = defaultdict(list)
    pairs = mentions.groupby(["form", "person"], observed=True).size()
    for (form, person), count in pairs.sort_values(ascending=False, kind="stable").items():
        meant[form].append((person, count))
    table = mentions.groupby("form", observed=True).agg(
        mentions=("article", "size"), articles=("article", "nunique")
    )
    rank = {name: number for number, name in enumerate(people["name"])}
    sentences, rows = _sentences(mentions, articles), []
    for form, count, in_articles in table.itertuples():
        person = meant[form][0][0] if meant[form] else NOBODY
        to, shares = person, ""
        if parse(form).bare and given.get(form, BY_ARTICLE) == BY_ARTICLE:
            left = count - sum(times for _, times in meant[form])
            parts = meant[form][:5] + [("unresolved", left)] * (left > 0)
            to, shares = BY_ARTICLE, "; ".join(f"{name} ({times})" for name, times in parts)
        elif person == NOBODY and form not in given:
            continue  # not on the roster
        row = "node", form, to, count, in_articles, shares, sentences[form]
        rows.append(((rank.get(person, len(rank)), to == BY_ARTICLE, -count, form), row))
    columns = ["kind", "from", "to", "mentions", "articles", "resolved_to", "sentence"]
    types = dict.fromkeys(columns, "str") | {"mentions": "int64", "articles": "int64"}
    return pd.DataFrame([row for _, row in sorted(rows)], columns=columns).astype(types)


def _sentences(mentions: pd.DataFrame, articles: Articles) -> dict[str, str]:
    """The sentence in which each form first stands, cut short if it is long."""
    first = mentions.drop_duplicates("form")
    rows = np.unique(first["article"]).tolist()
    texts, sentences = zip(rows, articles.headed_texts(rows), strict=True), {}
    row, text = -1, ""
    for article, start, end, form in first[["article", "start", "end", "form"]].to_numpy().tolist():
        if article != row:
            row, text = next(texts)
        before = _SENTENCE_END.split(text[max(0, start - _REACH) : start + 1])[-1][:-1]
        after = _SENTENCE_END.split(text[max(0, end - 3) : end + _REACH])[0]
        after = after[min(end, 3) :]
        if len(before) == _REACH:
            before = "…" + before.partition(" ")[2]
        if len(after) == _REACH:
            after = after.rpartition(" ")[0] + "…"
        sentences[form] = " ".join(f"{before}{text[start:end]}{after}".split())
    return sentences
