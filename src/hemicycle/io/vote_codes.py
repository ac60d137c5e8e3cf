"""What the values in a column of votes mean."""

import re
from collections.abc import Iterable, Mapping

import numpy as np

from hemicycle.data.periods import expand_labels
from hemicycle.data.votes import CHOICES, NAY, YEA
from hemicycle.data.wording import listed, natural_sorted, tidy
from hemicycle.errors import InputError
from hemicycle.io.column import MISSING_MARKS, Column
from hemicycle.io.sheets import cell_text

Codes = Mapping[str, object] | str

_NUMBER = re.compile(r"[-+]?[0-9]+([.,][0-9]+)?([eE][-+]?[0-9]+)?")
_WORDS: dict[str, object] = {
    "yea": "yea,yes,y,aye,yay,for,in favour,in favor,true",
    "nay": "nay,no,n,noe,against,false",
    "abstain": "abstain,abstained,abstention,present",
    "absent": "absent,not voting,did not vote,no vote,nv,excused",
    "unseated": ["unseated", "not seated", "not a member", *MISSING_MARKS],
}
_VOTEVIEW = {"yea": "1..3", "nay": "4..6", "abstain": "7..8", "absent": "9", "unseated": "0"}
# Numbers are read unasked only where they can mean one thing: 1 to 6 may be anybody's scheme.
_USUAL_NUMBERS: list[tuple[dict[str, str], set[str]]] = [
    (_VOTEVIEW, {"0", "1", "6", "7", "8", "9"}),
    ({"yea": "1", "nay": "0"}, {"0", "1"}),
    ({"yea": "1", "nay": "-1", "absent": "0"}, {"-1", "0", "1"}),
]


def meanings(codes: Codes | None) -> dict[str, int]:
    """Each known value, without case, and its index into `CHOICES`. English is always known."""
    if codes == "voteview":
        codes = _VOTEVIEW
    if isinstance(codes, str) or (codes and not set(codes) <= set(CHOICES)):
        raise InputError(
            f"--codes takes 'voteview', or values for {', '.join(CHOICES)}, as in "
            f"yea=Za,nay=Przeciw. It was given {codes!r}."
        )
    return _inverted(_WORDS) | _inverted(codes or {})


def _inverted(codes: Mapping[str, object]) -> dict[str, int]:
    known: dict[str, int] = {}
    for choice, given in codes.items():
        values = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        texts = [cell_text(value) for value in values]
        for text in (*texts, *(part for whole in texts for part in expand_labels(whole))):
            if known.setdefault(_key(text), CHOICES.index(choice)) != CHOICES.index(choice):
                raise InputError(f"--codes gives {text!r} two meanings.")
    return known


def _key(text: str) -> str:
    if _NUMBER.fullmatch(text.strip()):
        return f"{float(text.replace(',', '.')):g}"
    return " ".join(tidy(text).casefold().replace("_", " ").split())


def could_be_votes(column: Column, codes: Codes | None) -> bool:
    """Whether a column is blank, or holds some value that could be a vote."""
    known = {*meanings(codes), *_inverted(_VOTEVIEW), "-1"}
    filled = column.names().values[~column.names().is_missing()]
    return filled.empty or not known.isdisjoint(map(_key, filled))


def read_choices(
    column: Column, codes: Codes | None, *, voteview: bool
) -> tuple[np.ndarray, list[str]]:
    """Each row's index into `CHOICES`, and notes. A value with no known meaning is refused."""
    column, notes = column.names(), []
    keys = [_key(value) for value in column.values]
    known = meanings(codes)
    if voteview:
        known = _inverted(_VOTEVIEW) | known
    elif codes is None:
        strange = set(keys) - set(known)
        for scheme, usual in _USUAL_NUMBERS:
            guess = _inverted(scheme)
            if strange <= usual and {YEA, NAY} <= {guess[key] for key in strange}:
                known |= guess
                read = ", ".join(f"{key} as {CHOICES[guess[key]]}" for key in sorted(strange))
                notes.append(f"Read {read}. If that is wrong, give --codes.")
                break
    unknown = np.array([key not in known for key in keys])
    others = listed(natural_sorted(column.values[unknown]), 12)
    column.refuse(
        unknown,
        f"{{}} is not a known vote. Say what each of {others} means with --codes, as in "
        "yea=Za,nay=Przeciw,abstain=...,absent=..., or give --codes voteview.",
    )
    return np.array([known[key] for key in keys], np.int8)[column.codes], notes
