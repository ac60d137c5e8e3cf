"""Korean and Chinese names, whose family name comes first, and spellings that sound alike."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache

from hemicycle.text import lexicon

_KOREAN = (
    r"(?:kk|tt|pp|ss|jj|ch|sh|th|ph|kh|wh|[bdghjklmnprst])?"
    r"[wy]?(?:eui|ae|ai|ea|ee|eo|eu|oe|oi|oo|ou|ue|ui|[aeiou])(?:ng|ck|[hklmnpb])?"
)
_KOREAN_SYLLABLE = re.compile(_KOREAN)
_KOREAN_PAIR = re.compile(f"({_KOREAN})({_KOREAN})")
_PINYIN = re.compile(
    r"(?:(?:[zcs]h|[bpmfdtnlgkhjqxrzcsyw])"
    r"(?:[iu]?ang|[iu]?an|i?ong|eng|ing|i?ao|u?ai|ei|ou|en|in|un|i[aeu]|u[aeio]|[aeiou])|an|er){1,2}"
)
# Applied in order. Romanisations disagree on voicing and aspiration, and write one vowel as
# eo, o or u. A closed syllable's u is therefore taken for o, and an open one's is not.
_KOREAN_SOUNDS = [
    (re.compile(pattern), sound)
    for pattern, sound in [
        (r"^ch", "j"), (r"^wh", "hw"), (r"^([stpk])h", r"\1"), (r"^g", "k"), (r"^d", "t"),
        (r"^b", "p"), (r"^r", "l"), (r"uh$", "o"), (r"h$", ""), (r"ck$", "k"), (r"b$", "p"),
        (r"e?ui|ee", "i"), (r"ai|ea", "ae"), (r"oi", "oe"), (r"^woo", "u"), (r"oo|eu|ou", "u"),
        (r"eo", "o"), (r"u(?=[nlkmp])", "o"), (r"(.)\1", r"\1"),
    ]
]  # fmt: skip
_SOUNDS = [
    (re.compile(pattern), sound)
    for pattern, sound in [
        (r"ph", "f"), (r"ks", "x"), (r"ou", "u"), (r"y", "i"), (r"(?<=[aou])e(?=[^aeiou]{2})", ""),
        (r"(?<=[aeiou])h$", ""), (r"^q", "g"), (r"th", "t"), (r"(.)\1+", r"\1"),
    ]
]  # fmt: skip


def _rewritten(word: str, rules: Sequence[tuple[re.Pattern[str], str]]) -> str:
    for pattern, sound in rules:
        word = pattern.sub(sound, word)
    return word


@lru_cache(maxsize=2**16)
def sound(word: str) -> str:
    """One spelling for `sergei` and `sergey`, or `mueller` and `muller`."""
    return _rewritten(word, _SOUNDS)


@cache
def family_names() -> frozenset[str]:
    """The Korean and Chinese family names."""
    return lexicon.words("chinese_surnames").union(lexicon.groups("korean_surnames"))


def is_syllable(word: str) -> bool:
    """Whether a word could be one syllable of a Korean or Chinese given name."""
    return len(word) <= 6 and bool(_KOREAN_SYLLABLE.fullmatch(word) or _PINYIN.fullmatch(word))


def korean(family: str, given: Sequence[str]) -> tuple[str, str] | None:
    """The family and given name in one spelling for all romanisations, if they are Korean."""
    families = lexicon.groups("korean_surnames").get(family)
    if not families or len(given) > 2:
        return None
    if len(given) == 1 and given[0] in lexicon.census().usual_given:
        return None
    if len(given) == 1 and not _KOREAN_SYLLABLE.fullmatch(given[0]):
        pair = _KOREAN_PAIR.fullmatch(given[0])
        if not pair or given[0] in lexicon.census().surnames:
            return None
        given = pair.groups()
    if not all(map(_KOREAN_SYLLABLE.fullmatch, given)):
        return None
    return min(families), "".join(_rewritten(syllable, _KOREAN_SOUNDS) for syllable in given)


def chinese(family: str, given: Sequence[str]) -> tuple[str, str] | None:
    """The family and given name, if they are a Chinese name in pinyin."""
    joined = "".join(given)
    if family in lexicon.words("chinese_surnames") and _PINYIN.fullmatch(joined):
        return family, joined
    return None


def family_first(parts: Sequence[str]) -> tuple[str, str] | None:
    """The family and given name of a Korean or Chinese name in its own order."""
    if not 2 <= len(parts) <= 3 or parts[0] not in family_names():
        return None
    # Chinese given names are written as one word, and Korean ones mostly as two.
    first, second = (chinese, korean) if len(parts) == 2 else (korean, chinese)
    return first(parts[0], parts[1:]) or second(parts[0], parts[1:])
