"""From the group labels in a file to the groups that the user means."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import combinations

from hemicycle.data.groups import NOT_GROUPS, UNAFFILIATED_LABEL, follow_chains, merge_notes
from hemicycle.data.wording import folded, listed, natural_sorted, tidy, with_near_matches
from hemicycle.errors import InputError
from hemicycle.io.column import MISSING_MARKS, Column
from hemicycle.io.table import Reading

_FOOTNOTE = re.compile(r"\[\w{1,3}\]$")
_STEM = 5
_LONG_NAME = 4
_MOST_COMPARED = 300


class Grouping:
    """Applies aliases, then `unaffiliated`, then `merge_groups`, and checks that each was used."""

    def __init__(
        self, reading: Reading, unaffiliated: Iterable[str], merges: Mapping[str, str] | None
    ) -> None:
        self._reading = reading
        labels = [unaffiliated] if isinstance(unaffiliated, str) else unaffiliated
        self.unaffiliated = [tidy(label) for label in labels]
        self.merges = follow_chains({tidy(old): tidy(new) for old, new in (merges or {}).items()})
        self._seen: set[str] = set()

    def groups(self, column: Column, unfiltered: Column) -> Column:
        """The column as groups. Labels in `unfiltered` may be named, though no row has them."""
        aliases = self._reading.aliases["group"]
        known = unfiltered.names().values.tolist()
        self._seen.update(known, (aliases.get(label, label) for label in known))
        no_group = dict.fromkeys(self.unaffiliated, UNAFFILIATED_LABEL)
        column = self._reading.aliased(column.names().renamed(no_group), "group")
        column = column.renamed(no_group).renamed(self.merges)
        labels = [label for label in column.values.tolist() if label not in NOT_GROUPS]
        self._reading.notes += _doubts(labels)
        return column

    def finish(self) -> None:
        """Refuse labels that no table held, and note the merges."""
        for option, labels in (
            ("--unaffiliated", self.unaffiliated),
            ("--merge-groups", self.merges),
        ):
            if misses := [label for label in labels if label not in self._seen]:
                raise InputError(
                    f"{option} names no group here: {with_near_matches(misses, self._seen)}. The "
                    f"groups are {listed(natural_sorted(self._seen), 12)}."
                )
        self._reading.notes += merge_notes(self.merges)


def _doubts(labels: Sequence[str]) -> list[str]:
    notes = []
    suspect = (*MISSING_MARKS, "unknown", "unaffiliated", "independent")
    if doubtful := natural_sorted(label for label in labels if label.lower() in suspect):
        notes.append(
            f"Read as the name of a group: {listed(doubtful)}. If it is none, give --unaffiliated."
        )
    if alike := lookalikes(labels):
        sets = "; ".join(" and ".join(map(repr, names)) for names in alike)
        notes.append(f"Some group labels look alike: {sets}. Join any that are one with --aliases.")
    return notes


def lookalikes(labels: Collection[str]) -> list[list[str]]:
    """Sets of labels that differ only in case, marks, word order, word endings or stock words."""
    ordered = natural_sorted(labels)
    words = {label: folded(_FOOTNOTE.sub("", label)).split() for label in ordered}
    sets: dict[str, list[str]] = defaultdict(list)
    leader = {label: label for label in ordered}
    for first, second in combinations(ordered[:_MOST_COMPARED], 2):
        if leader[second] == second and _alike(words[first], words[second]):
            leader[second] = leader[first]
    for label in ordered:
        sets[leader[label]].append(label)
    return [names for names in sets.values() if len(names) > 1]


def _alike(first: list[str], second: list[str]) -> bool:
    if "".join(first) == "".join(second):
        return True
    odd = [
        position
        for own, other in ((first, second), (second, first))
        for position, word in enumerate(own)
        if not any(_same_stem(word, match) for match in other)
    ]
    # A long name may open with another stock word, such as "club" for "circle".
    is_long = min(len(first), len(second)) >= _LONG_NAME
    return not odd or (is_long and len(odd) <= 2 and max(odd) < 2)


def _same_stem(first: str, second: str) -> bool:
    stem = max(len(first), len(second)) - (1 if min(len(first), len(second)) < _STEM else 3)
    is_word = first.isalpha() and second.isalpha()
    return first == second or (is_word and stem >= 3 and first[:stem] == second[:stem])
