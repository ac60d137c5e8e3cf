"""How well people are found (WikiGold) and merged (MSNBC).

    HEMICYCLE_DATA=... python benchmarks/key_figures_accuracy.py [lists] [trained] [spacy:MODEL]

Documents with an even number are the tuning half, and the others are held out.
"""

import json
import os
import re
import sys
import time
from collections import Counter
from pathlib import Path

import pandas as pd

from hemicycle.text.listed import ListRecogniser
from hemicycle.text.resolution import resolve
from hemicycle.text.trained import TrainedRecogniser, mention_table, named

HALVES = {"tuning": slice(0, None, 2), "held out": slice(1, None, 2)}
PERSON = "Q215627"
NO_SPACE_BEFORE = re.compile(r"[,.;:!?)%]+|'s|'|n't")


def wikigold(folder):
    """Each document as running text, with the spans of its people."""
    documents = []
    content = (folder / "names" / "wikigold.conll.txt").read_text(encoding="utf-8")
    for document in content.split("-DOCSTART- O"):
        text, spans, previous = "", [], "O"
        for line in document.strip().splitlines():
            token, _, tag = line.partition(" ")
            if token and text and not NO_SPACE_BEFORE.fullmatch(token) and text[-1] not in "(\n":
                text += " "
            if tag == "I-PER":
                start = spans.pop()[0] if previous == tag else len(text)
                spans.append((start, len(text) + len(token)))
            text, previous = text + (token or "\n"), tag
        if text:
            documents.append((text, spans))
    return documents


def msnbc(folder):
    """Each article, with the span and Wikidata id of each mention of a person."""
    documents = []
    content = (folder / "names" / "msnbc-updated.benchmark.jsonl").read_text(encoding="utf-8")
    for article in map(json.loads, content.splitlines()):
        first, last = article["evaluation_span"]
        people = {
            tuple(label["span"]): label["entity_id"]
            for label in article["labels"]
            if PERSON in label["type"] and first <= label["span"][0] and label["span"][1] <= last
        }
        documents.append((article["text"], people))
    return documents


def f_score(right, found, true):
    """Precision, recall and F1."""
    return right / max(found, 1), right / max(true, 1), 2 * right / max(found + true, 1)


def finding(recogniser, documents):
    """A span is right only if both its ends are."""
    mentions = recogniser.find(text for text, _ in documents)
    found = set(zip(mentions["article"], mentions["start"], mentions["end"], strict=True))
    true = {(number, *span) for number, (_, spans) in enumerate(documents) for span in spans}
    return f_score(len(found & true), len(found), len(true))


def merging(mentions, documents):
    """Over all pairs of labelled mentions. One that is missed or unresolved pairs with nothing."""
    mentions = mentions.assign(person=resolve(mentions))
    labelled = []
    for number, (_, people) in enumerate(documents):
        here = mentions[mentions["article"] == number].dropna()
        for (start, end), entity in people.items():
            overlapping = here[(here["start"] < end) & (here["end"] > start)]
            labelled.append((entity, next(iter(overlapping["person"]), None)))

    def pairs(labels):
        return sum(count * (count - 1) // 2 for count in Counter(labels).values())

    resolved = [pair for pair in labelled if pair[1] is not None]
    found, true = (person for _, person in resolved), (entity for entity, _ in labelled)
    return f_score(pairs(resolved), pairs(found), pairs(true))


class Spacy:
    """A spaCy pipeline, for comparison."""

    def __init__(self, model):
        import spacy

        self.pipeline = spacy.load(model, enable=["ner"])

    def find(self, texts):
        return mention_table(
            named(doc.text, [(e.start_char, e.end_char) for e in doc.ents if e.label_ == "PERSON"])
            for doc in self.pipeline.pipe(texts)
        )


def recogniser_named(name):
    if name.startswith("spacy:"):
        return Spacy(name.removeprefix("spacy:"))
    return {"lists": ListRecogniser, "trained": TrainedRecogniser}[name]()


def main(names=("lists",)):
    folder = Path(os.environ["HEMICYCLE_DATA"])
    rows = []
    for half, chosen in HALVES.items():
        wiki, news = wikigold(folder)[chosen], msnbc(folder)[chosen]
        given = mention_table(named(text, people) for text, people in news)
        rows.append(("labelled spans", "merging", half, *merging(given, news), 0.0))
        for name in names:
            recogniser, start = recogniser_named(name), time.process_time()
            rows.append(
                (name, "finding", half, *finding(recogniser, wiki), time.process_time() - start)
            )
            start = time.process_time()
            mentions = recogniser.find(text for text, _ in news)
            rows.append(
                (name, "merging", half, *merging(mentions, news), time.process_time() - start)
            )
    columns = ["recogniser", "task", "half", "precision", "recall", "f1", "cpu_seconds"]
    table = pd.DataFrame(rows, columns=columns).sort_values(["task", "recogniser"])
    print(table.round(3).to_string(index=False))


if __name__ == "__main__":
    main(sys.argv[1:] or ("lists",))
