"""Which full names belong to one person. In doubt they stay apart, as relatives must."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from hemicycle.text import lexicon
from hemicycle.text.names import TWO_SYLLABLES, Name, parse
from hemicycle.text.romanisation import sound

# A name that fits several people goes to one only if he or she is this much more often named.
_DOMINANCE = 5
_SHORTEST_WITH_TYPO = 5


@dataclass(eq=False)
class _Person:
    """Forms that have been merged. The first of `names` is the one that the others joined."""

    names: list[Name]
    forms: list[str]
    weight: int
    listed: str | None = None

    def absorb(self, other: _Person) -> None:
        self.names += other.names
        self.forms += other.forms
        self.weight += other.weight
        self.listed = self.listed or other.listed


def merge(counts: Mapping[str, int], roster: Sequence[str] = ()) -> dict[str, str]:
    """For each full name, the person's name: that of the roster, or the most frequent form.

    Two names on the roster are never merged.

    >>> merge({"Kim Jong-un": 5, "Kim Jung Eun": 1, "Kim Jong-nam": 2})["Kim Jung Eun"]
    'Kim Jong-un'
    """
    people = [_Person([parse(name)], [name], counts.get(name, 0), name) for name in roster]
    listed = set(roster)
    people += [
        _Person([parse(form)], [form], counts[form]) for form in counts if form not in listed
    ]
    people = _join(_by_weight(people), _spelling, _spelling, lambda *_: True)
    fullest_first = sorted(_by_weight(people), key=lambda person: _vagueness(person.names[0]))
    people = _join(fullest_first, _family, _family, _is_variant)
    people = _join(_by_weight(people), _deletions, _deletions, _is_typo)
    people = _join(_by_weight(people), _reversed, _in_order, _may_be_reversed)
    longest_first = sorted(_by_weight(people), key=lambda person: -len(person.names[0].parts))
    people = _join(longest_first, _in_order, _shortened, _is_shortening)
    merged: dict[str, str] = {}
    for person in people:
        merged |= dict.fromkeys(person.forms, person.listed or _usual(person.forms, counts))
    return merged


def _usual(forms: Sequence[str], counts: Mapping[str, int]) -> str:
    """The most frequent form, but with a hyphen in a Korean name if the corpus ever has one."""
    forms = sorted(forms, key=lambda form: (-counts[form], -len(form), form))
    parts = parse(forms[0]).parts
    hyphened = (form for form in forms if TWO_SYLLABLES.fullmatch(form.partition(" ")[2]))
    return next((form for form in hyphened if parse(form).parts == parts), forms[0])


def _by_weight(people: Iterable[_Person]) -> list[_Person]:
    return sorted(people, key=lambda person: (not person.listed, -person.weight, person.forms[0]))


def _join(
    people: Iterable[_Person],
    sought: Callable[[Name], Iterable[object]],
    offered: Callable[[Name], Iterable[object]],
    fits: Callable[[_Person, _Person], bool],
) -> list[_Person]:
    """Let each person in turn join an earlier one who `fits`, if there is no doubt which.

    Only people who share a key are compared, so the time is linear in their number.
    """
    index: dict[object, list[_Person]] = defaultdict(list)
    kept = []
    for person in people:
        keys = list(sought(person.names[0]))
        near = {other: None for key in keys if key in index for other in index[key]}
        fitting = [o for o in near if not (person.listed and o.listed) and fits(person, o)]
        fitting.sort(key=lambda other: -other.weight)
        if len(fitting) == 1 or (fitting and fitting[0].weight > _DOMINANCE * fitting[1].weight):
            fitting[0].absorb(person)
            continue
        kept.append(person)
        if offered is not sought or len(person.names) > 1:
            keys = [key for name in person.names for key in offered(name)]
        for key in keys:
            index[key].append(person)
    return kept


def _spelling(name: Name) -> list[object]:
    return [("".join(name.parts), name.suffix)]


def _family(name: Name) -> list[object]:
    if name.eastern:
        return [(name.family, name.given)]
    return [(sound(name.family), name.suffix, "western")]


def _vagueness(name: Name) -> tuple[bool, int, int]:
    formal = lexicon.groups("nicknames").get(name.given, ())
    return len(name.given) == 1, -len(name.middle), len(formal) > 1


def _is_variant(person: _Person, other: _Person) -> bool:
    """Nicknames, initials and middle names. It must fit every form that the other has."""
    name = person.names[0]
    return name.eastern or all(
        _same_given(name.given, known.given)
        and _same_middle(name, known)
        and (name.family == known.family or not _both_listed(name.family, known.family))
        for known in other.names
    )


def _both_listed(one: str, other: str) -> bool:
    return {one, other} <= lexicon.census().usual_surnames


def _same_given(one: str, other: str) -> bool:
    if len(one) == 1 or len(other) == 1:
        return one[0] == other[0]
    formal = lexicon.groups("nicknames")
    return sound(one) == sound(other) or bool(formal.get(one, {one}) & formal.get(other, {other}))


def _same_middle(one: Name, other: Name) -> bool:
    pairs = zip(one.middle, other.middle, strict=False)
    return all(_same_given(*pair) or _is_close(*pair) for pair in pairs)


def _is_close(one: str, other: str) -> bool:
    is_long = max(len(one), len(other)) >= _SHORTEST_WITH_TYPO
    return is_long and SequenceMatcher(None, one, other).ratio() >= 0.75


def _deletions(name: Name) -> list[object]:
    """Two names that are one slip apart share one of these."""
    joined = name.given + name.family
    return [joined[:at] + joined[at + 1 :] for at in range(len(joined) + 1)]


def _is_typo(person: _Person, other: _Person) -> bool:
    name, known = person.names[0], other.names[0]
    if name.suffix != known.suffix or not _same_middle(name, known):
        return False
    if name.eastern or known.eastern:
        # Here one letter makes another name, so only a rare slip in a long word is forgiven.
        is_long = len(name.parts) == len(known.parts) == 2 and len(known.given) > 5
        return is_long and name.family == known.family and 10 * person.weight <= other.weight
    lists = lexicon.census()
    if name.family == known.family:
        slip, right, real = name.given, known.given, lists.given
    elif name.given == known.given:
        slip, right, real = name.family, known.family, lists.surnames
    else:
        return False
    is_feminine = slip == right + "a" or right == slip + "a" or {slip[-1], right[-1]} == {"a", "o"}
    return (
        (2 * person.weight <= other.weight or bool(other.listed))
        and not (slip in real and right in real)
        and not is_feminine
        and _is_close(slip, right)
    )


def _in_order(name: Name) -> list[object]:
    return [(name.parts, name.suffix)]


def _reversed(name: Name) -> list[object]:
    return [(name.parts[::-1], name.suffix)] if len(name.parts) == 2 else []


def _may_be_reversed(person: _Person, other: _Person) -> bool:
    """`Orbán Viktor` is `Viktor Orbán`, but `James Henry` is not `Henry James`."""
    return not {*person.names[0].parts} <= lexicon.census().usual_given or (
        _DOMINANCE * person.weight <= other.weight
    )


def _shortened(name: Name) -> Iterator[object]:
    if name.suffix:
        yield name.parts[-1:], name.suffix
    if len(name.parts) > 2:
        yield name.parts[1:], name.suffix
        if not name.eastern:
            yield name.parts[:-1], name.suffix


def _is_shortening(person: _Person, other: _Person) -> bool:
    """`Peña Nieto` is `Enrique Peña Nieto`, but `John Paul` is not `John Paul Jones`."""
    short, given = person.names[0].parts, lexicon.census().usual_given
    for long in (name.parts for name in other.names):
        if long[1:] == short:
            # A rare longer form is the name with a stray word before it.
            return short[0] not in given or long[0] not in given
        if long[:-1] == short:
            return short[-1] not in given or _DOMINANCE * other.weight <= person.weight
    return bool(person.names[0].suffix)
