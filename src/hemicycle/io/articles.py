"""Reading articles, and dropping those that are empty, unwanted or repeated."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from hemicycle.data.articles import Articles
from hemicycle.data.periods import Period, parse_period
from hemicycle.data.wording import counted, folded, listed, tidy, with_near_matches
from hemicycle.errors import InputError
from hemicycle.io.article_table import LAYOUT, ArticleReading
from hemicycle.io.records import Table
from hemicycle.io.reposts import reposts
from hemicycle.io.table import Sources

_HOST = r"(?i)^(?:https?://(?:www\.)?|www\.)([^/?#\s]+).*$"
_CLOCK = r"(?i)(\d\d?):(\d\d)(?::(\d\d))?\s*(?:([ap])\.?m)?"


def read_articles(
    source: Sources,
    *,
    keywords: str | Sequence[str] = (),
    between: str | tuple[object, object] | None = None,
    outlets: str | Sequence[str] = (),
    keep_duplicates: bool = False,
    columns: Mapping[str, str] | None = None,
    where: Mapping[str, object] | None = None,
    encoding: str | None = None,
    date_order: str | None = None,
) -> Articles:
    """Read a table with `date` and `text`, and perhaps `title` and `outlet`; or `.txt` files.

    Empty and undated articles are dropped. Of duplicates, reposts with small edits included, the
    earliest is kept. `articles.dropped` counts them all.

    Parameters
    ----------
    source
        A file, a DataFrame or a folder, or a list of them. In a folder, a file's date is in its
        path or on a first line `Date: ...`, and its outlet is its subfolder.
    keywords
        Keep articles in which some word starts with one of these, in any letter case.
    between
        The first and last dates, as `"2018-01..2018-06-16"` or a pair. Either may be left open.
    outlets
        Keep articles from these. A web address counts as its host.

    Examples
    --------
    >>> hemicycle.read_articles("news.csv", keywords="Korea")  # doctest: +SKIP
    """
    keywords, outlets = ([x] if isinstance(x, str) else list(x) for x in (keywords, outlets))
    first, last = _bounds(between)
    choices = "|".join(re.escape(tidy(word)) for word in keywords)
    pattern = re.compile(rf"(?<!\w)(?:{choices})", re.IGNORECASE) if keywords else None
    reading = ArticleReading(
        pattern, columns=columns, where=where, encoding=encoding, date_order=date_order
    )
    table = reading.table(source, LAYOUT)
    table.check_filled()
    rows = _rows(table, reading)
    faults = {"empty": rows["text"] < 0, "no date": rows["date"].isna()}
    if between:
        faults["outside the dates"] = (rows["date"] < first) | (rows["date"] > last)
    if outlets:
        faults["other outlet"] = ~_from_outlets(rows["outlet"], outlets)
    if pattern:
        in_text = [number >= 0 and reading.texts[number].has_keyword for number in rows["text"]]
        in_title = [bool(pattern.search(title)) for title in rows["title"]]
        faults["no keyword"] = ~(np.array(in_text) | np.array(in_title))
    dropped, kept = {}, np.ones(len(rows), bool)
    for reason, faulty in faults.items():
        dropped[reason] = int(np.sum(kept & faulty))
        kept &= ~np.asarray(faulty)
    if not kept.any():
        raise InputError(f"No article of {table.origin} is left. {_tally(dropped, len(rows))}")
    index = _with_texts(rows[kept], reading)
    if not keep_duplicates:
        index = _originals(index, reading, dropped)
    if any(dropped.values()):
        reading.notes.append(_tally(dropped, len(rows)))
    # An order that follows from the content alone, so that the order of rows changes nothing.
    index = index.sort_values(["date", "digest", "title", "outlet"], ignore_index=True)
    provenance = reading.provenance(
        "read_articles",
        keywords=keywords,
        between=between,
        outlets=outlets,
        keep_duplicates=keep_duplicates,
    )
    index = index[["date", "title", "outlet", "offset", "size"]]
    return Articles(index, reading.store, {**provenance, "dropped": dropped})


def _bounds(between: str | tuple[object, object] | None) -> tuple[np.datetime64, np.datetime64]:
    ends = between.split("..") if isinstance(between, str) else list(between or (None, None))
    texts = ["" if end is None else str(end).strip()[:10] for end in ends]
    periods = [parse_period(text) for text in texts]
    if len(ends) != 2 or any(text and not p for text, p in zip(texts, periods, strict=True)):
        raise InputError(f"--between takes dates, as in 2018-01..2018-06-16, and not {between!r}.")
    first, last = (period or Period("open") for period in periods)
    return np.datetime64(first.start, "D"), np.datetime64(last.end, "D")


def _rows(table: Table, reading: ArticleReading) -> pd.DataFrame:
    """Each row's date, clock time, title, outlet, and the number of its text or -1."""
    ((first, last),) = table.days("date")
    if vague := int(np.sum(last > first)):
        reading.notes.append(f"{counted(vague, 'date')} gave no day, and the first was taken.")
    clock = table["date"].texts().str.extract(_CLOCK)
    hour, minute, second = (pd.to_numeric(clock[part]).fillna(0) for part in range(3))
    hour = hour.where(clock[3].isna(), hour % 12 + 12 * clock[3].str.lower().eq("p"))
    title, outlet = (
        table[role].texts() if role in table else pd.Index([""] * len(table), dtype="str")
        for role in ("title", "outlet")
    )
    columns = {
        "date": first.astype("datetime64[s]"),
        "clock": 3600 * hour + 60 * minute + second,
        "title": title.str.replace(r"[\s\x00]+", " ", regex=True),
        "outlet": outlet.str.replace(_HOST, r"\1", regex=True),
        "text": [int(cell) if cell.isdecimal() else -1 for cell in table["text"].texts().tolist()],
    }
    return pd.DataFrame(columns)


def _from_outlets(column: pd.Series, wanted: Sequence[str]) -> pd.Series:
    known = {outlet: folded(outlet) for outlet in sorted(column.unique())}
    if misses := [outlet for outlet in wanted if folded(outlet) not in known.values()]:
        raise InputError(
            f"No article is from {with_near_matches(misses, known)}. The outlets are "
            f"{listed(filter(None, known), 12)}."
        )
    return column.map(known).isin([folded(outlet) for outlet in wanted])


def _with_texts(rows: pd.DataFrame, reading: ArticleReading) -> pd.DataFrame:
    texts = [reading.texts[number] for number in rows["text"]]
    return rows.assign(
        offset=[text.offset for text in texts],
        size=[text.size for text in texts],
        digest=[text.digest.hex() for text in texts],
    )


def _originals(
    rows: pd.DataFrame, reading: ArticleReading, dropped: dict[str, int]
) -> pd.DataFrame:
    earliest = rows.sort_values(["date", "clock", "digest", "title", "outlet"])
    distinct = earliest.drop_duplicates("digest")
    texts = [reading.texts[number] for number in distinct["text"]]
    sketches = np.array([text.sketch for text in texts])
    is_repost = reposts(sketches, lambda row: reading.store.get(*texts[row][:2]))
    dropped |= {"duplicate": len(rows) - len(distinct), "repost": int(is_repost.sum())}
    return distinct[~is_repost]


def _tally(dropped: Mapping[str, int], total: int) -> str:
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in dropped.items() if count)
    return f"Dropped {sum(dropped.values()):,} of {counted(total, 'article')}: {reasons}."
