"""How groups are told apart in a figure, however many there are."""

from collections import Counter
from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.lines import Line2D

from hemicycle.data.groups import NOT_GROUPS
from hemicycle.data.network import Network
from hemicycle.data.wording import natural_sorted
from hemicycle.plot.colours import INK, group_colours, group_markers

OTHERS = "(other groups)"
_OTHERS_COLOUR = "#59606c"
_MOST_COLOURED = 10
_SHORT_NAME = 24
_COMMON_WORD = 5  # names that hold it


class Key:
    """The largest groups are `leading`, with a colour each. The rest share a dark grey."""

    def __init__(self, source: Network | pd.Series) -> None:
        """From a network, or from each member's group."""
        sizes, spells = _sizes(source), source.spells if isinstance(source, Network) else None
        largest = sorted(np.argsort(-sizes.to_numpy(), kind="stable")[:_MOST_COLOURED])
        self.leading: list[str] = [sizes.index[index] for index in largest]
        self.item_noun = "item" if spells is None else "party"
        self._colours, self._markers = group_colours(self.leading), group_markers(self.leading)
        parties = () if spells is None else spells["group"].unique()
        self._names = short_names({*sizes.index, *parties})

    def entry(self, group: str) -> str:
        """The entry of the legend that stands for a group."""
        return group if group in self._colours else OTHERS

    def pooled(self, groups: pd.Series) -> pd.Series:
        """Each row's entry, so that all the small groups are drawn in one go."""
        return groups.where(groups.isin(list(self._colours)), OTHERS)

    @property
    def entries(self) -> list[str]:
        return [*self.leading, OTHERS, *NOT_GROUPS]

    def colour(self, group: str) -> str:
        return self._colours.get(group, _OTHERS_COLOUR)

    def marker(self, group: str) -> str:
        return self._markers.get(group, "o")

    def name(self, group: str) -> str:
        return self._names.get(group, group)

    def legend(self, groups: Iterable[str], *, lines: bool = False) -> dict[str, Artist]:
        """The entries for the groups that are drawn. A network with no groups needs none."""
        seen = set(map(self.entry, groups))
        return {
            self.name(entry): Line2D([], [], color=self.colour(entry))
            if lines
            else Line2D([], [], color=self.colour(entry), marker=self.marker(entry), linestyle="")
            for entry in self.entries
            if self.leading and entry in seen
        }

    def item_legend(self) -> dict[str, Artist]:
        """The entry for the second mode of a bipartite network."""
        mark = Line2D([], [], marker="o", ms=7, mfc="white", mec=INK, linestyle="")
        return {f"({self.item_noun})": mark}


def _sizes(source: Network | pd.Series) -> pd.Series:
    if isinstance(source, Network):
        held = source.membership[source.present & (source.membership >= 0)]
        return pd.Series(np.bincount(held, minlength=len(source.groups)), source.groups)
    return source.value_counts().reindex(natural_sorted(set(source) - set(NOT_GROUPS)))


def short_names(names: Iterable[str]) -> dict[str, str]:
    """Long names without the words that many begin with, such as "Klub Parlamentarny".

    A name that could then be mistaken for another stays whole.
    """
    words = {name: name.split() for name in names}
    counts = Counter(word for parts in words.values() for word in set(parts[:2]))

    def shorter(name: str) -> str:
        own = [at for at, word in enumerate(words[name]) if counts[word] < _COMMON_WORD]
        return " ".join(words[name][own[0] :]) if own and len(name) > _SHORT_NAME else name

    uses = Counter(map(shorter, words))
    return {name: shorter(name) if uses[shorter(name)] == 1 else name for name in words}
