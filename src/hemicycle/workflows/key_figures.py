"""From articles to key figures, their network and its regimes."""

import json
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from hemicycle import __version__
from hemicycle.data.articles import Articles
from hemicycle.data.provenance import extended
from hemicycle.data.wording import counted, with_near_matches
from hemicycle.errors import InputError
from hemicycle.inference.stored_tables import table_groups
from hemicycle.io.names import AliasSource, NameSource, read_name_aliases, read_names
from hemicycle.models.hmtm.model import HMTM
from hemicycle.models.key_figures import cooccurrence
from hemicycle.models.key_figures.centrality import centrality
from hemicycle.models.key_figures.coverage import STRAY, Coverage, cover
from hemicycle.models.key_figures.leaders import leaders
from hemicycle.models.key_figures.people import Selection, alias_table, people_table
from hemicycle.models.key_figures.regimes import RegimeSearch
from hemicycle.models.key_figures.result import KeyFiguresResult
from hemicycle.progress import Progress, Step, silent
from hemicycle.tasks import resolve_seed
from hemicycle.text.aliases import BY_ARTICLE, NOBODY
from hemicycle.text.listed import ListRecogniser
from hemicycle.text.mentions import Recogniser
from hemicycle.text.resolution import resolve
from hemicycle.text.trained import DEFAULT_MODEL, TrainedRecogniser

_FIT_STATISTICS = ("dispersion", "sampling_cpu_seconds", "gradient_evaluations")
_NO_FIGURES = "A network takes at least two key figures. Lower --min-mentions or --min-share."


def key_figures(
    articles: Articles,
    *,
    period: str = "week",
    min_mentions: int = 10,
    min_share: float = 0.25,
    max_people: int = 300,
    drop: str | Sequence[str] = (),
    aliases: AliasSource | None = None,
    recogniser: str = "lists",
    surnames: NameSource | None = None,
    roster: NameSource | None = None,
    keep_strays: bool = False,
    model: HMTM | None = None,
    core: int = 40,
    fractional: bool = True,
    shuffles: int = 19,
    seed: int | None = None,
    executor: Executor | None = None,
    progress: Progress = silent,
) -> KeyFiguresResult:
    """Who are the key figures in these articles, who appears with whom, and when did that change?

    After Shin, Yang and Park, "Twists and Turns in the US-North Korea Dialogue: Key Figure Dynamic
    Network Analysis using News Articles".

    Parameters
    ----------
    period
        "day", "week" (Monday to Sunday), "month", "quarter" or "year".
    min_mentions, min_share, max_people
        A key figure is named so many times, and in this share of the periods. Of more than
        `max_people`, those in most articles are kept.
    drop
        People to leave out of the network, such as those who appear with everyone.
    aliases
        The table that `result.aliases()` gave, edited; its file; or a mapping from form to person.
    recogniser
        "lists", "trained", or the name or folder of a Hugging Face token classifier.
    surnames, roster
        Lists, or files with a name a line: surnames in place of the built-in ones, and the only
        people to count.
    keep_strays
        Keep the few articles dated long before or after the rest.
    model
        The model of regimes. By default `HMTM(persistence=False)`, as each period has articles of
        its own.
    core, fractional
        Regimes are sought among so many figures, those in most articles; and an article that names
        n of them adds 1/(n − 1) to each tie, or 1 as in the paper if not `fractional`.
    shuffles
        How many times the dates are shuffled to learn what noise looks like. 0 skips that.
    executor
        Where shards of the corpus are read and regimes are fitted.

    Examples
    --------
    >>> result = hemicycle.key_figures(hemicycle.read_articles("news.csv"))  # doctest: +SKIP
    """
    if not isinstance(articles, Articles):
        raise InputError(
            f"key_figures needs Articles, not a {type(articles).__name__}. Use read_articles."
        )
    model = model or HMTM(persistence=False)
    search = RegimeSearch(model=model, core=core, fractional=fractional, shuffles=shuffles)
    seed, began = resolve_seed(seed), time.process_time()
    drop = [drop] if isinstance(drop, str) else list(drop)
    selection = Selection(
        min_mentions=min_mentions, min_share=min_share, max_people=max_people, drop=drop
    )
    given, alias_inputs = read_name_aliases(aliases)
    (own_surnames, surname_inputs), (listed, roster_inputs) = map(read_names, (surnames, roster))
    finder = _recogniser(recogniser, own_surnames, listed, given)
    coverage = cover(articles.index["date"], period, keep_strays=keep_strays)

    mentions = _mentions(articles, coverage, finder, executor, progress)
    progress(Step("Merging names"))
    mentions["person"] = resolve(mentions, given, listed)
    people, left_out = selection.apply(people_table(mentions), coverage.covered)
    settings = {
        "period": period,
        **asdict(selection),
        "min_periods": selection.min_periods(coverage.covered),
        "recogniser": finder.describe(),
        "own_surnames": len(own_surnames),
        "roster": len(listed),
        "aliases": len(given),
        "keep_strays": keep_strays,
        "core": core,
        "fractional": fractional,
        "shuffles": shuffles,
    }
    provenance = extended(
        articles.provenance,
        "key_figures",
        inputs=[*alias_inputs, *surname_inputs, *roster_inputs],
        notes=[*coverage.notes, *_misses(mentions, given, listed), *left_out],
        **settings,
    )
    dropped = articles.dropped | {"stray date": int(np.sum(coverage.period_of == STRAY))}
    tables = {
        "people": people,
        "aliases": alias_table(mentions, people, articles, given),
        "dropped": pd.DataFrame({"reason": list(dropped), "articles": list(dropped.values())}),
        "periods": _period_table(coverage),
        "coverage": coverage.by_outlet(articles.index["outlet"]),
    }
    record: dict[str, Any] = {
        "version": __version__,
        "model": "key_figures",
        "settings": settings,
        "seed": seed,
        "inputs": provenance["inputs"],
        "preparation": provenance["steps"],
        "notes": provenance["notes"],
        "mentions": len(mentions),
        "unresolved_mentions": int(mentions["person"].isna().sum()),
        "obstacle": _NO_FIGURES,
    }
    groups: dict[str, Any] = {}
    if len(names := sorted(people["name"][people["selected"]])) > 1:
        counts = cooccurrence.mention_counts(mentions, names, len(articles))
        network = cooccurrence.network_of(counts, names, coverage, provenance)
        period_of, outlets = coverage.period_of, articles.index["outlet"]
        groups["network"] = network.to_datatree()
        tables["centrality"] = centrality(network, counts, period_of)
        regimes = search.run(
            network, counts, period_of, outlets, seed=seed, executor=executor, progress=progress
        )
        record["notes"] += regimes.notes
        record["obstacle"] = None if regimes.fit else regimes.notes[0]
        if regimes.fit:
            groups["fit"] = regimes.fit.to_datatree()
            record |= {"regimes": regimes.fit.run["settings"], "shuffled": regimes.shuffled}
            record |= {name: regimes.fit.run[name] for name in _FIT_STATISTICS}
            tables["periods"]["regime"] = regimes.regime_of
            regime_of = regimes.regime_of[period_of] * (period_of != STRAY)
            tables |= leaders(counts, names, regime_of, articles.index)
    record["cpu_seconds"] = time.process_time() - began
    root = xr.Dataset(attrs={"run": json.dumps(record)})
    return KeyFiguresResult(xr.DataTree.from_dict({"/": root, **table_groups(tables), **groups}))


def _recogniser(
    name: str, surnames: Sequence[str], roster: Sequence[str], aliases: Mapping[str, str]
) -> Recogniser:
    if name == "lists":
        vouched = [form for form, to in aliases.items() if to not in (BY_ARTICLE, NOBODY)]
        return ListRecogniser(surnames=surnames, roster=roster, vouched=vouched)
    if surnames:
        raise InputError("A trained recogniser uses no surname list. Leave out --surnames.")
    return TrainedRecogniser(DEFAULT_MODEL if name == "trained" else name)


def _mentions(
    articles: Articles,
    coverage: Coverage,
    finder: Recogniser,
    executor: Executor | None,
    progress: Progress,
) -> pd.DataFrame:
    """The mentions in all articles but the strays, each with its period."""
    rows = np.flatnonzero(coverage.period_of != STRAY)

    def announced(texts: Iterable[str]) -> Iterator[str]:
        for done, text in enumerate(texts):
            if done % 50 == 0:
                progress(Step("Finding people", done, len(rows)))
            yield text

    mentions = finder.find(announced(articles.headed_texts(rows.tolist())), executor)
    article = rows[mentions["article"]]
    return mentions.assign(article=article, period=coverage.period_of[article])


def _misses(mentions: pd.DataFrame, aliases: Mapping[str, str], roster: Sequence[str]) -> list[str]:
    forms, people = (set(mentions[column].dropna().unique()) for column in ("form", "person"))
    unknown = {
        "alias table": [form for form in aliases if form not in forms and aliases[form] != NOBODY],
        "roster": [name for name in roster if aliases.get(name, name) not in people],
    }
    return [
        f"Found no mention of {counted(len(names), 'name')} in the {source}: "
        f"{with_near_matches(names, sorted(forms))}."
        for source, names in unknown.items()
        if names
    ]


def _period_table(coverage: Coverage) -> pd.DataFrame:
    rows = [(period.label, str(period.start), str(period.end)) for period in coverage.periods]
    table = pd.DataFrame(rows, columns=["time", "start", "end"])
    return table.assign(articles=coverage.volume, regime=0)
