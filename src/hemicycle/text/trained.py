"""The optional recogniser: a token classifier from the Hugging Face hub, or from a folder."""

import re
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from itertools import chain
from typing import Any

import pandas as pd

from hemicycle.errors import ModelError
from hemicycle.text import lexicon
from hemicycle.text.mentions import COLUMNS, over_shards
from hemicycle.text.romanisation import is_syllable

DEFAULT_MODEL = "dslim/bert-base-NER"

Span = tuple[int, int]

_WINDOW, _OVERLAP = 256, 32
_LAST_WORD = re.compile(r"(\w+)\.?\s$")
_FIRST_WORD = re.compile(r"(\w+)\.?\s+(?=\w)")
_JOINT = re.compile(r"[-‐‑'’]?|\. ?")
_HYPHENATED = re.compile(r"[-‐‑][a-z]{1,5}\b")


@dataclass(frozen=True)
class TrainedRecogniser:
    """Finds people with any model that labels them `PER` or `PERSON`, in its own languages."""

    model: str = DEFAULT_MODEL

    def describe(self) -> str:
        """Its name, for the record of a run."""
        return self.model

    def find(self, texts: Iterable[str], executor: Executor | None = None) -> pd.DataFrame:
        """The mentions of people: article, start, end, form and title."""
        articles = chain.from_iterable(over_shards(self._read, texts, executor))
        return mention_table(articles)

    def spans(self, text: str) -> list[Span]:
        """Where the model sees a person."""
        found = _pipeline(self.model)(text) if text.strip() else []
        people = (each for each in found if each["entity_group"].upper() in ("PER", "PERSON"))
        return [(int(each["start"]), int(each["end"])) for each in people]

    def _read(self, texts: Sequence[str]) -> list[list[tuple[int, int, str, str]]]:
        return [list(named(text, self.spans(text))) for text in texts]


def mention_table(articles: Iterable[Iterable[tuple[int, int, str, str]]]) -> pd.DataFrame:
    """The table of mentions, from what `named` yields for each article."""
    rows = [(number, *row) for number, article in enumerate(articles) for row in article]
    types = ["int32", "int32", "int32", "category", "category"]
    return pd.DataFrame(rows, columns=COLUMNS).astype(dict(zip(COLUMNS, types, strict=True)))


def named(text: str, spans: Iterable[Span]) -> Iterator[tuple[int, int, str, str]]:
    """The start, end, form and title of the name in each span."""
    titles = lexicon.title_genders()
    for start, end in _mended(text, spans):
        while (word := _FIRST_WORD.match(text, start, end)) and lexicon.key(word[1]) in titles:
            start = word.end()
        previous = _LAST_WORD.search(text[max(0, start - 24) : start])
        title = lexicon.key(previous[1]) if previous else ""
        form = " ".join(text[start:end].replace("’", "'").split()).removesuffix("'s")
        if len(lexicon.key(form)) > 1:
            yield start, end, form, title if title in titles else ""


def _mended(text: str, spans: Iterable[Span]) -> list[Span]:
    """Join the pieces into which a model cuts a name at a hyphen, an apostrophe or an initial."""
    mended: list[Span] = []
    for start, end in sorted(spans):
        if tail := _HYPHENATED.match(text, end):
            last = lexicon.key(text[start:end].split()[-1])
            if is_syllable(last) and is_syllable(tail[0][1:]):
                end = tail.end()
        if mended and _joins(text, *mended[-1], start):
            mended[-1] = (mended[-1][0], max(end, mended[-1][1]))
        else:
            mended.append((start, end))
    return mended


def _joins(text: str, start: int, end: int, following: int) -> bool:
    gap = text[end:following]
    after_initial = re.search(r"\b\w\.?$", text[start:end])
    return bool(_JOINT.fullmatch(gap)) and (not gap.startswith(".") or bool(after_initial))


@cache
def _pipeline(model: str) -> Any:
    try:
        transformers = import_module("transformers")
        import_module("torch")
    except ImportError as error:
        raise ModelError(
            "The trained recogniser needs an extra: pip install 'hemicycle[ner]'."
        ) from error
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return transformers.pipeline(
            "token-classification",
            model=model,
            tokenizer=transformers.AutoTokenizer.from_pretrained(model, model_max_length=_WINDOW),
            aggregation_strategy="first",
            stride=_OVERLAP,
        )
    except (OSError, ValueError) as error:
        raise ModelError(
            f"Cannot load the recogniser {model!r}. Give `lists`, `trained`, the name of a "
            f"token-classification model on Hugging Face, or its folder. The cause: {error}"
        ) from error
