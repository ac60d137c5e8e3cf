"""A CLSNA result in plain words. An interval that spans zero is never called an effect."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from hemicycle.data.wording import counted
from hemicycle.inference.sentences import estimate, in_series, probability
from hemicycle.models.clsna.contrasts import Contrast, Stretch, contrasts

if TYPE_CHECKING:
    from hemicycle.models.clsna.result import CLSNAResult

_MOST_SPELLED_OUT = 4  # past this, only a question's clear answers get a sentence
_MOST_STRETCHES = 3


def finding(result: "CLSNAResult") -> list[str]:
    if not result.converged:
        return [result.convergence(), "Until they do, the estimates support no finding."]
    stretches = result.stretches()
    paragraphs = [_breaks(result)] if result.model.breaks or result.model.breaks_at else []
    if len(stretches) == 1:
        paragraphs += _answers(*stretches.values())
    elif len(stretches) <= _MOST_STRETCHES:
        paragraphs += [f"{label}. {' '.join(_answers(part))}" for label, part in stretches.items()]
    else:
        paragraphs += [f"{label}. {next(_answers(part), '')}" for label, part in stretches.items()]
    if result.model.forces == "none":
        paragraphs.insert(0, "Forces were switched off, so positions follow a random walk.")
    return [*paragraphs, result.describe_fit()]


def _answers(stretch: Stretch) -> Iterator[str]:
    found = list(contrasts(stretch))
    forces = [c for c in found if c.question in ("repulsion", "attraction")]
    if forces and not any(contrast.sign for contrast in forces):
        yield "No clear force was found, within groups or between them."
    for questions in (["repulsion"], ["attraction", "asymmetry"], ["dominance"], ["persistence"]):
        sentences = [
            s for q in questions for s in _sentences([c for c in found if c.question == q])
        ]
        if sentences:
            yield " ".join(sentences)


def _sentences(answers: list[Contrast]) -> list[str]:
    if len(answers) <= _MOST_SPELLED_OUT:
        return [_sentence(contrast) for contrast in answers]
    clear = [_sentence(contrast) for contrast in answers if contrast.sign][: 2 * _MOST_SPELLED_OUT]
    rest = len(answers) - len(clear)
    where = (
        f"The table of contrasts has {counted(rest, 'more comparison')} on {answers[0].question}."
    )
    return [*clear, where] if rest else clear


def _sentence(contrast: Contrast) -> str:
    # Repulsion is a negative force, and reads best with the sign that it has in the summary.
    sign = -1 if contrast.question == "repulsion" else 1
    figures = f"{contrast.formula.removeprefix('-')} = {estimate(sign * contrast.draws)}"
    if not contrast.sign:
        chance = probability(contrast.probability)
        return f"The data do not settle whether {contrast.statement} ({chance}; {figures})."
    claim = contrast.statement if contrast.sign > 0 else contrast.opposite
    chance = probability(max(contrast.probability, 1 - contrast.probability))
    return f"There is clear evidence that {claim} ({chance}; {figures})."


def _breaks(result: "CLSNAResult") -> str:
    changes, sentences = result.changes(), []
    if result.model.breaks:
        breaks, counts = result.breaks(), result.break_counts()
        chosen = breaks[breaks["selected"]]
        places = [f"{row.time} ({probability(row.probability)})" for row in chosen.itertuples()]
        none = probability(counts["probability"][0])
        if not places:
            return f"No change point was found: having none at all has {none}."
        sentences.append(f"The most probable change points are at {in_series(places)}.")
        if result.model.breaks == "auto":
            sentences.append(f"Having none at all has {none}.")
    for time, rows in changes.groupby("time", sort=False):
        moved = [
            f"{row.parameter} {'rose' if row.mean > 0 else 'fell'} by {abs(row.mean):.2f}"
            for row in rows.itertuples()
            if row.lower > 0 or row.upper < 0
        ]
        sentences.append(f"At {time}, {in_series(moved) or 'no single parameter clearly changed'}.")
    return " ".join(sentences)
