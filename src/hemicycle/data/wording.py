"""How names are ordered, matched and listed in messages."""

import re
import unicodedata
from collections.abc import Iterable
from difflib import get_close_matches

_DIGITS = re.compile(r"([0-9]{1,100})")
_MOST_COMPARED = 20_000
_OTHER_SPACES = re.compile("[\u00a0\u1680\u2000-\u200a\u202f\u205f\u3000]")
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]")
# Joiners spell something in Persian and in emoji, but nothing at an end or beside a Latin letter.
_IDLE_JOINER = re.compile("[\u200c\u200d](?:(?<![^\x00-\u024f].)|(?![^\x00-\u024f]))")


def natural_key(text: str) -> tuple[list, str]:
    """A sort key that puts `year_2` before `year_10`."""
    parts: list = _DIGITS.split(text.casefold())
    parts[1::2] = map(int, parts[1::2])
    return parts, text


def natural_sorted(texts: Iterable[str]) -> list[str]:
    """The distinct texts, in the order that people mean."""
    return sorted(set(texts), key=natural_key)


def tidy(text: object) -> str:
    """A name as readers keep it: composed Unicode, plain spaces, and nothing that is not seen."""
    visible = str(text)
    if not visible.isascii():
        visible = _IDLE_JOINER.sub("", _INVISIBLE.sub("", _OTHER_SPACES.sub(" ", visible)))
    return unicodedata.normalize("NFC", visible).strip()


def folded(text: str) -> str:
    """The words of a name, without case, accents or punctuation."""
    letters = (c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    return " ".join(re.findall(r"[^\W_]+", "".join(letters).casefold()))


def counted(number: int, noun: str) -> str:
    """`1 tie`, `1,200 ties`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(names: Iterable[object], most: int = 8) -> str:
    """The first few names, quoted, and how many more there are."""
    names = list(names)
    shown = ", ".join(repr(str(name)[:80]) for name in names[:most]) or "none"
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")


def with_near_matches(misses: Iterable[str], known: Iterable[str], most: int = 5) -> str:
    """List names that were not found, each with the known name that it may stand for."""
    misses = list(misses)
    candidates = {folded(name): name for name in known}
    compared = list(candidates)[:_MOST_COMPARED]
    parts = []
    for miss in misses[:most]:
        key = folded(miss)
        near = [key] if key in candidates else get_close_matches(key, compared, n=1, cutoff=0.7)
        parts.append(repr(miss) + (f" (did you mean {candidates[near[0]]!r}?)" if near else ""))
    return ", ".join(parts) + (f" and {len(misses) - most:,} more" if len(misses) > most else "")
